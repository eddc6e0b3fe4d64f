import type { TaskOptions } from '../../base/task.js';
import { indices, take } from '../../math/arrays.js';
import type { People } from '../../schema/people/people.js';
import { Distinct } from './hashes.js';
import { type Closest, K, NeighbourIndex, type Radii, type SearchOptions } from './neighbours.js';
import { type Points, takePoints } from './points.js';

/** What the sample-level measures see of a table, a set of series or a set of images. */
export interface Cloud {
  readonly points: Points;
  /** Equal for exact copies. */
  readonly hashes: Float64Array;
  readonly people: People;
}

export interface Clouds {
  readonly real: Cloud;
  readonly synthetic: Cloud;
  readonly holdout?: Cloud;
}

export function takeCloud({ points, hashes, people }: Cloud, rows: Uint32Array): Cloud {
  return {
    points: takePoints(points, rows),
    hashes: take(hashes, rows),
    people: { ids: take(people.ids, rows), count: people.count },
  };
}

/** How near some rows lie to an indexed table. `rows` number its distinct rows. */
export interface Proximity extends Closest {
  /** The distance over that from the nearest row to its own nearest neighbour. An exact match has 0. */
  readonly ratios: Float64Array;
  /** The same over the distance to its `k`-th neighbour, by default the fifth, which a single close neighbour cannot shrink. */
  readonly wideRatios: Float64Array;
}

const LARGEST_RATIO = 1e6;
/** The time of an exact search for as many rows can grow as their square. */
const MOST_EXACT_ROWS = 50_000;

/**
 * A table's distinct rows, ready to be searched. Duplicates, and rows of one person, are never each other's
 * neighbours: they would shrink the radii to nothing, and every near-copy would then pass as authentic.
 */
export class IndexedCloud {
  readonly distinct: Distinct;
  /** Each distinct row's person, or a negative number of its own where several people share the row. */
  readonly owners: Int32Array;
  private readonly index: NeighbourIndex;
  private readonly knownRadii: Radii;

  constructor(
    readonly cloud: Cloud,
    task: TaskOptions,
    private readonly options: SearchOptions & { readonly k?: number } = {},
  ) {
    this.distinct = new Distinct(cloud.hashes, cloud.people);
    const { firstRows, peopleCounts } = this.distinct;
    this.owners = take(cloud.people.ids, firstRows).map((person, row) => (peopleCounts[row] > 1 ? -1 - row : person));
    this.index = new NeighbourIndex(takePoints(cloud.points, firstRows), task, options);
    this.knownRadii = {
      first: new Float64Array(firstRows.length).fill(Number.NaN),
      kth: new Float64Array(firstRows.length),
    };
  }

  closest(points: Points): Promise<Closest> {
    return this.index.closest(points, { weights: this.distinct.rowCounts });
  }

  /** For some of the table's own rows, the closest row of anyone else. */
  async closestOther(rows: Uint32Array): Promise<Closest> {
    const { ofRow, rowCounts } = this.distinct;
    const people = take(this.cloud.people.ids, rows);
    const skip = (query: number, row: number) => this.owners[row] === people[query];
    const closest = await this.index.closest(takePoints(this.cloud.points, rows), { skip, weights: rowCounts });
    for (const [query, row] of rows.entries()) if (this.owners[ofRow[row]] < 0) closest.ties[query]--;
    return closest;
  }

  async proximity({ points, hashes }: Cloud): Promise<Proximity> {
    const closest = await this.closest(points);
    for (let query = 0; query < hashes.length; query++) {
      const match = this.distinct.find(hashes[query]);
      if (match >= 0) [closest.rows[query], closest.distances[query]] = [match, 0];
    }
    const { first, kth } = this.knownRadii;
    const unknown = Uint32Array.from(
      new Set(closest.rows.filter((row, query) => closest.distances[query] > 0 && Number.isNaN(first[row]))),
    ).sort();
    const found = await this.radii(unknown);
    for (const [i, row] of unknown.entries()) [first[row], kth[row]] = [found.first[i], found.kth[i]];
    return withRatios(closest, { first: take(first, closest.rows), kth: take(kth, closest.rows) });
  }

  /** What fresh rows would score, found without any: each of `rows` against the table without its person. */
  async leaveOneOut(rows: Uint32Array): Promise<Proximity> {
    const closest = await this.closestOther(rows);
    return withRatios(closest, await this.radii(closest.rows, take(this.cloud.people.ids, rows)));
  }

  private radii(rows: Uint32Array, absent?: Int32Array): Promise<Radii> {
    const { owners, index } = this;
    const skip = (query: number, row: number) => owners[row] === owners[rows[query]] || owners[row] === absent?.[query];
    return index.kthDistances(takePoints(index.points, rows), this.options.k ?? K, skip);
  }
}

/** For scoring every row of a table, which takes no wide ratios. */
export function indexForScores(cloud: Cloud, task: TaskOptions): IndexedCloud {
  return new IndexedCloud(cloud, task, { isBounded: cloud.points.count > MOST_EXACT_ROWS, k: 1 });
}

/** One row of each person, up to `limit`, so that the rows are independent. `order` is shuffled by person. */
export function onePerPerson({ people }: Cloud, order: Uint32Array, limit: number): Uint32Array {
  const starts = indices(order.length).filter((i) => i === 0 || people.ids[order[i]] !== people.ids[order[i - 1]]);
  return take(order, starts.subarray(0, limit));
}

function withRatios(closest: Closest, { first, kth }: Radii): Proximity {
  // Where a real row has too few neighbours for a radius, only an exact match counts as close to it.
  const over = (radii: Float64Array) =>
    closest.distances.map((distance, i) => {
      if (distance === 0) return 0;
      return radii[i] < Infinity ? Math.min(distance / radii[i], LARGEST_RATIO) : LARGEST_RATIO;
    });
  return { ...closest, ratios: over(first), wideRatios: over(kth) };
}
