import { LIMITS } from '../../../table/limits.js';
import type { GridRow, MergedCell } from '../grid/grid-row.js';
import { columnOf } from './addresses.js';
import type { Archive } from './archive.js';
import type { SheetRow } from './sheet-rows.js';

interface Range {
  readonly firstColumn: number;
  readonly lastColumn: number;
  readonly lastLine: number;
}

const MERGE_TAG = /<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)/g;

/** A merged range keeps its value in its first cell. This gives each row the values of the ranges that cover it. */
export class MergedCells {
  /** By column, the values that reach below the last row. */
  private readonly reaching = new Map<number, MergedCell>();
  /** The number of filled cells in the last row, merged ones included. */
  private filledAbove = 0;

  private constructor(private readonly byFirstLine: ReadonlyMap<number, Range[]>) {}

  /** A sheet lists its ranges after its rows, so they take a pass of their own, which parses nothing else. */
  static async of(archive: Archive, part: string): Promise<MergedCells> {
    const byFirstLine = new Map<number, Range[]>();
    for await (const piece of archive.pieces(part)) {
      if (!piece.includes('mergeCell')) continue;
      for (const [, left, top, right, bottom] of piece.toString('latin1').matchAll(MERGE_TAG)) {
        const lastColumn = Math.min(columnOf(right), LIMITS.columns - 1);
        const ranges = byFirstLine.get(Number(top)) ?? [];
        ranges.push({ firstColumn: columnOf(left), lastColumn, lastLine: Number(bottom) });
        byFirstLine.set(Number(top), ranges);
      }
    }
    return new MergedCells(byFirstLine);
  }

  /** Takes the rows in order. Gives nothing for a blank row, or for one that only makes the row above it taller. */
  cover(row: SheetRow): GridRow | undefined {
    const { line, cells, types } = row;
    if (this.byFirstLine.size === 0) return cells.length > 0 ? row : undefined;
    const merged = new Map<number, MergedCell>();
    for (const [column, value] of this.reaching) {
      if (value.lastLine < line) this.reaching.delete(column);
      else if (!cells[column]) merged.set(column, value);
    }
    if (cells.length === 0 && (merged.size === 0 || merged.size === this.filledAbove)) return undefined;
    for (const { firstColumn, lastColumn, lastLine } of this.byFirstLine.get(line) ?? []) {
      const type = types[firstColumn];
      if (!type) continue;
      const value = { cell: cells[firstColumn], type, firstLine: line, lastLine };
      for (let column = firstColumn; column <= lastColumn; column++) {
        if (!cells[column]) merged.set(column, value);
        if (lastLine > line) this.reaching.set(column, value);
      }
    }
    this.filledAbove = merged.size + types.filter(Boolean).length;
    return merged.size > 0 ? { ...row, merged } : row;
  }
}
