import { select, sum, take } from '../math/arrays.js';
import { argsort } from '../math/sorting.js';
import type { RepairColumn } from './repair-column.js';
import type { RowMender } from './row-mender.js';
import type { RepairStep } from './solver.js';

/** How often columns are put back to their drawn distribution and repaired again. */
const ROUNDS = 4;
/** A distribution that repairs have shifted by less than this share of the rows is left as it is. */
const DRIFT = 0.002;
/** The same after the first round for a column in a formula. Putting it back breaks the formula in every row, and gains little. */
const DRIFT_IN_FORMULA = 0.015;
/** A column is put back again only if the last round left it at most this share of its drift. Otherwise the rules force it. */
const PROGRESS = 0.9;

/**
 * Repairs every row until all the steps hold, and returns the rows where they could not.
 * A rule prefers cells that no other has just changed, so conflicts move on to the columns that are still free.
 * Many repairs in one direction shift a column, so with `evenOut` repairing alternates with undoing that shift.
 */
export function solve(mender: RowMender, evenOut: boolean): number[] {
  const { steps, columns } = mender;
  for (const { step } of steps) step.prepare?.();
  const failed = new Set<number>();
  const repair = (changed: readonly RepairColumn[], gaps: readonly RepairStep[]) => {
    const doubted = mender.checksAbout(evenOut ? exchange(mender, changed) : changed);
    for (let row = 0; row < columns[0].values.length; row++) if (!mender.mend(row, doubted, gaps)) failed.add(row);
  };
  repair(columns, [...mender.gaps, ...mender.gaps.toReversed().slice(1)]);
  const even = evenOut
    ? columns.filter(({ field, isDependent, hasGap }) => field.isNumber && !field.clock && !isDependent && !hasGap)
    : [];
  const limits = new Map<RepairColumn, number>();
  for (let round = 0; round < ROUNDS; round++) {
    const drifted = even.filter((cells) =>
      undoDrift(cells, round > 0 && cells.isInFormula ? DRIFT_IN_FORMULA : DRIFT, limits),
    );
    if (drifted.length === 0) break;
    repair(drifted, []);
  }
  return [...failed];
}

/** Trades cells under the rules about the `changed` columns, and adds the columns that this changed. */
function exchange({ steps }: RowMender, changed: readonly RepairColumn[]): RepairColumn[] {
  const all = new Set(changed);
  const due = new Set(steps.filter(({ members }) => members.some((cells) => all.has(cells))));
  for (const bound of [...steps, ...steps]) {
    if (!due.delete(bound)) continue;
    for (const cells of bound.step.exchange?.() ?? []) {
      all.add(cells);
      for (const other of steps) if (other !== bound && other.members.includes(cells)) due.add(other);
    }
  }
  return [...all];
}

/** Gives each number the drawn value of its rank, if the column has drifted by over `least` but is within its limit. Tells whether it did. */
function undoDrift(cells: RepairColumn, least: number, limits: Map<RepairColumn, number>): boolean {
  const { values, drawn } = cells;
  if (limits.get(cells) === 0 || values.every((value, row) => value === drawn[row])) return false;
  const drift = driftOf(cells);
  if (!(drift > least)) return false;
  const hasStalled = drift > (limits.get(cells) ?? 1);
  limits.set(cells, hasStalled ? 0 : PROGRESS * drift);
  if (hasStalled) return false;
  const { sorted } = cells;
  const numbers = cells.numbers();
  const filled = select(cells.drawnOrder, (row) => !Number.isNaN(numbers[row]));
  const rows = take(filled, argsort(take(numbers, filled)));
  for (let rank = 0; rank < rows.length; rank++)
    cells.move(rows[rank], sorted[Math.floor(((rank + 0.5) * sorted.length) / rows.length)]);
  return true;
}

/** The largest difference, between a column as it is and as it was drawn, in the share of its numbers up to some value. */
function driftOf({ values, drawn, ranks, sorted }: RepairColumn): number {
  const { before } = ranks;
  const gains = new Int32Array(before.length - 1);
  for (let row = 0; row < values.length; row++) {
    const from = drawn[row];
    const to = values[row];
    if (from === to) continue;
    if (typeof from === 'number') gains[ranks.placeOf(from)]--;
    if (typeof to === 'number') gains[ranks.placeOf(to)]++;
  }
  const total = sorted.length + sum(gains);
  let drift = 0;
  for (let place = 0, gained = 0; place < gains.length; place++) {
    gained += gains[place];
    drift = Math.max(drift, Math.abs((before[place + 1] + gained) / total - before[place + 1] / sorted.length));
  }
  return drift;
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
