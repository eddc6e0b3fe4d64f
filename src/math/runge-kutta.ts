import { clamp } from './arrays.js';

/** dx/dt. The result must be a new array. */
export type Derivative = (x: Float32Array, t: number) => Promise<Float32Array>;

/** Each stage's share of the step, and its weights on the earlier slopes. The last stage is the fifth-order result. */
const STAGES = [
  { at: 1 / 5, weights: [1 / 5] },
  { at: 3 / 10, weights: [3 / 40, 9 / 40] },
  { at: 4 / 5, weights: [44 / 45, -56 / 15, 32 / 9] },
  { at: 8 / 9, weights: [19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729] },
  { at: 1, weights: [9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656] },
  { at: 1, weights: [35 / 384, 0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84] },
];
/** The fifth-order weights less the fourth-order ones. */
const ERROR_WEIGHTS = [71 / 57600, 0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40];
const FIRST_STEP = 0.1;

/**
 * Solves dx/dt = `derivative` by RK45, the adaptive method of Dormand and Prince (1980). `tolerance` is both absolute
 * and relative, and bounds the root mean square of each step's error. Throws a `RangeError` if x does not stay finite.
 */
export async function solveOde(
  derivative: Derivative,
  start: Float32Array,
  [from, to]: readonly [number, number],
  tolerance: number,
): Promise<Float32Array> {
  let x = start;
  let slope = await derivative(x, from);
  for (let left = to - from, proposed = FIRST_STEP * left; left !== 0;) {
    const step = Math.abs(proposed) < Math.abs(left) ? proposed : left;
    const slopes = [slope];
    let next = x;
    for (const { at, weights } of STAGES) {
      next = addSlopes(x.slice(), slopes, weights, step);
      slopes.push(await derivative(next, to - left + at * step));
    }
    const errors = addSlopes(new Float32Array(x.length), slopes, ERROR_WEIGHTS, step);
    let squares = 0;
    for (let i = 0; i < x.length; i++) squares += (errors[i] / (1 + Math.abs(next[i]))) ** 2;
    const excess = Math.sqrt(squares / Math.max(x.length, 1)) / tolerance;
    if (!Number.isFinite(excess)) throw new RangeError('The solution of the differential equation is not finite');
    if (excess <= 1) [x, slope, left] = [next, slopes[STAGES.length], left - step];
    // The error goes with the fifth power of the step. The margin and limits are the customary ones.
    proposed = step * clamp(0.9 * excess ** -0.2, 0.2, 10);
  }
  return x;
}

function addSlopes(total: Float32Array, slopes: readonly Float32Array[], weights: readonly number[], step: number) {
  for (const [stage, weight] of weights.entries()) {
    const [slope, factor] = [slopes[stage], weight * step];
    for (let i = 0; i < total.length; i++) total[i] += factor * slope[i];
  }
  return total;
}
