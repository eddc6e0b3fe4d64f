import { asInt32, indices, rowsWhere } from './arrays.js';

type Numbers = ArrayLike<number>;

/** From this many values on, counting by their bits is quicker than comparing them. */
const LEAST_FOR_RADIX = 512;
/** Whole numbers are counted if their range is at most this many times their number. */
const COUNTED_RANGE = 8;
const RADIX = 2 ** 11;
/** A float's digits from the least significant, each as one of its two 32-bit words and a shift. */
const DIGITS = [0, 1].flatMap((word) => [0, 11, 22].map((shift) => [word, shift]));

/** An ascending copy without NaN. */
export function sortedNumbers(values: Numbers): Float64Array {
  const all = new Float64Array(values);
  let [count, low, high, areWhole] = [0, Infinity, -Infinity, true];
  for (let i = 0; i < all.length; i++) {
    const value = all[i];
    if (Number.isNaN(value)) continue;
    all[count++] = value;
    if (value < low) low = value;
    if (value > high) high = value;
    areWhole &&= Number.isSafeInteger(value);
  }
  const numbers = all.subarray(0, count);
  const isCounted = count >= LEAST_FOR_RADIX && areWhole && high - low < COUNTED_RANGE * count;
  return isCounted ? countingSort(numbers, low, high) : numbers.sort();
}

/** Sorts whole numbers from `low` to `high` in place. */
function countingSort(numbers: Float64Array, low: number, high: number): Float64Array {
  const counts = new Uint32Array(high - low + 1);
  for (let i = 0; i < numbers.length; i++) counts[numbers[i] - low]++;
  for (let step = 0, at = 0; step < counts.length; step++)
    for (const end = at + counts[step]; at < end; at++) numbers[at] = low + step;
  return numbers;
}

/** The indices that put `values`, which hold no NaN, in ascending order. Ties keep their order. */
export function argsort(values: Numbers): Uint32Array {
  let rows = indices(values.length);
  if (rows.length < LEAST_FOR_RADIX) return rows.sort((a, b) => values[a] - values[b] || a - b);
  const numbers = new Float64Array(rows.length);
  // Adding 0 turns −0 into 0.
  for (let i = 0; i < rows.length; i++) numbers[i] = values[i] + 0;
  const words = new Int32Array(numbers.buffer);
  const keys = new Uint32Array(rows.length);
  for (const [word, shift] of DIGITS) {
    // With the sign flipped, and all bits of a negative number, floats are in the order of their bits.
    const sign = word << 31;
    let differing = 0;
    for (let i = 0; i < keys.length; i++) {
      keys[i] = ((words[2 * i + word] ^ (sign | (words[2 * i + 1] >> 31))) >>> shift) & (RADIX - 1);
      differing |= keys[i] ^ keys[0];
    }
    if (differing !== 0) rows = sortByKey(rows, keys, RADIX);
  }
  return rows;
}

/** Reorders `rows` by their keys, which are integers below `keyCount`. Stable, and linear in time. */
export function sortByKey(rows: Uint32Array, keysOfRows: Numbers, keyCount: number): Uint32Array {
  const keys = keysOfRows instanceof Uint32Array ? asInt32(keysOfRows) : keysOfRows;
  const next = new Uint32Array(keyCount + 1);
  for (let i = 0; i < rows.length; i++) next[keys[rows[i]] + 1]++;
  for (let key = 1; key < keyCount; key++) next[key] += next[key - 1];
  const sorted = new Uint32Array(rows.length);
  for (let i = 0; i < rows.length; i++) sorted[next[keys[rows[i]]]++] = rows[i];
  return sorted;
}

/** The rows whose code is not negative, by their codes, which are below `codeCount`. Ties keep their order. */
export function rowsByCode(codes: Int32Array, codeCount: number): Uint32Array {
  return sortByKey(
    rowsWhere(codes.length, (row) => codes[row] >= 0),
    codes,
    codeCount,
  );
}

/** Whether `values` holds each of 0, …, `count` − 1 once. */
export function isPermutation(values: Int32Array | Uint32Array, count: number): boolean {
  return values.length === count && values.toSorted().every((value, i) => value === i);
}

/** How many of the ascending `sorted` are at most `value`, where that is known to be from `least` to `most`. */
export function countAtMost(sorted: Numbers, value: number, least = 0, most = sorted.length): number {
  let count = least;
  for (let left = most - least; left > 0; left >>= 1) {
    const half = left - (left >> 1);
    // A branch here would be mispredicted half the time, which more than doubles the cost.
    count += half & -Number(sorted[count + half - 1] <= value);
  }
  return count;
}

/** The linearly interpolated quantile of ascending values. */
export function quantile(sorted: Numbers, level: number): number {
  const position = level * (sorted.length - 1);
  const below = Math.floor(position);
  const above = Math.min(below + 1, sorted.length - 1);
  return sorted[below] + (position - below) * (sorted[above] - sorted[below]);
}
