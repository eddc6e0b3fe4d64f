import { indices, take, variance } from '../../src/math/arrays.js';
import type { Random } from '../../src/math/random.js';
import { type Column, Table } from '../../src/table/table.js';

export function drawRows(table: Table, count: number, random: Random): Table {
  return table.take(random.choose(table.rowCount, count));
}

export function rowsWhere(table: Table, name: string, test: (cell: string | null) => boolean): Table {
  const cells = table.cells(name);
  return table.take(indices(table.rowCount).filter((row) => test(cells[row])));
}

/** Keeps each column's distribution and breaks every link between them. */
export function shuffleColumns(table: Table, random: Random, names: readonly string[] = table.names): Table {
  return mapColumns(table, names, (column) => ({
    ...column,
    codes: take(column.codes, random.choose(table.rowCount)),
  }));
}

/** `change` gets each number with its column's standard deviation. Columns of whole numbers stay so if `round` is set. */
export function changeNumbers(
  table: Table,
  names: readonly string[],
  change: (value: number, deviation: number, row: number, name: string) => number,
  round = false,
): Table {
  return mapColumns(table, names, (column) => {
    const values = table.cells(column.name).map(Number);
    const deviation = Math.sqrt(variance(values));
    const isWhole = round && values.every(Number.isInteger);
    const entries = values.map((value, row) => {
      const changed = change(value, deviation, row, column.name);
      return String(isWhole ? Math.round(changed) : Number(changed.toPrecision(9)));
    });
    return { ...column, entries, codes: indices(entries.length) };
  });
}

/** `size` is in standard deviations. */
export function addNoise(table: Table, names: readonly string[], size: number, random: Random, round = false): Table {
  return changeNumbers(table, names, (value, deviation) => value + size * deviation * random.normal(), round);
}

function mapColumns(table: Table, names: readonly string[], map: (column: Column) => Column): Table {
  return new Table(
    table.columns.map((column) => (names.includes(column.name) ? map(column) : column)),
    table.layout,
  );
}
