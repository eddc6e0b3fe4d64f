import type { Domain } from '../../encode/domain.js';
import { clamp, sum } from '../../math/arrays.js';
import type { LossCurve } from '../../nn/train.js';
import type { Effort } from '../generator.js';
import type { TokenColumn } from './columns.js';
import type { Settings } from './settings.js';

/** The share of the run that is left for winding down once the loss has stalled. */
const WIND_DOWN = 0.4;

/**
 * `work` caps training, in floating-point operations: two ordinary cores do about 10¹¹ a second here.
 * The run winds down once the held-out loss gains less than `gain`·√columns nats over the last third of its steps,
 * but not before `patience` passes over the rows: an early stall is the noise of a high learning rate.
 */
const EFFORTS = {
  quick: { work: 6e11, gain: 0.03, patience: 0, widest: 96 },
  standard: { work: 7.5e12, gain: 0.011, patience: 15, widest: 192 },
  best: { work: 4e13, gain: 0.003, patience: 30, widest: 320 },
};

/** On large tables, a pass counts as at most this many steps towards `patience`. */
const LONGEST_PASS = 60;
/** Columns with many categories share `shared` tokens between them, but each gets `least`. */
const LABEL_TOKENS = { shared: 384, least: 128 };

export interface Plan extends Required<Omit<Settings, 'bins'>> {
  readonly interval: number;
  readonly gain: number;
  readonly earliestStall: number;
  /** In choosing the weights to keep, what each nat costs by which training rows are better known than others. */
  readonly memoryCost: number;
}

/** Wide tables get fewer, since their tokens are most of the work. */
export function numberBinsFor(rows: number, columns: number): number {
  return clamp(Math.round(Math.min(rows / 60, 1300 / columns)), 8, 32);
}

/** Categories beyond this many share tokens. With under 20 rows to a token, there is little to tell them apart by. */
export function labelBinsFor(rows: number, domains: readonly Domain[]): number {
  const { shared, least } = LABEL_TOKENS;
  const large = domains.filter(({ data }) => data.labels.length > least).length;
  return Math.max(Math.floor(Math.min(shared / large, rows / 20)), least);
}

/** Sizes the network and its training from the table's shape alone, so that a seed gives one result on any machine. */
export function planFor(rows: number, columns: readonly TokenColumn[], settings: Settings, effort: Effort): Plan {
  const { work, gain, patience, widest } = EFFORTS[effort];
  const tokens = sum(columns.map(({ size }) => size));
  const usualWidth = 32 * Math.round((rows * columns.length) ** (1 / 3) / 16.3);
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
    // Weights then remember about a dozen passes over the rows, however large the table.
    decay: settings.decay ?? Math.min(0.04 / (rate * epoch), 1),
    steps: settings.steps ?? Math.max(Math.ceil(Math.min(work / stepWork, 400 * epoch + 500)), 100),
    interval: clamp(Math.round(2 * epoch), 10, 100),
    gain: settings.steps === undefined ? gain * Math.sqrt(columns.length) : Number.NEGATIVE_INFINITY,
    earliestStall: patience * Math.min(epoch, LONGEST_PASS),
    // A small table is being memorised while its held-out loss still falls. This fades out from 1,000 rows to 10,000.
    memoryCost: 0.8 * clamp(Math.log10(10_000 / rows), 0, 1),
  };
}

/** Where to end, given the losses so far: soon after they first stall, leaving just the time to wind down. */
export function lastStep(curve: LossCurve, { steps, gain, earliestStall }: Plan): number {
  const bestUpTo = (end: number) =>
    Math.min(
      ...curve.map(({ step, heldOut }) => (step <= end && heldOut !== undefined ? heldOut : Number.POSITIVE_INFINITY)),
    );
  const stall = curve.find(
    ({ step }, index) => index >= 3 && step >= earliestStall && bestUpTo((2 * step) / 3) - bestUpTo(step) < gain,
  );
  return stall ? Math.min(Math.ceil(stall.step / (1 - WIND_DOWN)), steps) : steps;
}
