import { once } from '../base/once.js';
import { indices } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { sortByKey } from '../math/sorting.js';
import { type Feature, featureLength, NO_LABEL, type NumberFeature, takeFeature } from '../schema/feature.js';
import type { People } from '../schema/people/people.js';

/** One table as the metrics see it: a feature for each learned column. */
export type FeatureTable = readonly Feature[];

/**
 * The tables under comparison. Every table has the same features in the same order, of the same kind and with the same
 * `labels`. A number feature has `words` on every table or on none. There is at least one feature.
 */
export interface ComparedTables {
  /** The rows that the generator learned from. */
  readonly real: FeatureTable;
  readonly synthetic: FeatureTable;
  /** Real rows that the generator never saw. */
  readonly holdout?: FeatureTable;
  /** Where some rows share a person, by an entity column or as repeated records: each row's person, from 0. */
  readonly people?: Uint32Array;
  readonly holdoutPeople?: Uint32Array;
  /** Where the real rows have further kinds of people, such as doctors beside patients. */
  readonly otherPeople?: People['others'];
  /** Only by the schema's keys: the synthetic table's own made-up people. */
  readonly syntheticPeople?: Uint32Array;
}

export function rowCount(table: FeatureTable): number {
  return featureLength(table[0]);
}

export function takeRows(table: FeatureTable, rows: ArrayLike<number>): FeatureTable {
  return table.map((feature) => takeFeature(feature, rows));
}

/** The people of `rows` rows; without `ids`, each row is its own. */
export function asPeople(rows: number, ids?: Uint32Array): People {
  return ids ? peopleWith(ids) : { ids: new Int32Array(indices(rows)), count: rows };
}

/** The other way round: nothing where each row is a person of its own. */
export function sharedPeople({ ids, count }: People): Uint32Array | undefined {
  return count < ids.length ? new Uint32Array(ids) : undefined;
}

/** One object for each list, so that what is cached about the people is found again. */
const peopleWith = once(
  (ids: Uint32Array): People => ({
    ids: new Int32Array(ids),
    count: ids.reduce((count, id) => Math.max(count, id + 1), 0),
  }),
);

/** Every kind of people of the real rows. A label may be named only if five of each kind hold it. */
export function realPeople({ real, people, otherPeople }: ComparedTables): People {
  return { ...asPeople(rowCount(real), people), others: otherPeople };
}

/** All the rows in random order, with each person's together, so that a slice holds whole people. */
export function shuffleByPerson({ ids, count }: People, random: Random): Uint32Array {
  const places = random.choose(count);
  return sortByKey(
    random.choose(ids.length),
    ids.map((id) => places[id]),
    count,
  );
}

/** Up to `limit` of `rows` rows in random order, person by person where they share people. */
export function drawRows(rows: number, people: Uint32Array | undefined, limit: number, random: Random): Uint32Array {
  return people ? shuffleByPerson(asPeople(rows, people), random).subarray(0, limit) : random.choose(rows, limit);
}

/** A column with few distinct numbers, such as a pixel near an image's edge, is read as categories. */
export function asNumbers(feature: Feature): NumberFeature {
  if (feature.kind === 'number') return feature;
  const numbers = feature.labels.map((label) => (Number.isFinite(Number(label)) ? Number(label) : Number.NaN));
  const values = new Float64Array(feature.codes).map((code) => numbers[code] ?? Number.NaN);
  return { kind: 'number', name: feature.name, values, precision: {} };
}

export const MISSING = 0;
export const NUMBER = 1;

/** Each cell's state: `MISSING`, then a category's labels, or `NUMBER` and a number feature's words. */
export function statesOf(feature: Feature): { codes: Int32Array; count: number } {
  const codes = new Int32Array(featureLength(feature));
  if (feature.kind === 'category') {
    for (let row = 0; row < codes.length; row++) codes[row] = feature.codes[row] - NO_LABEL;
    return { codes, count: feature.labels.length + 1 };
  }
  const { values, words } = feature;
  for (let row = 0; row < codes.length; row++) {
    if (!Number.isNaN(values[row])) codes[row] = NUMBER;
    else if (words && words.codes[row] !== NO_LABEL) codes[row] = NUMBER + 1 + words.codes[row];
  }
  return { codes, count: NUMBER + 1 + (words?.labels.length ?? 0) };
}

/** The same, kept for as long as the feature is. The codes must not be changed. */
export const statesOnce = once(statesOf);
