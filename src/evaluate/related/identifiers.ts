import { indices } from '../../math/arrays.js';
import { keyTexts } from '../../schema/related/joins.js';
import type { TableStructure } from '../../schema/related/structure.js';
import { changeColumn } from '../../table/entries.js';
import type { Column, Table } from '../../table/table.js';
import type { Identifiers } from '../privacy/identifiers.js';
import type { TextSource } from '../text/measure.js';
import { isPersonal, type LinkedTable, renumbered } from './linked-tables.js';
import { isKey, type ReadTables, SUBJECT_COLUMN } from './read.js';

/** Keys that fill this much of their range just count rows, and say nothing of the real ones that they happen to equal. */
const DENSE = 0.8;

/** The columns of one table whose real values must not come out, on each side. */
export interface Guarded {
  readonly table: string;
  readonly real: Identifiers;
  readonly synthetic: Identifiers;
  readonly holdout?: Identifiers;
}

/** The keys, identifiers, names and texts of subjects' rows, and the personal details in tables that belong to nobody. */
export function guardedColumns(tables: ReadTables): Guarded[] {
  return tables.structure.tables.flatMap((table) => {
    const { name, role } = table;
    const read = tables.readers.get(name);
    if (!read || role === 'codes' || role === 'kept' || tables.synthetic[name].rows === 0) return [];
    const details = read.reader.schema.columns.filter((column) => column.kind === 'personal');
    const isGuarded = (column: Column) =>
      isPersonal(table) ? column.name !== SUBJECT_COLUMN : details.some((detail) => detail.name === column.name);
    const keys = isPersonal(table) ? ownKeys(tables, table) : [];
    const on = (side: 0 | 1 | 2, { subjects }: LinkedTable): Identifiers => ({
      people: renumbered(subjects),
      replaced: [
        ...keys.map((key) => keyColumn((tables.databases[side] ?? tables.databases[0]).table(name), key)),
        ...(read.readings[side]?.replaced.filter(isGuarded) ?? []),
      ].map((column) => changeColumn(column, { name: `${name}.${column.name}` })),
    });
    const heldOut = isPersonal(table) ? tables.holdout?.[name] : undefined;
    return {
      table: name,
      real: on(0, tables.real[name]),
      synthetic: on(1, tables.synthetic[name]),
      holdout: heldOut?.rows ? on(2, heldOut) : undefined,
    };
  });
}

/** The tables whose free text is the subjects' own. */
export function textSources({ structure, readers }: ReadTables): (TextSource & { readonly table: string })[] {
  return structure.tables.filter(isPersonal).flatMap(({ name }) => {
    const read = readers.get(name);
    return read ? { ...read, table: name, prefix: `${name}.` } : [];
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
