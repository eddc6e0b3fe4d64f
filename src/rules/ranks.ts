import { countAtMost } from '../math/sorting.js';

/** So many numbers are kept at even ranks. More would not stay in the processor's cache. */
const MARKS = 256;
/** A number that so many cells hold is always kept. */
const LEAST_HEAP = 4;

/** Where any number would stand among a column's numbers: exact at some of them, and interpolated between those. */
export class Ranks {
  /** How many different numbers there are. */
  readonly distinct: number;
  /** For each place, how many cells come before it, and then how many there are in all. */
  readonly before: Uint32Array;
  private readonly marks: Float64Array;
  private readonly total: number;

  constructor(sorted: Float64Array) {
    const total = sorted.length;
    const marks: number[] = [];
    const before = [0];
    let distinct = 0;
    for (let first = 0, end = 0; first < total; first = end, distinct++) {
      while (end < total && sorted[end] === sorted[first]) end++;
      const isDue = first === 0 || end === total || end - before[before.length - 1] > total / MARKS;
      if (!isDue && end - first < LEAST_HEAP) continue;
      marks.push(sorted[first]);
      before.push(first, end);
    }
    this.distinct = distinct;
    this.total = total;
    this.marks = Float64Array.from(marks);
    this.before = Uint32Array.from([...before, total]);
  }

  placeOf(number: number): number {
    return placeAmong(this.marks, number);
  }

  /** How many cells are known to hold the number at a place. */
  countAt(place: number): number {
    return place & 1 ? this.before[place + 1] - this.before[place] : 0;
  }

  /** The rank, from 0 to 1, of a number at its `place`. Equal numbers share the middle of their ranks. */
  rankOf(number: number, place: number): number {
    const { marks, before, total } = this;
    const cells = before[place + 1] - before[place];
    if (cells === 0) return before[place] / (total || 1);
    const next = place >> 1;
    const share = place & 1 ? 0.5 : (number - marks[next - 1]) / (marks[next] - marks[next - 1]);
    return (before[place] + share * cells) / total;
  }
}

/** 2i + 1 for the `i`th of the ascending, different `marks`, and 2i for anything between it and the one before. */
export function placeAmong(marks: Float64Array, number: number): number {
  const count = countAtMost(marks, number);
  return 2 * count - Number(count > 0 && marks[count - 1] === number);
}
