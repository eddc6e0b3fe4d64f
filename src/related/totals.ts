import { indices } from '../math/arrays.js';
import type { CellValue } from '../rules/values.js';
import type { Total } from './contents.js';
import type { Frame } from './frame.js';

/** For each row of a parent, what its children add up to. NaN where it has none that count. */
export function totalsOf(parent: Frame, child: Frame, { link, how, factors }: Omit<Total, 'column' | 'ifNone'>) {
  const rows = indices(child.rowCount);
  const values = factors
    .map((name) => child.numbersAt(name, rows))
    .reduce((product, next) => product.map((value, row) => value * next[row]), new Float64Array(rows.length).fill(1));
  const totals = new Float64Array(parent.rowCount).fill(Number.NaN);
  const counts = new Float64Array(parent.rowCount);
  for (const [row, its] of child.links[link].entries()) {
    if (its < 0 || Number.isNaN(values[row])) continue;
    if (counts[its]++ === 0 || how === 'last') totals[its] = values[row];
    else if (how === 'min' || how === 'max') totals[its] = Math[how](totals[its], values[row]);
    else totals[its] += values[row];
  }
  return how === 'mean' ? totals.map((total, row) => total / counts[row]) : totals;
}

/** For each row of an owner, a cell of the last row that it owns. Nothing where it has none. */
export function lastCells(owner: Frame, child: Frame, column: string): (CellValue | undefined)[] {
  const cells = new Array<CellValue | undefined>(owner.rowCount).fill(undefined);
  const values = child.valuesAt(column, indices(child.rowCount));
  for (const [row, its] of child.owners.entries()) if (its >= 0) cells[its] = values[row];
  return cells;
}
