import type { Cells } from './cells.js';
import type { Step } from './link.js';

/** Repairs pass along a chain of rules one link a sweep, and rules that share two columns need several. */
const SWEEPS = 24;

/**
 * Repairs every row until all the steps hold, and returns the rows where they could not.
 * A rule prefers cells that no other has just changed, so conflicts move on to the columns that are still free.
 */
export function solve(steps: readonly Step[], columns: readonly Cells[]): number[] {
  for (const step of steps) step.prepare?.();
  const forth = steps.filter((step) => step.shape);
  const shapers = [...forth, ...forth.toReversed().slice(1)];
  const checks = steps.filter((step) => step.holds);
  const failed: number[] = [];
  for (let row = 0; row < columns[0].values.length; row++) {
    for (const cells of columns) cells.moves = 0;
    for (const step of shapers) step.shape?.(row);
    if (!settle(checks, columns, row)) failed.push(row);
  }
  return failed;
}

function settle(checks: readonly Step[], columns: readonly Cells[], row: number): boolean {
  let movesBefore = 0;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    let allHeld = true;
    for (const step of checks) {
      if (step.holds?.(row)) continue;
      allHeld = false;
      step.repair?.(row);
    }
    if (allHeld) return true;
    let moves = 0;
    for (const cells of columns) moves += cells.moves;
    if (moves === movesBefore) return checks.every((step) => step.holds?.(row));
    movesBefore = moves;
  }
  return false;
}

/** Gives each failed row the cells of one that did not fail. Tells whether there was any. */
export function replaceFailed(failed: readonly number[], columns: readonly Cells[]): boolean {
  if (failed.length === 0) return true;
  const isFailed = new Set(failed);
  const solved = [...columns[0].values.keys()].filter((row) => !isFailed.has(row));
  if (solved.length === 0) return false;
  failed.forEach((row, i) => {
    for (const { values } of columns) values[row] = values[solved[i % solved.length]];
  });
  return true;
}
