import { clamp, sum } from '../../math/arrays.js';
import type { LossCurve } from '../../nn/train.js';
import type { Effort } from '../generator.js';
import type { TokenColumn } from './columns.js';
import type { Settings } from './settings.js';

/** The learning rate holds for this share of the run, and then falls to zero. */
export const HOLD = 0.6;

/**
 * `work` caps training, in floating-point operations: two ordinary cores do about 10¹¹ a second here.
 * The run winds down once the held-out loss gains less than `gain` nats a column over the last third of its steps.
 */
const EFFORTS = {
  quick: { work: 4e11, gain: 0.006, widest: 96 },
  standard: { work: 8e12, gain: 0.002, widest: 192 },
  best: { work: 4e13, gain: 0.0005, widest: 320 },
};

export type Plan = Required<Omit<Settings, 'bins'>> & { readonly interval: number; readonly gain: number };

export function numberBinsFor(rows: number): number {
  return clamp(Math.round(rows / 30), 8, 24);
}

/** Sizes the network and its training from the table's shape alone, so that a seed gives one result on any machine. */
export function planFor(rows: number, columns: readonly TokenColumn[], settings: Settings, effort: Effort): Plan {
  const { work, gain, widest } = EFFORTS[effort];
  const tokens = sum(columns.map(({ size }) => size));
  const usualWidth = 32 * Math.round((rows * columns.length) ** (1 / 3) / 20);
  const {
    width = clamp(usualWidth, 64, widest),
    blocks = 2,
    rate = clamp(0.035 / Math.sqrt(columns.length), 0.002, 0.01),
    sweeps = 0,
  } = settings;
  const batch = settings.batch ?? clamp(Math.round(rows / 16), 64, 512);
  const epoch = rows / batch;
  // Per row: the first and last layers, the work on each token between them, and the blocks. Then Muon's own.
  const stepWork = batch * (tokens * (10 * width + 900) + 14 * blocks * width ** 2) + 48 * blocks * width ** 3;
  return {
    width,
    blocks,
    rate,
    sweeps,
    batch,
    // Weights then remember about ten passes over the rows, however large the table.
    decay: settings.decay ?? Math.min(0.05 / (rate * epoch), 0.3),
    steps: settings.steps ?? Math.max(Math.ceil(Math.min(work / stepWork, 400 * epoch + 500)), 100),
    interval: clamp(Math.round(2 * epoch), 10, 100),
    gain: settings.steps === undefined ? gain * columns.length : Number.NEGATIVE_INFINITY,
  };
}

/** Where to end, given the losses so far: soon after they first stall, leaving just the time to wind down. */
export function lastStep(curve: LossCurve, { steps, gain }: Plan): number {
  const bestUpTo = (end: number) =>
    Math.min(
      ...curve.map(({ step, heldOut }) => (step <= end && heldOut !== undefined ? heldOut : Number.POSITIVE_INFINITY)),
    );
  const stall = curve.find(({ step }, index) => index >= 3 && bestUpTo((2 * step) / 3) - bestUpTo(step) < gain);
  return stall ? Math.min(Math.ceil(stall.step / HOLD), steps) : steps;
}
