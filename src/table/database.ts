import { InputError } from '../base/errors.js';
import type { Catalogue } from './catalogue.js';
import { type TableInput, toTable } from './rows.js';
import { Table } from './table.js';

/** Related tables by name, wherever they came from. */
export class Database {
  readonly tables: ReadonlyMap<string, Table>;

  constructor(
    tables: Iterable<readonly [string, Table]>,
    /** What the source says of them beyond their cells. */
    readonly catalogue?: Catalogue,
  ) {
    this.tables = new Map(tables);
  }

  get names(): string[] {
    return [...this.tables.keys()];
  }

  table(name: string): Table {
    const table = this.tables.get(name);
    if (!table) throw new InputError('table', `There is no table "${name}". The tables are: ${this.names.join(', ')}.`);
    return table;
  }

  /** Parts that each hold rows of some of the tables, as one whole. */
  static concat(parts: readonly Database[]): Database {
    const blocks = Map.groupBy(
      parts.flatMap(({ tables }) => [...tables]),
      ([name]) => name,
    );
    return new Database(
      blocks.entries().map(([name, named]) => [name, Table.concat(named.map(([, table]) => table))] as const),
      parts[0]?.catalogue,
    );
  }
}

/** What the library's calls take for related tables: a `Database`, or an object with a table under each name. */
export type DatabaseInput = Database | { readonly [table: string]: TableInput };

export function isDatabaseInput(input: unknown): input is DatabaseInput {
  if (input instanceof Database) return true;
  if (typeof input !== 'object' || input === null || input instanceof Table || Symbol.iterator in input) return false;
  const tables = Object.values(input);
  return tables.length > 0 && tables.every((table) => table instanceof Table || Array.isArray(table));
}

export function toDatabase(input: DatabaseInput): Database {
  if (input instanceof Database) return input;
  return new Database(Object.entries(input).map(([name, table]) => [name, toTable(table)] as const));
}
