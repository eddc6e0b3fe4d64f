import { z } from 'zod';
import { once } from '../../base/once.js';
import { countCodes } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import type { Parts } from '../codec.js';
import { type Allowed, type CategoryFeature, type Feature, NO_LABEL, roundTo } from '../feature.js';
import { calendarDate, dayNumber, daysInMonth, weekdayOf } from './calendar.js';
import { asNumbers, isWithin, moveWithin, type Timeline } from './date-parts.js';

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
  const windowOf = once((allowed: Allowed) => conditionWindow(allowed, timeline, turnOf, onGrid));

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
      const window = windowOf(allowed);
      const wide = window && (inner?.allow(window.allowed) ?? [window.allowed])[0];
      return [
        ...(wide && sets[0] ? sets.with(0, { ...sets[0], ranges: wide.ranges }) : sets),
        ...cycles.map((cycle) => ({
          ...allowParts(cycle, days, mayLackParts),
          ...(window && { shares: sharesOf(cycle, window) }),
        })),
      ];
    },
    join(parts, asked) {
      const window = asked && windowOf(asked);
      const allowed = window?.allowed ?? asked;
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
      if (!asked || !window) return { ...whole, values };
      const narrow = narrowing(window, (day) => cycles.reduce((key, { partOf }) => key * YEAR_PLACES + partOf(day), 0));
      const narrowed = values.map((value) => {
        const day = dayOf(value);
        if (Number.isNaN(day)) return value;
        const moved = roundTo(value + (narrow(onGrid?.(day) ?? day) - day) * dayLength, precision);
        return moveWithin(asked.ranges, moved, dayLength);
      });
      return { ...whole, values: narrowed };
    },
  };
}

/**
 * A generator knows little of which weeks lie in which part. So under a condition it draws from whole years, or months,
 * with each part weighted by how much of it the condition leaves, and the dates are then squeezed into the condition.
 */
interface Window {
  /** The whole years or months that the condition touches. */
  readonly allowed: Allowed;
  readonly wideDays: readonly number[];
  readonly askedDays: readonly number[];
}

/** Over more years than this, the parts of two that a condition cuts off make no difference. */
const LONGEST_WINDOW_DAYS = 60 * 366;

function conditionWindow(
  asked: Allowed,
  { period, dayLength, step }: Timeline,
  turnOf: (day: number) => Days,
  onGrid?: (day: number) => number,
): Window | undefined {
  const inPeriod = ([first, last]: readonly number[]): Days => [Math.max(first, period[0]), Math.min(last, period[1])];
  const spans = asked.ranges
    .map((range) => inPeriod(range.map((end) => Math.floor(end / dayLength))))
    .filter(([first, last]) => first <= last);
  if (spans.length === 0 || spans[spans.length - 1][1] - spans[0][0] > LONGEST_WINDOW_DAYS) return undefined;
  const turns: Days[] = [];
  for (const [from, to] of spans) {
    const [first, last] = inPeriod([turnOf(from)[0], turnOf(to)[1]]);
    const isJoined = turns.length > 0 && first <= turns[turns.length - 1][1] + 1;
    turns.push([isJoined ? (turns.pop() as Days)[0] : first, last]);
  }
  const [wideDays, askedDays] = [turns, spans].map((all) =>
    [...new Set(all.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i)))].filter(
      (day) => (onGrid?.(day) ?? day) === day,
    ),
  );
  if (askedDays.length === 0 || askedDays.length === wideDays.length) return undefined;
  const ranges = turns.map(([first, last]) => [first * dayLength, (last + 1) * dayLength - step] as const);
  return { allowed: { ...asked, ranges }, wideDays, askedDays };
}

function sharesOf({ labels, partOf }: Cycle, { wideDays, askedDays }: Window): Map<string, number> {
  const [wide, asked] = [wideDays, askedDays].map((days) => countCodes(days.map(partOf), labels.length));
  const shares = asked.map((count, part) => count / (wide[part] || 1));
  const largest = Math.max(...shares);
  return new Map(labels.map((label, part) => [label, shares[part] / largest]));
}

/** Gives the asked day in the same parts that has a wide day's rank among those, or the nearest on its weekday. */
function narrowing({ wideDays, askedDays }: Window, partsOf: (day: number) => number): (day: number) => number {
  const byParts = (days: readonly number[]) => {
    const groups = new Map<number, number[]>();
    for (const day of days) if (!groups.get(partsOf(day))?.push(day)) groups.set(partsOf(day), [day]);
    return groups;
  };
  const [wide, asked] = [byParts(wideDays), byParts(askedDays)];
  return remembered((day) => {
    const to = asked.get(partsOf(day)) ?? askedDays;
    const from = (to !== askedDays && wide.get(partsOf(day))) || wideDays;
    const rank = Math.max(0, countAtMost(from, day) - 0.5) / from.length;
    const alike = to.filter((other) => weekdayOf(other) === weekdayOf(day));
    const days = alike.length > 0 ? alike : to;
    return from.length === to.length ? day : days[Math.floor(rank * days.length)];
  });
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
