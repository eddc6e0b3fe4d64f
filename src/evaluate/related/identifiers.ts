import { indices } from '../../math/arrays.js';
import { kindOf } from '../../schema/kinds/index.js';
import type { People } from '../../schema/people/people.js';
import { keyTexts } from '../../schema/related/joins.js';
import type { TableStructure } from '../../schema/related/structure.js';
import type { Column, Table } from '../../table/table.js';
import { isPersonal } from './linked-tables.js';
import { isKey, type ReadTables, SUBJECT_COLUMN } from './read.js';

/** Keys that fill this much of their range just count rows, and say nothing of the real ones that they happen to equal. */
const DENSE = 0.8;

/** The columns of one table whose real values must not come out, on each side. */
export interface Guarded {
  readonly table: string;
  readonly people: People;
  readonly real: readonly Column[];
  readonly synthetic: readonly Column[];
  readonly holdout?: readonly Column[];
}

/** The keys, identifiers, names and texts of subjects' rows, and the personal details in tables that belong to nobody. */
export function guardedColumns(tables: ReadTables): Guarded[] {
  return tables.structure.tables.flatMap((table) => {
    const { name, role } = table;
    const read = tables.readers.get(name);
    if (!read || role === 'codes' || role === 'kept') return [];
    const details = read.reader.schema.columns.filter(
      (column) => kindOf(column).replaced && column.kind === 'personal',
    );
    const isGuarded = (column: Column) =>
      isPersonal(table) ? column.name !== SUBJECT_COLUMN : details.some((detail) => detail.name === column.name);
    const keys = isPersonal(table) ? ownKeys(tables, table) : [];
    const [real, synthetic, holdout] = read.readings.map((reading, side) =>
      [
        ...keys.map((key) => keyColumn((tables.databases[side] ?? tables.databases[0]).table(name), key)),
        ...(reading?.replaced.filter(isGuarded) ?? []),
      ].map(({ entries, codes, storage, name: column }) => ({ entries, codes, storage, name: `${name}.${column}` })),
    );
    if (tables.synthetic[name].rows === 0) return [];
    const isHeldOut = isPersonal(table) && tables.holdout?.[name].rows;
    return { table: name, people: read.reader.real.people, real, synthetic, holdout: isHeldOut ? holdout : undefined };
  });
}

/** A foreign key is checked where it comes from. */
function ownKeys({ structure, databases }: ReadTables, table: TableStructure): string[] {
  const synthetic = databases[1].table(table.name);
  return databases[0]
    .table(table.name)
    .names.filter((column) => isKey(structure, table, column))
    .filter((column) => !table.links.some(({ columns }) => columns.includes(column)) && !countsRows(synthetic, column));
}

function countsRows(table: Table, column: string): boolean {
  let [lowest, highest] = [Infinity, -Infinity];
  for (const key of keyTexts(table, [column])) {
    const serial = Number(key?.match(/^\D*(\d+)$/)?.[1]);
    [lowest, highest] = [Math.min(lowest, serial), Math.max(highest, serial)];
  }
  return lowest <= 1 && table.rowCount >= DENSE * (highest - lowest + 1);
}

function keyColumn(table: Table, name: string): Column {
  const entries = keyTexts(table, [name]).map((key) => key ?? null);
  return { name, storage: { type: 'text' }, entries, codes: indices(entries.length) };
}
