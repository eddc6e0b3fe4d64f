import { clamp, take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Labelled, NumberFeature } from '../../schema/feature.js';
import { type BinnedColumn, learnBins, MAX_BINS, type Predictor, toBins } from '../../trees/bins.js';
import type { Scores } from '../../trees/objectives.js';
import type { MetricKey } from '../catalogue.js';
import { type FeatureTable, takeRows } from '../compared-tables.js';
import type { MeasureOptions, Metric } from '../metric.js';
import type { Protocol } from '../result.js';

export interface LearningOptions extends MeasureOptions {
  readonly protocol?: Protocol;
  /** The column that utility models predict. */
  readonly target?: string;
  /** Utility is also measured within each group of this column. */
  readonly groupBy?: string;
}

export interface Learned<Key extends MetricKey, Details> {
  readonly metrics: Readonly<Record<Key, Metric>>;
  /** `null` where nothing could be measured. */
  readonly details: Details | null;
  readonly notes: readonly string[];
}

export interface Input extends Predictor {
  readonly values: Float64Array;
  /** The position of the feature that it came from. */
  readonly feature: number;
}

/** Rows to learn from or to be tested on. */
export interface LabelledData {
  readonly inputs: readonly Input[];
  /** Numbers or class codes. */
  readonly targets: Float64Array;
}

/** Gives the raw scores of the given rows. */
export type Model = (data: LabelledData) => Scores;

/** The given rows as learners see them. Words among numbers become an input of their own. */
export function inputsOf(table: FeatureTable, rows: Uint32Array): Input[] {
  return takeRows(table, rows).flatMap((cells, feature) => {
    const input = { feature, ordered: cells.kind === 'number', values: plainValues(cells) };
    if (cells.kind === 'category' || !cells.words) return [input];
    return [input, { feature, ordered: false, values: plainValues(cells.words) }];
  });
}

/** Numbers or label codes, with NaN for a cell that has none. */
export function plainValues(cells: NumberFeature | Labelled): Float64Array {
  if ('values' in cells) return cells.values;
  const values = new Float64Array(cells.codes);
  for (let row = 0; row < values.length; row++) if (values[row] < 0) values[row] = Number.NaN;
  return values;
}

/** One table's rows below another's. */
export function stackInputs(top: readonly Input[], bottom: readonly Input[]): Input[] {
  return top.map((input, index) => {
    const values = new Float64Array(input.values.length + bottom[index].values.length);
    values.set(input.values);
    values.set(bottom[index].values, input.values.length);
    return { ...input, values };
  });
}

export function takeLabelled({ inputs, targets }: LabelledData, rows: ArrayLike<number>): LabelledData {
  return {
    inputs: inputs.map((input) => ({ ...input, values: take(input.values, rows) })),
    targets: take(targets, rows),
  };
}

/** The data without a random share of its rows, and those rows. */
export function holdBack(data: LabelledData, share: number, random: Random): [kept: LabelledData, held: LabelledData] {
  const rows = random.choose(data.targets.length);
  const held = Math.max(1, Math.floor(share * rows.length));
  return [takeLabelled(data, rows.subarray(held)), takeLabelled(data, rows.subarray(0, held))];
}

/** Learns bins from `inputs` and returns what applies them. Wide tables get fewer, which bounds the search for splits. */
export function binnerFor(inputs: readonly Input[], totalBins = 16_000): (inputs: readonly Input[]) => BinnedColumn[] {
  const maxBins = clamp(Math.floor(totalBins / inputs.length), 16, MAX_BINS);
  const learned = inputs.map(({ ordered, values }) => learnBins({ ordered, values: thinned(values) }, maxBins));
  return (others) => learned.map((bins, index) => toBins(bins, others[index].values));
}

/** Sorting every value to place a few hundred bins would cost as much as the first trees. */
const BINNING_ROWS = 6000;

export function thinned(values: Float64Array, most = BINNING_ROWS): Float64Array {
  const step = values.length / most;
  return step <= 1 ? values : new Float64Array(most).map((_, i) => values[Math.floor(i * step)]);
}

/** How many rows of this width fit in `cells`, within limits that keep a figure meaningful and its cost bounded. */
export function rowLimit(cells: number, width: number, most: number, { sampleLimit = most }: LearningOptions): number {
  return Math.min(sampleLimit, clamp(Math.floor(cells / width), 1000, most));
}
