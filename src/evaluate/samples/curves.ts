import { mean, sum } from '../../math/arrays.js';
import { countAtMost, quantile } from '../../math/sorting.js';
import { batched, inBatch } from '../intervals.js';
import type { Estimate } from '../metric.js';

export const LEVELS = Array.from({ length: 30 }, (_, step) => step / 29);

/** A curve over `LEVELS`, and 1 − 2∫|curve − diagonal|. */
export interface Scored extends Estimate {
  readonly curve: number[];
}

/** P_α: the share of candidate rows inside the ball that holds a share α of the real rows. Takes distances from its centre. */
export function alphaPrecision(real: Float64Array, candidate: Float64Array): Scored {
  return scored((batch) => {
    const [radii, distances] = [real, candidate].map((all) => inBatch(all, batch).toSorted());
    return LEVELS.map((alpha) => countAtMost(distances, quantile(radii, alpha)) / distances.length);
  });
}

/**
 * R_β: the share of real rows inside the ball that holds a share β of the candidates, and with a candidate in their own
 * neighbourhood (`covered`). Both `candidate` and `real` are distances from the ball's centre.
 */
export function betaRecall(candidate: Float64Array, real: Float64Array, covered: Uint32Array): Scored {
  return scored((batch) => {
    const coverage = mean(inBatch(covered, batch));
    // A ball that is too wide takes in extra real rows, which must not make up for those that are not covered.
    return coveredWithin(candidate, real, covered, batch).map((share, i) => Math.min(share, LEVELS[i] * coverage));
  });
}

/** As published benchmarks have it: `matchRadii` is how far each real row's nearest candidate is from their centre. */
export function naiveBetaRecall(matchRadii: Float64Array, covered: Uint32Array): Scored {
  return scored((batch) => coveredWithin(matchRadii, matchRadii, covered, batch));
}

function coveredWithin(support: Float64Array, distances: Float64Array, covered: Uint32Array, batch?: number): number[] {
  const [radii, flags] = [inBatch(support, batch).toSorted(), inBatch(covered, batch)];
  const reached = inBatch(distances, batch)
    .filter((_, row) => flags[row] === 1)
    .sort();
  return LEVELS.map((beta) => countAtMost(reached, quantile(radii, beta)) / flags.length);
}

function scored(curveOf: (batch?: number) => number[]): Scored {
  // The levels add up to 15, so a curve that stays at 0 scores 0.
  const score = (curve: number[]) =>
    Math.max(0, 1 - sum(curve.map((value, i) => Math.abs(value - LEVELS[i]))) / sum(LEVELS));
  const curve = curveOf();
  return { ...batched(score(curve), (batch) => score(curveOf(batch)), [0, 1]), curve };
}
