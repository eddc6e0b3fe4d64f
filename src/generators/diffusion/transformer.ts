import { z } from 'zod';
import { attention } from '../../nn/layers.js';
import { matmul } from '../../nn/products.js';
import { ANY } from '../../nn/shape.js';
import type { Tensor } from '../../nn/tensor.js';
import { filled, type Initialiser, uniform, type Weights } from '../../nn/weights.js';

export const transformerSizesShape = z.object({
  tokenWidth: z.int().min(1),
  layers: z.int().min(0),
  feedForward: z.int().min(1),
});
export type TransformerSizes = z.infer<typeof transformerSizesShape>;

/**
 * The one-head transformer of TabSyn and TabDiff, over tokens of shape [tokenWidth, columns, rows].
 * Tokens are only about four wide, so rows come last: every pass then runs along long stretches of memory.
 */
export function transformer(weights: Weights, tokens: Tensor, { layers, feedForward }: TransformerSizes): Tensor {
  const [width, columns] = tokens.shape;
  let x = tokens.reshape(width, ANY);
  for (let index = 0; index < layers; index++) {
    const layer = weights.scope(index);
    x = x.add(selfAttention(layer.scope('attention'), index === 0 ? x : norm(layer.scope('norm1'), x), columns));
    const hidden = affineDown(layer.scope('widen'), norm(layer.scope('norm2'), x), feedForward).relu();
    x = x.add(affineDown(layer.scope('narrow'), hidden, width));
  }
  return x.reshape(...tokens.shape);
}

function selfAttention(weights: Weights, x: Tensor, columns: number): Tensor {
  const width = x.shape[0];
  const [query, key, value] = affineDown(weights, x, 3 * width, filled(0))
    .reshape(3 * width, columns, ANY)
    .transpose([2, 0, 1])
    .split([width, width, width], 1)
    .map((part) => part.transpose()); // [rows, columns, width]
  return attention(query, key, value).transpose().transpose([1, 2, 0]).reshape(width, ANY);
}

/** An affine layer over the first axis. */
function affineDown(weights: Weights, x: Tensor, width: number, bias?: Initialiser): Tensor {
  const usual = uniform(1 / Math.sqrt(x.shape[0]));
  const matrix = weights.parameter('weight', [width, x.shape[0]], usual);
  return matmul(matrix, x, { plus: weights.parameter('bias', [width, 1], bias ?? usual) });
}

/** Layer normalisation over the first axis. */
function norm(weights: Weights, x: Tensor): Tensor {
  const shape = [x.shape[0], 1];
  const centred = x.sub(x.mean(0));
  return centred
    .div(centred.square().mean(0).add(1e-5).sqrt())
    .mul(weights.parameter('gain', shape, filled(1)))
    .add(weights.parameter('bias', shape, filled(0)));
}
