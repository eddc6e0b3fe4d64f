import { indices } from '../../math/arrays.js';
import { adamW } from '../../nn/optimisers.js';
import type { LossCurve } from '../../nn/train.js';
import type { Recipe } from '../diffusion/training.js';
import type { FitContext } from '../generator.js';
import type { Settings } from './settings.js';

const PATIENCE = 50;
/** The first update includes setting up; these next ones are timed. */
const TIMED_STEPS = 2;
/** Scoring adds a forward pass, a third of an update, to the second half of the run. */
const SCORING_OVERHEAD = 1 + 1 / 6;

/** The training of Shi et al. (2025): Adam on all rows, and the best weight average of the second half. */
export function publishedRecipe(rows: number, settings: Settings, context: FitContext): Recipe {
  const { epochs = 8000, rateScale = 1 } = settings;
  const batch = Math.min(settings.batch ?? 4096, rows);
  const epoch = Math.ceil(rows / batch);
  const steps = Math.ceil(epochs * epoch);
  const tick = forecaster(steps, context);
  return {
    batch,
    steps,
    interval: epoch,
    trainingRows: indices(rows),
    optimiser: adamW({ rate: 1e-3 * rateScale }),
    schedule({ step }, curve) {
      tick(step);
      return plateauFactor(curve);
    },
    // 0.003 an epoch is the published rate. The warm-up only matters to runs of under 3,300 epochs.
    averaging: { every: epoch, rate: (step) => Math.max(0.003, 10 / (step / epoch + 9)) },
    scoring: { rows: indices(rows), batches: epoch, from: 0.5 },
  };
}

/** 0.9 for each time that the loss went over 50 epochs without a new best. */
export function plateauFactor(curve: LossCurve): number {
  let [factor, best, stalled] = [1, Number.POSITIVE_INFINITY, 0];
  for (const { loss } of curve) {
    if (loss < best * (1 - 1e-4)) [best, stalled] = [loss, 0];
    else if (++stalled > PATIENCE) [factor, stalled] = [factor * 0.9, 0];
  }
  return factor;
}

/** Times the first updates, and tells the user how long the rest will take. */
function forecaster(steps: number, { task, maxSeconds, checkpoints }: FitContext): (step: number) => void {
  const times: number[] = [];
  return (step) => {
    if (times.length > TIMED_STEPS + 1 || times.push(performance.now()) <= TIMED_STEPS + 1) return;
    const seconds = ((times[TIMED_STEPS + 1] - times[1]) / 1000 / TIMED_STEPS) * (steps - step) * SCORING_OVERHEAD;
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
