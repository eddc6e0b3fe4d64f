import { sum } from '../../math/arrays.js';
import { beside, type Estimate, type Interval, type Metric, unmeasured } from '../metric.js';

/** One table's mean error, and how many columns or pairs it is the mean of. */
export interface Part {
  readonly metric: Metric;
  readonly weight: number;
}

/** The mean over all tables. Their errors come from the same subjects, so margins are averaged, not added in squares. */
export function pooled(all: readonly Part[], reason: string): Metric {
  const parts = all.filter(({ metric, weight }) => metric.value !== null && weight > 0);
  if (parts.length === 0) return unmeasured(reason);
  const meanOf = (figure: (metric: Metric) => number) =>
    sum(parts.map(({ metric, weight }) => weight * figure(metric))) / sum(parts.map(({ weight }) => weight));
  const estimate = (of: (metric: Metric) => [value: number, interval?: Interval]): Estimate => {
    const end = (side: 0 | 1) => meanOf((metric) => of(metric)[1]?.[side] ?? of(metric)[0]);
    return { value: meanOf((metric) => of(metric)[0]), interval: [end(0), end(1)] };
  };
  return beside(
    estimate(({ value, interval }) => [value ?? 0, interval]),
    // A table too small for a reference must not count against the synthetic one.
    estimate(({ value, reference, referenceInterval }) => [reference ?? value ?? 0, referenceInterval]),
  );
}

/** The figure that lies furthest above `ideal`, or else its reference, as far as is sure. */
export function worstOf(metrics: readonly Metric[], reason: string, ideal?: number): Metric {
  const excess = ({ value, interval, reference }: Metric) => (interval?.[0] ?? value ?? 0) - (ideal ?? reference ?? 0);
  const measured = metrics.filter(({ value }) => value !== null);
  return measured.sort((a, b) => excess(b) - excess(a) || (b.value ?? 0) - (a.value ?? 0))[0] ?? unmeasured(reason);
}
