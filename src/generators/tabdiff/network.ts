import type { z } from 'zod';
import { ANY } from '../../nn/shape.js';
import type { Tensor } from '../../nn/tensor.js';
import type { Weights } from '../../nn/weights.js';
import { noiseCode, sigmaAt } from '../diffusion/gaussian.js';
import { type Cells, type Columns, columnHeads, columnTokens, type Predictions } from '../diffusion/tokens.js';
import { transformer, transformerSizesShape } from '../diffusion/transformer.js';
import { trunk, trunkSizesShape } from '../diffusion/trunk.js';

export const sizesShape = transformerSizesShape.extend(trunkSizesShape.shape);
export type Sizes = z.infer<typeof sizesShape>;

/** From noisy cells at time t, which is [rows, 1] or [1, 1], to each number's F and each category's logits. */
export type Network = (cells: Cells, t: Tensor) => Predictions;

/** TabDiff's denoiser: column tokens, a transformer, a time-conditioned MLP, a second transformer, column heads. */
export function denoiser(weights: Weights, columns: Columns, sizes: Sizes): Network {
  const { numberCount, categorySizes } = columns;
  const layout = { numberCount, categorySizes, tokenWidth: sizes.tokenWidth, masks: true };
  return (cells, t) => {
    const tokens = columnTokens(weights.scope('tokens'), layout, cells); // [tokenWidth, columns, rows]
    const encoded = transformer(weights.scope('encoder'), tokens, sizes);
    const flat = encoded.reshape(tokens.shape[0] * tokens.shape[1], ANY).transpose();
    // The time input follows the fixed schedule, whatever the columns have learned.
    const mixed = trunk(weights.scope('trunk'), flat, noiseCode(sigmaAt(t)), sizes);
    const decoded = transformer(weights.scope('decoder'), mixed.transpose().reshape(...tokens.shape), sizes);
    return columnHeads(weights.scope('heads'), layout, decoded);
  };
}
