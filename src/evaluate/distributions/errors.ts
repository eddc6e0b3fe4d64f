import { clamp, indices, mean } from '../../math/arrays.js';
import type { FeatureTable } from '../compared-tables.js';
import { BATCHES, batched, mapEstimate } from '../intervals.js';
import type { Estimate } from '../metric.js';

/** Two tables to set against each other, each with its rows shuffled. */
export type Contrast = readonly [real: FeatureTable, other: FeatureTable];

/** Errors from 0 to 1, one for each column or pair and NaN where there is none: on all rows, and on each batch. */
export interface Errors {
  readonly whole: Float64Array;
  readonly batches: readonly Float64Array[];
}

/** `errorsOf` gives a unit's error on each batch, and then on the whole. */
export function tabulate(count: number, errorsOf: (unit: number) => readonly number[]): Errors {
  const parts = Array.from({ length: BATCHES + 1 }, () => new Float64Array(count));
  for (let unit = 0; unit < count; unit++) {
    for (const [part, error] of errorsOf(unit).entries()) parts[part][unit] = error;
  }
  return { whole: parts[BATCHES], batches: parts.slice(0, BATCHES) };
}

/** Each batch, and then none for the whole. */
export const PARTS: readonly (number | undefined)[] = [...indices(BATCHES), undefined];

/** The mean of the errors that exist. */
export function average(errors: Float64Array): number {
  return mean(errors.filter(Number.isFinite));
}

/** One figure of the errors, in %. */
export function percent({ whole, batches }: Errors, figure: (errors: Float64Array) => number): Estimate {
  return batched(100 * figure(whole), (batch) => 100 * figure(batches[batch]), [0, 100]);
}

/**
 * What to multiply a figure between real tables by, to get that at the sizes of the real and the synthetic table.
 * `growth` is the ratio of their 1/n + 1/m. Sampling error follows its square root, but more slowly in sparse tables,
 * and a true shift not at all. So the power is read from how much larger the figure is in the batches.
 */
export function sizeFactor(
  { whole, batches }: Errors,
  figure: (errors: Float64Array) => number,
  growth: number,
): number {
  if (growth === 1) return 1;
  const inBatches = mean(batches.map(figure).filter(Number.isFinite));
  const power = Math.log(inBatches / figure(whole)) / Math.log(BATCHES);
  return growth ** (Number.isNaN(power) ? 0.5 : clamp(power, 0, 0.5));
}

export function matchedPercent(errors: Errors, figure: (errors: Float64Array) => number, growth: number): Estimate {
  const factor = sizeFactor(errors, figure, growth);
  return mapEstimate(percent(errors, figure), (value) => Math.min(100, factor * value));
}
