import { z } from 'zod';
import { rowsOfTall } from '../nn/indexing.js';
import { affine, layerNorm } from '../nn/layers.js';
import { matmul } from '../nn/products.js';
import type { Tensor } from '../nn/tensor.js';
import { filled, normal, type Weights } from '../nn/weights.js';
import { lowRankAffine } from './low-rank.js';

export const sizesShape = z
  .object({
    vocabulary: z.int().min(1),
    /** The most tokens of one sequence that it can read. */
    positions: z.int().min(1),
    width: z.int().min(1),
    layers: z.int().min(1),
    heads: z.int().min(1),
    /** The length of the vector that a sequence may be conditioned on. */
    conditions: z.int().min(0).optional(),
  })
  .refine(({ width, heads }) => width % heads === 0);
export type Sizes = z.infer<typeof sizesShape>;

/** One row for each token, whichever sequence it belongs to. */
export interface Tokens {
  readonly ids: Tensor<'int32'>;
  readonly positions: Tensor<'int32'>;
  /** [tokens, conditions]. */
  readonly conditions: Tensor;
}

/** What differs between training and sampling. */
export interface Pass {
  /** Lets each token read those before it. All four tensors are [tokens, width]. */
  attend(query: Tensor, key: Tensor, value: Tensor): Tensor;
  readonly dropout?: (x: Tensor) => Tensor;
  /** Keeps the blocks' starting matrices fixed, and learns a correction of this rank to each. */
  readonly rank?: number;
}

/** Added to the attention score of a token that must not be read. Its weight is then exactly zero. */
export const HIDDEN = -1e9;

const SPREAD = 0.02;

/** GPT-2 (Radford et al. 2019): the logits of the token that follows each one, as [tokens, vocabulary]. */
export function nextTokenLogits(weights: Weights, sizes: Sizes, tokens: Tokens, pass: Pass): Tensor {
  const { width, layers } = sizes;
  const { attend, dropout = (x) => x, rank } = pass;
  const project = (scope: Weights, x: Tensor, outputs: number, spread = SPREAD) =>
    rank
      ? lowRankAffine(scope, x, outputs, rank)
      : affine(scope, x, outputs, { weight: normal(spread), bias: filled(0) });
  // Smaller, so that the residual stream's variance does not grow with depth.
  const residualSpread = SPREAD / Math.sqrt(2 * layers);

  const embeddings = weights.parameter('tokens', [sizes.vocabulary, width], normal(SPREAD));
  const places = weights.parameter('positions', [sizes.positions, width], normal(SPREAD / 2));
  let x = rowsOfTall(embeddings, tokens.ids).add(rowsOfTall(places, tokens.positions));
  if (sizes.conditions) {
    x = matmul(tokens.conditions, weights.parameter('conditions', [sizes.conditions, width], filled(0)), { plus: x });
  }
  x = dropout(x);
  for (let layer = 0; layer < layers; layer++) {
    const block = weights.scope(layer);
    const mixed = project(block.scope('attention'), layerNorm(block.scope('norm1'), x), 3 * width);
    const [query, key, value] = mixed.split([width, width, width]);
    x = x.add(dropout(project(block.scope('merge'), attend(query, key, value), width, residualSpread)));
    const hidden = project(block.scope('widen'), layerNorm(block.scope('norm2'), x), 4 * width).gelu();
    x = x.add(dropout(project(block.scope('narrow'), hidden, width, residualSpread)));
  }
  const bias = weights.parameter('bias', [sizes.vocabulary], filled(0));
  return matmul(layerNorm(weights.scope('norm'), x), embeddings, { transposeB: true, plus: bias });
}
