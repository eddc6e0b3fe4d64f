import { indices } from '../../math/arrays.js';
import { topK } from '../../nn/indexing.js';
import { constant, type Tensor } from '../../nn/tensor.js';

/** The quantiles of a batch's losses between which the weights fall from 1 to 0, at the first update. */
const FIRST_LEVELS = [0.3, 0.95];

/**
 * The self-paced weights of Kim et al. (2023), for losses of shape [1, rows]: easy rows are learned first, and hard
 * ones are let in as `progress` grows. By a progress of 1 every row has the weight 1. No gradient passes.
 */
export function selfPacedWeights(losses: Tensor, progress: Tensor): Tensor {
  const rows = losses.width;
  const sorted = topK(losses, rows, 'smallest').values;
  const [low, high] = FIRST_LEVELS.map((first) => {
    const level = progress
      .mul((Math.E - 1) * (1 - first))
      .add(1)
      .log()
      .add(first)
      .minimum(1);
    // The two losses on either side of the quantile's place share it by their nearness.
    const shares = constant(indices(rows))
      .sub(level.mul(rows - 1))
      .abs()
      .complement()
      .relu();
    return sorted.mul(shares).sum();
  });
  const excess = losses.sub(low).div(high.sub(low).maximum(1e-12));
  return excess.clip(0, 1).complement().detach();
}
