import { InputError } from '../base/errors.js';
import { take } from '../math/arrays.js';
import { changeColumn } from './entries.js';
import type { Layout } from './layout.js';
import { columnValues, distinctNames, type Value } from './row-values.js';
import type { Storage } from './storage.js';

/** A cell as it is spelled. `null` is the missing value of typed formats; an empty CSV cell is `''`. */
export type Cell = string | null;

/** `entries[codes[row]]` is the row's cell. Entries may repeat or be unused, so count by text, not by code. */
export interface Column {
  readonly name: string;
  readonly storage: Storage;
  readonly entries: readonly Cell[];
  readonly codes: Uint32Array;
}

/** An immutable table of columns that keeps every cell's spelling. Names may repeat or be empty. */
export class Table {
  constructor(
    readonly columns: readonly Column[],
    readonly layout: Layout = {},
  ) {}

  get rowCount(): number {
    return this.columns[0]?.codes.length ?? 0;
  }

  get names(): string[] {
    return this.columns.map((column) => column.name);
  }

  column(name: string): Column {
    const column = this.columns.find((candidate) => candidate.name === name);
    if (!column)
      throw new InputError('table', `There is no column "${name}". The columns are: ${this.names.join(', ')}.`);
    return column;
  }

  cells(name: string): Cell[] {
    const { entries, codes } = this.column(name);
    return Array.from(codes, (code) => entries[code]);
  }

  /** One plain object per row, with typed values and `null` for what is missing. A repeated name `a` becomes `a_2`. */
  toRows(): Record<string, Value>[] {
    const names = distinctNames(this.names);
    const values = this.columns.map(columnValues);
    // Unlike assignment, `fromEntries` makes `__proto__` an ordinary key.
    return Array.from({ length: this.rowCount }, (_, row) =>
      Object.fromEntries(names.map((name, index) => [name, values[index][row]])),
    );
  }

  /** The given rows, in the given order. */
  take(rows: ArrayLike<number>): Table {
    return new Table(
      this.columns.map((column) => changeColumn(column, { codes: take(column.codes, rows) })),
      this.layout,
    );
  }

  /** Tables with the same columns, one below the other. */
  static concat(tables: readonly Table[]): Table {
    if (tables.length === 1) return tables[0];
    const rowCount = tables.reduce((total, table) => total + table.rowCount, 0);
    const columns = tables[0].columns.map((first, index) => {
      const entries: Cell[] = [];
      const codes = new Uint32Array(rowCount);
      let row = 0;
      for (const table of tables) {
        const part = table.columns[index];
        for (const code of part.codes) codes[row++] = entries.length + code;
        for (const entry of part.entries) entries.push(entry);
      }
      return { ...first, entries, codes };
    });
    return new Table(columns, tables[0].layout);
  }
}
