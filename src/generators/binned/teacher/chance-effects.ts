import { sum } from '../../../math/arrays.js';
import { normalCdf } from '../../../math/normal.js';
import type { Basis } from './basis.js';

/**
 * An effect that is kept by chance is the sum of these very people's noise, so each of them fits it a little better than a
 * stranger does. Over all such effects the two differ by √(Σ z² / people) standard deviations (Sankararaman et al. 2009).
 * That sum may reach `most` where this keeps every effect, since dropping even the weakest shrinks a regression's others.
 * It falls to `least` in tables that must drop most of them anyway, where a stricter threshold costs little more.
 */
const EXPOSURE = { most: 3, least: 1 };
/** No z² can exceed the number of people, so a threshold above this share of them would drop strong effects too. */
const MOST_Z_SQUARED = 1 / 6;
const Z_STEP = 0.05;

/**
 * The |z| that an effect of one function on another must pass. It is 0 unless a table has many such pairs for its people.
 * Columns from `drawn` on are context, which predicts and is not predicted.
 */
export function leastZOf(bases: readonly Basis[], people: number, drawn = Number.POSITIVE_INFINITY): number {
  const mains = bases.filter(({ role }) => role === 'main');
  const own = mains.filter(({ column }) => column < drawn);
  const withinColumns = sum([...Map.groupBy(own, ({ column }) => column).values()].map(({ length }) => length ** 2));
  const pairs = (own.length ** 2 - withinColumns) / 2 + own.length * (mains.length - own.length);
  const exposure = Math.max(EXPOSURE.least, (EXPOSURE.most ** 2 * people) / pairs);
  let z = 0;
  while (pairs * squareBeyond(z) > exposure * people) z += Z_STEP;
  return Math.min(z, Math.sqrt(MOST_Z_SQUARED * people));
}

/** E[Z²; |Z| > z] for a standard normal Z. */
function squareBeyond(z: number): number {
  return 2 * ((z * Math.exp(-(z ** 2) / 2)) / Math.sqrt(2 * Math.PI) + normalCdf(-z));
}
