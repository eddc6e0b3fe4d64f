import { z } from 'zod';
import type { Domain } from '../../encode/domain.js';
import { clamp, sum } from '../../math/arrays.js';
import type { LossCurve } from '../../nn/train.js';
import type { Effort } from '../generator.js';
import { stepsFor } from '../shared/budget.js';
import type { NetworkColumns, TokenColumn } from './columns.js';

/** Whatever is left out is worked out from the table's shape. */
export const settingsShape = z
  .strictObject({
    width: z.int().min(8).max(4096),
    blocks: z.int().min(0).max(32),
    bins: z.int().min(2).max(512),
    batch: z.int().min(2).max(65_536),
    steps: z.int().min(1),
    rate: z.number().positive(),
    decay: z.number().min(0),
    /** Whether the network learns from a statistical model's rows, or from the real ones. */
    teacher: z.boolean(),
    /** Whether the trained network is corrected so that clear effects have their real size. */
    calibrate: z.boolean(),
    /** Passes of re-masking after the first draw. It can also be set when sampling. */
    sweeps: z.int().min(0).max(20),
  })
  .partial();

export type Settings = z.infer<typeof settingsShape>;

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

/**
 * Effort scales the steps on a teacher's rows, and caps the work. A closer copy than the standard one is lost in the noise
 * of a small table, so `best` only lifts the cap, which holds wide tables back.
 */
const STUDENT_EFFORTS = {
  quick: { steps: 0.3, work: 1.4e11 },
  standard: { steps: 1, work: 8e11 },
  best: { steps: 1, work: 6e12 },
};
/** More columns have more relations, and more rows fix them more finely, so the steps grow with the root of the cells. */
const STUDENT_STEPS = { least: 120, perRootCell: 5.4, most: 1200 };
/** Each column needs about this many hidden units to carry its effects to the others. */
const UNITS_PER_COLUMN = 2;
/** The teacher's rows are each met about `passes` times, and their probabilities fill at most `mostChances` numbers. */
const TEACHER_ROWS = { passes: 17, least: 1024, most: 32_768, mostChances: 2 ** 24 };
/** A teacher fits few numbers to a column however many bins it has, so they can be finer than for the network alone. */
const TAUGHT_BINS = { rowsEach: 30, shared: 280, least: 16, most: 96 };

/** On large tables, a pass counts as at most this many steps towards `patience`. */
const LONGEST_PASS = 60;
/** Columns with many categories share `shared` tokens between them, but each gets `least`. */
const LABEL_TOKENS = { shared: 384, least: 128 };

/**
 * The width grows by one `step` for each `cubeRootPerStep` in the cube root of the number of cells, which
 * gives 96 at 100,000 cells and 192 at a million. Multiples of 32 suit the runtime's matrix products.
 */
const WIDTH = { step: 32, cubeRootPerStep: 16.3, least: 64 };
/** Estimates of the floating-point operations in one training step. */
const COST = {
  /** For each row, token and hidden unit: two products in the first layer and three in the last, at 2 each. */
  outerLayers: 10,
  /** For each row and token: filling inputs and taking softmaxes, which take as long as this many in a product. */
  token: 900,
  /** For each row and block, times width²: three products over 2·width² weights make 12, and the gates the rest. */
  block: 14,
  /** For each block, times width³: four Newton-Schulz steps of three products, on the worth of two square matrices. */
  muon: 48,
  /** Where the first and last layers learn by Muon too: for each token, times width², and besides that times width³. */
  outerMuon: { token: 8, fixed: 52 },
};
/** A small table has long stopped gaining after `epochs` passes plus `extra` steps. A wide one still gets `least`. */
const STEP_LIMITS = { least: 100, epochs: 400, extra: 500 };
/** A column gets a bin for each `rowsEach` rows, while all columns together stay within `shared`. */
const NUMBER_BINS = { rowsEach: 60, shared: 1300, least: 8, most: 32 };

export interface Sizes extends Required<Omit<Settings, 'bins' | 'teacher' | 'calibrate' | 'sweeps'>> {
  /** Steps between points of the loss curve, checkpoints and validations. */
  readonly interval: number;
}

export interface Plan extends Sizes {
  /** The held-out loss has stalled once it gains less than this, from the step `earliestStall` on. */
  readonly gain: number;
  readonly earliestStall: number;
  /** The penalty, in choosing the weights to keep, for each nat by which the training loss is below the held-out loss. */
  readonly overfitPenalty: number;
}

/** Wide tables get fewer, since their tokens are most of the work. */
export function numberBinsFor(rows: number, columns: number): number {
  const { rowsEach, shared, least, most } = NUMBER_BINS;
  return clamp(Math.round(Math.min(rows / rowsEach, shared / columns)), least, most);
}

