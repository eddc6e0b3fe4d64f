import { countCodes, recoded, sum, take } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { People } from '../../schema/people/people.js';
import { type Bound, boundWithin, type RowSet, rangeOf, Tokens } from './row-sets.js';
import type { SampleColumn } from './search-sample.js';

/** Where so few frequent numbers make up this share of a column, each is a bin of its own. */
const FEW = { numbers: 24, share: 0.9 };
/** A cut may move by this share of a bin to reach a number that a rule may store. */
const CUT_SLACK = 0.15;
/** A gap is cut too if it is so many times as wide as a clump beside it, of this share of a bin. */
const CLUMP = { gap: 2, share: 0.2, leastRows: 10 };

/** A column cut into bins: its numbers in order, then each frequent label and the empty cell. Rare labels are in none. */
export class Grid {
  /** Each row's bin, or −1. */
  readonly codes: Int32Array;
  readonly counts: Float64Array;
  /** How many of the bins hold numbers. Only those can be joined into ranges. */
  readonly ordered: number;
  /** Whether the bins are ranges of many numbers, and not single values. */
  readonly isContinuous: boolean;
  /** Where each bin of numbers but the first starts. */
  private readonly cuts: Bound[];
  private readonly tokens: Tokens;
  private readonly labels: number[];

  constructor(
    readonly column: SampleColumn,
    private readonly people: People,
    bins: number,
  ) {
    const { field, values, codes } = column;
    this.tokens = new Tokens(column);
    const { blank, other, counts } = this.tokens;
    const hasNumbers = field.isNumber && column.sorted.length > 0;
    const common = column.counts.filter((_, code) => column.isCommon[code]);
    this.isContinuous = hasNumbers && (common.length > FEW.numbers || sum(common) < FEW.share * column.present);
    this.cuts = hasNumbers ? cutsOf(column, bins, !this.isContinuous) : [];
    this.ordered = hasNumbers ? this.cuts.length + 1 : 0;
    this.labels = [...counts.keys()].filter(
      (token) =>
        token !== other && counts[token] > 0 && (token === blank || typeof this.tokens.valueAt(token) === 'string'),
    );
    const ofToken = new Int32Array(counts.length).fill(-1);
    for (const [i, token] of this.labels.entries()) ofToken[token] = this.ordered + i;
    const starts = Float64Array.from(this.cuts, ({ value }) => value);
    const ofValue = take(ofToken, this.tokens.ofValues);
    values.forEach((value, code) => {
      if (typeof value !== 'number') return;
      const bin = countAtMost(starts, value);
      ofValue[code] = bin > 0 && starts[bin - 1] === value && !this.cuts[bin - 1].isIncluded ? bin - 1 : bin;
    });
    this.codes = recoded(codes, ofValue, ofToken[blank]);
    this.counts = countCodes(this.codes, this.ordered + this.labels.length);
  }

  /**
   * The rows in some bins: a run of numbers, or any labels. Where no row of `absent` is in the run, its ends move out
   * to the next number that such a row has, provided that five of those people hold it.
   */
  setOf(bins: readonly number[], absent?: RowSet): RowSet {
    const { column, cuts, ordered, labels, tokens } = this;
    const [first, last] = [bins[0], bins[bins.length - 1]];
    if (first >= ordered) return tokens.setOf(bins.map((bin) => labels[bin - ordered]));
    const [start, end] = [first, last + 1].map((bin) => sum(this.counts.subarray(0, bin)));
    const value = column.sorted[start];
    const [low, next] = [cuts[first - 1], cuts[last]];
    const high = next && { value: next.value, isIncluded: !next.isIncluded };
    const edge = (rank: number, side: 1 | -1) =>
      absent && this.isContinuous ? this.edge(absent, rank, side) : undefined;
    const range = rangeOf(column, edge(start - 1, -1) ?? low, edge(end, 1) ?? high);
    // A range without ends cannot be written, and means every number.
    if (Object.keys(range.written()).length === 0) return { ...range, written: tokens.allBut(labels).written };
    const isOneValue =
      range.size === end - start &&
      value === column.sorted[end - 1] &&
      column.isCommon[column.codes[column.order[start]]];
    return isOneValue ? { ...range, written: () => ({ is: column.field.spell([value]) }) } : range;
  }

  /** The first number from `rank` on that a row of the set has, if five people of the set hold it. */
  private edge(set: RowSet, rank: number, side: 1 | -1): Bound | undefined {
    const { order, sorted } = this.column;
    let at = rank;
    while (at in order && !set.has(order[at])) at += side;
    const value = sorted[at];
    const holders = new Set<number>();
    for (; at in order && sorted[at] === value && holders.size < COMMON_PEOPLE; at += side)
      if (set.has(order[at])) holders.add(this.people.ids[order[at]]);
    const isSolid = holders.size >= COMMON_PEOPLE && this.column.isCommon[this.column.codes[order[at - side]]];
    return isSolid ? { value, isIncluded: false } : undefined;
  }
}

/** Cuts at numbers that may be stored, into about so many bins of equal size. A heap is a bin of its own, and so is 0. */
function cutsOf(column: SampleColumn, bins: number, isFew: boolean): Bound[] {
  const { sorted, order, codes, isCommon, counts, values } = column;
  const size = sorted.length / bins;
  const slack = Math.floor(CUT_SLACK * size);
  const reach = Math.max(CLUMP.leastRows, Math.floor(CLUMP.share * size));
  const isApart = (code: number) => isCommon[code] && (isFew || values[code] === 0);
  const isClump = (width: number, gap: number) => width > 0 && CLUMP.gap * width < gap;
  const cuts: Bound[] = [];
  let start = 0;
  for (let rank = counts[codes[order[0]]]; rank < sorted.length; rank += counts[codes[order[rank]]]) {
    if (rank <= start) continue;
    const before = codes[order[rank - 1]];
    const own = codes[order[rank]];
    const below = sorted[rank - 1];
    const above = sorted[rank];
    const isBreak =
      (rank + reach < sorted.length && isClump(sorted[rank + reach] - above, above - below)) ||
      (rank > reach && isClump(below - sorted[rank - 1 - reach], above - below));
    const isFull = !isFew && rank - start + counts[own] / 2 >= size;
    if (!isBreak && !isFull && !isApart(before) && !isApart(own)) continue;
    let cut: Bound | undefined;
    if (isCommon[before] && counts[before] >= counts[own]) cut = { value: below, isIncluded: false };
    else if (isCommon[own]) cut = { value: above, isIncluded: true };
    else {
      const [low, high] = isBreak ? [rank - 1, rank] : [Math.max(rank - 1 - slack, start), rank + slack];
      const value = boundWithin(column, sorted[low], sorted[Math.min(high, sorted.length - 1)]);
      if (value !== undefined) cut = { value, isIncluded: value > sorted[low] };
    }
    if (!cut) continue;
    cuts.push(cut);
    start = sorted.length - rangeOf(column, cut).size;
  }
  return cuts;
}
