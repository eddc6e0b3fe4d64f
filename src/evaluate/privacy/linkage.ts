import { reportProgress } from '../../base/task.js';
import { clamp } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { People } from '../../schema/people/people.js';
import { Distinct, hashRows } from '../geometry/hashes.js';
import type { MeasureOptions } from '../metric.js';
import type { FeatureTable } from '../sides.js';
import { fitRankScale, type RankedCells, type RankScale } from './ranked-cells.js';
import { SortOrder } from './sort-order.js';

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

/** The chance that a copy has any value at all in a given column. */
const REPLACED = 0.1;
/** Noise is taken to move a number past any share of the real values up to about this one, every scale being as likely. */
const WIDEST_NOISE = 0.15;
/** Makes the density of that noise integrate to about 1 on tables of thousands of rows. */
const NOISE_DENSITY = 0.2;

/** Two numbers differ by slight noise if no more than this share of the real values lies between them. */
const SLIGHT_NOISE = 0.05;

/** Each sort order misses the copies that differ in its first columns. Small tables can afford more orders. */
const ORDERS = { fewest: 8, most: 32, cellBudget: 4e6 };
const PROGRESS_ROWS = 4096;

/**
 * Probabilistic record linkage (Fellegi and Sunter 1969). A pair of rows is weighted by the log-likelihood ratio of
 * "copy" against "stranger", summed over columns: agreeing on a rare value counts for much, and a column that differs
 * costs a bounded amount. Candidates are a row's neighbours in several random sort orders (the sorted-neighbourhood
 * method), so time grows as n log n. An identical row is always found.
 */
export class RecordLinker {
  readonly distinct: Distinct;
  private readonly scale: RankScale;
  private readonly cells: RankedCells;
  private readonly weights: readonly ColumnWeights[];
  private readonly orders: readonly SortOrder[];

  constructor(
    real: FeatureTable,
    private readonly people: People,
    private readonly options: MeasureOptions,
  ) {
    this.distinct = new Distinct(hashRows(real), people);
    this.scale = fitRankScale(real, people);
    this.cells = this.scale.rank(real);
    const byTotal = new Map(Array.from(new Set(this.scale.totals), (total) => [total, columnWeights(total)]));
    this.weights = Array.from(this.scale.totals, (total) => byTotal.get(total) as ColumnWeights);
    const random = new Random(options.seed, 'linkage');
    const affordable = Math.floor(ORDERS.cellBudget / (people.ids.length * real.length));
    this.orders = Array.from(
      { length: clamp(affordable, ORDERS.fewest, ORDERS.most) },
      () => new SortOrder(this.scale, this.cells, random),
    );
  }

  /** Links the rows of another table. */
  link(side: FeatureTable): Promise<Link[]> {
    const identical = Int32Array.from(hashRows(side), (hash) => this.distinct.find(hash));
    return this.linkAll(this.scale.rank(side), identical);
  }

  /** Links each real row to other people's rows, as if its person were new, and to its own repeats where `isRepeat` is 1. */
  leaveOneOut(isRepeat: Uint8Array): Promise<Link[]> {
    return this.linkAll(this.cells, this.distinct.ofRow, isRepeat);
  }

  private async linkAll(cells: RankedCells, identical: ArrayLike<number>, isRepeat?: Uint8Array): Promise<Link[]> {
    const isReal = cells === this.cells;
    const { ids } = this.people;
    const { firstRows, peopleCounts, rowCounts, ofRow } = this.distinct;
    const otherHolders = isReal ? this.otherHolders() : firstRows;
    const best = new BestPeople();
    const comparedWith = new Int32Array(ids.length).fill(-1);
    const links: Link[] = [];
    for (let row = 0; row < identical.length; row++) {
      if (row % PROGRESS_ROWS === 0) await reportProgress(this.options);
      const [twin, self] = [identical[row], isReal ? ids[row] : -1];
      const holders = twin < 0 ? 0 : peopleCounts[twin] - Number(isReal);
      if (holders >= COMMON_PEOPLE) continue;
      // Among n strangers the likelihood ratios add up to n, so a lower weight than ln n singles nobody out.
      best.reset(Math.log(ids.length));
      const compare = (realRow: number) => {
        if (comparedWith[realRow] === row) return;
        comparedWith[realRow] = row;
        best.offer(ids[realRow], realRow, this.weigh(cells, row, realRow, Number(!isReal)));
      };
      if (holders > 0 || isRepeat?.[row]) compare(ids[firstRows[twin]] === self ? otherHolders[twin] : firstRows[twin]);
      for (const order of this.orders) order.visitNeighbours(cells, row, ids, self, compare);
      if (best.margin < LEAST_SCORE) continue;
      const realRow = best.row;
      const repeats = rowCounts[ofRow[realRow]] - Number(isReal && ofRow[realRow] === twin);
      links.push({ row, realRow, score: best.margin, repeats, ...this.differences(cells, row, realRow) });
    }
    return links;
  }

  /** For each distinct row that several people hold, a row of someone other than its first holder. */
  private otherHolders(): Uint32Array {
    const { firstRows, ofRow } = this.distinct;
    const others = firstRows.slice();
    for (const [row, person] of this.people.ids.entries())
      if (person !== this.people.ids[firstRows[ofRow[row]]]) others[ofRow[row]] = row;
    return others;
  }

  /** `outsider` is 1 for a row that the real ranks do not count, so that it is weighed as a real row would be. */
  private weigh(cells: RankedCells, row: number, realRow: number, outsider: number): number {
    const { cells: real, weights } = this;
    const { numbers } = this.scale;
    const width = 2 * numbers.length;
    let total = 0;
    for (let column = 0, a = row * width, b = realRow * width; column < numbers.length; column++, a += 2, b += 2) {
      const low = Math.min(cells[a], real[b]);
      const high = Math.max(cells[a + 1], real[b + 1]);
      if (high - low === cells[a + 1] - cells[a]) total += weights[column].equal[high - low + outsider];
      else total += high <= numbers[column] ? weights[column].near[high - low + outsider] : DIFFERENT;
    }
    return total;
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

const DIFFERENT = Math.log(REPLACED);

/** Log-likelihood ratios of two equal cells and of two unequal numbers, by how many ranks they span. */
type ColumnWeights = Record<'equal' | 'near', Float32Array>;

function columnWeights(total: number): ColumnWeights {
  const table = (density: (share: number) => number) =>
    new Float32Array(total + 2).map((_, span) =>
      Math.log(REPLACED + (1 - REPLACED) * density(Math.min(1, Math.max(1, span) / total))),
    );
  return {
    equal: table((share) => 1 / share),
    // A stranger may be as near on either side, which doubles the share.
    near: table((share) => NOISE_DENSITY / (2 * share) / (1 + ((2 * share) / WIDEST_NOISE) ** 2)),
  };
}

/** The five people with the highest weights so far, best first. */
class BestPeople {
  row = -1;
  private readonly people = new Int32Array(COMMON_PEOPLE);
  private readonly weights = new Float64Array(COMMON_PEOPLE);

  get margin(): number {
    return this.weights[0] - this.weights[COMMON_PEOPLE - 1];
  }

  reset(floor: number): void {
    this.people.fill(-1);
    this.weights.fill(floor);
  }

  offer(person: number, row: number, weight: number): void {
    const { people, weights } = this;
    if (weight <= weights[COMMON_PEOPLE - 1]) return;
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
