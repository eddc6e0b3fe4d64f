import { InputError } from '../base/errors.js';
import type { Storage } from './storage.js';
import { type Cell, type Column, Table } from './table.js';

/** What the library's calls take: a `Table`, or one plain object per row. */
export type TableInput = Table | readonly object[];

export function toTable(input: TableInput): Table {
  if (input instanceof Table) return input;
  if (!Array.isArray(input)) throw new InputError('Expected a Table or an array with one object per row.');
  const names = new Set(input.flatMap((row) => Object.keys(row)));
  return new Table(
    [...names].map((name) =>
      toColumn(
        name,
        input.map((row) => (Object.hasOwn(row, name) ? row[name] : null)),
      ),
    ),
  );
}

function toColumn(name: string, values: unknown[]): Column {
  const types = new Set<Storage['type']>();
  const entries = values.map((value): Cell => {
    if (value === null || value === undefined || Number.isNaN(value)) return null;
    if (value instanceof Date) types.add('timestamp');
    else if (typeof value === 'bigint' || Number.isInteger(value)) types.add('integer');
    else types.add(typeof value === 'number' ? 'float' : typeof value === 'boolean' ? 'boolean' : 'string');
    return value instanceof Date ? value.toISOString() : String(value);
  });
  if (types.has('float')) types.delete('integer');
  const type = types.size === 1 ? [...types][0] : 'string';
  return { name, storage: { type }, entries, codes: Uint32Array.from(entries.keys()) };
}
