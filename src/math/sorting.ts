import { indices } from './arrays.js';

type Numbers = ArrayLike<number>;

/** An ascending copy without NaN. */
export function sortedNumbers(values: Numbers): Float64Array {
  const sorted = Float64Array.from(values).sort();
  let end = sorted.length;
  while (end > 0 && Number.isNaN(sorted[end - 1])) end--;
  return sorted.subarray(0, end);
}

/** The indices that put `values`, which hold no NaN, in ascending order. Ties keep their order. */
export function argsort(values: Numbers): Uint32Array {
  return indices(values.length).sort((a, b) => values[a] - values[b] || a - b);
}

/** Reorders `rows` by `keys[row]`, which are integers below `keyCount`. Stable, and linear in time. */
export function sortByKey(rows: Uint32Array, keys: Numbers, keyCount: number): Uint32Array {
  const next = new Uint32Array(keyCount + 1);
  for (let i = 0; i < rows.length; i++) next[keys[rows[i]] + 1]++;
  for (let key = 1; key < keyCount; key++) next[key] += next[key - 1];
  const sorted = new Uint32Array(rows.length);
  for (let i = 0; i < rows.length; i++) sorted[next[keys[rows[i]]]++] = rows[i];
  return sorted;
}

/** Whether `values` holds each of 0, …, `count` − 1 once. */
export function isPermutation(values: Int32Array | Uint32Array, count: number): boolean {
  return values.length === count && values.toSorted().every((value, i) => value === i);
}

/** How many of the ascending `sorted` are at most `value`, where that is known to be from `least` to `most`. */
export function countAtMost(sorted: Numbers, value: number, least = 0, most = sorted.length): number {
  let low = least;
  let high = most;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The linearly interpolated quantile of ascending values. */
export function quantile(sorted: Numbers, level: number): number {
  const position = level * (sorted.length - 1);
  const below = Math.floor(position);
  const above = Math.min(below + 1, sorted.length - 1);
  return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}
