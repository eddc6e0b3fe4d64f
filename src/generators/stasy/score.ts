import { z } from 'zod';
import { affine } from '../../nn/layers.js';
import { concat, scalar, type Tensor } from '../../nn/tensor.js';
import type { Weights } from '../../nn/weights.js';
import { noiseCode, preconditioning } from '../diffusion/gaussian.js';
import { designShape } from '../diffusion/published.js';
import type { OneHotRows } from '../shared/one-hot-rows.js';

export const networkShape = z.object({ design: designShape, width: z.int().min(2) });
export type Network = z.infer<typeof networkShape>;

/** About the deviation of one entry of a one-hot code. */
const CODE_DEVIATION = 0.5;
/** Caps 1/σ², which at low σ would push the logits past their bound. At this value a code already leaves no doubt. */
const MOST_EVIDENCE = 25;

/**
 * The noise ε in rows x = x₀ + σ·ε, which is −σ times the score. `sigma` is [rows, 1], or [1, 1] for all rows.
 * The adapted network only adds what the other columns tell to what a column's own value does.
 */
export function noiseEstimate(weights: Weights, network: Network, layout: OneHotRows, x: Tensor, sigma: Tensor) {
  if (network.design === 'published') return denseNetwork(weights, network, x, sigma);
  const { softmaxes } = layout;
  const [numbers, codes] = layout.parts(x);
  const scaling = preconditioning(sigma);
  const scaled = concat([scaling.input(numbers), preconditioning(sigma, CODE_DEVIATION).input(codes)]);
  const [correction, logits] = layout.parts(denseNetwork(weights, network, scaled, noiseCode(sigma)));
  const clean = [scaling.denoised(numbers, correction)];
  if (softmaxes.width > 0) {
    // By Bayes' rule a noisy code adds (x − 1/2)/σ² to its category's logit.
    const evidence = codes.sub(0.5).mul(scalar(1).div(sigma.square()).minimum(MOST_EVIDENCE));
    clean.push(softmaxes.probabilities(logits.add(evidence)));
  }
  return x.sub(concat(clean)).div(sigma);
}

/** The multiplications that one row costs. */
export function networkCost(inputs: number, { width }: Network): number {
  let [cost, read] = [0, inputs];
  for (const size of [...hiddenSizes(width), inputs]) [cost, read] = [cost + read * size, read + size];
  return cost;
}

function hiddenSizes(width: number): number[] {
  return [width, 2 * width, width, width];
}

/** Each layer reads the input and all earlier layers, and is gated and shifted by the noise level. */
function denseNetwork(weights: Weights, { design, width }: Network, x: Tensor, level: Tensor): Tensor {
  const features = hiddenSizes(width).reduce((h, size, index) => {
    const layer = weights.scope(`hidden.${index}`);
    const gate = affine(layer.scope('gate'), level, size).sigmoid();
    const added = affine(layer, h, size)
      .mul(gate)
      .add(affine(layer.scope('shift'), level, size, { bias: false }));
    return design === 'published' ? concat([added, h]).elu() : concat([added.elu(), h]);
  }, x);
  return affine(weights.scope('output'), features, x.width);
}
