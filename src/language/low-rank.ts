import type { TaskOptions } from '../base/task.js';
import { matmul } from '../nn/products.js';
import { compute } from '../nn/program.js';
import { constant, type Tensor } from '../nn/tensor.js';
import { filled, type SavedWeights, uniform, type Weights } from '../nn/weights.js';

/**
 * LoRA (Hu et al. 2021): x·(W + down·up) + b, with W fixed. That saves a third of a step's products, and nearly all
 * of the optimiser's work and memory.
 */
export function lowRankAffine(weights: Weights, x: Tensor, width: number, rank: number): Tensor {
  const bias = weights.parameter('bias', [width], filled(0));
  const down = weights.parameter('down', [x.width, rank], uniform(1 / Math.sqrt(x.width)));
  const up = weights.parameter('up', [rank, width], filled(0));
  return matmul(matmul(x, down), up, { plus: matmul(x, weights.frozen('weight', [x.width, width]), { plus: bias }) });
}

/** The weights of a plain network that computes what the corrected one does. */
export async function mergeLowRank(
  start: SavedWeights,
  learned: SavedWeights,
  rank: number,
  task: TaskOptions,
): Promise<SavedWeights> {
  const merged = { ...start };
  for (const [name, values] of Object.entries(learned)) {
    if (name.endsWith('.up')) {
      const layer = name.slice(0, -'up'.length);
      const down = constant(learned[`${layer}down`], [learned[`${layer}down`].length / rank, rank]);
      const up = constant(values, [rank, values.length / rank]);
      const plus = constant(start[`${layer}weight`], [down.shape[0], up.width]);
      merged[`${layer}weight`] = (await compute({ sum: matmul(down, up, { plus }) }, task)).sum;
    } else if (!name.endsWith('.down')) merged[name] = values;
  }
  return merged;
}
