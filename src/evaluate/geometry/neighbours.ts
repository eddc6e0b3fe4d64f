import type { TaskOptions } from '../../base/task.js';
import { boundedSearch } from './bounded-search.js';
import { exactSearch } from './exact-search.js';
import { type Points, type Search, type SquaredDistance, squaredEuclidean } from './points.js';

/** Rules a row out as a neighbour of a query, such as the query itself. */
export type Skip = (query: number, row: number) => boolean;

/** One entry for each query. A query with no neighbour has an infinite distance. */
export interface Closest {
  readonly rows: Uint32Array;
  readonly distances: Float64Array;
  /** The total weight of all the rows at that distance. */
  readonly ties: Float64Array;
}

export interface Radii {
  readonly first: Float64Array;
  readonly kth: Float64Array;
}

/** How many neighbours make a neighbourhood. */
export const K = 5;

export interface SearchOptions {
  /** It must never be less than the Euclidean distance, which does the screening. */
  readonly measure?: SquaredDistance;
  /** Bounds the effort for each query, for Euclidean distances to a table too large to be searched exactly. */
  readonly isBounded?: boolean;
}

/** Finds the rows that are near some queries. */
export class NeighbourIndex {
  readonly search: Search;

  constructor(
    readonly points: Points,
    task: TaskOptions,
    { measure = squaredEuclidean, isBounded = false }: SearchOptions = {},
  ) {
    this.search = isBounded ? boundedSearch(points, task) : exactSearch(points, task, measure);
  }

  async closest(
    queries: Points,
    { skip, weights }: { skip?: Skip; weights?: ArrayLike<number> } = {},
  ): Promise<Closest> {
    const rows = new Uint32Array(queries.count);
    const ties = new Float64Array(queries.count);
    const squaredRadius = new Float64Array(queries.count).fill(Infinity);
    await this.search(queries, squaredRadius, (query, row, squared) => {
      if (skip?.(query, row)) return;
      if (squared < squaredRadius[query]) {
        squaredRadius[query] = squared;
        rows[query] = row;
        ties[query] = 0;
      }
      ties[query] += weights?.[row] ?? 1;
    });
    return { rows, ties, distances: squaredRadius.map(Math.sqrt) };
  }

  /** The distance from each query to its nearest row, and to its `k`-th nearest. */
  async kthDistances(queries: Points, k: number, skip?: Skip): Promise<Radii> {
    const best = new Float64Array(queries.count * k).fill(Infinity);
    const squaredRadius = new Float64Array(queries.count).fill(Infinity);
    await this.search(queries, squaredRadius, (query, row, squared) => {
      if (skip?.(query, row)) return;
      let slot = (query + 1) * k - 1;
      for (; slot > query * k && best[slot - 1] > squared; slot--) best[slot] = best[slot - 1];
      best[slot] = squared;
      squaredRadius[query] = best[(query + 1) * k - 1];
    });
    return { first: squaredRadius.map((_, query) => Math.sqrt(best[query * k])), kth: squaredRadius.map(Math.sqrt) };
  }
}
