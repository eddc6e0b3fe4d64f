import { sum } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { Crowd, type Owners } from '../schema/people/people.js';

export interface Piece {
  readonly low: number;
  readonly high: number;
  weight: number;
}

/** One distinct value, with the rows that hold it. */
export interface Holding {
  readonly value: number;
  readonly rows: readonly number[];
  readonly common: boolean;
}

/** The fewest rows whose mean is released, where there are that many. */
export const AVERAGED_ROWS = 8;
/** A tail is long where clipping it would take this share of the column's total distance from its median. */
const LONG_TAIL_SHARE = 0.015;
/** A value this many times as far out as the next is an error or a sentinel, and would show through any mean. */
const OUTLIER_RATIO = 10;
/** The deviation of the noise on a tail's mean, as a share of how far that lies beyond the tail's start. */
const MEAN_NOISE = 0.1;

/**
 * Withholds the extremes at both ends of ascending values. They are moved onto the fifth person's value, unless that
 * would change the column's total, as with claims or incomes. Such a tail becomes one range around its blurred mean.
 */
export function withoutExtremes(all: readonly Holding[], kinds: readonly Owners[], random: Random) {
  const median = medianOf(all);
  const spread = sum(all.map(({ value, rows }) => Math.abs(value - median) * rows.length));
  const tails: Piece[] = [];
  const trim = (holdings: readonly Holding[]) => {
    const tail = tailOf(holdings, kinds, median);
    const clipped = clipEnd(holdings, kinds);
    if (tail.length === 0) return clipped;
    // Too few values for a range of their own would join their neighbours, and so lose all of their distance.
    const kept = rowsOf(tail) < AVERAGED_ROWS ? (holdings[tail.length]?.value ?? median) : clipped[0].value;
    const lost = sum(
      tail.map(({ value, rows }) => Math.max(0, Math.abs(value - median) - Math.abs(kept - median)) * rows.length),
    );
    if (lost <= LONG_TAIL_SHARE * spread || rowsOf(tail) > rowsOf(all) / 4) return clipped;
    // With nothing but outliers beside it, one person's value would be the mean.
    if (tail[0].value === tail[tail.length - 1].value) return clipped;
    tails.push(rangeAroundMean(tail, random));
    return holdings.slice(tail.length);
  };
  return { holdings: trim(trim(all).toReversed()).toReversed(), tails };
}

export function rowsOf(holdings: readonly Holding[]): number {
  return holdings.reduce((total, { rows }) => total + rows.length, 0);
}

/** Moves the first values onto the one at which five people have been passed. */
function clipEnd(holdings: readonly Holding[], kinds: readonly Owners[]): Holding[] {
  const crowd = new Crowd(kinds);
  const last = holdings.findIndex(({ rows }) => crowd.reaches(rows));
  if (last < 0) return [];
  const rows = holdings.slice(0, last + 1).flatMap((holding) => holding.rows);
  return holdings.slice(last).with(0, { ...holdings[last], rows });
}

/** The first rare values, if five people hold them. Outliers among them count as the value next to them. */
function tailOf(holdings: readonly Holding[], kinds: readonly Owners[], median: number): Holding[] {
  const crowd = new Crowd(kinds);
  const tail: Holding[] = [];
  for (const holding of holdings) {
    if (holding.common || (crowd.isEnough && rowsOf(tail) >= AVERAGED_ROWS)) break;
    crowd.reaches(holding.rows);
    tail.push(holding);
  }
  // A mean of many rows is nobody's only if no one value has half of them.
  if (!crowd.isEnough || tail.some(({ rows }) => 2 * rows.length > rowsOf(tail))) return [];
  const distance = (place: number) => Math.abs(tail[place].value - median);
  const inner = tail.findLastIndex((_, place) => place > 0 && distance(place - 1) > OUTLIER_RATIO * distance(place));
  if (inner < 0) return tail;
  const moved = tail.map((holding, place) => (place < inner ? { ...holding, value: tail[inner].value } : holding));
  // Where five people lie beyond the gap, they are a cluster of their own.
  return new Crowd(kinds).reaches(tail.slice(0, inner).flatMap(({ rows }) => rows)) ? tail.slice(0, inner) : moved;
}

/** The range stops a random way short of the tail's ends, so that it tells neither. */
function rangeAroundMean(tail: readonly Holding[], random: Random): Piece {
  const weight = rowsOf(tail);
  const [outer, inner] = [tail[0].value, tail[tail.length - 1].value];
  const mean = sum(tail.map(({ value, rows }) => value * rows.length)) / weight;
  const room = Math.min(Math.abs(mean - inner), Math.abs(outer - mean));
  const centre = mean + room * MEAN_NOISE * Math.max(-2, Math.min(2, random.normal()));
  const reach = room * (0.4 + 0.35 * random.uniform());
  return { low: centre - reach, high: centre + reach, weight };
}

function medianOf(holdings: readonly Holding[]): number {
  let above = rowsOf(holdings) / 2;
  for (const { value, rows } of holdings) {
    above -= rows.length;
    if (above <= 0) return value;
  }
  return 0;
}
