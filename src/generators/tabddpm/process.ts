import { constant, type Tensor } from '../../nn/tensor.js';
import type { Softmaxes } from '../shared/softmaxes.js';

/** The schedule at some step t. Each is [rows, 1], or [1, 1] for all rows. */
export interface Rates {
  readonly t: Tensor;
  readonly beta: Tensor;
  /** ᾱ at t and at t − 1. */
  readonly kept: Tensor;
  readonly keptBefore: Tensor;
}

/** The cosine schedule of Nichol and Dhariwal (2021). Row t − 1 holds t, β and ᾱ at t, and ᾱ at t − 1. */
export function cosineSchedule(steps: number): number[][] {
  const g = (t: number) => Math.cos((((t / steps + 0.008) / 1.008) * Math.PI) / 2) ** 2;
  let kept = 1;
  return Array.from({ length: steps }, (_, before) => {
    const beta = Math.min(1 - g(before + 1) / g(before), 0.999);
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

/** Multinomial diffusion: keeps each category with probability `kept`, or else draws it uniformly. */
export function blur(softmaxes: Softmaxes, categories: Tensor, kept: Tensor): Tensor {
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
