import { scalar, type Tensor } from '../../nn/tensor.js';
import { preconditioning, sigmaAt } from '../diffusion/gaussian.js';
import type { Cells } from '../diffusion/tokens.js';
import type { Batch, Loss } from '../diffusion/training.js';
import type { Network, Schedules } from './network.js';

/**
 * Training may set random cells of a share of the rows apart from the diffusion. Showing them clean teaches the
 * network every conditional distribution; hiding them teaches it every marginal one.
 */
export interface Apart {
  readonly as: 'known' | 'hidden';
  readonly share: number;
}

/** Keeps ln t and the weight 1/t finite. */
const LEAST_TIME = 1e-5;
const TEMPERATURE = 0.01;
/** The rare cells that are masked at small t would otherwise make most of the gradient's noise. */
const WEIGHT_CAP = 4;

export interface LossOptions {
  readonly apart: Apart;
  /** As published, L_num fades out of the updates and weights have no cap. A short run cannot afford either. */
  readonly published: boolean;
}

/** L_num + L_cat of Shi et al. (2025). */
export function diffusionLoss(network: Network, schedules: Schedules, batch: Batch, options: LossOptions): Loss {
  const { apart, published } = options;
  const { rows, numbers: x0, categories, softmaxes, noise } = batch;
  const [numeric, categorical] = [x0.shape, [rows, softmaxes.sizes.length]];
  const t = noise.uniform([rows, 1]).maximum(LEAST_TIME);

  const epsilon = noise.normal(numeric);
  const sigma = sigmaAt(t, schedules.rho);
  const { input, target } = preconditioning(sigma);
  const masked = drawMasks(schedules.maskRate(t), noise.uniform(categorical));
  let cells: Cells = { numbers: input(x0.add(sigma.mul(epsilon))), categories, masked };
  let [openNumbers, openCategories] = [scalar(1), scalar(1)];
  if (apart.share > 0) {
    const chance = noise.uniform([rows, 1]).mul(noise.uniform([rows, 1]).less(apart.share));
    [openNumbers, openCategories] = [numeric, categorical].map((shape) => noise.uniform(shape).greater(chance));
    const open = { numbers: openNumbers, categories: openCategories };
    cells = setApart({ ...cells, masked }, open, apart.as === 'known' ? x0 : undefined);
  }

  const { numbers: output, logits } = network(cells, t);
  const numberLoss = x0.width === 0 ? scalar(0) : output.sub(target(x0, epsilon)).square().mul(openNumbers).mean();
  const timeWeight = published ? schedules.lossWeight(t) : schedules.lossWeight(t).minimum(WEIGHT_CAP);
  const weight = masked.detach().mul(openCategories).mul(timeWeight);
  const categoryLoss = masked.width === 0 ? scalar(0) : softmaxes.crossEntropies(logits, categories).mul(weight).mean();
  return {
    loss: numberLoss.add(categoryLoss),
    minimised: published ? numberLoss.mul(batch.fraction.complement()).add(categoryLoss) : undefined,
  };
}

/** The network's input where cells that are not `open` show their `clean` values, or without those, nothing. */
export function setApart(
  { numbers, categories, masked }: Cells & { readonly masked: Tensor },
  open: { readonly numbers: Tensor; readonly categories: Tensor },
  clean?: Tensor,
): Cells {
  const apart = open.numbers.complement();
  const cells = { numbers: numbers.mul(open.numbers), categories, masked: masked.mul(open.categories) };
  return clean
    ? { ...cells, extras: { apart, clean: clean.mul(apart) } }
    : { ...cells, extras: { apart }, masked: cells.masked.add(open.categories.complement()) };
}

/** 1 with probability `rate`, by the straight-through Gumbel-softmax: the gradient is that of the relaxed draw. */
export function drawMasks(rate: Tensor, uniform: Tensor): Tensor {
  const soft = relaxedMasks(rate, uniform);
  return soft.greater(0.5).add(soft.sub(soft.detach()));
}

function relaxedMasks(rate: Tensor, uniform: Tensor): Tensor {
  const logit = (p: Tensor) => p.div(p.complement()).log();
  return logit(rate)
    .add(logit(uniform.clip(1e-7, 1 - 1e-7)))
    .div(TEMPERATURE)
    .sigmoid();
}
