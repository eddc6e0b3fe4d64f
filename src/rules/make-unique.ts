import { countAtMost } from '../math/sorting.js';
import type { KeySet, Series } from './kinds/unique.js';
import type { RepairColumn } from './repair-column.js';
import type { RowEditor } from './row-editor.js';
import { type CellValue, compareValues } from './values.js';

/** A series is given up once so many of its unused keys have each broken another rule, and a row after so many series. */
const REFUSALS = { keys: 40, series: 48 };
/** How many other rows are compared to find a similar one. */
const DONORS = 48;
/** No more keys are remembered than this, which bounds the memory of an endless run. */
const MOST_KEYS = 10_000_000;
/** Values are compared up to so many steps beyond the nearest one that is free, or as far again if that is further. */
const REACH = 4;
/** What a value's surplus of one row costs, in steps, when the last rows of a block are moved. */
const SURPLUS_COST = 30;

/**
 * Gives each row that repeats a key an unused one nearby: first by its last cell, and when that series is full, in one
 * that differs in the cell before, and so on. When all are used, the remaining rows keep theirs.
 */
export function makeUnique(columns: readonly RepairColumn[], keys: KeySet, editor: RowEditor): void {
  const [leading, last] = [columns.slice(0, -1), columns[columns.length - 1]];
  const size = last.values.length;
  const keyIn = (row: number) => columns.map(({ values }) => values[row]);
  const repeated = [...last.values.keys()].filter(
    (row) => columns.some(({ fixed }) => !fixed[row]) && !keys.add(keyIn(row)),
  );
  for (const [i, { values, knownLabels, field }] of columns.entries()) {
    keys.surpluses[i] ??= new Map();
    for (const value of [...values, ...knownLabels]) if (!field.isBlank(value)) keys.surpluses[i].getOrInsert(value, 0);
  }
  if (keys.size > MOST_KEYS) keys.exhaust();
  if (repeated.length === 0 || keys.isExhausted) return;
  if (leading.length === 1) for (const label of leading[0].knownLabels) keys.seriesOf([label]);
  const axes = columns.map((column, i) => new Axis(column, keys.surpluses[i], editor));
  const lastAxis = axes[leading.length];

  // A series whose remaining keys break other rules, such as the 30th of February, is not tried for other series' rows.
  const closed = new Set<Series>();
  const isOpenTo = (row: number, series?: Series) =>
    series !== undefined &&
    !closed.has(series) &&
    (series.used.size < lastAxis.size || last.isRestricted) &&
    leading.every((cells, i) => {
      const cell = series.prefix[i];
      return cells.fixed[row] ? cells.values[row] === cell : cell !== null && cells.allows(cell);
    });

  function* seriesFor(row: number, waiting: number): Generator<Series> {
    const own = keyIn(row).slice(0, -1);
    if (keys.seriesOf(own).used.size < lastAxis.size || last.isRestricted) yield keys.seriesOf(own);
    for (let i = leading.length - 1; i >= 0; i--) {
      const isOpen = (cell: CellValue) => cell !== own[i] && isOpenTo(row, keys.find(own.with(i, cell)));
      for (const cell of axes[i].choices(row, isOpen, waiting)) yield keys.seriesOf(own.with(i, cell));
    }
    const similar = similarRows(row, size, editor).map((other) => keys.seriesOf(keyIn(other).slice(0, -1)));
    for (const all of [similar, keys.series.values()])
      for (const series of all) if (isOpenTo(row, series)) yield series;
  }

  const move = (row: number, waiting: number): 'moved' | 'refused' | 'exhausted' => {
    const before = keyIn(row);
    let refusals = 0;
    for (const series of seriesFor(row, waiting)) {
      const { prefix, used } = series;
      for (const cell of lastAxis.choices(row, (value) => !used.has(value), waiting)) {
        if (editor.trySetting(row, columns, [...prefix, cell], true)) {
          for (const [i, axis] of axes.entries()) axis.record(before[i], columns[i].values[row]);
          return keys.add(keyIn(row)) ? 'moved' : 'refused';
        }
        if (++refusals % REFUSALS.keys === 0) break;
      }
      if (!last.fixed[row]) closed.add(series);
      if (refusals >= REFUSALS.keys * REFUSALS.series) return 'refused';
    }
    return 'exhausted';
  };
  const isExhausted = repeated.some(
    (row, i) => move(row, repeated.length - i) === 'exhausted' && columns.every(({ fixed }) => !fixed[row]),
  );
  if (isExhausted) keys.exhaust();
}

