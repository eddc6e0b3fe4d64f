import { addScaled, dot } from './lbfgs.js';

// These take four vectors in each pass, which is about three times as quick as one at a time.

/** `target` += Σ `factors[k]` · `sources[k]`. A source whose factor is zero is not read. */
export function addCombination(
  target: Float64Array,
  sources: readonly Float64Array[],
  factors: ArrayLike<number>,
): void {
  const used: number[] = [];
  for (let k = 0; k < sources.length; k++) if (factors[k] !== 0) used.push(k);
  while (used.length >= 2) {
    const four = used.splice(0, 4);
    const [a, b, c = a, d = a] = four.map((k) => sources[k]);
    const [p, q, r = 0, s = 0] = four.map((k) => factors[k]);
    addFour(target, a, b, c, d, p, q, r, s);
  }
  for (const k of used) addScaled(target, sources[k], factors[k]);
}

/** The dot product of `left` with each of `rights`. */
export function dots(left: Float64Array, rights: readonly Float64Array[]): Float64Array {
  const totals = new Float64Array(rights.length + 3);
  for (let k = 0; k < rights.length; k += 4) {
    const [a, b, c = a, d = a] = rights.slice(k, k + 4);
    if (b) dotFour(left, a, b, c, d, totals, k);
    else totals[k] = dot(left, a);
  }
  return totals.subarray(0, rights.length);
}

/** The product, element by element. */
export function multiply(a: Float64Array, b: Float64Array, into: Float64Array = new Float64Array(a.length)) {
  for (let i = 0; i < a.length; i++) into[i] = a[i] * b[i];
  return into;
}

type Vector = Float64Array;

function addFour(to: Vector, a: Vector, b: Vector, c: Vector, d: Vector, p: number, q: number, r: number, s: number) {
  for (let i = 0; i < to.length; i++) to[i] += p * a[i] + q * b[i] + (r * c[i] + s * d[i]);
}

function dotFour(left: Vector, a: Vector, b: Vector, c: Vector, d: Vector, into: Vector, at: number): void {
  let p = 0;
  let q = 0;
  let r = 0;
  let s = 0;
  for (let i = 0; i < left.length; i++) {
    const x = left[i];
    p += x * a[i];
    q += x * b[i];
    r += x * c[i];
    s += x * d[i];
  }
  into[at] = p;
  into[at + 1] = q;
  into[at + 2] = r;
  into[at + 3] = s;
}
