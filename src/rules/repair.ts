import { indices } from '../math/arrays.js';
import { countAtMost, sortedNumbers } from '../math/sorting.js';
import type { RepairColumn } from './repair-column.js';
import type { RepairStep } from './solver.js';

/** A repair moves along a chain of rules by one rule in each sweep, and rules that share two columns need several. */
const SWEEPS = 24;

/** How often columns are put back to their drawn distribution and repaired again. */
const ROUNDS = 4;
/** A distribution that repairs have shifted by less than this share of the rows is left as it is. */
const DRIFT = 0.002;

/**
 * Repairs every row until all the steps hold, and returns the rows where they could not.
 * A rule prefers cells that no other has just changed, so conflicts move on to the columns that are still free.
 * Many repairs in one direction shift a column, so with `evenOut` repairing alternates with undoing that shift.
 */
export function solve(steps: readonly RepairStep[], columns: readonly RepairColumn[], evenOut: boolean): number[] {
  for (const step of steps) step.prepare?.();
  const forth = steps.filter((step) => step.applyGap);
  const checks = steps.filter((step) => step.holds);
  const exchange = () => {
    for (const step of evenOut ? [...steps, ...steps] : []) step.exchange?.();
  };
  exchange();
  let failed = repairRows([...forth, ...forth.toReversed().slice(1)], checks, columns);
  const even = evenOut
    ? columns.filter(({ field, isDependent, hasGap }) => field.isNumber && !field.clock && !isDependent && !hasGap)
    : [];
  for (let round = 0; round < ROUNDS && even.filter(undoDrift).length > 0; round++) {
    exchange();
    failed = repairRows([], checks, columns);
  }
  return failed;
}

function repairRows(
  gapSteps: readonly RepairStep[],
  checks: readonly RepairStep[],
  columns: readonly RepairColumn[],
): number[] {
  const failed: number[] = [];
  for (let row = 0; row < columns[0].values.length; row++) {
    for (const cells of columns) cells.moves = 0;
    for (const step of gapSteps) step.applyGap?.(row);
    if (!settle(checks, columns, row)) failed.push(row);
  }
  return failed;
}

/** Gives each number the drawn value of its rank, if the distribution has drifted, and tells whether it had. */
function undoDrift(cells: RepairColumn): boolean {
  const { values, drawn, field } = cells;
  if (values.every((value, row) => value === drawn[row])) return false;
  const { sorted } = cells;
  const numbers = Float64Array.from(values, (value) => field.toNumber(value));
  const now = sortedNumbers(numbers);
  const hasDrifted = (value: number) =>
    Math.abs(countAtMost(now, value) / now.length - countAtMost(sorted, value) / sorted.length) > DRIFT;
  if (!now.some((value, rank) => rank % 4 === 0 && hasDrifted(value))) return false;
  const rows = indices(values.length).filter((row) => !Number.isNaN(numbers[row]));
  rows.sort((a, b) => numbers[a] - numbers[b] || field.toNumber(drawn[a]) - field.toNumber(drawn[b]) || a - b);
  rows.forEach((row, rank) => {
    cells.move(row, sorted[Math.floor(((rank + 0.5) * sorted.length) / rows.length)]);
  });
  return true;
}

/** Repairs one row, and tells whether all the rules then hold. */
export function settle(checks: readonly RepairStep[], columns: readonly RepairColumn[], row: number): boolean {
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
export function replaceFailed(failed: readonly number[], columns: readonly RepairColumn[]): boolean {
  if (failed.length === 0) return true;
  const isFailed = new Set(failed);
  const solved = [...columns[0].values.keys()].filter((row) => !isFailed.has(row));
  if (solved.length === 0) return false;
  failed.forEach((row, i) => {
    for (const { values } of columns) values[row] = values[solved[i % solved.length]];
  });
  return true;
}