/** The columns that have more numbers than the least bins share the rest between them. */
export function fineBinsFor(rows: number, domains: readonly Domain[], limits = TAUGHT_BINS): number {
  const { rowsEach, shared, least, most } = limits;
  const fine = domains.filter(({ numberPieces }) => numberPieces > least).length;
  return clamp(Math.round(Math.min(rows / rowsEach, shared / fine)), least, most);
}

/** Categories beyond this many share tokens. With under 20 rows to a token, there is little to tell them apart by. */
export function labelBinsFor(rows: number, domains: readonly Domain[]): number {
  const { shared, least } = LABEL_TOKENS;
  const large = domains.filter(({ data }) => data.labels.length > least).length;
  return Math.max(Math.floor(Math.min(shared / large, rows / 20)), least);
}

/** Sizes the network and its training from the table's shape alone, so that a seed gives one result on any machine. */
export function planFor(rows: number, { columns, context }: NetworkColumns, settings: Settings, effort: Effort): Plan {
  const { work, gain, patience, widest } = EFFORTS[effort];
  const read = [...columns, ...context];
  const usualWidth = WIDTH.step * Math.round((rows * read.length) ** (1 / 3) / WIDTH.cubeRootPerStep);
  const {
    width = clamp(usualWidth, WIDTH.least, widest),
    blocks = 2,
    rate = clamp(0.035 / Math.sqrt(columns.length), 0.002, 0.01),
  } = settings;
  const batch = settings.batch ?? clamp(Math.round(rows / 16), 64, 512);
  const epoch = rows / batch;
  const stepWork = stepWorkOf(read, { width, blocks, batch });
  const most = STEP_LIMITS.epochs * epoch + STEP_LIMITS.extra;
  return {
    width,
    blocks,
    rate,
    batch,
    // The decay then takes the same share off the weights in each pass over the rows, however large the table.
    decay: settings.decay ?? Math.min(0.04 / (rate * epoch), 1),
    steps: stepsFor({ asked: settings.steps, work, stepWork, least: STEP_LIMITS.least, most }),
    interval: clamp(Math.round(2 * epoch), 10, 100),
    gain: settings.steps === undefined ? gain * Math.sqrt(columns.length) : Number.NEGATIVE_INFINITY,
    earliestStall: patience * Math.min(epoch, LONGEST_PASS),
    // A small table is being memorised while its held-out loss still falls. This fades out from 1,000 rows to 10,000.
    overfitPenalty: 0.8 * clamp(Math.log10(10_000 / rows), 0, 1),
  };
}

/** Sizes the network that copies a teacher, its training, and the number of rows that the teacher draws for it. */
export function studentPlanFor(
  rows: number,
  { columns, context, inOrder }: NetworkColumns,
  settings: Settings,
  effort: Effort,
): Sizes & { readonly teacherRows: number } {
  const { steps: scale, work } = STUDENT_EFFORTS[effort];
  const read = [...columns, ...context];
  const usualWidth = WIDTH.step * Math.round((UNITS_PER_COLUMN * read.length) / WIDTH.step);
  const {
    width = clamp(usualWidth, WIDTH.least, EFFORTS[effort].widest),
    blocks = inOrder ? 3 : 2,
    rate = clamp(0.07 / Math.sqrt(columns.length), 0.004, 0.012),
    batch = 256,
    decay = 0,
  } = settings;
  const { least, perRootCell, most } = STUDENT_STEPS;
  const outerWork = (COST.outerMuon.token * tokensIn(read) + COST.outerMuon.fixed * width) * width ** 2;
  const steps = stepsFor({
    asked: settings.steps,
    work,
    stepWork: stepWorkOf(read, { width, blocks, batch }) + outerWork,
    least: STEP_LIMITS.least,
    most: scale * Math.min(least + perRootCell * Math.sqrt(rows * read.length), most),
  });
  const affordable = Math.min(TEACHER_ROWS.most, TEACHER_ROWS.mostChances / tokensIn(columns));
  // The teacher takes a context from the real rows in turn, so it must get through them all.
  const fewest = Math.max(TEACHER_ROWS.least, context.length > 0 ? rows : 0);
  const teacherRows = Math.ceil(Math.max(Math.min((steps * batch) / TEACHER_ROWS.passes, affordable), fewest));
  return { width, blocks, rate, batch, decay, steps, interval: clamp(Math.round(steps / 20), 10, 100), teacherRows };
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

function stepWorkOf(read: readonly TokenColumn[], { width, blocks, batch }: Pick<Sizes, 'width' | 'blocks' | 'batch'>) {
  const rowWork = tokensIn(read) * (COST.outerLayers * width + COST.token) + COST.block * blocks * width ** 2;
  return batch * rowWork + COST.muon * blocks * width ** 3;
}

function tokensIn(columns: readonly TokenColumn[]): number {
  return sum(columns.map(({ size }) => size));
}
