import type { z } from 'zod';
import { ANY } from '../../nn/shape.js';
import { constant, type Tensor } from '../../nn/tensor.js';
import { filled, type Weights } from '../../nn/weights.js';
import { FIXED_RHO, noiseCode, sigmaAt } from '../diffusion/gaussian.js';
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

const LEAST_MASKED = 1e-5;
const MASKED_SPAN = 1 - 1e-3 - LEAST_MASKED;

/** How fast each column turns into noise: one ρ for each number and one k for each category. */
export class Schedules {
  readonly rho: Tensor;
  readonly k: Tensor;

  constructor(
    weights: Weights,
    { numberCount, categorySizes }: Columns,
    private readonly learned: boolean,
  ) {
    const above = (floor: number, name: string, count: number, start: number, fixed: number) =>
      learned && count > 0
        ? weights.parameter(name, [count], filled(start)).softplus().add(floor)
        : constant(new Float32Array(count).fill(fixed));
    this.rho = above(5, 'r', numberCount, 7, FIXED_RHO);
    this.k = above(1, 'kappa', categorySizes.length, -6, 1);
  }

  /** m(t), the log-linear schedule: the chance that each category is masked. */
  maskRate(t: Tensor): Tensor {
    return t.pow(this.k).mul(MASKED_SPAN).add(LEAST_MASKED);
  }

  /** m′(t)/m(t): the weight of a masked category's cross-entropy. */
  lossWeight(t: Tensor): Tensor {
    const slope = this.learned ? t.pow(this.k.sub(1)).mul(this.k).mul(MASKED_SPAN) : constant([1]);
    return slope.div(this.maskRate(t));
  }
}
