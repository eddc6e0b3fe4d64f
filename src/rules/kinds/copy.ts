import { rowsWhere, select, take } from '../../math/arrays.js';
import { argsort, countAtMost } from '../../math/sorting.js';
import type { RuleOf } from '../../schema/rule.js';
import type { RepairColumn } from '../repair-column.js';
import type { RepairStep, Resolver, RuleSolver } from '../solver.js';
import { type CellValue, valuesOf } from '../values.js';

/** Generators learn a value that this share of the rows holds by itself, so copying leaves it alone. */
export const HEAP_SHARE = 0.02;

/** How far in rank a copy may lie from the drawn value that it replaces. This bounds the error in the distribution. */
const REACH_SHARE = 0.002;
const LEAST_REACH = 8;
/** A block with fewer rows does not show a column's range. */
const SPANNING_ROWS = 200;

export function copySolver(rule: RuleOf<'copy'>, { field, refuse }: Resolver): RuleSolver {
  const members = [rule.column, ...rule.of].map(field);
  if (members.some(({ isNumber, clock }) => !isNumber || clock !== members[0].clock)) {
    throw refuse('its columns are not all numbers, or all dates or times of one kind');
  }
  const labels = ['none', ...rule.of.map((name) => `= ${name}`)];
  return {
    rule,
    members,
    extra([column, ...sources]) {
      const codes = new Int32Array(column.length);
      for (let row = 0; row < codes.length; row++) {
        const value = column[row];
        codes[row] =
          typeof value === 'number' && value !== 0 ? sources.findIndex((source) => source[row] === value) + 1 : 0;
      }
      return { kind: 'category', name: `${rule.column} equals`, labels, codes };
    },
    bind([column, ...sources], { extra, evenOut = false }) {
      const chosen = extra ? valuesOf(extra).map((label) => sources[labels.indexOf(String(label)) - 1]) : [];
      return copyStep(column, chosen, evenOut);
    },
  };
}

function copyStep(column: RepairColumn, sources: (RepairColumn | undefined)[], evenOut: boolean): RepairStep {
  const heap = Math.ceil(Math.max(10, HEAP_SHARE * sources.length));
  const { sorted } = column;
  const heaps = new Set<number>();
  for (let rank = 0; rank + heap <= sorted.length; rank++)
    if (sorted[rank] === sorted[rank + heap - 1]) heaps.add(sorted[rank]);
  const isLoose = (value: CellValue | undefined): value is number =>
    typeof value === 'number' && value !== 0 && !heaps.has(value);
  // A source may hold what the column never does, as a bill can be negative and a payment cannot.
  const isInRange = (row: number, value: number) =>
    column.spans(value) || (sources.length < SPANNING_ROWS && value * column.number(row) > 0);
  const canCopy = (row: number, value: CellValue | undefined): value is number =>
    isLoose(value) && isInRange(row, value) && column.field.round(value) === value && column.accepts(row, value);
  let givenUp = -1;
  return {
    prepare() {
      const loose = rowsWhere(sources.length, (row) => isLoose(column.values[row]));
      const numbers = take(column.numbers(), loose);
      const order = evenOut ? argsort(numbers) : undefined;
      const pool = order && new RankPool(take(numbers, order));
      const wanted = sources.slice();
      sources.fill(undefined);
      for (const row of loose) {
        const source = wanted[row];
        const offered = source?.values[row];
        if (column.fixed[row] && isLoose(offered)) source?.move(row, column.values[row]);
        if (!canCopy(row, offered) || pool?.claim(offered) === false) continue;
        column.move(row, offered);
        sources[row] = source;
      }
      if (!pool) return;
      const own = select(take(loose, order), (row) => !sources[row]);
      const rest = pool.rest();
      for (let rank = 0; rank < rest.length; rank++) column.move(own[rank], rest[rank]);
    },
    holds: (row) => row === givenUp || sources[row] === undefined || sources[row].values[row] === column.values[row],
    // If another rule moves the source, the copy is updated once. After that the row is left unequal.
    repair(row) {
      const offered = sources[row]?.values[row];
      if (column.moves === 0 && canCopy(row, offered)) column.move(row, offered);
      givenUp = row;
    },
  };
}

/**
 * A column's drawn values. Each copy takes the place of one close to it in rank, and the other rows share out the rest
 * in their own order, so the column's distribution stays as it was drawn.
 */
class RankPool {
  private readonly isTaken: Uint8Array;
  /** How many of the drawn values equal to a number have been looked at. */
  private readonly used = new Map<number, number>();

  constructor(private readonly sorted: Float64Array) {
    this.isTaken = new Uint8Array(sorted.length);
  }

  /** Takes the free value nearest in rank, and tells whether one was near enough. */
  claim(value: number): boolean {
    const used = this.used.get(value) ?? 0;
    const above = countAtMost(this.sorted, value);
    const below = above - 1 - used;
    const reach = Math.max(LEAST_REACH, REACH_SHARE * this.sorted.length);
    for (let step = 0; step < reach; step++) {
      if (this.sorted[below - step] === value) this.used.set(value, used + step + 1);
      const place = this.isTaken[below - step] === 0 ? below - step : above + step;
      if (this.isTaken[place] !== 0) continue;
      this.isTaken[place] = 1;
      return true;
    }
    return false;
  }

  rest(): Float64Array {
    return take(
      this.sorted,
      rowsWhere(this.sorted.length, (place) => this.isTaken[place] === 0),
    );
  }
}
