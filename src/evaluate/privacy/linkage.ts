import { reportProgress } from '../../base/task.js';
import { clamp, indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { People } from '../../schema/people/people.js';
import type { FeatureTable } from '../compared-tables.js';
import { Distinct, hashRows } from '../geometry/hashes.js';
import type { MeasureOptions } from '../metric.js';
import { MatchWeights } from './match-weights.js';
import { fitRankScale, type RankedCells, type RankScale } from './ranked-cells.js';
import { NEIGHBOURS, SortOrder } from './sort-order.js';

/** A row, and the real row that it is most likely a copy of. */
export interface Link {
  readonly row: number;
  readonly realRow: number;
  /**
   * The log of the odds that the row comes from that person rather than from the fifth likeliest. Whatever many people
   * share, through clusters, rules or coarse columns, raises both weights and cancels.
   */
  readonly score: number;
  /** The positions of the columns in which the two rows differ. */
  readonly differing: readonly number[];
  /** How many of those differ by more than slight noise. */
  readonly replaced: number;
  /** How many real rows are identical to `realRow`, itself included and `row` not. */
  readonly repeats: number;
}

/** Links with lower odds, of about 20 to 1, are common among honest rows and are not listed. */
export const LEAST_SCORE = 3;

/** Two numbers differ by slight noise if no more than this share of the real values lies between them. */
const SLIGHT_NOISE = 0.05;

/** Each sort order misses the copies that differ in its first columns. Small tables can afford more orders. */
const ORDERS = { fewest: 8, most: 32, cellBudget: 4e6 };
const PROGRESS_ROWS = 4096;

/**
 * Probabilistic record linkage (Fellegi and Sunter 1969). A row is weighed against its neighbours in several random sort
 * orders (the sorted-neighbourhood method), so time grows as n log n. An identical row is always found.
 */
export class RecordLinker {
  readonly distinct: Distinct;
  private readonly scale: RankScale;
  private readonly cells: RankedCells;
  private readonly weights: MatchWeights;
  private readonly orders: readonly SortOrder[];

  constructor(
    real: FeatureTable,
    private readonly people: People,
    private readonly options: MeasureOptions,
  ) {
    this.distinct = new Distinct(hashRows(real), people);
    this.scale = fitRankScale(real, people);
    this.cells = this.scale.rank(real);
    this.weights = new MatchWeights(this.scale, this.cells);
    const random = new Random(options.seed, 'linkage');
    const affordable = Math.floor(ORDERS.cellBudget / (people.ids.length * real.length));
    this.orders = Array.from(
      { length: clamp(affordable, ORDERS.fewest, ORDERS.most) },
      () => new SortOrder(this.scale, this.cells, people.ids, random),
    );
  }

  /** Links the rows of another table. */
  link(side: FeatureTable): Promise<Link[]> {
    const identical = Int32Array.from(hashRows(side), (hash) => this.distinct.find(hash));
    return this.linkAll(this.scale.rank(side), identical);
  }

  /** Links each real row to other people's rows, as if its person were new. */
  leaveOneOut(): Promise<Link[]> {
    return this.linkAll(this.cells, this.distinct.ofRow);
  }

  /** Links only the real rows where `isRepeat` is 1, each to an identical row of its own person. */
  linkRepeats(isRepeat: Uint8Array): Promise<Link[]> {
    return this.linkAll(this.cells, this.distinct.ofRow, isRepeat);
  }

  private async linkAll(cells: RankedCells, identical: ArrayLike<number>, isRepeat?: Uint8Array): Promise<Link[]> {
    const isReal = cells === this.cells;
    const { ids } = this.people;
    const { firstRows, peopleCounts, rowCounts, ofRow } = this.distinct;
    const otherHolders = isReal ? this.otherHolders() : firstRows;
    const { weights } = this;
    // Among n strangers the likelihood ratios add up to n, so a lower weight than ln n singles nobody out.
    const floor = Math.log(ids.length);
    const candidates = new Uint32Array(1 + this.orders.length * NEIGHBOURS);
    const best = new BestPeople();
    const comparedWith = new Int32Array(ids.length).fill(-1);
    const links: Link[] = [];
    const placesByRow = this.orders.map((order) => order.placesOf(cells));
    // Similar rows have the same candidates, which are then still in the processor's cache.
    const rows = sortByKey(indices(identical.length), placesByRow[0], ids.length + 1);
    const places = placesByRow.map((each) => take(each, rows));
    for (let done = 0; done < rows.length; done++) {
      if (done % PROGRESS_ROWS === 0) await reportProgress(this.options);
      const row = rows[done];
      if (isRepeat?.[row] === 0) continue;
      const [twin, self] = [identical[row], isReal ? ids[row] : -1];
      const holders = twin < 0 ? 0 : peopleCounts[twin] - Number(isReal);
      if (holders >= COMMON_PEOPLE) continue;
      if (weights.load(cells, row, isReal) < floor + LEAST_SCORE) continue;
      let count = 0;
      if (holders > 0 || isRepeat)
        candidates[count++] = ids[firstRows[twin]] === self ? otherHolders[twin] : firstRows[twin];
      for (let i = 0; i < places.length; i++)
        count = this.orders[i].addNeighbours(places[i][done], self, candidates, count);
      weights.prefetch(candidates, count);
      best.reset(floor);
      for (let i = 0; i < count; i++) {
        const realRow = candidates[i];
        if (comparedWith[realRow] === row) continue;
        comparedWith[realRow] = row;
        const weight = weights.against(realRow, best.least);
        if (weight > best.least) best.offer(ids[realRow], realRow, weight);
      }
      if (best.margin < LEAST_SCORE) continue;
      const realRow = best.row;
      const repeats = rowCounts[ofRow[realRow]] - Number(isReal && ofRow[realRow] === twin);
      const { differing, replaced } = this.differences(cells, row, realRow);
      links.push({ row, realRow, score: best.margin, differing, replaced, repeats });
    }
    return links.sort((a, b) => a.row - b.row);
  }

  /** For each distinct row that several people hold, a row of someone other than its first holder. */
  private otherHolders(): Uint32Array {
    const { firstRows, ofRow } = this.distinct;
    const others = firstRows.slice();
    for (const [row, person] of this.people.ids.entries())
      if (person !== this.people.ids[firstRows[ofRow[row]]]) others[ofRow[row]] = row;
    return others;
  }

  private differences(cells: RankedCells, row: number, realRow: number): Pick<Link, 'differing' | 'replaced'> {
    const { totals, numbers } = this.scale;
    const differing: number[] = [];
    let replaced = 0;
    for (let column = 0; column < totals.length; column++) {
      const [a, b] = [2 * (row * totals.length + column), 2 * (realRow * totals.length + column)];
      if (cells[a] === this.cells[b] && cells[a + 1] === this.cells[b + 1]) continue;
      differing.push(column);
      const between = Math.max(cells[a] - this.cells[b + 1], this.cells[b] - cells[a + 1]);
      const areNumbers = Math.max(cells[a + 1], this.cells[b + 1]) <= numbers[column];
      if (!areNumbers || between > SLIGHT_NOISE * totals[column]) replaced++;
    }
    return { differing, replaced };
  }
}

/** The five people with the highest weights so far, best first. */
class BestPeople {
  row = -1;
  private readonly people = new Int32Array(COMMON_PEOPLE);
  private readonly weights = new Float64Array(COMMON_PEOPLE);

  get margin(): number {
    return this.weights[0] - this.least;
  }

  get least(): number {
    return this.weights[COMMON_PEOPLE - 1];
  }

  reset(floor: number): void {
    this.people.fill(-1);
    this.weights.fill(floor);
  }

  offer(person: number, row: number, weight: number): void {
    const { people, weights } = this;
    let place = people.indexOf(person);
    if (place < 0) place = COMMON_PEOPLE - 1;
    if (weight <= weights[place]) return;
    for (; place > 0 && weights[place - 1] < weight; place--) {
      people[place] = people[place - 1];
      weights[place] = weights[place - 1];
    }
    people[place] = person;
    weights[place] = weight;
    if (place === 0) this.row = row;
  }
}
