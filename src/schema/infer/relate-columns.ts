import { once } from '../../base/once.js';
import { indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { entriesOf } from '../../table/entries.js';
import type { Column } from '../../table/table.js';
import { DAY_SECONDS } from '../kinds/calendar.js';
import { codecFor, kindOf } from '../kinds/index.js';
import type { Profile } from '../profile.js';
import type { ColumnSchema } from '../schema.js';
import { findCycles, outcomesOf } from './find-cycles.js';
import { linkNames } from './link-names.js';

/** Columns are compared in this many rows at most, and a date with this many other columns. */
const SAMPLE = { rows: 6000, columns: 40 };

/** Adds the settings that only a comparison of columns shows. Those that are set already stay. */
export async function relateColumns(
  profiles: readonly Profile[],
  columns: readonly ColumnSchema[],
): Promise<ColumnSchema[]> {
  const rowCount = profiles[0]?.codes.length ?? 0;
  const rows = new Random('related columns').choose(rowCount, Math.min(rowCount, SAMPLE.rows));
  const profileOf = (column: ColumnSchema) => profiles[columns.indexOf(column)];
  const cellsOf = once((column: ColumnSchema) => takeCells(profileOf(column).column, rows));
  const featureOf = once(async (column: ColumnSchema) => (await codecFor(column)).parse(cellsOf(column)));
  let outcomes: Float64Array[] | undefined;

  const related = await linkNames(columns, { profileOf, cellsOf, featureOf });
  for (const [index, column] of columns.entries()) {
    if (!isDated(column) || column.whole || column.seasons || column.monthParts) continue;
    const { heaps = [] } = column;
    const feature = await featureOf(column);
    const heaped = (await codecFor(column)).parse({ ...cellsOf(column), entries: heaps, codes: indices(heaps.length) });
    if (feature?.kind !== 'number' || heaped?.kind !== 'number') continue;
    // Other dates follow this one's trend, and have cycles of their own.
    const others = columns.filter((other) => !kindOf(other).replaced && !isDated(other)).slice(0, SAMPLE.columns);
    outcomes ??= (await Promise.all(others.map(featureOf))).flatMap((other) => (other ? outcomesOf(other) : []));
    const dayLength = column.kind === 'date' ? 1 : DAY_SECONDS;
    const days = feature.values.map((value) => (heaped.values.includes(value) ? NaN : Math.floor(value / dayLength)));
    const isDaily = column.dayOfMonth === undefined && column.format.includes('D');
    related[index] = { ...findCycles(days, take(profileOf(column).people.ids, rows), outcomes, isDaily), ...column };
  }
  return related;
}

/** Some rows of a column, with only the entries that they use. */
function takeCells(column: Column, rows: Uint32Array): Column {
  const entries = entriesOf(column);
  const places = new Map<number, number>();
  const codes = take(column.codes, rows).map((code) => places.get(code) ?? places.set(code, places.size).size - 1);
  const { name, storage } = column;
  return { name, storage, codes, entries: [...places.keys()].map((code) => entries.at(code) ?? null) };
}

function isDated(column: ColumnSchema): column is Extract<ColumnSchema, { kind: 'date' | 'timestamp' }> {
  return column.kind === 'date' || column.kind === 'timestamp';
}
