import type { TaskOptions } from '../../base/task.js';
import { indices, take } from '../../math/arrays.js';
import type { Cloud } from './cloud.js';
import { Distinct } from './hashes.js';
import { type Closest, NeighbourIndex } from './neighbours.js';
import { type Points, type SquaredDistance, takePoints } from './points.js';

/** How near some rows lie to an indexed table. `rows` number its distinct rows. */
export interface Proximity extends Closest {
  /** The distance over that from the nearest row to its own nearest neighbour. An exact match has 0. */
  readonly ratios: Float64Array;
}

const LARGEST_RATIO = 1e6;

/**
 * A table's distinct rows, ready to be searched. Duplicates, and rows of one person, are never each other's
 * neighbours: they would shrink the radii to nothing, and every near-copy would then pass as authentic.
 */
export class IndexedCloud {
  readonly distinct: Distinct;
  /** Each distinct row's person, or a negative number of its own where several people share the row. */
  readonly owners: Int32Array;
  private readonly index: NeighbourIndex;
  private readonly knownRadii: Float64Array;

  constructor(
    readonly cloud: Cloud,
    task: TaskOptions,
    measure?: SquaredDistance,
  ) {
    this.distinct = new Distinct(cloud.hashes, cloud.people);
    const { firstRows, peopleCounts } = this.distinct;
    this.owners = take(cloud.people.ids, firstRows).map((person, row) => (peopleCounts[row] > 1 ? -1 - row : person));
    this.index = new NeighbourIndex(takePoints(cloud.points, firstRows), task, measure);
    this.knownRadii = new Float64Array(firstRows.length).fill(Number.NaN);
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
    const unknown = Uint32Array.from(
      new Set(closest.rows.filter((row, query) => closest.distances[query] > 0 && Number.isNaN(this.knownRadii[row]))),
    );
    for (const [i, radius] of (await this.radii(unknown)).entries()) this.knownRadii[unknown[i]] = radius;
    return withRatios(closest, take(this.knownRadii, closest.rows));
  }

  /** What fresh rows would score, found without any: each of `rows` against the table without its person. */
  async leaveOneOut(rows: Uint32Array): Promise<Proximity> {
    const closest = await this.closestOther(rows);
    return withRatios(closest, await this.radii(closest.rows, take(this.cloud.people.ids, rows)));
  }

  private async radii(rows: Uint32Array, absent?: Int32Array): Promise<Float64Array> {
    const { owners, index } = this;
    const skip = (query: number, row: number) => owners[row] === owners[rows[query]] || owners[row] === absent?.[query];
    return (await index.closest(takePoints(index.points, rows), { skip })).distances;
  }
}

/** One row of each person, up to `limit`, so that the rows are independent. `order` is shuffled by person. */
export function onePerPerson({ people }: Cloud, order: Uint32Array, limit: number): Uint32Array {
  const starts = indices(order.length).filter((i) => i === 0 || people.ids[order[i]] !== people.ids[order[i - 1]]);
  return take(order, starts.subarray(0, limit));
}

function withRatios(closest: Closest, radii: Float64Array): Proximity {
  const ratios = closest.distances.map((distance, i) =>
    distance === 0 ? 0 : Math.min(distance / radii[i], LARGEST_RATIO),
  );
  // With nobody else in the table there is nothing to have copied.
  return { ...closest, ratios: ratios.map((ratio) => (Number.isNaN(ratio) ? LARGEST_RATIO : ratio)) };
}
