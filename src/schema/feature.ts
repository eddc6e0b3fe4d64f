import { take } from '../math/arrays.js';
import { decadeOf, powerOfTen } from '../math/spacing.js';

/** What generators and metrics see of a table: plain numbers and categories, free of spelling. */
export type Feature = NumberFeature | CategoryFeature;

/** The code of a cell that has no label. */
export const NO_LABEL = -1;

/** A value is common, and may be released, once this many people hold it. */
export const COMMON_PEOPLE = 5;

/** `labels[codes[row]]` is the row's label. Labels are distinct, and some may be unused. */
export interface Labelled {
  readonly labels: readonly string[];
  readonly codes: Int32Array;
}

/** A cell with `NO_LABEL` is missing. */
export interface CategoryFeature extends Labelled {
  readonly kind: 'category';
  readonly name: string;
}

/** A cell is a number, a word such as `refused` (NaN with a label), or missing (NaN without one). */
export interface NumberFeature {
  readonly kind: 'number';
  readonly name: string;
  readonly values: Float64Array;
  readonly precision: Precision;
  readonly words?: Labelled;
}

/** New numbers are rounded to both limits. Negative `decimals` round to tens, hundreds and so on. */
export interface Precision {
  readonly decimals?: number;
  readonly significantDigits?: number;
}

/** The cells of a feature that meet a condition. */
export interface Allowed {
  /** Closed intervals, ascending and disjoint. Ends may be infinite. */
  readonly ranges: readonly (readonly [low: number, high: number])[];
  readonly labels: { readonly only: readonly string[] } | { readonly except: readonly string[] };
  readonly missing: boolean;
  /** For labels of which only some rows meet the condition, the share that does. */
  readonly shares?: ReadonlyMap<string, number>;
}

/** What is fixed about one feature before rows are drawn. With neither field it is free. */
export interface FeatureConstraint {
  /** Where `rows[row]` is 1, the cell is known to be that row of `cells`. */
  readonly known?: { readonly cells: Feature; readonly rows: Uint8Array };
  /** Every other cell is drawn from within this set. */
  readonly allowed?: Allowed;
}

export function featureLength(feature: Feature): number {
  return feature.kind === 'number' ? feature.values.length : feature.codes.length;
}

export function takeFeature(feature: Feature, rows: ArrayLike<number>): Feature {
  if (feature.kind === 'category') return { ...feature, codes: take(feature.codes, rows) };
  const words = feature.words && { labels: feature.words.labels, codes: take(feature.words.codes, rows) };
  return { ...feature, values: take(feature.values, rows), words };
}

export function roundTo(value: number, { decimals, significantDigits }: Precision): number {
  let places = decimals ?? Number.POSITIVE_INFINITY;
  if (significantDigits !== undefined && value !== 0) {
    places = Math.min(places, significantDigits - 1 - decadeOf(value));
  }
  if (places === Number.POSITIVE_INFINITY) return value;
  // Powers of ten above 1e22 are inexact, and scaling by them would leave stray digits.
  if (Math.abs(places) > 22) return Number(value.toPrecision(Math.min(significantDigits ?? 17, 17)));
  const scale = powerOfTen(Math.abs(places));
  return (places >= 0 ? Math.round(value * scale) / scale : Math.round(value / scale) * scale) + 0;
}
