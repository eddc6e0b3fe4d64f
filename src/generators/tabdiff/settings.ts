import { z } from 'zod';
import { mixedViewShape } from '../../encode/mixed.js';
import { savedWeightsShape } from '../../nn/weights.js';
import { stateShape as binnedStateShape } from '../binned/network.js';
import { stepsShape } from '../diffusion/gaussian.js';
import { recipeSetting } from '../diffusion/published.js';
import { budgetSettings, transformerSettings } from '../diffusion/recipe.js';
import { sizesShape } from './network.js';

const samplerShape = z.enum(['stochastic', 'deterministic']);

export const settingsShape = z.strictObject({
  ...budgetSettings,
  ...transformerSettings,
  recipe: recipeSetting,
  schedules: z.enum(['learned', 'fixed']).default('learned'),
  /** Whether equal numbers are spread over their ranks at random, or share one rank as published. */
  ties: z.enum(['spread', 'shared']).default('spread'),
  /** The share of training rows that show some cells clean. With 0, known cells are handled as published. */
  knownShare: z.number().min(0).max(1).default(0.4),
  /** These two may also be set when sampling. */
  steps: stepsShape.optional(),
  sampler: samplerShape.optional(),
});
export type Settings = z.infer<typeof settingsShape>;

export const stateShape = z.object({
  view: mixedViewShape,
  sizes: sizesShape,
  guideSizes: sizesShape,
  /** Whether the weights hold schedules. */
  learned: z.boolean(),
  /** Whether the denoiser was trained with clean cells among the noisy ones. */
  readsKnown: z.boolean(),
  steps: stepsShape,
  sampler: samplerShape,
  conditioner: binnedStateShape,
  weights: savedWeightsShape,
});
export type State = z.infer<typeof stateShape>;

export const PAPER: Partial<Settings> = {
  recipe: 'published',
  width: 1024,
  tokenWidth: 4,
  layers: 2,
  feedForward: 128,
  epochs: 8000,
  batch: 4096,
  ties: 'shared',
  knownShare: 0,
  steps: 50,
};
