import { z } from 'zod';
import { rowsAt } from '../../nn/indexing.js';
import { cast, constant, scalar, type Tensor } from '../../nn/tensor.js';
import type { Softmaxes } from '../shared/softmaxes.js';
import type { Batch } from './training.js';

export const timestepsShape = z.int().min(2).max(10_000);

/** Row t − 1 holds t, β and ᾱ at t, and ᾱ at t − 1. */
export type Schedule = readonly (readonly number[])[];

/** Numbers [rows, numberCount] and one-hot codes side by side. Either may be empty. */
export type Rows = Pick<Batch, 'numbers' | 'categories'>;

/** What a network makes of noisy rows: the numbers' noise ε, and the logits of the clean categories. */
export interface Estimate {
  readonly epsilon: Tensor;
  readonly logits: Tensor;
}

/** The schedule at some step t. Each is [rows, 1], or [1, 1] for all rows. */
export interface Rates {
  readonly t: Tensor;
  readonly beta: Tensor;
  /** ᾱ at t and at t − 1. */
  readonly kept: Tensor;
  readonly keptBefore: Tensor;
}

/** The cosine schedule of Nichol and Dhariwal (2021). */
export function cosineSchedule(steps: number): Schedule {
  const g = (t: number) => Math.cos((((t / steps + 0.008) / 1.008) * Math.PI) / 2) ** 2;
  return scheduleOf(steps, (t) => Math.min(1 - g(t) / g(t - 1), 0.999));
}

/** The schedule that has `betaAt(t)` for t from 1 to `steps`. */
export function scheduleOf(steps: number, betaAt: (t: number) => number): Schedule {
  let kept = 1;
  return Array.from({ length: steps }, (_, before) => {
    const beta = betaAt(before + 1);
    const keptBefore = kept;
    kept *= 1 - beta;
    return [before + 1, beta, kept, keptBefore];
  });
}

/** Names the columns of some rows of the schedule. */
export function ratesIn(rows: Tensor): Rates {
  const [t, beta, kept, keptBefore] = rows.split([1, 1, 1, 1]);
  return { t, beta, kept, keptBefore };
}

/** A step for each row of a batch, drawn uniformly. */
export function randomRates(schedule: Schedule, { rows, noise }: Batch): Rates {
  const steps = schedule.length;
  const step = noise
    .uniform([rows])
    .mul(steps)
    .minimum(steps - 1);
  return ratesIn(rowsAt(constant(schedule.flat(), [steps, 4]), cast(step, 'int32')));
}

/** The forward process: a draw from q(x_t | x_0), with the numbers' noise ε. */
export function corrupt({ rows, numbers, categories, softmaxes, noise }: Batch, { kept }: Rates) {
  const epsilon = noise.normal(numbers.shape);
  const noisy = { epsilon, numbers: numbers.mul(kept.sqrt()).add(epsilon.mul(kept.complement().sqrt())), categories };
  if (softmaxes.width === 0) return noisy;
  const columns = [rows, softmaxes.sizes.length];
  const replaced = softmaxes.spread(noise.uniform(columns).greater(kept));
  const replacements = uniformCategories(softmaxes, noise.uniform(columns));
  return { ...noisy, categories: categories.add(replacements.sub(categories).mul(replaced)) };
}

/**
 * The noise estimate, from a network's correction to the estimate that suits standard normal numbers. Without this skip
 * a narrow network cannot pass many columns' noise through, and the first reverse step blows up.
 */
export function correctedNoise(noisy: Tensor, correction: Tensor, { kept }: Rates): Tensor {
  return noisy.mul(kept.complement().sqrt()).add(correction.mul(kept.sqrt()));
}

/** The squared error of ε, plus the categories' variational bound, each as a mean over rows and columns. */
export function denoisingLoss(
  { rows, numbers, categories, softmaxes }: Batch,
  noisy: ReturnType<typeof corrupt>,
  estimate: Estimate,
  rates: Rates,
  steps: number,
): Tensor {
  const numberLoss = numbers.width === 0 ? scalar(0) : estimate.epsilon.sub(noisy.epsilon).square().mean();
  if (softmaxes.width === 0) return numberLoss;
  // At t = 1 the true posterior is x_0 itself, so this divergence is then the negative log-likelihood.
  const truth = posterior(softmaxes, noisy.categories, categories, rates);
  const model = posterior(softmaxes, noisy.categories, softmaxes.probabilities(estimate.logits), rates);
  const divergence = truth.mul(truth.add(1e-12).div(model.add(1e-12)).log()).sum();
  return numberLoss.add(divergence.mul(steps / rows / softmaxes.sizes.length));
}

/** Multinomial diffusion: keeps each category with probability `kept`, or else draws it uniformly. */
function blur(softmaxes: Softmaxes, categories: Tensor, kept: Tensor): Tensor {
  const uniform = constant(softmaxes.sizes.flatMap((size) => Array<number>(size).fill(1 / size)));
  return categories.mul(kept).add(kept.complement().mul(uniform));
}

/** q(x_(t−1) | x_t, x_0), for a one-hot x_t and any distribution over x_0. */
export function posterior(softmaxes: Softmaxes, xt: Tensor, x0: Tensor, { beta, keptBefore }: Rates): Tensor {
  const odds = blur(softmaxes, xt, beta.complement()).mul(blur(softmaxes, x0, keptBefore));
  return odds.div(softmaxes.spread(softmaxes.totals(odds)));
}

/** One-hot codes of categories drawn uniformly, given one uniform number for each column. */
export function uniformCategories(softmaxes: Softmaxes, uniforms: Tensor): Tensor {
  const { sizes } = softmaxes;
  const scaled = softmaxes.spread(uniforms.clip(1e-6, 1 - 1e-6).mul(constant(sizes)));
  const codes = constant(sizes.flatMap((size) => Array.from({ length: size }, (_, code) => code)));
  return scaled.greater(codes).sub(scaled.greater(codes.add(1)));
}
