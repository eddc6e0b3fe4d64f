import { InputError } from '../../base/errors.js';
import type { Table } from '../../table/table.js';
import { holdersOf } from '../compound/compound.js';
import { isLearnedText } from '../kinds/text.js';
import { keysOf } from '../people/people.js';
import type { ColumnInput, Schema, SchemaInput } from '../schema.js';

/** The schema with the named columns as learned text, whatever kind they would have had. */
export function withLearnedText(schema: SchemaInput, table: Table, names: readonly string[] = []): SchemaInput {
  const columns: ColumnInput[] = [...(schema.columns ?? [])];
  for (const name of names) {
    table.column(name);
    const index = columns.findIndex((column) => column.name === name);
    const given = columns[index]?.kind === 'text' ? columns[index] : { name, reason: 'free text' };
    columns[index < 0 ? columns.length : index] = { ...given, kind: 'text', learned: true };
  }
  return names.length === 0 ? schema : { ...schema, columns };
}

/** Refuses a column that was `asked` for as learned text, or is marked so, and cannot be. */
export function checkLearnedText(schema: Schema, asked: readonly string[] = []): void {
  for (const name of new Set([...asked, ...schema.columns.filter(isLearnedText).map((column) => column.name)])) {
    const columns = schema.columns.filter((column) => column.name === name);
    const causes: [applies: unknown, cause: string][] = [
      [schema.drop?.includes(name), '`drop` leaves it out'],
      [schema.public?.includes(name), '`public` releases its cells as they are'],
      [keysOf(schema).flat().includes(name), 'it says whose row each row is'],
      [columns.length > 1, 'two columns have that name'],
      [holdersOf(name, schema.compounds).length > 0, 'it is part of a larger cell'],
      [schema.compounds?.some((one) => one.name === name), 'the schema takes its cells apart'],
      [!['text', 'string'].includes(columns[0]?.storage.type), 'the source does not type it as text'],
    ];
    const cause = causes.find(([applies]) => applies)?.[1];
    if (cause) throw new InputError('option', `\`learnText\` cannot take "${name}": ${cause}.`);
  }
}
