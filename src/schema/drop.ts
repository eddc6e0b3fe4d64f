import { InputError } from '../base/errors.js';
import { Table } from '../table/table.js';
import type { SchemaInput } from './schema.js';

/** The columns that the schema or the options leave out. */
export function droppedColumns(table: Table, { drop = [] }: SchemaInput, asked: readonly string[] = []): string[] {
  for (const name of asked) table.column(name);
  const dropped = [...new Set([...drop, ...asked])];
  if (dropped.length > 0 && table.names.every((name) => dropped.includes(name)))
    throw new InputError('option', '`drop` leaves out every column.');
  return dropped;
}

export function withoutColumns(table: Table, names: readonly string[] = []): Table {
  const keep = <Item>(items: readonly Item[]) => items.filter((_, index) => !names.includes(table.columns[index].name));
  if (names.length === 0) return table;
  const { nameStyles, cellStyles } = table.layout;
  const styles = {
    ...(nameStyles && { nameStyles: keep(nameStyles) }),
    ...(cellStyles && { cellStyles: keep(cellStyles) }),
  };
  return new Table(keep(table.columns), { ...table.layout, ...styles });
}
