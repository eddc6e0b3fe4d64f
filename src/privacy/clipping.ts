import { dot } from '../math/lbfgs.js';

/** A length of 1 is this many whole units. Sums of up to 2³³ people stay exact. */
export const GRID = 2 ** 20;
/** Leaves room for rounding in the length. */
const LONGEST = 1 - 1e-7;

/**
 * Adds a vector to `totals` in whole units, after cutting its length to at most 1. Rounding towards zero cannot lengthen
 * it, and whole numbers add up exactly, so the totals can take discrete noise. A vector that is not finite adds nothing.
 */
export function addClipped(totals: Float64Array, vector: Float64Array): void {
  const length = Math.sqrt(dot(vector, vector));
  if (!Number.isFinite(length)) return;
  const scale = (GRID * LONGEST) / Math.max(length, 1);
  for (let i = 0; i < totals.length; i++) totals[i] += (scale * vector[i]) | 0;
}
