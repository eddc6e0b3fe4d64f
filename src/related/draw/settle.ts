import type { Positions } from '../../encode/domain.js';
import type { Field } from '../../rules/fields.js';
import { type CellValue, valuesOf } from '../../rules/values.js';
import { anyCousin } from '../cousins.js';
import { echoName, nearestEchoes, nextEchoes, siblingOf } from '../echoes.js';
import type { Frame, Rows } from '../frame.js';
import { lastsName, RECURS, sinceParents } from '../moves.js';
import { DUE, dueAt, dueName } from '../schedule.js';
import type { Drawing } from './drawing.js';
import type { Mover } from './mover.js';

/** What follows from the leading features. */
export interface Settled {
  /** For each move, its values, or NaN. */
  readonly moved: Float64Array[];
  /** Leading features as they are now that parents and times are chosen. */
  readonly features: [index: number, Positions][];
  /** Cells of the row's own columns. Undefined where they are still to be drawn. */
  readonly cells: Map<Field, (CellValue | undefined)[]>;
  /** The earlier row that each one repeats on schedule, or −1. */
  readonly repeats: Int32Array;
}

export function settle(drawing: Drawing, rows: Rows, movers: Mover[], leading: readonly Positions[]): Settled {
  const { frame, choosers, readers, random } = drawing;
  const { time, schedule } = frame.plan;
  const features = choosers.flatMap((chooser) => chooser.choose(frame, rows, leading, random));
  const cells: Settled['cells'] = new Map();
  let repeats = new Int32Array();
  if (time) movers[0].countFrom(sinceParents(frame, time, rows));
  if (time?.isCensored) {
    const index = frame.feature(lastsName(time));
    movers[0].keepToEnd(valuesOf(readers[index](leading[index])));
  }
  if (time && schedule) {
    const index = frame.feature(dueName(time.column));
    const stands = valuesOf(readers[index](leading[index]));
    const due = dueAt(frame, rows);
    movers[0].keepTo(due.times, stands);
    repeats = due.rows.map((row, i) => (stands[i] === DUE.now && due.times[i] <= time.window[1] ? row : -1));
    for (const { column } of schedule.regular)
      cells.set(
        frame.field(column),
        frame.valuesAt(column, repeats).map((value, i) => (repeats[i] < 0 ? undefined : value)),
      );
  }
  const moved = movers.map((mover) => mover.values(leading, random));
  for (const [index, echo] of frame.plan.echoes.entries()) {
    const feature = frame.feature(echoName(echo));
    const flags = valuesOf(readers[feature](leading[feature]));
    const isWanted = (i: number) => flags[i] === RECURS.yes && !(repeats[i] >= 0);
    const echoed = echoesFor(drawing, index, rows, movers[0], moved[0]).map((other, i) => (isWanted(i) ? other : -1));
    for (const [i, row] of rows.entries()) frame.echoed[index][row] = echoed[i];
    for (const { own, theirs } of echo.pairs) {
      const field = frame.field(own);
      if (field.codec.replaced) continue;
      const repeated = cells.get(field) ?? [];
      const values = siblingOf(frame, index).valuesAt(theirs, echoed).map(withinDomain(frame, field));
      if (own === time?.column) moved[0] = moved[0].map((drawn, i) => Number(values[i] ?? drawn));
      else
        cells.set(
          field,
          values.map((value, i) => repeated[i] ?? value ?? undefined),
        );
    }
  }
  for (const [index, mover] of movers.entries()) {
    const field = frame.field(mover.move.column);
    const repeated = cells.get(field) ?? [];
    features.push(...mover.settled(leading, moved[index]));
    cells.set(
      field,
      Array.from(moved[index], (value, i) => repeated[i] ?? (Number.isNaN(value) ? undefined : value)),
    );
  }
  return { moved, features, cells, repeats };
}

/** The row that each would repeat, or −1. */
function echoesFor(
  { frame, random }: Drawing,
  echo: number,
  rows: Rows,
  mover: Mover,
  times: Float64Array,
): Int32Array {
  const { table, pairs } = frame.plan.echoes[echo];
  if (table === frame.name) {
    const cells = frame.values.get(pairs[0].own) ?? [];
    return new Int32Array(rows).map((row) => anyCousin(frame, row, cells, frame.field(pairs[0].own).isBlank, random));
  }
  const timed = pairs.find(({ own }) => own === frame.plan.time?.column);
  if (!timed) return nextEchoes(frame, echo, rows);
  return nearestEchoes(frame, echo, rows, timed.theirs, times, (i, time) => mover.allows(i, time));
}

/** Empties a cell that the column could not have drawn, since the other table may allow more than its CHECK does. */
function withinDomain(frame: Frame, { name, isDate }: Field): (cell: CellValue) => CellValue {
  const data = frame.domains[frame.feature(name)]?.data;
  if (!data || isDate) return (cell) => cell;
  const labels = new Set(data.labels);
  const isWithin = (cell: CellValue) =>
    typeof cell === 'number' ? cell >= data.lows[0] && cell <= data.highs[data.highs.length - 1] : labels.has(cell);
  return (cell) => (isWithin(cell) ? cell : null);
}
