import { select, take } from '../math/arrays.js';
import { argsort } from '../math/sorting.js';
import type { RepairColumn } from './repair-column.js';
import type { RepairStep } from './solver.js';

/** A repair moves along a chain of rules by one rule in each sweep, and rules that share two columns need several. */
const SWEEPS = 24;

/** How often columns are put back to their drawn distribution and repaired again. */
const ROUNDS = 4;
/** A distribution that repairs have shifted by less than this share of the rows is left as it is. */
const DRIFT = 0.002;
/** A column is put back again only if the last round left it at most this share of its drift. Otherwise the rules force it. */
const PROGRESS = 0.9;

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
  const limits = new Map<RepairColumn, number>();
  for (let round = 0; round < ROUNDS && even.filter((cells) => undoDrift(cells, limits)).length > 0; round++) {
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

/** Gives each number the drawn value of its rank, if the column has drifted but is within its limit. Tells whether it did. */
function undoDrift(cells: RepairColumn, limits: Map<RepairColumn, number>): boolean {
  const { values, drawn } = cells;
  if (limits.get(cells) === 0 || values.every((value, row) => value === drawn[row])) return false;
  const { sorted } = cells;
  const numbers = cells.numbers();
  const filled = select(cells.drawnOrder, (row) => !Number.isNaN(numbers[row]));
  const rows = take(filled, argsort(take(numbers, filled)));
  const drift = driftOf(take(numbers, rows), sorted);
  if (!(drift > DRIFT)) return false;
  const hasStalled = drift > (limits.get(cells) ?? 1);
  limits.set(cells, hasStalled ? 0 : PROGRESS * drift);
  if (hasStalled) return false;
  for (let rank = 0; rank < rows.length; rank++)
    cells.move(rows[rank], sorted[Math.floor(((rank + 0.5) * sorted.length) / rows.length)]);
  return true;
}

/** The largest difference between two ascending lists in the share that is at most a number of the first. */
function driftOf(now: Float64Array, drawn: Float64Array): number {
  let drift = 0;
  for (let count = 1, other = 0; count <= now.length; count++) {
    if (count < now.length && now[count] === now[count - 1]) continue;
    while (other < drawn.length && drawn[other] <= now[count - 1]) other++;
    drift = Math.max(drift, Math.abs(count / now.length - other / drawn.length));
  }
  return drift;
}

/** Repairs one row, and tells whether all the rules then hold. */
export function settle(checks: readonly RepairStep[], columns: readonly RepairColumn[], row: number): boolean {
  let movesBefore = 0;
  // The steps after the last one that was repaired have held since, and need no second look if nothing else changes.
  let doubted = checks.length;
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    let allHeld = true;
    for (let i = 0; i < (allHeld ? doubted : checks.length); i++) {
      if (checks[i].holds?.(row)) continue;
      allHeld = false;
      doubted = i + 1;
      checks[i].repair?.(row);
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
