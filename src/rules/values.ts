import { countAtMost } from '../math/sorting.js';
import { type Allowed, type Feature, featureLength, NO_LABEL } from '../schema/feature.js';

/** A cell as rules see it: a number, a label or word, or `null` where it is missing. */
export type CellValue = number | string | null;

export function valuesOf(feature: Feature): CellValue[] {
  const numbers = feature.kind === 'number' ? feature.values : undefined;
  const labelled = feature.kind === 'number' ? feature.words : feature;
  const values = new Array<CellValue>(featureLength(feature));
  for (let row = 0; row < values.length; row++) {
    const code = labelled ? labelled.codes[row] : NO_LABEL;
    if (labelled && code !== NO_LABEL) values[row] = labelled.labels[code];
    else values[row] = numbers && !Number.isNaN(numbers[row]) ? numbers[row] : null;
  }
  return values;
}

/** The values as a feature like `model`. Its labels all stay, as a column's type in typed files depends on them. */
export function featureOf(model: Feature, values: readonly CellValue[]): Feature {
  const labels = (model.kind === 'number' ? model.words : model)?.labels ?? [];
  const places = new Map(labels.map((label, code) => [label, code]));
  const codes = new Int32Array(values.length).fill(NO_LABEL);
  const numbers = new Float64Array(model.kind === 'number' ? values.length : 0).fill(Number.NaN);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === 'number') numbers[row] = value;
    else if (value !== null) codes[row] = places.get(value) ?? places.set(value, places.size).size - 1;
  }
  const labelled = { labels: places.size > labels.length ? [...places.keys()] : labels, codes };
  if (model.kind === 'category') return { ...model, ...labelled };
  return { ...model, values: numbers, words: places.size > 0 ? labelled : undefined };
}

export function tester({ ranges, labels, missing }: Allowed): (value: CellValue) => boolean {
  const listed = new Set('only' in labels ? labels.only : labels.except);
  const isList = 'only' in labels;
  const ends = Float64Array.from(ranges.flat());
  return (value) => {
    if (value === null) return missing;
    if (typeof value === 'string') return listed.has(value) === isList;
    for (let i = 0; i < ends.length; i += 2) if (ends[i] <= value && value <= ends[i + 1]) return true;
    return false;
  };
}

export function allowOnly(values: readonly CellValue[]): Allowed {
  const numbers = values.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  return {
    ranges: [...new Set(numbers)].map((number) => [number, number]),
    labels: { only: values.filter((value) => typeof value === 'string') },
    missing: values.includes(null),
  };
}

/** Everything that is not allowed. `beside` gives the neighbour of a number on the given side. */
export function complement(allowed: Allowed, beside: (value: number, side: 1 | -1) => number): Allowed {
  const { ranges, labels, missing } = allowed;
  const starts = [-Infinity, ...ranges.map(([, high]) => beside(high, 1))];
  const ends = [...ranges.map(([low]) => beside(low, -1)), Infinity];
  return {
    ranges: starts
      .map((start, i) => [start, ends[i]] as const)
      .filter(([start, end]) => start <= end && start < Infinity && end > -Infinity),
    labels: 'only' in labels ? { except: labels.only } : { only: labels.except },
    missing: !missing,
  };
}

export function hasLabels({ labels }: Allowed): boolean {
  return 'except' in labels || labels.only.length > 0;
}

export function isNothing(allowed: Allowed): boolean {
  return allowed.ranges.length === 0 && !allowed.missing && !hasLabels(allowed);
}

/** Numbers by size and labels by their characters, which is the order that generators meet them in. */
export function compareValues(a: CellValue, b: CellValue): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return String(a) < String(b) ? -1 : 1;
}

/** One cell of a feature. */
export function valueAt(feature: Feature, row: number): CellValue {
  const labelled = feature.kind === 'number' ? feature.words : feature;
  if (labelled && labelled.codes[row] !== NO_LABEL) return labelled.labels[labelled.codes[row]];
  return feature.kind === 'number' && !Number.isNaN(feature.values[row]) ? feature.values[row] : null;
}

/** How many of the ascending `sorted` are below `value`. */
export function countBelow(sorted: Float64Array, value: number): number {
  return countAtMost(sorted, value - Math.max(Math.abs(value) * Number.EPSILON, Number.MIN_VALUE));
}
