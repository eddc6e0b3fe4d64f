import type { Field } from '../rules/fields.js';
import { calendarDate } from '../schema/kinds/calendar.js';
import type { Balance, Move, TablePlan } from './contents.js';
import type { Frame, Rows } from './frame.js';
import { sinceName } from './links.js';

/** The cell of a start or a change in a row that has nothing to count it from. */
export const NO_BASE = 'none';
export const RECURS = { yes: 'again', no: 'new' };

export const LASTS = { yes: 'to the end', no: 'ends before' };

export const lastsName = ({ column }: Move) => `${column} (lasts)`;
export const changeName = ({ column }: Move) => `${column} (change)`;
export const startName = ({ column }: Pick<Move, 'column'>) => `${column} (start)`;
export const usualName = (column: string) => `${column} (usual)`;
export const recursName = (column: string) => `${column} (recurs)`;

export function movesOf({ time, slow }: TablePlan): Move[] {
  return time ? [time, ...slow] : slow;
}

/** A move's two features, and what each is counted from in some rows: NaN where it does not apply. */
export function basesOf(frame: Frame, move: Move, rows: Rows): { feature: string; bases: Float64Array }[] {
  const field = frame.field(move.column);
  // A date with no anchor is drawn by its parts, which keep the calendar better than one number does.
  const anchors = move.anchor
    ? datesAs(field, frame, move.anchor, rows)
    : new Float64Array(rows.length).fill(field.isDate ? Number.NaN : 0);
  return [
    {
      feature: startName(move),
      bases: anchors.map((anchor, i) => (frame.places[rows[i]] === 0 ? anchor : Number.NaN)),
    },
    { feature: changeName(move), bases: resumedFrom(frame, move, rows) },
  ];
}

/** The same for the time since the date of each row's other parent, once that is chosen. */
export function sinceParents(frame: Frame, { column }: Move, rows: Rows): ReturnType<typeof basesOf> {
  return frame.plan.references.flatMap(({ link, since }) => {
    if (since === undefined) return [];
    const parents = frame.reach([link], rows);
    const bases = datesAs(frame.field(column), parents.frame, since, parents.rows);
    return { feature: sinceName(frame.structure, link), bases };
  });
}

/** The given columns that hold the end of the row before, where rows are intervals that never overlap. */
export function endsBefore({ given }: TablePlan, { after }: Move): TablePlan['given'] {
  return given.filter(({ name, path }) => !path && after.includes(name));
}

/** A gap is counted from the row before, or from its end if it has one. */
function resumedFrom(frame: Frame, move: Move, rows: Rows): Float64Array {
  return endsBefore(frame.plan, move)
    .map(({ name }) => frame.numbersAt(name, rows))
    .reduce(
      (bases, ends) => bases.map((base, i) => (Number.isNaN(ends[i]) ? base : Math.max(base, ends[i]))),
      frame.numbersAt(move.column, frame.before(rows)),
    );
}

/** The least time that so many more rows take. */
export function timeFor({ pace }: Move, rows: number): number {
  const [known, time] = pace.findLast(([left]) => left <= rows) ?? [1, 0];
  const [next, nextTime] = pace.find(([left]) => left > rows) ?? [2 * known, 2 * time];
  return rows === 0 ? 0 : time + ((nextTime - time) * (rows - known)) / (next - known || 1);
}

/** A frame's column in a field's own unit. Beside a plain number, a date counts as its year. */
export function datesAs(field: Field, frame: Frame, given: string, rows: Rows): Float64Array {
  const { isDate, unit } = frame.field(given);
  const values = frame.numbersAt(given, rows);
  if (!isDate || (field.isDate && unit === field.unit)) return values;
  if (!field.isDate) return values.map((value) => calendarDate(Math.floor(value * unit)).year);
  return values.map((value) => (unit === 1 ? Math.round(value / field.unit) : Math.floor(value * unit)));
}

/** What some rows add to a balance. An empty term counts as zero. */
export function stepsOf(frame: Frame, { terms, turn }: Pick<Balance, 'terms' | 'turn'>, rows: Rows): Float64Array {
  const steps = new Float64Array(rows.length);
  for (const { column, sign } of terms) {
    for (const [i, amount] of frame.numbersAt(column, rows).entries()) steps[i] += sign * (amount || 0);
  }
  if (!turn) return steps;
  const labels = frame.valuesAt(turn.column, rows);
  return steps.map((step, i) => (turn.labels.includes(labels[i] === null ? null : String(labels[i])) ? -step : step));
}
