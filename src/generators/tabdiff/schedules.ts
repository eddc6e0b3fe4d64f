import { constant, type Tensor } from '../../nn/tensor.js';
import { filled, type Weights } from '../../nn/weights.js';
import { FIXED_RHO } from '../diffusion/gaussian.js';
import type { Columns } from '../diffusion/tokens.js';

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