/** One column of a key, along which rows move. Values that moves have made too frequent cost more, so its counts stay. */
class Axis {
  readonly size: number;
  private readonly numbers: Float64Array;
  private readonly labels: CellValue[];
  /** The value of each of `numbers`, which is a label in a column of numbered categories. */
  private readonly values: CellValue[];

  constructor(
    private readonly column: RepairColumn,
    private readonly surplus: Map<CellValue, number>,
    private readonly editor: RowEditor,
  ) {
    const { field, allows } = column;
    const all = [...surplus.keys()].filter(allows);
    this.size = all.length;
    this.labels = all.filter((value) => Number.isNaN(field.toNumber(value))).sort(compareValues);
    this.values = all
      .filter((value) => !Number.isNaN(field.toNumber(value)))
      .sort((a, b) => field.toNumber(a) - field.toNumber(b));
    this.numbers = Float64Array.from(this.values, (value) => field.toNumber(value));
  }

  /** The free values for a row's cell, the best first. A surplus weighs little while many `waiting` rows can undo it. */
  *choices(row: number, isFree: (value: CellValue) => boolean, waiting: number): Generator<CellValue> {
    const own = this.column.values[row];
    if (own !== null && isFree(own)) yield own;
    if (this.column.fixed[row]) return;
    const price = SURPLUS_COST / (1 + waiting / this.size);
    let near: { value: CellValue; cost: number }[] = [];
    let reach = 0;
    const cheapestFirst = () => near.sort((a, b) => a.cost - b.cost).map(({ value }) => value);
    for (const [value, steps] of this.around(row)) {
      if (near.length > 0 && steps > reach) {
        yield* cheapestFirst();
        near = [];
      }
      if (value === own || !isFree(value)) continue;
      if (near.length === 0) reach = steps + Math.max(steps, REACH);
      near.push({ value, cost: steps + price * (this.surplus.get(value) ?? 0) });
    }
    yield* cheapestFirst();
  }

  record(from: CellValue, to: CellValue): void {
    if (from === to) return;
    this.surplus.set(from, (this.surplus.get(from) ?? 0) - 1).set(to, (this.surplus.get(to) ?? 0) + 1);
  }

  /** Values with how many steps they are from a row's: neighbouring numbers, or the labels of ever less similar rows. */
  private *around(row: number): Generator<[CellValue, number]> {
    const { column, editor, numbers, values } = this;
    const own = column.number(row);
    let steps = 0;
    if (!Number.isNaN(own)) {
      const place = countAtMost(numbers, own) - 1;
      const side = editor.random.bits() < 0 ? 1 : -1;
      while (++steps <= Math.max(place, values.length - 1 - place)) {
        for (const at of [place + side * steps, place - side * steps]) if (at in values) yield [values[at], steps];
      }
      // A word among numbers, such as "unknown", is no stand-in for one.
      if (column.field.isNumber || this.labels.length === 0) return;
    }
    const similar = similarRows(row, column.values.length, editor).map((other) => column.values[other]);
    for (const value of new Set([...similar, ...this.labels, ...values]))
      if (this.surplus.has(value)) yield [value, ++steps];
  }
}

/** Some rows of the block, the most similar first. */
function similarRows(row: number, size: number, editor: RowEditor): number[] {
  return Array.from({ length: DONORS }, () => editor.random.integer(size))
    .map((other) => ({ other, distance: editor.distance(row, other) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ other }) => other);
}
