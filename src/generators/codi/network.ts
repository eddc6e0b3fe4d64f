import { z } from 'zod';
import { clamp } from '../../math/arrays.js';
import { affine } from '../../nn/layers.js';
import { concat, type Tensor } from '../../nn/tensor.js';
import type { Weights } from '../../nn/weights.js';
import { correctedNoise, type Estimate, type Rates, type Rows } from '../diffusion/discrete.js';
import { designShape } from '../diffusion/published.js';
import { timeEmbedding } from '../diffusion/trunk.js';

export const networkShape = z.object({
  design: designShape,
  /** Of the input layer, and of each block on the way down. */
  widths: z.array(z.int().min(1)).min(2),
  /** Of the time, for each network. */
  sinusoids: z.object({ numbers: z.int().min(2).multipleOf(2), categories: z.int().min(2).multipleOf(2) }),
});
export type Network = z.infer<typeof networkShape>;

/** The published proportions. The adapted design keeps only their first two levels. */
export function networkOf(design: Network['design'], width: number): Network {
  const widths = design === 'published' ? [width, 2 * width, 2 * width, width] : [width, 2 * width];
  return { design, widths, sinusoids: { numbers: 16, categories: 2 * clamp(Math.round(width / 16), 8, 32) } };
}

/**
 * CoDi's two networks, which share no weights. Each denoises its own part of `noisy`, and reads the other part of
 * `conditions`. A table with one kind of column has one network, with no condition.
 */
export function denoise(weights: Weights, network: Network, noisy: Rows, rates: Rates, conditions = noisy): Estimate {
  const run = (own: keyof Rows, other: keyof Rows) => {
    const [x, scope, sinusoids] = [noisy[own], weights.scope(own), network.sinusoids[own]];
    if (x.width === 0) return x;
    const given = conditions[other];
    // Half the input's width leaves a table of two numbers a single value to tell all its categories by.
    const projected = network.design === 'published' && given.width > 0;
    const condition = projected ? affine(scope.scope('condition'), given, Math.ceil(x.width / 2)) : given;
    const time = timeEmbedding(scope.scope('time'), rates.t, sinusoids, 4 * sinusoids).relu();
    return affine(scope.scope('output'), uNet(scope, concat([x, condition]), time, network.widths), x.width);
  };
  const output = run('numbers', 'categories');
  return {
    epsilon: network.design === 'published' ? output : correctedNoise(noisy.numbers, output, rates),
    logits: run('categories', 'numbers'),
  };
}

/** The multiplications that one row costs one network. */
export function networkCost(inputs: number, { widths }: Network): number {
  const blocks = widths.slice(1).map((inner, level) => 3 * inner * widths[level] + inner ** 2 + widths[level] ** 2);
  return blocks.reduce((total, cost) => total + cost, 2 * inputs * widths[0] + widths[widths.length - 1] ** 2);
}

/** Blocks down through `widths` and back up. Each on the way up also reads its mirror's output. */
function uNet(weights: Weights, x: Tensor, time: Tensor, widths: readonly number[]): Tensor {
  const block = (scope: Weights, h: Tensor, width: number) => {
    const timed = affine(scope.scope('hidden.0'), h, width)
      .relu()
      .add(affine(scope.scope('time'), time, width));
    return affine(scope.scope('hidden.1'), timed, width).relu();
  };
  const from = (level: number, h: Tensor): Tensor => {
    if (level === widths.length) return affine(weights.scope('hidden.0'), h, h.width).relu();
    const down = block(weights.scope(`down.${level}`), h, widths[level]);
    return block(weights.scope(`up.${level}`), concat([from(level + 1, down), down]), widths[level - 1]);
  };
  return from(1, affine(weights.scope('input'), x, widths[0]));
}
