import { reportProgress, type TaskOptions } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { input } from '../../nn/tensor.js';
import { type Cell, groupRows, homeOf, isWithin, type Partition, partition } from './cells.js';
import { blocksOf, type Points, type SquaredDistance, squaredEuclidean, squaredNorm, storedPoints } from './points.js';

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

const TILE = 512;
const CACHED_VALUES = 2 ** 24;
// Covers the rounding of a float32 product, as a share of the two squared norms.
const SLACK = 2e-5;

/**
 * Exact neighbour search. A k-d tree rules out distant leaves; within a leaf, one matrix product screens all pairs,
 * and those that pass are measured directly. So no result depends on rounding in the product, or on the device.
 */
export class NeighbourIndex {
  private readonly partition: Partition;
  /** Tiles' coordinates by their first row, for as many tiles as fit. */
  private readonly cache = new Map<number, Float32Array>();
  private cachedValues = 0;

  /** `measure` must never be less than the Euclidean distance, which does the screening. */
  constructor(
    readonly points: Points,
    private readonly task: TaskOptions,
    private readonly measure: SquaredDistance = squaredEuclidean,
  ) {
    this.partition = partition(points);
  }

  async closest(
    queries: Points,
    { skip, weights }: { skip?: Skip; weights?: ArrayLike<number> } = {},
  ): Promise<Closest> {
    const rows = new Uint32Array(queries.count);
    const ties = new Float64Array(queries.count);
    const reach = new Float64Array(queries.count).fill(Infinity);
    await this.search(queries, reach, (query, row, squared) => {
      if (skip?.(query, row)) return;
      if (squared < reach[query]) {
        reach[query] = squared;
        rows[query] = row;
        ties[query] = 0;
      }
      ties[query] += weights?.[row] ?? 1;
    });
    return { rows, ties, distances: reach.map(Math.sqrt) };
  }

  /** The distance from each query to its nearest row, and to its `k`-th nearest. */
  async kthDistances(queries: Points, k: number, skip?: Skip): Promise<Radii> {
    const best = new Float64Array(queries.count * k).fill(Infinity);
    const reach = new Float64Array(queries.count).fill(Infinity);
    await this.search(queries, reach, (query, row, squared) => {
      if (skip?.(query, row)) return;
      let slot = (query + 1) * k - 1;
      for (; slot > query * k && best[slot - 1] > squared; slot--) best[slot] = best[slot - 1];
      best[slot] = squared;
      reach[query] = best[(query + 1) * k - 1];
    });
    return { first: reach.map((_, query) => Math.sqrt(best[query * k])), kth: reach.map(Math.sqrt) };
  }

  /** Visits every row within the squared distance `reach[query]` of each query. `visit` may shrink the reach. */
  async search(
    queries: Points,
    reach: Float64Array,
    visit: (query: number, row: number, squared: number) => void,
  ): Promise<void> {
    const { measure } = this;
    const { width } = this.points;
    const { root, leaves, squaredNorms } = this.partition;
    const inputs = { asked: input([ANY, width]), held: input([ANY, width]) };
    const outputs = { products: matmul(inputs.asked, inputs.held, { transposeB: true }) };
    const program = await compile({ inputs, outputs }, this.task);
    const halves = new Float64Array(TILE);
    try {
      for (const { first, count, block } of blocksOf(queries)) {
        const stored = storedPoints(block, width);
        const norms = new Float64Array(count).map((_, i) => squaredNorm(block, i * width, width));
        const homes = indices(count).map((i) => homeOf(root, block, i * width).id);

        const screen = (tile: Uint32Array, rows: Uint32Array, held: Float32Array, products: Float32Array) => {
          for (let j = 0; j < rows.length; j++) halves[j] = ((1 - SLACK) * squaredNorms[rows[j]]) / 2;
          for (let i = 0; i < tile.length; i++) {
            const query = first + tile[i];
            const norm = (1 - SLACK) * norms[tile[i]];
            const offset = i * rows.length;
            // |q − x|² ≤ reach exactly when q·x − |x|²/2 ≥ (|q|² − reach)/2.
            let bar = (norm - reach[query]) / 2;
            for (let j = 0; j < rows.length; j++) {
              if (products[offset + j] - halves[j] < bar) continue;
              const squared = measure(block, tile[i] * width, held, j * width, width);
              if (squared > reach[query]) continue;
              visit(query, rows[j], squared);
              bar = (norm - reach[query]) / 2;
            }
          }
        };
        const scan = async (leaf: Cell, members: Uint32Array) => {
          for (const rows of members.length > 0 ? tiles(leaf.rows) : []) {
            const held = this.coordinatesOf(rows);
            for (const tile of tiles(members)) {
              screen(tile, rows, held, (await program.run({ asked: stored.read(tile), held })).products);
              await reportProgress(this.task);
            }
          }
        };
        const descend = async (cell: Cell, candidates: Uint32Array): Promise<void> => {
          const near = candidates.filter((i) => isWithin(cell, block, i * width, reach[first + i]));
          if (near.length === 0) return;
          if (cell.below && cell.above) for (const child of [cell.below, cell.above]) await descend(child, near);
          else
            await scan(
              cell,
              near.filter((i) => homes[i] !== cell.id),
            );
        };

        // A query's own leaf goes first, because it shrinks the reach most.
        for (const [id, members] of groupRows(homes, leaves.length).entries()) await scan(leaves[id], members);
        await descend(root, indices(count));
      }
    } finally {
      await program.release();
    }
  }

  private coordinatesOf(tile: Uint32Array): Float32Array {
    const known = this.cache.get(tile[0]);
    if (known) return known;
    const coordinates = this.points.read(tile);
    if (this.cachedValues < CACHED_VALUES) this.cache.set(tile[0], coordinates);
    this.cachedValues += coordinates.length;
    return coordinates;
  }
}

function* tiles(rows: Uint32Array): Generator<Uint32Array> {
  for (let start = 0; start < rows.length; start += TILE) yield rows.subarray(start, start + TILE);
}
