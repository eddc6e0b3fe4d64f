import { z } from 'zod';
import { mix32 } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import type { Parts } from '../codec.js';
import { type Allowed, type CategoryFeature, type Feature, NO_LABEL, roundTo } from '../feature.js';
import { calendarDate, dayNumber, daysInMonth, weekdayOf } from './calendar.js';
import { asNumbers, isWithin, type Timeline } from './date-parts.js';

export const cycleFields = {
  seasons: z
    .array(z.string().regex(/^(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])$/, 'expected a day such as "12-24"'))
    .optional()
    .describe('The days, as MM-DD, on which the parts of the year start. Which part a date is in is learned.'),
  monthParts: z
    .array(z.int().min(1).max(31))
    .optional()
    .describe('The same for the parts of the month. 31 is the last day of any month.'),
  keepsWeekday: z.boolean().optional().describe('No date moves between workday and weekend to reach its part.'),
};

export type Cycles = z.infer<z.ZodObject<typeof cycleFields>>;

/** A day's place in a cycle counts from 0. Every month has 31 places. */
export const MONTH_PLACES = 31;
export const YEAR_PLACES = 12 * MONTH_PLACES;

export function placeInYear(days: number): number {
  const { month, day } = calendarDate(days);
  return (month - 1) * MONTH_PLACES + day - 1;
}

export function placeInMonth(days: number): number {
  const { year, month, day } = calendarDate(days);
  return day >= 28 && day === daysInMonth(year, month) ? MONTH_PLACES - 1 : day - 1;
}

/** The year or the month, cut into parts. The last part goes on into the next turn of the cycle. */
interface Cycle {
  readonly name: string;
  readonly labels: readonly string[];
  partOf(day: number): number;
}

/**
 * Adds a date's part of the year and of the month to its other parts. Bins of weeks are too coarse to show them.
 * A drawn date that is not in its drawn parts moves within its year, or its month, so the trend stays as it is.
 * `snap` gives the nearest day that the column can hold, where that is not every day.
 */
export function withCycles(
  inner: Parts | undefined,
  timeline: Timeline,
  { seasons = [], monthParts = [], keepsWeekday = false }: Cycles,
  snap?: (day: number) => number,
): Parts | undefined {
  const { name, dayLength, precision, period } = timeline;
  const seasonStart = (text: string) => (Number(text.slice(0, 2)) - 1) * MONTH_PLACES + Number(text.slice(3)) - 1;
  const year = cycleOf(`${name} (part of year)`, seasons, seasonStart, placeInYear);
  const month = snap ? [] : cycleOf(`${name} (part of month)`, monthParts, (day) => day - 1, placeInMonth);
  const cycles = [...year, ...month];
  if (cycles.length === 0) return inner;
  const heaps = new Set(inner ? timeline.heaps.values() : []);
  const dayOf = (value: number) => (heaps.has(value) ? Number.NaN : Math.floor(value / dayLength));
  const turnOf = remembered(year.length > 0 ? yearAround(period[0]) : monthAround);
  const onGrid = snap && remembered(snap);

  return {
    split: (whole) => [
      ...(inner?.split(whole) ?? [whole]),
      ...cycles.map(({ name, labels, partOf }): Feature => {
        const days = asNumbers(whole).values.map(dayOf);
        const codes = Int32Array.from(days, (day) => (Number.isNaN(day) ? NO_LABEL : partOf(day)));
        return { kind: 'category', name, labels, codes };
      }),
    ],
    allow(allowed) {
      const sets = inner?.allow(allowed) ?? [allowed];
      const { missing, labels } = sets[0] ?? allowed;
      // A date that is missing, a word or a heap is in no part.
      const mayLackParts = missing || 'except' in labels || labels.only.length > 0;
      const days = allowed.ranges.map((range) => range.map((end) => Math.floor(end / dayLength)));
      return [...sets, ...cycles.map((cycle) => allowParts(cycle, days, mayLackParts))];
    },
    join(parts, allowed) {
      const whole = asNumbers(inner?.join(parts.slice(0, -cycles.length), allowed) ?? parts[0]);
      const wanted = cycles.map((cycle, i) => drawnParts(cycle, parts[parts.length - cycles.length + i]));
      const values = whole.values.map((value, row) => {
        const drawn = dayOf(value);
        if (Number.isNaN(drawn)) return value;
        const day = onGrid?.(drawn) ?? drawn;
        const isIn = (cycle: number, other: number) =>
          wanted[cycle][row] === NO_LABEL || cycles[cycle].partOf(other) === wanted[cycle][row];
        const isInAll = (other: number) => isIn(0, other) && (cycles.length === 1 || isIn(1, other));
        if (isInAll(day)) return value;
        const valueOn = (other: number) => roundTo(value + (other - drawn) * dayLength, precision);
        const isOpen = (other: number) =>
          other >= period[0] && other <= period[1] && (!allowed || isWithin(allowed.ranges, valueOn(other)));
        const isAlike = onGrid
          ? (other: number) => onGrid(other) === other
          : (other: number) => !keepsWeekday || weekdayOf(other) >= 5 === weekdayOf(day) >= 5;
        const pick = (stride: number, turns: number, test: (other: number) => boolean) =>
          pickDay(day, widened(turnOf(day), turns), stride, mix32(mix32(row) + day), (d) => test(d) && isOpen(d));
        const isInAllAndAlike = (other: number) => isInAll(other) && isAlike(other);
        const moved =
          (onGrid ? undefined : pick(7, 0, isInAll)) ??
          pick(1, 0, isInAllAndAlike) ??
          pick(1, 1, isInAllAndAlike) ??
          pick(1, 0, (other) => isIn(0, other) && isAlike(other));
        return moved === undefined ? value : valueOn(moved);
      });
      return { ...whole, values };
    },
  };
}

