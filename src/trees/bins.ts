import { countAtMost, sortedNumbers } from '../math/sorting.js';

/** A bin fits one byte. Bin 0 holds missing cells. */
export const MAX_BINS = 256;

/** Numbers if `ordered`, else category codes. NaN is missing. */
export interface Predictor {
  readonly ordered: boolean;
  readonly values: ArrayLike<number>;
}

/** Ascending `points`: where each bin of numbers begins (but the first), or the codes that have a bin to themselves. */
export interface Bins {
  readonly ordered: boolean;
  readonly points: Float64Array;
}

export interface BinShape {
  readonly ordered: boolean;
  /** Every bin is below this, which is at most `MAX_BINS`. */
  readonly size: number;
}

export interface BinnedColumn extends BinShape {
  readonly bins: Uint8Array;
}

/** Bins of about equal weight for numbers; for categories, one for each of the commonest and one for the rest. */
export function learnBins({ ordered, values }: Predictor, maxBins = MAX_BINS): Bins {
  const runs = runsOf(sortedNumbers(values));
  return { ordered, points: Float64Array.from(ordered ? cutPoints(runs, maxBins) : commonest(runs, maxBins)) };
}

export function toBins({ ordered, points }: Bins, values: ArrayLike<number>): BinnedColumn {
  const bins = new Uint8Array(values.length);
  for (let row = 0; row < bins.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    const passed = countAtMost(points, value);
    bins[row] = ordered || (passed > 0 && points[passed - 1] === value) ? passed + 1 : 1;
  }
  return { ordered, size: points.length + 2, bins };
}

interface Runs {
  readonly values: number[];
  readonly counts: number[];
  readonly total: number;
}

function runsOf(sorted: Float64Array): Runs {
  const values: number[] = [];
  const counts: number[] = [];
  for (let i = 0; i < sorted.length; i++) {
    if (i > 0 && sorted[i] === sorted[i - 1]) counts[counts.length - 1]++;
    else {
      values.push(sorted[i]);
      counts.push(1);
    }
  }
  return { values, counts, total: sorted.length };
}

/** A heap such as 98% zeros takes one bin and leaves all the others to the remaining values. */
function cutPoints({ values, counts, total }: Runs, maxBins: number): number[] {
  const isHeap = (count: number) => count * (maxBins - 1) > total;
  const heaps = counts.filter(isHeap);
  let heapsLeft = heaps.length;
  let rowsLeft = heaps.reduce((rest, count) => rest - count, total);
  let filled = 0;
  const points: number[] = [];
  for (let i = 0; i + 1 < values.length && points.length < maxBins - 2; i++) {
    if (isHeap(counts[i])) heapsLeft--;
    else {
      filled += counts[i];
      rowsLeft -= counts[i];
    }
    const binsLeft = maxBins - 1 - points.length;
    const full = filled * (binsLeft - heapsLeft) >= rowsLeft + filled;
    if (full || values.length - i <= binsLeft || isHeap(counts[i]) || isHeap(counts[i + 1])) {
      const middle = values[i] / 2 + values[i + 1] / 2;
      points.push(middle > values[i] ? middle : values[i + 1]);
      filled = 0;
    }
  }
  return points;
}

function commonest({ values, counts }: Runs, maxBins: number): number[] {
  return Array.from(values.keys())
    .sort((a, b) => counts[b] - counts[a])
    .slice(0, maxBins - 2)
    .map((run) => values[run])
    .sort((a, b) => a - b);
}
