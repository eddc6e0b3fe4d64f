import { InputError } from '../base/errors.js';
import { take } from '../math/arrays.js';
import { mapCells } from './cell-types.js';
import type { Cell, Column, Provenance } from './column.js';
import { changeColumn } from './entries.js';
import type { Layout } from './layout.js';
import { columnValues, distinctNames, type Value } from './row-values.js';

export type { Cell, Column };

/**
 * An immutable table of columns that keeps every cell's spelling. Names may repeat or be empty.
 * `Row` is the caller's type for what `toRows` gives; it is not checked against the cells.
 */
export class Table<Row = unknown> {
  readonly columns: readonly Column[];

  constructor(
    columns: readonly Column[],
    readonly layout: Layout = {},
  ) {
    // A packed column that was spread or cloned has lost its `entries`.
    this.columns = columns.map((column) => (column.packed ? changeColumn(column, {}) : column));
  }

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
    return mapCells(this.column(name), (cell) => cell);
  }

  /** One plain object per row, with typed values and `null` for what is missing. A repeated name `a` becomes `a_2`. */
  toRows<As = Row>(): (NoInfer<As> & Record<string, Value>)[] {
    const names = distinctNames(this.names);
    const values = this.columns.map(columnValues);
    // Unlike assignment, `fromEntries` makes `__proto__` an ordinary key.
    return Array.from({ length: this.rowCount }, (_, row) =>
      Object.fromEntries(names.map((name, index) => [name, values[index][row]])),
    ) as (As & Record<string, Value>)[];
  }

  /** The given rows, in the given order. */
  take(rows: ArrayLike<number>): Table<Row> {
    return new Table(
      this.columns.map((column) => changeColumn(column, { codes: take(column.codes, rows) })),
      this.layout,
    );
  }

  /** Tables with the same columns, one below the other. */
  static concat<Row = unknown>(tables: readonly Table<Row>[]): Table<Row> {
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
      const provenance = joinProvenance(tables.map((table) => table.columns[index].provenance));
      return { name: first.name, storage: first.storage, entries, codes, ...(provenance && { provenance }) };
    });
    return new Table(columns, tables[0].layout);
  }
}

/** What holds for any part holds for the whole. */
export function joinProvenance(parts: readonly (Provenance | undefined)[]): Provenance | undefined {
  return parts.reduce((all, part) =>
    all && part
      ? {
          times: all.times === 'excel' ? all.times : (part.times ?? all.times),
          keys: all.keys === 'varying' ? all.keys : (part.keys ?? all.keys),
          guess: all.guess ?? part.guess,
        }
      : (all ?? part),
  );
}
