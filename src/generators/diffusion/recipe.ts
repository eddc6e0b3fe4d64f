import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import { MixedView, type Scale } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, sum } from '../../math/arrays.js';
import { adamW, muon, type Optimiser } from '../../nn/optimisers.js';
import { bestStep, recentAverage, trapezoid } from '../../nn/train.js';
import type { Effort, FitContext } from '../generator.js';
import { stepsFor } from '../shared/budget.js';
import { holdOut } from '../shared/hold-out.js';
import type { Columns } from './tokens.js';
import type { Recipe } from './training.js';
import type { TransformerSizes } from './transformer.js';
import { isHiddenMatrix } from './trunk.js';

/** Settings of every model that these recipes train. What is left out is worked out from the table's shape. */
export const budgetSettings = {
  width: z.int().min(2).max(4096).multipleOf(2).optional(),
  epochs: z.number().positive().optional(),
  batch: z.int().min(1).max(65_536).optional(),
  /** Multiplies the recipe's learning rates. */
  rateScale: z.number().positive().optional(),
};
export type BudgetSettings = z.infer<z.ZodObject<typeof budgetSettings>>;

/** Settings of the models with column tokens. */
export const transformerSettings = {
  tokenWidth: z.int().min(1).max(64).optional(),
  layers: z.int().min(0).max(8).optional(),
  feedForward: z.int().min(1).max(1024).optional(),
};

export interface Budget {
  /** The multiplications that one row's forward pass costs, or their worth in slower operations. */
  readonly rowCost: number;
  /** How many such multiplications all rows together may cost at standard effort. */
  readonly work: number;
  /** Scales the limits on epochs and steps, for a side network. */
  readonly share?: number;
  /** The largest batch. */
  readonly mostRows?: number;
}

const EFFORTS: Record<Effort, number> = { quick: 0.2, standard: 1, best: 4 };
/** Caps a small table's budget at standard effort. */
const MAX_EPOCHS = 300;
const MAX_STEPS = 8000;
const LEAST_STEPS = 100;
/** Attention costs the square of the number of columns, so wider tables go without by default. */
const MAX_ATTENDED_COLUMNS = 64;
export const WITHOUT_ATTENTION: TransformerSizes = { tokenWidth: 4, layers: 0, feedForward: 16 };
/** The values in one batch's largest tensor. Training holds a few dozen such tensors. */
const MAX_TENSOR = 2 ** 25;
/** Categories in all, beyond which infrequent ones share codes. */
const MAX_CATEGORIES = 8000;

/** Muon on the trunk and AdamW elsewhere, for a budget that follows the table's shape; held-out people pick the weights. */
export function cpuRecipe(
  data: TrainingData,
  { rowCost, work, share = 1, mostRows = 480 }: Budget,
  settings: BudgetSettings,
  { effort, random }: FitContext,
): Recipe {
  const { kept, heldOut } = holdOut(data, random);
  const batch = settings.batch ?? Math.round(clamp(Math.min(kept.length / 8, 4e8 / rowCost), 32, mostRows));
  const least = share * LEAST_STEPS;
  const steps = stepsFor({
    asked: settings.epochs && (settings.epochs * kept.length) / batch,
    work: EFFORTS[effort] * work,
    stepWork: rowCost * batch,
    least,
    most: Math.max(EFFORTS[effort] * (share * Math.min((MAX_EPOCHS * kept.length) / batch, MAX_STEPS)), least),
  });
  const interval = Math.max(10, Math.ceil(steps / 25));
  const schedule = trapezoid(Math.min(50, steps / 10), 0.3);
  return {
    batch,
    steps,
    interval,
    trainingRows: kept,
    optimiser: mixedOptimiser(settings.rateScale ?? 1),
    clipNorm: 1,
    schedule,
    averaging: recentAverage(4, 15, 0.03),
    scoring: heldOut.length > 0 ? { rows: heldOut, batches: 8, from: 0 } : undefined,
    lastStep: (curve) =>
      curve.length * interval > 2 * bestStep(curve) + 5 * interval ? curve.length * interval : steps,
  };
}

/** A trunk that is narrower for few rows, which it would otherwise only memorise sooner. */
export function trunkWidth(rows: number, settings: BudgetSettings): number {
  return settings.width ?? (rows < 3000 ? 64 : 128);
}

export function transformerSizes(
  columns: Columns,
  settings: Partial<TransformerSizes>,
  usual: TransformerSizes,
): TransformerSizes {
  const fallback = tokenCount(columns) > MAX_ATTENDED_COLUMNS ? WITHOUT_ATTENTION : usual;
  const { tokenWidth = fallback.tokenWidth, layers = fallback.layers, feedForward = fallback.feedForward } = settings;
  return { tokenWidth, layers, feedForward };
}

/** What one transformer costs a row, in the time of that many multiplications in a large product. */
export function transformerCost(columns: Columns, { tokenWidth, layers, feedForward }: TransformerSizes): number {
  const tokens = tokenCount(columns);
  return layers * tokens * (700 * tokenWidth + 35 * feedForward + 130 * tokens);
}

/** The same for the noise, one-hot codes and softmaxes of a row. */
export function cellCost(columns: Columns): number {
  return 500 * tokenCount(columns) + 150 * sum(columns.categorySizes);
}

/** Refuses settings whose attention or feed-forward values would not fit in memory. */
export function checkBatchFits(columns: Columns, sizes: TransformerSizes, batch: number): void {
  checkBatch(batch, mostBatchRows(rowValues(columns, sizes)), '`settings.layers: 0`');
}

/** The most rows in a batch, if the largest tensor has so many values for each. */
export function mostBatchRows(valuesPerRow: number): number {
  return Math.floor(MAX_TENSOR / valuesPerRow);
}

/** Refuses a batch of over `most` rows. `remedy` is the way out besides a smaller batch. */
export function checkBatch(batch: number, most: number, remedy: string): void {
  if (batch <= most) return;
  throw new InputError(
    'option',
    `A batch of ${batch} rows of this table would not fit in memory. Use \`settings.batch: ${Math.max(most, 1)}\` or less, or ${remedy}.`,
  );
}

/** Rows to sample at a time: few enough to stay in the processor's cache. */
export function blockRowsFor(columns: Columns, sizes?: TransformerSizes): number {
  return clamp(Math.floor(2 ** 19 / rowValues(columns, sizes)), 8, 960);
}

export function viewOf({ domains }: TrainingData, scale: Scale): MixedView {
  const labelled = domains.filter((domain) => domain.data.labels.length > 0).length;
  return MixedView.of(domains, scale, clamp(Math.floor(MAX_CATEGORIES / labelled), 8, 200));
}

export function tokenCount({ numberCount, categorySizes }: Columns): number {
  return numberCount + categorySizes.length;
}

function rowValues(columns: Columns, sizes?: TransformerSizes): number {
  const tokens = tokenCount(columns);
  const attended = sizes?.layers ? tokens * Math.max(tokens, sizes.feedForward) : 0;
  return Math.max(attended, tokens * (sizes?.tokenWidth ?? 1) + sum(columns.categorySizes));
}

function mixedOptimiser(scale: number): Optimiser {
  const forHidden = muon({ rate: 0.03 * scale, decay: 0.02 });
  const forRest = adamW({ rate: 0.009 * scale, betas: [0.9, 0.99] });
  return (parameter, gradient, clock) => (isHiddenMatrix(parameter) ? forHidden : forRest)(parameter, gradient, clock);
}
