import { indices, take } from '../../math/arrays.js';
import { entriesOf } from '../../table/entries.js';
import type { Column, Table } from '../../table/table.js';
import { codecFor, kindOf } from '../kinds/index.js';
import { nameSays } from '../name-hints.js';
import { type Owners, presentCodes } from '../people/people.js';
import type { ColumnSchema, Schema } from '../schema.js';
import type { Histories, Sequence } from './histories-shape.js';
import { firstRowsOf, membersOf } from './histories-units.js';

/** A column with what the search for histories reads of it. */
export interface Reading {
  readonly name: string;
  readonly schema: ColumnSchema;
  readonly codes: Int32Array;
  /** For dates and numbers. NaN stands for any other cell. */
  readonly values?: Float64Array;
}

/** Late entries and typing errors put this share of a sorted column's steps the wrong way. */
const MOST_DISORDER = 0.03;
/** A time that many rows lack, such as a date of discharge, cannot order them. */
const LEAST_PRESENT = 0.9;
/** Fewer steps than this go one way by chance. */
const LEAST_STEPS = 12;
const MOST_STEPS = 10_000;
/** Within a person, a counter goes up by one in this share of its steps. */
const COUNTED_SHARE = 0.9;
/** A whole file is sorted by a column only if next to none of its steps go the wrong way. */
const MOST_FILE_DISORDER = 0.005;
/** Units stand together if this share of the rows that could follow one of their own do. */
const TOGETHER_SHARE = 0.9;

/** The schema's columns. Where a name repeats it means the first, and the others stay with the rows. */
export function readColumns(table: Table, { columns }: Pick<Schema, 'columns'>): Promise<Reading[]> {
  const named = columns.filter(
    ({ name }, place) => table.names.includes(name) && columns.findIndex((one) => one.name === name) === place,
  );
  return Promise.all(named.map((column) => read(table.column(column.name), column)));
}

export function namesOf(columns: readonly Reading[]): string[] {
  return columns.map(({ name }) => name);
}

async function read(column: Column, schema: ColumnSchema): Promise<Reading> {
  const feature = kindOf(schema).ordered ? (await codecFor(schema)).parse(column) : undefined;
  const values = feature?.kind === 'number' ? feature.values : undefined;
  return { name: column.name, schema, codes: presentCodes(column), values };
}

/** How the units of each owner follow each other, judged by the columns that describe those units. */
export function findSequence(owners: Owners, units: Owners, columns: readonly Reading[], given?: string): Sequence {
  const members = membersOf(owners, firstRowsOf(units)).filter(({ length }) => length > 1);
  const ranked = rankOrders(members, columns);
  const first = ranked.find(({ name }) => name === given) ?? ranked.find(({ rank }) => rank > 0);
  if (!first) return { direction: 'oldestFirst' };

  const ties = members.flatMap((rows) =>
    [...Map.groupBy(rows, (row) => first.values[row]).values()].filter(({ length }) => length > 1),
  );
  // Where the file is in order, it settles ties itself.
  const second = first.direction === 'shuffled' ? rankOrders(ties, columns).find(({ rank }) => rank > 0) : undefined;
  return { order: first.name, ...(second && { thenBy: second.name }), direction: first.direction };
}

/** The dates and numbers that vary, best first. Those of rank 0 show no sign of being a time. */
function rankOrders(members: readonly ArrayLike<number>[], columns: readonly Reading[]) {
  const ranked = columns.flatMap(({ name, schema, values }) => {
    if (!values) return [];
    const series = members.map((rows) => take(values, rows));
    const { rises, falls, present, all } = stepsOf(series);
    if (rises + falls === 0) return [];
    const isSorted = rises + falls >= LEAST_STEPS && Math.min(rises, falls) <= MOST_DISORDER * (rises + falls);
    const { clock } = kindOf(schema);
    const isCalendar = clock === 'days' || clock === 'seconds';
    const isNamed = clock !== undefined || nameSays(name, 'sequence');
    const isCounter = schema.kind === 'integer' && countsByOne(series);
    // A number that only falls, such as a debt, says that time passes but is no time itself.
    const isInOrder = isSorted && (rises > falls || isNamed || isCounter);
    const signs = [
      isInOrder && isCalendar,
      isInOrder && (isNamed || isCounter),
      isCalendar,
      isInOrder,
      isCounter,
      isNamed && (clock !== undefined || isDistinct(series)),
    ];
    const rank = signs.includes(true) && present >= LEAST_PRESENT * all ? signs.length - signs.indexOf(true) : 0;
    const direction: Sequence['direction'] = !isSorted ? 'shuffled' : rises > falls ? 'oldestFirst' : 'newestFirst';
    return [{ name, values, direction, rank, isNamed, disorder: isSorted ? Math.min(rises, falls) : 0 }];
  });
  return ranked.sort((a, b) => b.rank - a.rank || Number(b.isNamed) - Number(a.isNamed) || a.disorder - b.disorder);
}

function stepsOf(series: readonly Float64Array[]) {
  const steps = { rises: 0, falls: 0, present: 0, all: 0 };
  for (const values of series) {
    const present = values.filter((value) => !Number.isNaN(value));
    steps.present += present.length;
    steps.all += values.length;
    for (let i = 1; i < present.length; i++) {
      steps.rises += Number(present[i] > present[i - 1]);
      steps.falls += Number(present[i] < present[i - 1]);
    }
  }
  return steps;
}

