import { once } from '../base/once.js';
import type { Field } from '../rules/fields.js';
import { calendarDate, dayNumber, daysInMonth } from '../schema/kinds/calendar.js';
import type { Schedule } from './contents.js';
import type { Frame, Rows } from './frame.js';

/** How a row stands to the one that is due: it is that row, it comes before it, or the due row was left out. */
export const DUE = { now: 'now', later: 'later', passed: 'passed' } as const;

export const dueName = (time: string) => `${time} (due)`;

/** The same moment one period later. The last day of a month stays the last. */
export function periodLater({ unit }: Field, period: Schedule['period'], time: number): number {
  if (period !== 'month') return time + Math.round((period === 'week' ? 7 : 1) / unit);
  const days = Math.floor(time * unit + 1e-9);
  const { year, month, day } = calendarDate(days);
  const length = daysInMonth(year, month + 1);
  const next = dayNumber(year, month + 1, day === daysInMonth(year, month) ? length : Math.min(day, length));
  return time + Math.round((next - days) / unit);
}

/** For each row, the earlier row whose turn has come again, or −1, and the time at which it is due. */
export function dueAt(frame: Frame, rows: Rows): { rows: Int32Array; times: Float64Array } {
  const dueTimeOf = dueTimes(frame);
  const times = frame.values.get(frame.plan.time?.column ?? '') ?? [];
  const due = new Int32Array(rows).map((row) => {
    const first = row - frame.places[row];
    const now = times[row - 1];
    if (row === first || typeof now !== 'number') return -1;
    // Regular rows at the present time have used up as many of those that were due then.
    let served = 0;
    let start = row;
    for (let earlier = row - 1; earlier >= first && !(dueTimeOf(earlier) < now); earlier--) {
      if (Number.isNaN(dueTimeOf(earlier))) continue;
      served += Number(times[earlier] === now);
      start = earlier;
    }
    for (let earlier = start; earlier < row; earlier++) {
      if (dueTimeOf(earlier) > now || (dueTimeOf(earlier) === now && served-- <= 0)) return earlier;
    }
    return -1;
  });
  return { rows: due, times: Float64Array.from(due, (row) => (row < 0 ? Number.NaN : dueTimeOf(row))) };
}

/** When each finished row is due again, or NaN if it is not a regular one. */
const dueTimes = once((frame: Frame) => {
  const { time, schedule } = frame.plan;
  const known: number[] = [];
  if (!time || !schedule) return () => Number.NaN;
  const field = frame.field(time.column);
  const tests = schedule.regular.map(({ column, labels }) => ({
    values: frame.values.get(column),
    labels: new Set(labels),
  }));
  return (row: number): number => {
    if (known[row] !== undefined) return known[row];
    const isRegular = tests.some(({ values, labels }) => labels.has(String(values?.[row])));
    const own = frame.values.get(time.column)?.[row];
    known[row] = isRegular && typeof own === 'number' ? periodLater(field, schedule.period, own) : Number.NaN;
    return known[row];
  };
});
