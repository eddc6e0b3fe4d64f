import { clamp } from '../../math/arrays.js';
import { K } from '../geometry/neighbours.js';
import { difference, mapEstimate, shareWhere } from '../intervals.js';
import { beside, type Metric, unmeasured } from '../metric.js';
import type { Probe } from './probe.js';

// Copies with little noise show most sharply at the low thresholds, and noisier ones only at the high thresholds.
const THRESHOLDS = [0, 0.1, 0.25, 0.5, 0.7, 0.85];
// On a lattice, many honest rows are within any but the lowest thresholds.
const LATTICE_THRESHOLDS = [0, 0.01, 0.025, 0.05];
const NEAR_COPY_RATIO = 0.25;
const FEWEST_BEYOND = 0.05;
// Errors are this much larger than for independent rows: real rows that are held out in turn are each other's
// neighbours, and the best of several thresholds is picked. The first was measured on simulated normal tables.
const LEAVE_ONE_OUT_EFFECT = 1.3;
const SELECTION_EFFECT = 1.25;
// Thresholds compete by a stricter bound than is reported, so that a noisy one seldom wins by luck.
const SELECTION_MARGIN = 1.5;

/** Authenticity as Alaa et al. (2022) define it, and the share of copies that would explain an excess of close rows. */
export function measureAuthenticity(probe: Probe): Record<'authenticity' | 'copiedShare', Metric> {
  const { synthetic, holdout, honest } = probe;
  return {
    authenticity: beside(beyond(synthetic.near.ratios, 1), beyond((holdout?.near ?? honest).ratios, 1)),
    copiedShare: copiedShare(probe),
  };
}

export function copiedShare(probe: Probe): Metric {
  return estimateCopies(probe, THRESHOLDS, () => 1);
}

/**
 * The same however the real rows are arranged. Honest rows come nearest where those lie evenly along a line: a threshold
 * then takes in up to 2K times its size, as the K-th neighbour of a row at the line's end is K steps away.
 */
export function copiedShareOnLattice(probe: Probe): Metric {
  return estimateCopies(probe, LATTICE_THRESHOLDS, (threshold) => 1 - 2 * K * threshold);
}

function beyond(ratios: Float64Array, threshold: number) {
  return shareWhere(ratios.length, (row) => ratios[row] > threshold);
}

/**
 * If a share π are copies, which all fall within a threshold, then 1 − π times as many rows lie beyond it as honest ones do.
 * The threshold with the highest lower bound on π is used, after Garg et al. (2021).
 */
function estimateCopies(
  { synthetic, holdout, honest }: Probe,
  thresholds: readonly number[],
  mostBeyond: (threshold: number) => number,
): Metric {
  const designEffect = honest === holdout?.near ? 1 : LEAVE_ONE_OUT_EFFECT;
  const estimates = thresholds.flatMap((threshold) => {
    const expected = mapEstimate(beyond(honest.wideRatios, threshold), (share) =>
      Math.min(share, mostBeyond(threshold)),
    );
    const seen = beyond(synthetic.near.wideRatios, threshold);
    if (expected.value < FEWEST_BEYOND) return [];
    // The error of a ratio: that of the denominator counts in proportion to the ratio itself.
    const kept = seen.value / expected.value;
    const { interval } = difference(
      mapEstimate(expected, (share) => share * kept),
      seen,
    );
    const [below, above] = interval.map((end) => (designEffect * end) / expected.value);
    return [{ threshold, value: 1 - kept, low: 1 - kept + SELECTION_EFFECT * below, high: 1 - kept + above }];
  });
  if (estimates.length === 0)
    return unmeasured(
      'The table has so few distinct rows that nearly every honest row equals a real one, just as a copy does.',
    );
  const lowerBound = ({ value, low }: (typeof estimates)[number]) => value - SELECTION_MARGIN * (value - low);
  const best = estimates.reduce((a, b) => (lowerBound(b) > lowerBound(a) ? b : a));
  // The upper bound must also hold for near-copies, which the lowest thresholds miss.
  const high = Math.max(
    best.high,
    ...estimates.filter(({ threshold }) => threshold <= NEAR_COPY_RATIO).map((estimate) => estimate.high),
  );
  const copied = mapEstimate({ value: best.value, interval: [best.low, high] }, (share) => clamp(share, 0, 1));
  // The estimate is relative to honest rows, so they score 0.
  return beside(copied, { value: 0 });
}
