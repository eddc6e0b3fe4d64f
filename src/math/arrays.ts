type Numbers = ArrayLike<number>;
type TypedNumbers = Float64Array | Float32Array | Int32Array | Uint32Array | Uint16Array | Uint8Array;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** 0, 1, …, `count` − 1. */
export function indices(count: number): Uint32Array {
  const all = new Uint32Array(count);
  for (let i = 0; i < count; i++) all[i] = i;
  return all;
}

/** `values[rows[0]], values[rows[1]], …` in an array of the same type. */
export function take<Values extends TypedNumbers>(values: Values, rows: Numbers): Values {
  const taken = new (values.constructor as new (length: number) => Values)(rows.length);
  for (let i = 0; i < rows.length; i++) taken[i] = values[rows[i]];
  return taken;
}

/**
 * Codes as an `Int32Array`, which shares their memory where it can. NaN becomes −1. A loop that meets one type of array
 * is twice as fast as one that meets two.
 */
export function asInt32(codes: Numbers): Int32Array {
  if (codes instanceof Int32Array) return codes;
  if (codes instanceof Uint32Array) return new Int32Array(codes.buffer, codes.byteOffset, codes.length);
  const copy = new Int32Array(codes.length);
  for (let i = 0; i < copy.length; i++) copy[i] = Number.isNaN(codes[i]) ? -1 : codes[i];
  return copy;
}

/** `table[code]` for each code, and `ofNegative` for a negative one. A typed array's own `map` is several times slower. */
export function recoded(codes: Int32Array, table: Int32Array, ofNegative: number): Int32Array {
  const result = new Int32Array(codes.length);
  for (let i = 0; i < codes.length; i++) result[i] = codes[i] < 0 ? ofNegative : table[codes[i]];
  return result;
}

/** `values` itself if it has `length` places, and otherwise a copy that is at least twice as long. */
export function withRoom<Values extends TypedNumbers>(values: Values, length: number): Values {
  if (length <= values.length) return values;
  const longer = new (values.constructor as new (length: number) => Values)(Math.max(length, 2 * values.length));
  longer.set(values);
  return longer;
}

/** Those of 0, …, `count` − 1 that pass a test. */
export function rowsWhere(count: number, test: (row: number) => boolean): Uint32Array {
  return select(indices(count), test);
}

/** The `rows` that pass a test. A typed array's own `filter` is several times slower. */
export function select(rows: Uint32Array, test: (row: number) => boolean): Uint32Array {
  const kept = new Uint32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (test(rows[i])) kept[count++] = rows[i];
  return kept.subarray(0, count);
}

export function sum(values: Numbers): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function mean(values: Numbers): number {
  return sum(values) / values.length;
}

/** Sample variance, with n − 1 below the line. */
export function variance(values: Numbers): number {
  const centre = mean(values);
  let total = 0;
  for (let i = 0; i < values.length; i++) total += (values[i] - centre) ** 2;
  return total / (values.length - 1);
}

/** Running totals that start at 0, so one longer than `values`. */
export function cumulative(values: Numbers): Float64Array {
  const totals = new Float64Array(values.length + 1);
  for (let i = 0; i < values.length; i++) totals[i + 1] = totals[i] + values[i];
  return totals;
}

/** The index of the largest of `count` values from `offset`, counted from there. */
export function argmax(values: Numbers, offset = 0, count = values.length): number {
  let best = 0;
  for (let i = 1; i < count; i++) if (values[offset + i] > values[offset + best]) best = i;
  return best;
}

/** How often each of 0, …, `size` − 1 occurs. Negative codes are skipped. */
export function countCodes(given: Numbers, size: number): Float64Array {
  const codes = asInt32(given);
  const counts = new Float64Array(size);
  for (let i = 0; i < codes.length; i++) if (codes[i] >= 0) counts[codes[i]]++;
  return counts;
}

/** The chance that two different items have the same code, given how often each code occurs. */
export function collisionChance(counts: Float64Array): number {
  const total = sum(counts);
  return sum(counts.map((count) => count * (count - 1))) / Math.max(1, total * (total - 1));
}
