import type { Update } from './program.js';
import type { Tensor } from './tensor.js';
import { filled, type Weights } from './weights.js';

/** The share of the way that the running statistics move to each batch's. */
const MOMENTUM = 0.1;

/**
 * Batch normalisation (Ioffe and Szegedy 2015) of [rows, width]. Training passes `updates`, which receives the changes
 * to the running statistics. Without it those statistics are used, so that rows do not depend on each other.
 */
export function batchNorm(weights: Weights, x: Tensor, updates?: Update[]): Tensor {
  const shape = [1, x.width];
  const runningMean = weights.statistic('mean', shape, filled(0));
  const runningVariance = weights.statistic('variance', shape, filled(1));
  const mean = updates ? x.mean(0) : runningMean;
  const centred = x.sub(mean);
  const variance = updates ? centred.square().mean(0) : runningVariance;
  updates?.push(
    [runningMean, runningMean.add(mean.sub(runningMean).mul(MOMENTUM))],
    [runningVariance, runningVariance.add(variance.sub(runningVariance).mul(MOMENTUM))],
  );
  const scale = weights.parameter('gain', shape, filled(1)).div(variance.add(1e-5).sqrt());
  return centred.mul(scale).add(weights.parameter('shift', shape, filled(0)));
}
