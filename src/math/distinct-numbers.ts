import { recoded, take } from './arrays.js';
import { mix32 } from './random.js';
import { argsort } from './sorting.js';

/** `values[codes[row]]` is a row's number, and NaN has the code −1. */
export interface DistinctNumbers {
  readonly values: Float64Array;
  readonly codes: Int32Array;
}

/** The distinct numbers in ascending order. Only those are sorted, and not all rows. */
export function rankedNumbers(numbers: Float64Array): DistinctNumbers {
  const { values, codes } = distinctNumbers(numbers);
  const order = argsort(values);
  const ranks = new Int32Array(order.length);
  for (let rank = 0; rank < order.length; rank++) ranks[order[rank]] = rank;
  return { values: take(values, order), codes: recoded(codes, ranks, -1) };
}

/** The distinct numbers in order of first appearance. It is several times as fast as a `Map`, and takes −0 for 0 too. */
export function distinctNumbers(numbers: Float64Array): DistinctNumbers {
  const values = new Float64Array(numbers.length);
  const words = new Int32Array(values.buffer);
  const codes = new Int32Array(numbers.length);
  const mask = 2 ** Math.ceil(Math.log2(2 * numbers.length + 1)) - 1;
  /** Each holds a code plus one. */
  const slots = new Int32Array(mask + 1);
  let count = 0;
  for (let row = 0; row < numbers.length; row++) {
    const value = numbers[row] + 0;
    codes[row] = -1;
    if (Number.isNaN(value)) continue;
    values[count] = value;
    let slot = mix32(words[2 * count] ^ mix32(words[2 * count + 1])) & mask;
    while (slots[slot] !== 0 && values[slots[slot] - 1] !== value) slot = (slot + 1) & mask;
    slots[slot] ||= ++count;
    codes[row] = slots[slot] - 1;
  }
  return { values: values.slice(0, count), codes };
}