function shareOfGaps(series: readonly Float64Array[], test: (gap: number) => boolean): number {
  let [passed, all] = [0, 0];
  for (const values of series) {
    const sorted = values.toSorted();
    for (let i = 1; i < sorted.length; i++, all++) passed += Number(test(sorted[i] - sorted[i - 1]));
  }
  return all < LEAST_STEPS ? 0 : passed / all;
}

const countsByOne = (series: readonly Float64Array[]) => shareOfGaps(series, (gap) => gap === 1) >= COUNTED_SHARE;

/** Times recur from person to person, and seldom within one. Durations under the same names do both or neither. */
function isDistinct(series: readonly Float64Array[]): boolean {
  const half = series.length >> 1;
  const mixed = series
    .slice(0, half)
    .map((values, i) => values.map((value, j) => (j % 2 ? value : series[half + i][j])));
  const tied = (all: readonly Float64Array[]) => shareOfGaps(all, (gap) => gap === 0);
  return tied(series) < (1 - COUNTED_SHARE) * tied(mixed);
}

/** How the whole file is laid out, and by which of `columns` it is sorted. */
export function findSorting(table: Table, levels: readonly Owners[], columns: readonly Reading[]): Histories['sorted'] {
  const together = levels.findIndex(({ ids, count }, level) => {
    // Long orders alone would make their customers' rows seem to stand together.
    const inner = levels.slice(level + 1).find(standTogether);
    return !inner || standTogether({ ids: take(ids, firstRowsOf(inner)), count });
  });
  const rows = firstRowsOf(levels[together]);
  const sorted = columns.flatMap((column) => {
    const { values, codes } = column;
    const compare = comparer(table, column);
    const present = rows.filter((row) => (values ? !Number.isNaN(values[row]) : codes[row] >= 0));
    const steps = { rises: 0, falls: 0 };
    for (let i = 1; i < present.length && Math.min(steps.rises, steps.falls) <= MOST_FILE_DISORDER * rows.length; i++) {
      const [a, b] = [present[i - 1], present[i]];
      if (codes[a] === codes[b]) continue;
      steps[compare(b, a) > 0 ? 'rises' : 'falls']++;
    }
    const changes = steps.rises + steps.falls;
    const isSorted = changes > 0 && Math.min(steps.rises, steps.falls) <= MOST_FILE_DISORDER * changes;
    const isFull = present.length >= LEAST_PRESENT * rows.length;
    return isSorted && isFull ? [{ column: column.name, descending: steps.falls > steps.rises, changes }] : [];
  });
  const [finest] = sorted.sort((a, b) => b.changes - a.changes);
  return { together, ...(finest && { column: finest.column, descending: finest.descending }) };
}

/** The ids among `columns` that go up with time within each owner. */
export function risingIds(
  table: Table,
  owners: Owners,
  units: Owners,
  sequence: Sequence,
  columns: readonly Reading[],
) {
  const ids = columns.filter(({ schema }) => schema.kind === 'identifier');
  if (ids.length === 0) return [];
  const firsts = firstRowsOf(units);
  const inTime = inTimeOrder(table.rowCount, sequence, columns).filter((row) => firsts[units.ids[row]] === row);
  const members = membersOf(owners, inTime);
  return namesOf(
    ids.filter((column) => {
      const compare = comparer(table, column);
      let [rises, steps] = [0, 0];
      for (const rows of members) {
        for (let i = 1; i < rows.length && steps < MOST_STEPS; i++, steps++)
          rises += Number(compare(rows[i], rows[i - 1]) > 0);
      }
      return steps >= LEAST_STEPS && rises >= (1 - MOST_DISORDER) * steps;
    }),
  );
}

function comparer(table: Table, { name, codes, values }: Reading): (a: number, b: number) => number {
  if (values) return (a, b) => values[a] - values[b];
  const entries = entriesOf(table.column(name));
  const textAt = (row: number) => (codes[row] < 0 ? '' : (entries.at(codes[row]) ?? ''));
  return (a, b) => compareTexts(textAt(a), textAt(b));
}

export function standTogether({ ids, count }: Owners): boolean {
  const following = ids.reduce((rows, id, row) => rows + Number(id === ids[row - 1]), 0);
  return following >= TOGETHER_SHARE * (ids.length - count);
}

export const compareTexts = new Intl.Collator('en', { numeric: true }).compare;

/** All rows, in an order that has each owner's in time order, with ties as the file or `thenBy` settles them. */
export function inTimeOrder(rowCount: number, { order, thenBy, direction }: Sequence, columns: readonly Reading[]) {
  const rows = direction === 'newestFirst' ? indices(rowCount).reverse() : indices(rowCount);
  const keys = [order, thenBy].flatMap((key) => columns.find(({ name }) => name === key)?.values ?? []);
  const last = (value: number) => (Number.isNaN(value) ? Number.MAX_VALUE : value);
  for (const values of keys.reverse()) rows.sort((a, b) => last(values[a]) - last(values[b]));
  return rows;
}
