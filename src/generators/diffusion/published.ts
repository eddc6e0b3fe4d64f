import { z } from 'zod';
import { indices } from '../../math/arrays.js';
import type { Moment } from '../../nn/objective.js';
import type { Optimiser } from '../../nn/optimisers.js';
import type { FitContext } from '../generator.js';
import type { BudgetSettings } from './recipe.js';
import type { Recipe } from './training.js';

/** Whether a network is trained by `cpuRecipe` or by `publishedRecipe`. */
export const recipeSetting = z.enum(['cpu', 'published']).default('cpu');

/** Whether a model has the changes that make it learn well in a short run, or keeps to its paper. */
export const designShape = z.enum(['adapted', 'published']);
export type Design = z.infer<typeof designShape>;

/** How a paper trains its network. */
export interface PublishedTraining extends Pick<Recipe, 'schedule' | 'clipNorm'> {
  readonly epochs: number;
  readonly batch: number;
  /** `scale` multiplies its rate. */
  optimiser(scale: number): Optimiser;
  /** `epoch` is the number of steps in one. */
  averaging?(epoch: number): Recipe['averaging'];
  /** After this share of the run, the weights with the lowest training loss are kept. Without it, the last are. */
  readonly scoredFrom?: number;
  /** The most batches in that loss, where a whole epoch's would take too long. */
  readonly scoredBatches?: number;
}

/** The first update includes setting up; these next ones are timed. */
const TIMED_STEPS = 2;
/** Scoring is a forward pass, which costs this share of an update. */
const SCORING_COST = 1 / 3;

/** A paper's training, on all rows. It tells the user how long it will take. */
export function publishedRecipe(
  rows: number,
  training: PublishedTraining,
  settings: BudgetSettings,
  context: FitContext,
): Recipe {
  const { epochs = training.epochs, rateScale = 1 } = settings;
  const { clipNorm, scoredFrom: from } = training;
  const batch = Math.min(settings.batch ?? training.batch, rows);
  const epoch = Math.ceil(rows / batch);
  const steps = Math.ceil(epochs * epoch);
  const batches = Math.min(training.scoredBatches ?? epoch, epoch);
  const tick = forecaster(steps, 1 + (SCORING_COST * (1 - (from ?? 1)) * batches) / epoch, context);
  return {
    batch,
    steps,
    interval: epoch,
    trainingRows: indices(rows),
    optimiser: training.optimiser(rateScale),
    clipNorm,
    schedule(moment, curve) {
      tick(moment.step);
      return training.schedule(moment, curve);
    },
    averaging: training.averaging?.(epoch),
    scoring: from === undefined ? undefined : { rows: indices(rows), batches, from },
  };
}

/** The rate rises over 5,000 updates, as in STaSy and CoDi, or over the first tenth of a shorter run. */
export function longWarmUp({ step, fraction }: Moment): number {
  return Math.min(1, Math.max((step + 1) / 5000, 10 * fraction));
}

/** Times the first updates, and tells the user how long the rest will take. */
function forecaster(
  steps: number,
  overhead: number,
  { task, maxSeconds, checkpoints }: FitContext,
): (step: number) => void {
  const times: number[] = [];
  return (step) => {
    if (times.length > TIMED_STEPS + 1 || times.push(performance.now()) <= TIMED_STEPS + 1) return;
    const seconds = ((times[TIMED_STEPS + 1] - times[1]) / 1000 / TIMED_STEPS) * (steps - step) * overhead;
    const cut =
      maxSeconds !== undefined && maxSeconds < seconds
        ? ` They are cut short after ${formatDuration(maxSeconds)}.`
        : '';
    const advice = checkpoints || cut ? '' : ' With `checkpoint` an interrupted run can be resumed.';
    const left = (steps - step).toLocaleString('en');
    task.onNote?.(
      `The remaining ${left} updates will take about ${formatDuration(seconds)} on this machine.${cut}${advice}`,
    );
  };
}

function formatDuration(seconds: number): string {
  if (seconds >= 2 * 3600) return `${Math.round(seconds / 3600)} hours`;
  return seconds >= 120 ? `${Math.round(seconds / 60)} minutes` : `${Math.max(2, Math.round(seconds))} seconds`;
}
