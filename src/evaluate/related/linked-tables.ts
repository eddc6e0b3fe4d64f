import { indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { argsort, sortByKey } from '../../math/sorting.js';
import { type Feature, type Labelled, NO_LABEL, type NumberFeature } from '../../schema/feature.js';
import { DAY_SECONDS } from '../../schema/kinds/calendar.js';
import { kindOf } from '../../schema/kinds/index.js';
import { kindsOf, type People } from '../../schema/people/people.js';
import { type Structure, tableIn } from '../../schema/related/structure.js';
import type { Schema } from '../../schema/schema.js';
import { asNumbers, type ComparedTables, type FeatureTable, sharedPeople } from '../compared-tables.js';
import type { Related } from './result.js';

/** One table, with what ties its rows to others. A negative number stands for no row. */
export interface LinkedTable {
  readonly rows: number;
  /** The learned columns, which leave out keys. There may be none. */
  readonly features: FeatureTable;
  /** A subject's number is its row in the subject table. */
  readonly subjects: People;
  /** For each of the table's links, every row's parent. */
  readonly parents: readonly Int32Array[];
  readonly owners: Int32Array;
  /** The rows that have an owner, owner by owner and in order. */
  readonly sequence: Uint32Array;
  readonly previous: Int32Array;
  /** The previous row where rows have an order. Otherwise a random sibling, since a generator need not keep the file's. */
  readonly neighbours: Int32Array;
}

export type Side = Readonly<Record<string, LinkedTable>>;

/** The real, synthetic and held-out tables. A table has the same features on every side. */
export interface Linked {
  readonly kind: Related['kind'];
  readonly structure: Structure;
  readonly real: Side;
  readonly synthetic: Side;
  readonly holdout?: Side;
  /** For each feature of dates, how many of its units make a day. */
  readonly dayLengths: ReadonlyMap<string, number>;
  /** The feature that orders each table's rows, where one does. */
  readonly orders: ReadonlyMap<string, string>;
  /** The tables whose synthetic rows are the real ones, so that a key means the same on every side. */
  readonly copied: ReadonlySet<string>;
}

export const NO_ROW = -1;

/** With fewer rows on either side, no comparison says anything. */
export const FEWEST_ROWS = 10;

/** Puts each owner's rows in order. Ties keep the order of `rows`, and a row without a value comes last. */
export function inSequence(owners: Int32Array, orders: readonly Feature[], rows = indices(owners.length)) {
  const sorted = orders.reduceRight((sofar, order) => {
    const values = take(asNumbers(order).values, sofar).map((value) =>
      Number.isNaN(value) ? Number.MAX_VALUE : value,
    );
    return take(sofar, argsort(values));
  }, rows);
  const sequence = byOwner(sorted, owners);
  const previous = previousIn(sequence, owners);
  if (orders.length > 0) return { owners, sequence, previous, neighbours: previous };
  const shuffled = byOwner(new Random('siblings').choose(owners.length), owners);
  return { owners, sequence, previous, neighbours: previousIn(shuffled, owners) };
}

/** Those of the rows that have an owner, with each owner's together and in the order given. */
export function byOwner(rows: Uint32Array, owners: Int32Array): Uint32Array {
  return sortByKey(
    rows.filter((row) => owners[row] >= 0),
    owners,
    owners.reduce((count, owner) => Math.max(count, owner + 1), 0),
  );
}

export function previousIn(sequence: Uint32Array, owners: Int32Array): Int32Array {
  const previous = new Int32Array(owners.length).fill(NO_ROW);
  for (let i = 1; i < sequence.length; i++) {
    if (owners[sequence[i]] === owners[sequence[i - 1]]) previous[sequence[i]] = sequence[i - 1];
  }
  return previous;
}

export function dayLengthsOf({ columns }: Schema, nameOf = (column: string) => column): [string, number][] {
  return columns.flatMap((column): [string, number][] => {
    const { clock } = kindOf(column);
    return clock === 'days' || clock === 'seconds' ? [[nameOf(column.name), clock === 'days' ? 1 : DAY_SECONDS]] : [];
  });
}

/** Whether a table's rows are subjects' own. Any other table is the same in the real and the held-out tables. */
export function isPersonal({ role }: Structure['tables'][number]): boolean {
  return role === 'subject' || role === 'owned';
}

/** A copied list's key is a category of the tables that refer to it. */
export function isList({ structure, copied }: Pick<Linked, 'structure' | 'copied'>, name: string): boolean {
  return copied.has(name) && tableIn(structure, name).role !== 'shared';
}

/** A table's rows, in a sentence. The tables into which histories are split have no names that the user knows. */
export function rowsCalled({ kind }: Pick<Linked, 'kind'>, name: string): string {
  return kind === 'histories' ? 'rows' : `"${name}" rows`;
}

/** Some features with a row for each of a table's, or for those in `rows`. */
export interface Rows {
  readonly features: FeatureTable;
  readonly people: People;
  readonly rows?: Uint32Array;
}

/** The same view of every side, as flat tables to compare. Nothing if it has no column or too few rows. */
export function compare(linked: Linked, table: string, view: (side: Side) => Rows): ComparedTables | undefined {
  const flatten = (side: Side) => {
    const { features, people, rows } = view(side);
    const { others, ...main } = renumbered(people, rows);
    return { features: rows ? features.map((feature) => lookUp(feature, rows)) : features, main, others };
  };
  const [real, synthetic] = [flatten(linked.real), flatten(linked.synthetic)];
  if (real.features.length === 0 || Math.min(real.main.ids.length, synthetic.main.ids.length) < FEWEST_ROWS) return;
  const isHeldOut = linked.structure.tables.some((one) => one.name === table && isPersonal(one));
  const heldOut = isHeldOut && linked.holdout ? flatten(linked.holdout) : undefined;
  const holdout = heldOut?.main.count ? heldOut : undefined;
  return {
    real: real.features,
    synthetic: synthetic.features,
    holdout: holdout?.features,
    people: sharedPeople(real.main),
    otherPeople: real.others,
    syntheticPeople: sharedPeople(synthetic.main),
    holdoutPeople: holdout && sharedPeople(holdout.main),
  };
}

/** A table's own columns. */
export function compareOwn(linked: Linked, table: string): ComparedTables | undefined {
  return compare(linked, table, (side) => ({ features: side[table].features, people: side[table].subjects }));
}

/** The people of some or all of the rows, numbered without gaps, as the flat measures need them. */
export function renumbered(people: People, rows?: Uint32Array): People {
  const [main, ...others] = kindsOf(people).map(({ ids }) => withoutGaps(ids, rows));
  return { ...main, others };
}

function withoutGaps(ids: Int32Array, rows?: Uint32Array): People {
  const own = rows ? take(ids, rows) : ids.slice();
  // Rows that refer to no parent count as sharing one.
  const numbers = new Int32Array(ids.reduce((most, id) => Math.max(most, id), 0) + 2).fill(NO_ROW);
  let count = 0;
  for (let row = 0; row < own.length; row++) {
    const id = Math.max(own[row], NO_ROW) + 1;
    if (numbers[id] === NO_ROW) numbers[id] = count++;
    own[row] = numbers[id];
  }
  return { ids: own, count };
}

/** The cells of the given rows, which are missing where there is no row. */
export function lookUp(feature: Feature, rows: Int32Array | Uint32Array, name = feature.name): Feature {
  const labelled = ({ labels, codes }: Labelled) => {
    const found = new Int32Array(rows.length);
    for (let i = 0; i < rows.length; i++) found[i] = rows[i] < 0 ? NO_LABEL : codes[rows[i]];
    return { labels, codes: found };
  };
  if (feature.kind === 'category') return { kind: 'category', name, ...labelled(feature) };
  const values = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) values[i] = rows[i] < 0 ? Number.NaN : feature.values[rows[i]];
  return { ...feature, name, values, words: feature.words && labelled(feature.words) };
}

/** Sums differ in their last bits with the order of their terms, which would tell equal rows apart. */
export function derivedNumbers(name: string, values: Float64Array): NumberFeature {
  return { kind: 'number', name, values: values.map((value) => Math.round(value * 1e6) / 1e6 + 0), precision: {} };
}

export function rowsWith(rows: Int32Array): Uint32Array {
  return indices(rows.length).filter((row) => rows[row] >= 0);
}
