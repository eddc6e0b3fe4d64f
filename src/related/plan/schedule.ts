import { indices } from '../../math/arrays.js';
import type { CellValue } from '../../rules/values.js';
import { Crowd, kindsOf } from '../../schema/people/people.js';
import { PERIODS, type Schedule } from '../contents.js';
import type { Frame } from '../frame.js';
import { DUE, dueAt, periodLater } from '../schedule.js';
import { sampleOf } from './histories.js';
import type { RealTable } from './read.js';

/** A label is regular if this share of its rows comes again a period later, which must be `gain` above a day off that. */
const REGULAR = { share: 0.8, gain: 0.4, rows: 10 };
/** A column joins a schedule if it adds this share of all rows. */
const LEAST_ADDED = 0.01;
const MOST_COLUMNS = 3;

/** Finds the rows that come back every day, week or month, as rent and interest do, and the labels that mark them. */
export function findSchedule({ frame, people }: RealTable): Schedule | undefined {
  const { time, hasHistories } = frame.plan;
  const field = time && frame.field(time.column);
  if (!field?.isDate || !hasHistories) return undefined;
  const times = frame.numbersAt(field.name, indices(frame.rowCount));
  const rows = sampleOf(indices(frame.rowCount));
  const columns = frame.fields.filter(({ name, codec, clock }) => frame.values.has(name) && !codec.replaced && !clock);

  const schedules = PERIODS.map((period) => {
    const at = (row: number, time: number) => {
      const found: number[] = [];
      for (let later = row + 1; later <= row + frame.left[row] && times[later] <= time; later++)
        if (times[later] === time) found.push(later);
      return found;
    };
    const open = [...rows].flatMap((row) => {
      const due = periodLater(field, period, times[row]);
      return due < times[row + frame.left[row]] ? [{ row, on: at(row, due), off: at(row, due + 1 / field.unit) }] : [];
    });
    // With one row a period, the row before says all that the due one would.
    const isCrowded = open.filter(({ row, on }) => on.length > 0 && on[0] > row + 1).length > LEAST_ADDED * rows.length;
    const candidates = columns.map(({ name }) => {
      const values = frame.values.get(name) ?? [];
      const comesAgain = (members: typeof open, side: 'on' | 'off') =>
        members.filter((one) => one[side].some((later) => values[later] === values[one.row])).length / members.length;
      const groups = [...Map.groupBy(open, ({ row }): CellValue => values[row])].filter(
        ([label, members]) =>
          label !== null &&
          members.length >= REGULAR.rows &&
          comesAgain(members, 'on') >= Math.max(REGULAR.share, comesAgain(members, 'off') + REGULAR.gain) &&
          new Crowd(kindsOf(people)).reaches(members.map(({ row }) => row)),
      );
      const covered = groups.flatMap(([, members]) => members.map(({ row }) => row));
      return { column: name, labels: groups.map(([label]) => String(label)), covered: new Set(covered) };
    });
    const regular: typeof candidates = [];
    let covered = new Set<number>();
    // Among columns that mark the same rows, the one with more labels tells them apart better.
    const worth = (one: (typeof candidates)[number]) => Math.sqrt(one.labels.length) * one.covered.size;
    for (const candidate of isCrowded ? candidates.toSorted((a, b) => worth(b) - worth(a)) : []) {
      if (regular.length === MOST_COLUMNS || candidate.covered.difference(covered).size < LEAST_ADDED * rows.length)
        continue;
      regular.push(candidate);
      covered = covered.union(candidate.covered);
    }
    return { period, regular: regular.map(({ column, labels }) => ({ column, labels })), size: covered.size };
  });
  const { period, regular } = schedules.reduce((best, other) => (other.size > best.size ? other : best));
  return regular.length > 0 ? { period, regular } : undefined;
}

/** How each real row stands to the one that was due. */
export function realDue(frame: Frame, { regular }: Schedule, time: string): (string | null)[] {
  const all = indices(frame.rowCount);
  const due = dueAt(frame, all);
  const marks = regular.map(({ column }) => frame.values.get(column) ?? []);
  return Array.from(frame.numbersAt(time, all), (own, row) => {
    if (due.rows[row] < 0) return null;
    if (own === due.times[row] && marks.every((values) => values[row] === values[due.rows[row]])) return DUE.now;
    return own <= due.times[row] ? DUE.later : DUE.passed;
  });
}
