import type { TaskOptions } from '../base/task.js';
import type { Measure } from './aspects.js';
import type { MetricKey } from './catalogue.js';

export type Interval = readonly [low: number, high: number];

/** One figure of an evaluation. No field is ever NaN. */
export interface Metric {
  /** `null` where it cannot be measured; `reason` then says why. */
  readonly value: number | null;
  /** What real held-out rows score in the synthetic table's place. */
  readonly reference: number | null;
  /** The 95% interval of an estimate. */
  readonly interval?: Interval;
  readonly referenceInterval?: Interval;
  /** Why `value`, or else `reference`, is `null`. */
  readonly reason?: string;
}

/** A figure for one table, before it is put beside its reference. */
export interface Estimate {
  readonly value: number;
  readonly interval?: Interval;
}

export interface MeasureOptions extends TaskOptions {
  readonly seed: number;
  /** The most rows of each table that the costly measures sample. */
  readonly sampleLimit?: number;
  readonly leftOut?: readonly Measure[];
}

/** Whether any of `measures` is to be run. */
export function wants({ leftOut = [] }: Pick<MeasureOptions, 'leftOut'>, ...measures: Measure[]): boolean {
  return measures.some((measure) => !leftOut.includes(measure));
}

/** What one family of measures found. */
export interface Measured<Key extends MetricKey> {
  readonly metrics: Readonly<Record<Key, Metric>>;
  readonly notes: readonly string[];
}

export const NO_HOLDOUT = 'It needs real rows that the generator never saw: give `holdout`.';

export function unmeasured(reason: string): Metric {
  return { value: null, reference: null, reason };
}

export function unmeasuredAll<Key extends MetricKey>(keys: readonly Key[], reason: string): Record<Key, Metric> {
  return Object.fromEntries(keys.map((key) => [key, unmeasured(reason)])) as Record<Key, Metric>;
}

/** Puts a figure beside its reference. A string in the reference's place says why there is none. */
export function beside(estimate: Estimate, reference: Estimate | string): Metric {
  if (!Number.isFinite(estimate.value)) return unmeasured('The tables have too few usable rows for it.');
  const measured = {
    value: estimate.value,
    reference: null,
    ...(isFiniteInterval(estimate.interval) && { interval: estimate.interval }),
  };
  if (typeof reference === 'string') return { ...measured, reason: reference };
  if (!Number.isFinite(reference.value))
    return { ...measured, reason: 'Too few held-out rows are usable for a reference.' };
  return {
    ...measured,
    reference: reference.value,
    ...(isFiniteInterval(reference.interval) && { referenceInterval: reference.interval }),
  };
}

function isFiniteInterval(interval: Interval | undefined): boolean {
  return interval?.every(Number.isFinite) ?? false;
}
