import { recoded, take, withRoom } from './arrays.js';
import { mix32 } from './random.js';
import { argsort } from './sorting.js';

/** A power of two. */
const GROWTH = 4;
const bits = new Float64Array(1);
const words = new Int32Array(bits.buffer);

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
  const codes = new Int32Array(numbers.length);
  let values = new Float64Array(64);
  /** Each holds a code plus one. At most half are taken. */
  let slots = new Int32Array(2 * values.length);
  let count = 0;
  for (let row = 0; row < numbers.length; row++) {
    const value = numbers[row] + 0;
    codes[row] = -1;
    if (Number.isNaN(value)) continue;
    if (count === values.length) {
      values = withRoom(values, GROWTH * count);
      slots = new Int32Array(2 * values.length);
      for (let code = 0; code < count; code++) slots[slotOf(values[code], slots, values)] = code + 1;
    }
    const slot = slotOf(value, slots, values);
    if (slots[slot] === 0) {
      values[count] = value;
      slots[slot] = ++count;
    }
    codes[row] = slots[slot] - 1;
  }
  return { values: values.slice(0, count), codes };
}

/** Where the number is, or else the free slot that it would take. */
function slotOf(value: number, slots: Int32Array, values: Float64Array): number {
  bits[0] = value;
  let slot = mix32(words[0] ^ mix32(words[1])) & (slots.length - 1);
  while (slots[slot] !== 0 && values[slots[slot] - 1] !== value) slot = (slot + 1) & (slots.length - 1);
  return slot;
}
