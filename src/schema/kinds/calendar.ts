export const DAY_SECONDS = 86_400;
const DAY_MS = 1000 * DAY_SECONDS;
/** The calendar repeats after 400 years. Going round once avoids `Date.UTC` reading the year 1 as 1901. */
const CYCLE = { years: 400, days: 146_097 };

/** Days since 1970-01-01. Months count from 1, and days or months past the end carry over. */
export function dayNumber(year: number, month: number, day: number): number {
  return Date.UTC(year + CYCLE.years, month - 1, day) / DAY_MS - CYCLE.days;
}

export function daysInMonth(year: number, month: number): number {
  return dayNumber(year, month + 1, 1) - dayNumber(year, month, 1);
}

export function calendarDate(days: number): { year: number; month: number; day: number } {
  const date = new Date(days * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

/** Weeks run from Monday, and week 0 holds 1970-01-01, a Thursday. */
export function weekOf(days: number): number {
  return Math.floor((days + 3) / 7);
}

export function mondayOf(week: number): number {
  return 7 * week - 3;
}

/** 0 for Monday. */
export function weekdayOf(days: number): number {
  return days - mondayOf(weekOf(days));
}

/** The languages in which names of months and weekdays are read. */
export const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'ru'] as const;
export type Language = (typeof LANGUAGES)[number];
export type NameToken = 'MMMM' | 'MMM' | 'dddd' | 'ddd';

const knownNames = new Map<string, string[]>();

/** The names of the months from January, or of the weekdays from Monday, as they stand in a date. */
export function calendarNames(language: Language, token: NameToken): string[] {
  const known = knownNames.get(language + token);
  if (known) return known;
  const [part, count] = token[0] === 'M' ? (['month', 12] as const) : (['weekday', 7] as const);
  const width = token.length === 4 ? 'long' : 'short';
  const format = new Intl.DateTimeFormat(language, { [part]: width, day: 'numeric', timeZone: 'UTC' });
  const names = Array.from({ length: count }, (_, i) => {
    const parts = format.formatToParts(DAY_MS * (part === 'month' ? dayNumber(2024, i + 1, 1) : mondayOf(0) + i));
    return parts.find(({ type }) => type === part)?.value.replace('.', '') ?? '';
  });
  knownNames.set(language + token, names);
  return names;
}

/** The seconds that an offset such as `Z`, `+01:00` or `-0500` lies ahead of UTC. */
export function offsetSeconds(offset: string): number {
  const [, sign, hours = 0, minutes = 0] = /([-+−])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return (sign === '+' ? 1 : -1) * (3600 * Number(hours) + 60 * Number(minutes)) + 0;
}

/** The offset of a named time zone, in seconds, at each instant. */
export function zoneOffsets(timeZone: string): (instant: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const exact = (instant: number) => offsetSeconds(format.format(1000 * instant).split('GMT')[1]);
  // `Intl` is slow and clocks change seldom, so it is asked once a day, and again only on a day of change.
  const byDay = new Map<number, number>();
  const atStartOf = (day: number) => byDay.get(day) ?? byDay.set(day, exact(day * DAY_SECONDS)).get(day) ?? 0;
  return (instant) => {
    const day = Math.floor(instant / DAY_SECONDS);
    return atStartOf(day) === atStartOf(day + 1) ? atStartOf(day) : exact(instant);
  };
}
