import { z } from 'zod';
import { affine, perceptron } from '../../nn/layers.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';
import type { Variable, Weights } from '../../nn/weights.js';

export const trunkSizesShape = z.object({
  /** Of the input layer and the time embedding. */
  width: z.int().min(2).multipleOf(2),
  hidden: z.array(z.int().min(1)),
});
export type TrunkSizes = z.infer<typeof trunkSizesShape>;

/**
 * The time-conditioned MLP of TabDDPM, TabSyn and TabDiff, from [rows, n] to [rows, n].
 * `time` is [rows, 1], or [1, 1] when sampling, so that its embedding is computed once for all rows.
 */
export function trunk(
  weights: Weights,
  x: Tensor,
  time: Tensor,
  { width, hidden }: TrunkSizes,
  activate = (h: Tensor) => h.silu(),
): Tensor {
  const start = affine(weights.scope('input'), x, width).add(timeEmbedding(weights.scope('time'), time, width, width));
  const h = hidden.reduce((h, size, layer) => activate(affine(weights.scope(`hidden.${layer}`), h, size)), start);
  return affine(weights.scope('output'), h, x.width);
}

/** The published proportions: twice as wide in the middle. */
export function bulgingTrunk(width: number): TrunkSizes {
  return { width, hidden: [2 * width, 2 * width, width] };
}

/** Whether a parameter is one of a trunk's hidden matrices, which Muon suits. */
export function isHiddenMatrix({ name }: Variable): boolean {
  return /hidden\.\d+\.weight$/.test(name);
}

/** The multiplications that one row costs. */
export function trunkCost(inputs: number, { width, hidden }: TrunkSizes): number {
  const widths = [inputs, width, ...hidden, inputs];
  return widths.slice(1).reduce((total, size, layer) => total + size * widths[layer], 2 * width ** 2);
}

/** An even number of sinusoids of the time, through a two-layer MLP. */
export function timeEmbedding(weights: Weights, time: Tensor, sinusoids: number, width: number): Tensor {
  const half = sinusoids / 2;
  const angles = time.mul(constant(Array.from({ length: half }, (_, j) => 10_000 ** (-j / half))));
  return perceptron(weights, concat([angles.sin(), angles.cos()]), [width, width], (h) => h.silu());
}
