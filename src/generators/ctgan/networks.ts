import { batchNorm } from '../../nn/batch-norm.js';
import { affine, perceptron } from '../../nn/layers.js';
import type { Update } from '../../nn/program.js';
import { concat, type Tensor } from '../../nn/tensor.js';
import type { Weights } from '../../nn/weights.js';
import type { Critic } from '../shared/adversarial.js';
import type { Noise } from '../shared/noise.js';
import type { OneHotRows } from '../shared/one-hot-rows.js';

/** Two layers, each of which adds its output to all that came before. Training passes `updates`, for `batchNorm`. */
export function generate(
  weights: Weights,
  layout: OneHotRows,
  width: number,
  noiseAndCondition: Tensor,
  updates?: Update[],
) {
  let h = noiseAndCondition;
  for (const depth of [0, 1]) {
    const layer = weights.scope(depth);
    h = concat([batchNorm(layer, affine(layer, h, width, { bias: false }), updates).relu(), h]);
  }
  return layout.read(affine(weights.scope('output'), h, layout.width), (scalars) => scalars.tanh());
}

export function criticOf(weights: Weights, width: number, dropout: number, noise: Noise): Critic {
  const activate = (h: Tensor) => (dropout > 0 ? noise.dropout(h.leakyRelu(0.2), dropout) : h.leakyRelu(0.2));
  return (packs) => perceptron(weights, packs, [width, width, 1], activate);
}
