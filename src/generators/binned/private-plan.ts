import { clamp } from '../../math/arrays.js';
import type { Effort } from '../generator.js';
import type { Settings } from './settings.js';

/** More training reads the same rows under more noise, so effort mostly buys more masks for each row. */
const EFFORTS = {
  quick: { mostSteps: 120, mostBatch: 1024, rowPasses: 150_000 },
  standard: { mostSteps: 400, mostBatch: 2048, rowPasses: 600_000 },
  best: { mostSteps: 1000, mostBatch: 8192, rowPasses: 3_000_000 },
} as const;

/** The signal for each column from which one block, and then a second, learn more than the noise that they bring. */
const SIGNAL_FOR_BLOCKS = [700, 1500];
/** Sampling a batch hides a person well only while a step's noise stays above about this. */
const STEP_NOISE = 2;

/**
 * The sizes of a private fit, under the user's settings. `people` is their noisy number, and `noise` the deviation
 * that one count would get from all of the budget that is left.
 */
export function privatePlan(people: number, noise: number, columns: number, effort: Effort, settings: Settings) {
  const { mostSteps, mostBatch, rowPasses } = EFFORTS[effort];
  const signal = people / noise / columns;
  const depth = SIGNAL_FOR_BLOCKS.filter((least) => signal >= least).length;
  const steps = settings.steps ?? Math.round(clamp(7.5 * Math.sqrt(signal), 80, mostSteps));
  const usualBatch = Math.round(clamp((STEP_NOISE * people) / noise / Math.sqrt(steps), 128, mostBatch));
  const batch = Math.min(settings.batch ?? usualBatch, people);
  return {
    steps,
    batch,
    /** How many pairs of masks a person's gradient is averaged over before it is clipped. */
    pairs: clamp(Math.round(rowPasses / (batch * steps)), 1, 4),
    width: settings.width ?? 32 + 16 * depth,
    blocks: settings.blocks ?? depth,
    bins: settings.bins ?? 12 + 4 * depth,
    labelBins: 24 * (1 + depth),
    // Noise walks the weights by the rate times the root of the steps.
    rate: settings.rate ?? 0.32 / Math.sqrt(steps),
    decay: settings.decay ?? 0,
    // Re-masking compounds the errors of a noisy network.
    sweeps: settings.sweeps ?? 0,
  };
}
