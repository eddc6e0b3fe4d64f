import { countCodes, recoded, rowsWhere, sum } from '../../math/arrays.js';
import { countAtMost, quantile } from '../../math/sorting.js';
import { calendarDate, dayNumber } from '../../schema/kinds/calendar.js';
import type { CellSet } from '../../schema/rule.js';
import { type CellValue, compareValues, countBelow } from '../values.js';
import type { SampleColumn } from './search-sample.js';

/** Some cells of one column, as one side of a region. */
export interface RowSet {
  readonly column: SampleColumn;
  /** How many rows of the sample have such a cell. */
  readonly size: number;
  has(row: number): boolean;
  /** As a rule writes it. */
  written(): CellSet;
}

/** A bound, and whether it belongs to the range. */
export interface Bound {
  readonly value: number;
  readonly isIncluded: boolean;
}

const MOST_TOKENS = 300;
/** Where a column has more numbers than this, only those that this share of the rows holds are tokens of their own. */
const FEW_NUMBERS = 40;
const HEAP_SHARE = 0.04;
/** Ranges start or end at these quantiles, give or take `CUT_SLACK` for a round number. */
const CUTS = [0.1, 0.2, 0.4, 0.6, 0.8, 0.9];
const CUT_SLACK = 0.03;
/** Digits of a number that counts as round, and so as nobody's own. */
export const ROUND_DIGITS = 3;

/** A column's frequent values, followed by one token for empty cells and one for all other values. */
export class Tokens {
  readonly codes: Int32Array;
  /** The token of each of the column's `values`. */
  readonly ofValues: Int32Array;
  readonly counts: Float64Array;
  readonly blank: number;
  readonly other: number;
  /** The column's code for each token before `blank`. */
  private readonly listed: number[];

  constructor(readonly column: SampleColumn) {
    const { values, counts, isCommon, field, codes } = column;
    const least = field.isNumber && values.length > FEW_NUMBERS ? HEAP_SHARE * codes.length : 0;
    const isListed = (code: number) =>
      isCommon[code] && !field.codec.replaced && (counts[code] >= least || typeof values[code] === 'string');
    this.listed = [...rowsWhere(values.length, isListed)]
      .sort((a, b) => counts[b] - counts[a])
      .slice(0, MOST_TOKENS)
      .sort((a, b) => compareValues(values[a], values[b]));
    [this.blank, this.other] = [this.listed.length, this.listed.length + 1];
    this.ofValues = new Int32Array(values.length).fill(this.other);
    for (const [token, code] of this.listed.entries()) this.ofValues[code] = token;
    this.codes = recoded(codes, this.ofValues, this.blank);
    this.counts = countCodes(this.codes, this.other + 1);
  }

  /** The token of a cell as a rule writes it, or −1. */
  find(text: string | null): number {
    const { field, values } = this.column;
    const [value] = field.read([text]);
    return text === null ? this.blank : this.listed.findIndex((code) => values[code] === value);
  }

  /** The value of a token before `blank`. */
  valueAt(token: number): CellValue {
    return this.column.values[this.listed[token]];
  }

  /** The rows with one of some tokens. A set with `other` in it is written as what it is not. */
  setOf(tokens: readonly number[]): RowSet {
    const { column, codes, counts, listed, blank, other } = this;
    const isMember = new Uint8Array(other + 1);
    for (const token of tokens) isMember[token] = 1;
    return {
      column,
      size: sum(tokens.map((token) => counts[token])),
      has: (row) => isMember[codes[row]] === 1,
      written() {
        const named = (token: number) => isMember[token] !== isMember[other];
        const texts = column.field.spell(listed.filter((_, token) => named(token)).map((code) => column.values[code]));
        const cells = named(blank) ? [...texts, null] : texts;
        return isMember[other] ? { isNot: cells } : { is: cells };
      },
    };
  }

  allBut(tokens: readonly number[]): RowSet {
    return this.setOf([...this.counts.keys()].filter((token) => !tokens.includes(token)));
  }
}

/** The rows whose number lies between two bounds, of which one may be absent. */
export function rangeOf(column: SampleColumn, low?: Bound, high?: Bound): RowSet {
  const { numbers, sorted, field } = column;
  const first = !low ? 0 : low.isIncluded ? countBelow(sorted, low.value) : countAtMost(sorted, low.value);
  const end = !high
    ? sorted.length
    : high.isIncluded
      ? countAtMost(sorted, high.value)
      : countBelow(sorted, high.value);
  const [least, most] = [sorted[first], sorted[end - 1]];
  const text = ({ value }: Bound) => (field.clock ? field.spell([value])[0] : value);
  return {
    column,
    size: Math.max(0, end - first),
    has: (row) => least <= numbers[row] && numbers[row] <= most,
    written: () => ({
      ...(low && { [low.isIncluded ? 'atLeast' : 'above']: text(low) }),
      ...(high && { [high.isIncluded ? 'atMost' : 'below']: text(high) }),
    }),
  };
}

/** The low and the high ends of a column of numbers, cut at a few places. */
export function tailsOf(column: SampleColumn): RowSet[] {
  const { sorted } = column;
  const cuts = CUTS.map((level) =>
    boundWithin(column, quantile(sorted, level - CUT_SLACK), quantile(sorted, level + CUT_SLACK)),
  );
  const tails = [...new Set(cuts)].flatMap((value) =>
    value === undefined
      ? []
      : [true, false].flatMap((isIncluded) => [
          rangeOf(column, undefined, { value, isIncluded }),
          rangeOf(column, { value, isIncluded }),
        ]),
  );
  // A cut on either side of a value that few rows hold gives nearly the same rows twice.
  const kept: RowSet[] = [];
  const isLow = (tail: RowSet) => tail.has(column.order[0]);
  for (const tail of tails) {
    const isNew = kept.every(
      (known) => isLow(known) !== isLow(tail) || Math.abs(known.size - tail.size) > CUT_SLACK * sorted.length,
    );
    if (isNew && tail.size > 0 && tail.size < 0.7 * sorted.length) kept.push(tail);
  }
  return kept;
}

/** A number from `low` to `high` that a rule may store: a round one, or else one that five people hold. */
export function boundWithin(column: SampleColumn, low: number, high: number): number | undefined {
  const { field, sorted, order, codes, isCommon } = column;
  const middle = (low + high) / 2;
  const isUsable = (value: number) => low <= value && value <= high && field.spellable(value) === value;
  const round = field.clock
    ? roundTimes(middle, field.unit)
    : [0, ...Array.from({ length: ROUND_DIGITS }, (_, i) => Number(middle.toPrecision(i + 1)))];
  const found = round.find(isUsable);
  if (found !== undefined) return found;
  const end = countAtMost(sorted, high);
  for (let rank = countBelow(sorted, low); rank < end; rank++) if (isCommon[codes[order[rank]]]) return sorted[rank];
  const inner = field.spellable(middle);
  return low < inner && inner < high && sorted[countBelow(sorted, inner)] !== inner ? inner : undefined;
}

/** The nearest turns of a year, a month, a day of timestamps, an hour and a quarter of an hour. */
function roundTimes(value: number, unit: number): number[] {
  const days = value * unit;
  const { year, month, day } = calendarDate(Math.floor(days));
  const turns = [dayNumber(year + Number(month > 6), 1, 1), dayNumber(year, month + Number(day > 15), 1)];
  const seconds = unit === 1 ? [] : [86_400, 3600, 900].map((length) => Math.round(value / length) * length);
  return [...turns.map((turn) => Math.round(turn / unit)), ...seconds];
}
