import { clamp, mean, variance } from '../math/arrays.js';
import { wilsonInterval } from '../math/binomial.js';
import { tQuantile } from '../math/student-t.js';
import { designEffect } from './chance.js';
import type { Estimate, Interval } from './metric.js';

export const Z_95 = 1.959964;

export const BATCHES = 8;

/** The part of `count` shuffled rows that makes up one batch; without a batch, all of them. */
export function batchBounds(count: number, batch?: number): [start: number, end: number] {
  if (batch === undefined) return [0, count];
  return [Math.floor((count * batch) / BATCHES), Math.floor((count * (batch + 1)) / BATCHES)];
}

export function inBatch<Values extends Float64Array | Int32Array | Uint32Array>(
  values: Values,
  batch?: number,
): Values {
  return values.subarray(...batchBounds(values.length, batch)) as Values;
}

/**
 * The method of batch means: the variance of a statistic falls as 1/rows, so its spread over disjoint batches gives
 * its error on all the rows, at the cost of one more pass and with no formula for each statistic.
 */
export function batched(value: number, ofBatch: (batch: number) => number, limits: Interval): Estimate {
  const parts = Array.from({ length: BATCHES }, (_, batch) => ofBatch(batch)).filter(Number.isFinite);
  if (parts.length < BATCHES / 2) return { value };
  return around(value, tMargin(parts), limits);
}

export function around(value: number, margin: number, [low, high]: Interval): Estimate {
  return { value, interval: [clamp(value - margin, low, high), clamp(value + margin, low, high)] };
}

export function meanOf(values: ArrayLike<number>, limits: Interval = [-Infinity, Infinity]): Estimate {
  return around(mean(values), tMargin(values), limits);
}

/** Half the width of the 95% interval of a mean, by Student's t. */
export function tMargin(values: ArrayLike<number>): number {
  return tQuantile(0.975, values.length - 1) * Math.sqrt(variance(values) / values.length);
}

/** A proportion with Wilson's interval. */
export function share(hits: number, trials: number): Required<Estimate> {
  const value = hits / trials;
  return { value, interval: wilsonInterval(value, trials, Z_95) };
}

export function shareWhere(count: number, holds: (index: number) => boolean): Required<Estimate> {
  let hits = 0;
  for (let i = 0; i < count; i++) if (holds(i)) hits++;
  return share(hits, count);
}

/** The same for rows of `people`. One person's rows tend to agree, which widens the interval. */
export function shareByPerson(people: ArrayLike<number>, holds: (row: number) => boolean): Required<Estimate> {
  const hits = new Uint8Array(people.length).map((_, row) => Number(holds(row)));
  const value = mean(hits);
  const trials = hits.length / designEffect((row) => hits[row], hits.length, people);
  return { value, interval: wilsonInterval(value, trials, Z_95) };
}

/** a − b for independent estimates, keeping the skew of their intervals (Newcombe 1998). */
export function difference(a: Estimate, b: Estimate): Required<Estimate> {
  const [aLow, aHigh] = a.interval ?? [a.value, a.value];
  const [bLow, bHigh] = b.interval ?? [b.value, b.value];
  const value = a.value - b.value;
  return {
    value,
    interval: [
      value - Math.hypot(a.value - aLow, bHigh - b.value),
      value + Math.hypot(aHigh - a.value, b.value - bLow),
    ],
  };
}

/** Passes an estimate through a function that never falls. */
export function mapEstimate({ value, interval }: Estimate, map: (value: number) => number): Estimate {
  return { value: map(value), interval: interval && [map(interval[0]), map(interval[1])] };
}
