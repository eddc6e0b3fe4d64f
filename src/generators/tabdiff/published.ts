import { adamW } from '../../nn/optimisers.js';
import type { LossCurve } from '../../nn/train.js';
import type { PublishedTraining } from '../diffusion/published.js';

const PATIENCE = 50;

/** The training of Shi et al. (2025): Adam on all rows, and the best weight average of the second half. */
export const PUBLISHED_TRAINING: PublishedTraining = {
  epochs: 8000,
  batch: 4096,
  optimiser: (scale) => adamW({ rate: 1e-3 * scale }),
  schedule: (_, curve) => plateauFactor(curve),
  // 0.003 an epoch is the published rate. The warm-up only matters to runs of under 3,300 epochs.
  averaging: (epoch) => ({ every: epoch, rate: (step) => Math.max(0.003, 10 / (step / epoch + 9)) }),
  scoredFrom: 0.5,
};

/** 0.9 for each time that the loss went over 50 epochs without a new best. */
export function plateauFactor(curve: LossCurve): number {
  let [factor, best, stalled] = [1, Number.POSITIVE_INFINITY, 0];
  for (const { loss } of curve) {
    if (loss < best * (1 - 1e-4)) [best, stalled] = [loss, 0];
    else if (++stalled > PATIENCE) [factor, stalled] = [factor * 0.9, 0];
  }
  return factor;
}