/** Nothing where there are not two parts. */
function cycleOf<Start extends string | number>(
  name: string,
  starts: readonly Start[],
  placeOfStart: (start: Start) => number,
  placeOfDay: (day: number) => number,
): Cycle[] {
  const sorted = [...new Set(starts)].sort((a, b) => placeOfStart(a) - placeOfStart(b));
  if (sorted.length < 2) return [];
  const places = sorted.map(placeOfStart);
  const partOf = remembered((day) => (countAtMost(places, placeOfDay(day)) + places.length - 1) % places.length);
  return [{ name, labels: sorted.map((start) => `from ${String(start).padStart(2, '0')}`), partOf }];
}

/** Eight years hold every day of the year, even where a century skips its leap day. */
const EVERY_PART_DAYS = 8 * 366;

function allowParts({ labels, partOf }: Cycle, days: readonly number[][], missing: boolean): Allowed {
  const reached = new Set<number>();
  for (const [first, last] of days) {
    if (last - first >= EVERY_PART_DAYS) return { ranges: [], labels: { except: [] }, missing };
    for (let day = first; day <= last; day++) reached.add(partOf(day));
  }
  return { ranges: [], labels: { except: labels.filter((_, part) => !reached.has(part)) }, missing };
}

/** A stand-in for a rare part asks for none. */
function drawnParts(cycle: Cycle, feature: Feature): Int32Array {
  const { labels, codes } = feature as CategoryFeature;
  const parts = labels.map((label) => cycle.labels.indexOf(label));
  return codes.map((code) => parts[code] ?? NO_LABEL);
}

type Days = readonly [first: number, last: number];

/** Years are counted from the start of the period, so that only the last one can lack some parts. */
function yearAround(periodStart: number): (day: number) => Days {
  const firstMonth = Number.isFinite(periodStart) ? calendarDate(periodStart).month : 1;
  return (day) => {
    const date = calendarDate(day);
    const year = date.month < firstMonth ? date.year - 1 : date.year;
    return [dayNumber(year, firstMonth, 1), dayNumber(year + 1, firstMonth, 0)];
  };
}

function monthAround(day: number): Days {
  const { year, month } = calendarDate(day);
  return [dayNumber(year, month, 1), dayNumber(year, month + 1, 0)];
}

function widened([first, last]: Days, turns: number): Days {
  return [first - turns * (last - first + 1), last + turns * (last - first + 1)];
}

/** One of the days that pass the test and lie a whole number of strides from `day`. The nearest would make heaps. */
function pickDay(day: number, [first, last]: Days, stride: number, bits: number, test: (day: number) => boolean) {
  const found: number[] = [];
  for (let other = first + ((day - first) % stride); other <= last; other += stride) if (test(other)) found.push(other);
  return found.at(bits % Math.max(found.length, 1));
}

/** Reading the calendar is slow, and a column has few different days. */
export function remembered<Value>(compute: (day: number) => Value): (day: number) => Value {
  const known = new Map<number, Value>();
  return (day) => {
    let value = known.get(day);
    if (value === undefined) {
      value = compute(day);
      known.set(day, value);
    }
    return value;
  };
}
