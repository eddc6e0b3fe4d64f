import { entriesOf } from './entries.js';
import { type Cell, Table } from './table.js';

/** The rows from `start` up to `end`, with only the entries that they use, so that work on them is not work on all. */
export function sliceTable(table: Table, start: number, end: number): Table {
  if (start <= 0 && end >= table.rowCount) return table;
  const columns = table.columns.map((column) => {
    const all = entriesOf(column);
    const entries: Cell[] = [];
    const renumbered = new Map<number, number>();
    const codes = column.codes.subarray(Math.max(start, 0), end).map((code) => {
      if (!renumbered.has(code)) renumbered.set(code, entries.push(all.at(code) ?? null) - 1);
      return renumbered.get(code) ?? 0;
    });
    return { ...column, entries, codes };
  });
  return new Table(columns, table.layout);
}
