import { InputError } from '../../base/errors.js';
import { clamp } from '../../math/arrays.js';
import { COMMON_PEOPLE, type Feature } from '../../schema/feature.js';
import { logistic, type Objective, softmax, squared } from '../../trees/objectives.js';
import type { FeatureTable } from '../compared-tables.js';
import type { Task } from '../result.js';
import { plainValues } from './labelled-data.js';

export interface Target {
  readonly task: Task;
  readonly objective: Objective;
  readonly outputs: number;
  /** Numbers, or classes from the commonest real one down. NaN marks a row that cannot be used. */
  valuesOf(feature: Feature): Float64Array;
}

/** Boosting grows a tree for each class, so rarer classes than these are predicted as one. */
export const MOST_CLASSES = 20;

export function featureIndex(table: FeatureTable, name: string, option: string): number {
  const index = table.findIndex((feature) => feature.name === name);
  if (index >= 0) return index;
  const names = table.map((feature) => feature.name);
  const listed = names.slice(0, 40).join(', ') + (names.length > 40 ? ', …' : '');
  throw new InputError(
    'option',
    `${option} must name a column of numbers, dates or categories, not "${name}". They are: ${listed}.`,
  );
}

/** How the real column is predicted, or nothing if it does not vary. `logScale` is the published benchmarks' rule. */
export function targetOf(real: Feature, logScale: boolean): Target | undefined {
  const counts = countValues(plainValues(real), real.kind === 'number' ? 2 : Number.POSITIVE_INFINITY);
  if (real.kind === 'number' && counts.size > 2) {
    const valuesOf = (feature: Feature) =>
      plainValues(feature).map((y) => (logScale ? Math.log(clamp(y, 1, 20_000)) : y));
    return { task: 'regression', objective: squared, outputs: 1, valuesOf };
  }
  // A column of "yes" and blanks has two classes.
  const classCounts = counts.size === 1 ? countValues(plainValues(real), 2, true) : counts;
  const ranked = [...classCounts]
    .sort((a, b) => b[1] - a[1])
    .filter(([, count], rank) => rank < 2 || count >= COMMON_PEOPLE);
  if (ranked.length < 2) return undefined;
  const classes = new Map(ranked.map(([value], rank) => [value, Math.min(rank, MOST_CLASSES - 1)]));
  const valuesOf = (feature: Feature) => plainValues(feature).map((value) => classes.get(value) ?? Number.NaN);
  const outputs = Math.min(ranked.length, MOST_CLASSES);
  if (outputs === 2) return { task: 'binary', objective: logistic, outputs: 1, valuesOf };
  return { task: 'multiclass', objective: softmax(outputs), outputs, valuesOf };
}

/** Stops once it has seen more than `enough` different values. */
function countValues(values: Float64Array, enough: number, withMissing = false): Map<number, number> {
  const counts = new Map<number, number>();
  for (const value of values) {
    if (withMissing || !Number.isNaN(value)) counts.set(value, (counts.get(value) ?? 0) + 1);
    if (counts.size > enough) break;
  }
  return counts;
}
