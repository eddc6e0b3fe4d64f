import type { CellType } from '../../../table/builder.js';
import { isMissingSpelling } from '../../../table/missing.js';

/** A row that is not blank, before it is known to be a title, the header, data or a footer. */
export interface GridRow {
  readonly line: number;
  /** More than 1 where a quoted cell holds line ends. */
  readonly lineCount: number;
  readonly cells: string[];
  /** For sheets; a cell without a type is missing. */
  readonly types?: readonly (CellType | undefined)[];
  /** By column, the merged values that cover empty cells. A title or a total is recognised without them. */
  readonly merged?: ReadonlyMap<number, MergedCell>;
}

export interface MergedCell {
  readonly cell: string;
  readonly type: CellType;
  readonly firstLine: number;
  readonly lastLine: number;
}

/** The row as it looks: every cell of a merged range has the range's value. */
export function withMergedValues(row: GridRow): GridRow {
  const { cells, types, merged } = row;
  if (!merged) return row;
  return {
    ...row,
    cells: cells.map((cell, index) => cell || (merged.get(index)?.cell ?? '')),
    types: cells.map((_, index) => types?.[index] ?? merged.get(index)?.type),
  };
}

// These tests only tell data from the rows around it. What a cell means is decided by its column's codec.

/** A number, an amount, a date or a time. */
export function isNumeric(cell: string): boolean {
  return /^[-+−(]?\p{Sc}? ?-?[.,]?\d[\d\s.,'’:/+TZeE-]*[%)\p{Sc}]?$/u.test(cell);
}

export function isMissing(cell: string | undefined): boolean {
  return isMissingSpelling(cell ?? null);
}

export function filledCount({ cells }: GridRow): number {
  return cells.reduce((count, cell) => count + Number(cell !== ''), 0);
}

/** The number of cells up to the last filled one. */
export function extent({ cells }: GridRow): number {
  return cells.findLastIndex((cell) => cell !== '') + 1;
}

/** The cells of one column that are not missing. */
export function cellsBelow(rows: readonly GridRow[], index: number): string[] {
  return rows.map(({ cells }) => cells[index]).filter((cell) => !isMissing(cell));
}

export function isMostlyNumeric(cells: readonly string[]): boolean {
  return cells.filter(isNumeric).length > 0.8 * cells.length;
}

export function sameCells(a: readonly string[], b: readonly string[]): boolean {
  return a.every((cell, index) => cell === b[index]);
}

/** The commonest value; the largest of them if there are several. */
export function commonest(values: readonly number[]): { value: number; count: number } {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const [value, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
  return { value, count };
}
