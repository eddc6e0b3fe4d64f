import { z } from 'zod';
import type { Random } from '../../math/random.js';
import { scalar, type Tensor } from '../../nn/tensor.js';

export const SIGMA_MIN = 0.002;
export const SIGMA_MAX = 80;
/** The power that Karras et al. (2022) recommend. */
export const FIXED_RHO = 7;

/** The power-mean schedule σ(t), from `SIGMA_MIN` at t = 0 to `SIGMA_MAX` at t = 1. */
export function sigmaAt(t: Tensor, rho = scalar(FIXED_RHO)): Tensor {
  const [low, high] = ends(rho);
  return low.add(t.mul(high.sub(low))).pow(rho);
}

/** The inverse of `sigmaAt`. */
export function timeAt(sigma: Tensor, rho: Tensor): Tensor {
  const [low, high] = ends(rho);
  return sigma.log().div(rho).exp().sub(low).div(high.sub(low));
}

/** The network's time input. */
export function noiseCode(sigma: Tensor): Tensor {
  return sigma.log().div(4);
}

/** The preconditioning of Karras et al. (2022), which gives the network's input and target unit variance at any σ. */
export function preconditioning(sigma: Tensor, sigmaData = 1) {
  const variance = sigma.square().add(sigmaData ** 2);
  const deviation = variance.sqrt();
  return {
    input: (x: Tensor) => x.div(deviation),
    /** The output that would denoise x₀ + σ·ε exactly. Its squared error is the weighted loss on the denoised value. */
    target: (x0: Tensor, epsilon: Tensor) => x0.mul(sigma.div(sigmaData)).sub(epsilon.mul(sigmaData)).div(deviation),
    denoised: (x: Tensor, output: Tensor) =>
      x.mul(scalar(sigmaData ** 2).div(variance)).add(output.mul(sigma.mul(sigmaData).div(deviation))),
  };
}

function ends(rho: Tensor): Tensor[] {
  return [SIGMA_MIN, SIGMA_MAX].map((sigma) => scalar(Math.log(sigma)).div(rho).exp());
}

export const stepsShape = z.int().min(1).max(10_000);

/** One step's noise levels, each with one entry for each column. */
export interface NoiseLevels {
  /** σ */
  readonly start: Float32Array;
  /** σ̂: the level after fresh noise is added. */
  readonly raised: Float32Array;
  /** σ⁻: the level that the step ends at. All zero in the last step. */
  readonly next: Float32Array;
}

/** Estimates the clean [rows, columns] values, from values at the named level. */
export type Denoise = (x: Float32Array, level: 'raised' | 'next') => Promise<Float32Array>;

/** Evenly spaced times from 1 down to 0. */
export function fallingTimes(steps: number): number[] {
  return Array.from({ length: steps }, (_, i) => 1 - i / Math.max(steps - 1, 1));
}

/** Cuts two [steps, columns] tables into steps. Each ends at the level where the next starts. */
export function levelsOf(starts: Float32Array, raised: Float32Array, steps: number): NoiseLevels[] {
  const columns = starts.length / steps;
  const row = (table: Float32Array, i: number) => table.subarray(i * columns, (i + 1) * columns);
  return Array.from({ length: steps }, (_, i) => ({
    start: row(starts, i),
    raised: row(raised, i),
    next: i + 1 < steps ? row(starts, i + 1) : new Float32Array(columns),
  }));
}

/** γ: the share by which the stochastic sampler raises the noise before each step. */
export function churn(steps: number): number {
  return Math.min(1 / steps, Math.SQRT2 - 1);
}

/** One step of the stochastic second-order sampler: Algorithm 2 of Karras et al. (2022). */
export async function karrasStep(
  x: Float32Array,
  { start, raised, next }: NoiseLevels,
  denoise: Denoise,
  random: Random,
): Promise<Float32Array> {
  const columns = start.length;
  const added = raised.map((level, j) => Math.sqrt(level ** 2 - start[j] ** 2));
  const noisier = new Float32Array(x.length);
  for (let i = 0; i < x.length; i++) noisier[i] = x[i] + added[i % columns] * random.normal();

  const first = await denoise(noisier, 'raised');
  const euler = new Float32Array(x.length);
  for (let i = 0; i < x.length; i++) {
    const j = i % columns;
    euler[i] = first[i] + ((noisier[i] - first[i]) * next[j]) / raised[j];
  }
  if (next.every((level) => level === 0)) return euler;

  const second = await denoise(euler, 'next');
  for (let i = 0; i < x.length; i++) {
    const j = i % columns;
    const slopes = (noisier[i] - first[i]) / raised[j] + (euler[i] - second[i]) / next[j];
    euler[i] = noisier[i] + ((next[j] - raised[j]) * slopes) / 2;
  }
  return euler;
}
