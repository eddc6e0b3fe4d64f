import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import { clamp } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { Codec } from '../codec.js';
import { roundTo } from '../feature.js';
import { nameSays } from '../name-hints.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import { calendarDate, DAY_SECONDS, dayNumber, daysInMonth, LANGUAGES } from './calendar.js';
import { cycleFields, withCycles } from './date-cycles.js';
import { dayFirstIn, lenientReader, readDates } from './date-format.js';
import { clockOf, learnOffsets, offsetFields } from './date-offsets.js';
import { dateParts } from './date-parts.js';
import { type DateSpelling, decimalsOf, type Moment, momentReader, momentWriter, tokensOf } from './date-text.js';
import { type Context, columnFields, type Kind, otherMissingField } from './kind.js';
import { orderedCodec } from './ordered.js';

export const stepField = z
  .int()
  .min(1)
  .max(DAY_SECONDS)
  .optional()
  .describe('Times are multiples of this many seconds.');
const month = z.string().regex(/^\d{4}-\d\d$/);
const fields = {
  ...columnFields,
  otherMissing: otherMissingField,
  format: z
    .string()
    .refine((format) => /YY|H|h/.test(tokensOf(format).join()), 'expected a format such as "DD/MM/YYYY" or "HH:mm"')
    .describe('How dates and times are written, such as "DD/MM/YYYY HH:mm".'),
  dayFirst: z.boolean().optional().describe('Settles dates such as 05/03/2024 where no format is given.'),
  language: z.enum(LANGUAGES).optional().describe('Of the names of months and weekdays.'),
  upperCase: z.boolean().optional().describe('Names are written in capitals.'),
  firstYear: z.int().min(1).max(9900).optional().describe('The earliest year that two digits mean; 1950 by default.'),
  ...offsetFields,
  step: stepField,
  dayOfMonth: z.int().min(1).max(31).optional().describe('Every date is on this day; 31 is the last of any month.'),
  months: z.array(z.int().min(1).max(12)).min(1).optional().describe('With dayOfMonth, the only months with dates.'),
  whole: z.boolean().optional().describe('Learned as one number, not as week, weekday and time of day.'),
  heaps: z.array(z.string()).optional().describe('Dates that many rows hold, such as 9999-12-31.'),
  ...cycleFields,
  firstMonth: month.optional().describe('The month in which the period of the table starts.'),
  lastMonth: month.optional().describe('The month in which it ends.'),
};

export const dateShape = z.strictObject({ kind: z.literal('date'), ...fields });
export const timeShape = z.strictObject({ kind: z.literal('time'), ...fields });
export const timestampShape = z.strictObject({ kind: z.literal('timestamp'), ...fields });

type DateColumn = z.infer<typeof dateShape | typeof timeShape | typeof timestampShape>;

export const date = dateKind('date', 'days');
export const time = dateKind('time', 'secondsOfDay');
export const timestamp = dateKind('timestamp', 'seconds');

function dateKind(kind: DateColumn['kind'], clock: Kind<DateColumn>['clock']): Kind<DateColumn> {
  return {
    version: 1,
    ordered: true,
    replaced: false,
    clock,
    learn: (profile, given, context) => learnDates(kind, profile, given, context),
    codec: dateCodec,
  };
}

/** The values that a column can hold, in seconds, numbered in order. */
interface Grid {
  /** The number of the last value at or before a moment. */
  indexOf(seconds: number): number;
  at(index: number): number;
}

const NOUNS = {
  date: 'a date such as 2024-03-05',
  time: 'a time such as 13:05',
  timestamp: 'a date or time such as 2024-03-05 or 2024-03-05T13:05',
};

function dateCodec(column: DateColumn): Codec {
  const { kind, name, format } = column;
  const unit = kind === 'date' ? DAY_SECONDS : 1;
  const decimals = decimalsOf(format);
  const finest = format.includes('ss') ? 10 ** -decimals : format.includes('mm') ? 60 : DAY_SECONDS;
  const step =
    kind === 'date' ? DAY_SECONDS : Math.max(column.step ?? 0, /h/i.test(format) ? Math.min(finest, 3600) : finest);
  const precision = { decimals: kind === 'date' ? 0 : decimals };
  const dayOfMonth = column.dayOfMonth ?? (kind !== 'time' && !format.includes('D') ? 1 : undefined);
  const months = column.months ?? (tokensOf(format).includes('Q') ? [1, 4, 7, 10] : undefined);
  const grid = dayOfMonth === undefined ? evenGrid(step, decimals) : monthlyGrid(dayOfMonth, months);
  const [readMoment, writeMoment, clock] = [lenientReader(column), momentWriter(column), clockOf(column)];

  function read(text: string): number {
    const moment = readMoment(text);
    if (!moment) return Number.NaN;
    if (kind === 'date') return Math.floor(moment.seconds / DAY_SECONDS);
    return kind === 'time' ? moment.seconds : clock.localTime(moment);
  }

  const codec = orderedCodec(column, {
    noun: NOUNS[kind],
    precision,
    read,
    byRow: clock.byRow,
    span(text) {
      const isWholeDay = kind === 'timestamp' && !/\d:\d\d|\d{12}|T\d/.test(text);
      return [read(text), read(text) + (isWholeDay ? DAY_SECONDS - 10 ** -decimals : 0)];
    },
    write(value, row) {
      const nearest = nearestOn(grid, value * unit);
      const seconds = kind === 'time' ? clamp(nearest, 0, DAY_SECONDS - step) : nearest;
      return writeMoment(seconds, clock.offsetAt(seconds, row));
    },
    inside(bound, direction, strict) {
      const index = grid.indexOf(bound * unit);
      const isOn = grid.at(index) === bound * unit;
      if (isOn && !strict) return bound;
      return grid.at(direction > 0 ? index + 1 : isOn ? index - 1 : index) / unit;
    },
  });
  const grain = step > unit ? step / unit : undefined;
  if (kind === 'time' || column.whole) return { ...codec, grain };
  const heaps = new Map(column.heaps?.map((text) => [text, read(text)] as const).filter(([, at]) => !Number.isNaN(at)));
  const period = [
    monthStart(column.firstMonth, 0) ?? Number.NEGATIVE_INFINITY,
    (monthStart(column.lastMonth, 1) ?? Number.POSITIVE_INFINITY) - 1,
  ] as const;
  const timeline = { name, precision, dayLength: DAY_SECONDS / unit, step: step / unit, heaps, period };
  const parts =
    dayOfMonth === undefined
      ? withCycles(dateParts(timeline), timeline, column)
      : withCycles(undefined, timeline, column, (day) => nearestOn(grid, day * DAY_SECONDS) / DAY_SECONDS);
  return { ...codec, grain, parts };
}

function nearestOn(grid: Grid, seconds: number): number {
  const index = grid.indexOf(seconds);
  const [before, after] = [grid.at(index), grid.at(index + 1)];
  return seconds - before <= after - seconds ? before : after;
}

function evenGrid(step: number, decimals: number): Grid {
  const at = (index: number) => (decimals > 0 ? roundTo(index * step, { decimals }) : index * step);
  return {
    at,
    indexOf(seconds) {
      const index = Math.round(seconds / step);
      return at(index) > seconds ? index - 1 : index;
    },
  };
}

function monthlyGrid(dayOfMonth: number, only?: readonly number[]): Grid {
  const months = Array.from({ length: 12 }, (_, index) => index + 1).filter((month) => only?.includes(month) ?? true);
  const at = (index: number) => {
    const year = Math.floor(index / months.length);
    const month = months[index - year * months.length];
    return DAY_SECONDS * dayNumber(year, month, Math.min(dayOfMonth, daysInMonth(year, month)));
  };
  return {
    at,
    indexOf(seconds) {
      const { year, month } = calendarDate(Math.floor(seconds / DAY_SECONDS));
      const index = year * months.length + countAtMost(months, month) - 1;
      return at(index) > seconds ? index - 1 : index;
    },
  };
}

function monthStart(text: string | undefined, monthsLater: number): number | undefined {
  return text === undefined ? undefined : dayNumber(Number(text.slice(0, 4)), Number(text.slice(5)) + monthsLater, 1);
}

type Dated = DistinctValue & Moment;

const DEFAULT_FORMATS = { date: 'YYYY-MM-DD', time: 'HH:mm:ss', timestamp: 'YYYY-MM-DDTHH:mm:ss' };
const STEPS = [DAY_SECONDS, 3600, 1800, 900, 600, 300, 60];
/** A column with no more values than this, nearly all common, is learned value by value. */
const FEW_VALUES = 60;

function learnDates(
  kind: DateColumn['kind'],
  profile: Profile,
  given: Partial<DateColumn>,
  context: Context,
): Partial<DateColumn> {
  const found = given.format === undefined ? chooseSpelling(profile, given.dayFirst, context) : undefined;
  const format = given.format ?? found?.format ?? DEFAULT_FORMATS[kind] + (profile.column.storage.zone ? 'Z' : '');
  const isBirth = /(?<!Y)YY(?!Y)/.test(format) && nameSays(profile.column.name, 'birth');
  const spelling = { ...found, ...given, format, firstYear: given.firstYear ?? (isBirth ? 1930 : undefined) };
  const read = lenientReader(spelling);
  const moments = profile.values.flatMap((value): Dated[] => {
    const moment = read(value.text);
    return moment ? [{ ...value, ...moment }] : [];
  });
  if (!profile.isCommon(moments)) return spelling;
  const isOnAll = (test: (moment: Dated) => boolean) => !profile.isCommon(moments.filter((moment) => !test(moment)));
  const step = kind === 'date' ? undefined : STEPS.find((size) => isOnAll(({ seconds }) => seconds % size === 0));
  const clock = { ...spelling, ...learnOffsets(profile, moments), step };
  if (kind === 'time') return clock;

  const dateOf = ({ seconds }: Dated) => calendarDate(Math.floor(seconds / DAY_SECONDS));
  const isOnDay = (wanted: number) =>
    isOnAll((moment) => {
      const { year, month, day } = dateOf(moment);
      return day === Math.min(wanted, daysInMonth(year, month));
    });
  const usualDay = profile.usual(moments, (moment) => dateOf(moment).day) ?? 31;
  const dayOfMonth = kind === 'date' || step === DAY_SECONDS ? [31, usualDay].find(isOnDay) : undefined;
  if (dayOfMonth !== undefined) {
    const usualMonth = profile.usual(moments, (moment) => dateOf(moment).month) ?? 1;
    const every = [12, 6, 3].find((gap) => isOnAll((moment) => (dateOf(moment).month - usualMonth) % gap === 0));
    const months = every && Array.from({ length: 12 / every }, (_, i) => ((usualMonth - 1) % every) + 1 + i * every);
    return { ...clock, dayOfMonth, months: months || undefined, ...period(profile, moments) };
  }
  const common = moments.filter((moment) => profile.isCommon([moment]));
  if (common.length <= FEW_VALUES && rowsOf(common) >= 0.9 * rowsOf(moments)) return { ...clock, whole: true };

  const least = Math.max(0.01, 10 / profile.distinct) * rowsOf(moments);
  const heaps = common.filter(({ rows }) => rows >= least);
  const others = moments.filter((moment) => !heaps.includes(moment));
  return {
    ...clock,
    heaps: heaps.length > 0 ? heaps.map(({ text }) => text).sort() : undefined,
    ...period(profile, others),
  };
}

/** The first and last month that many people hold, where hardly anyone lies beyond them. */
function period(profile: Profile, moments: readonly Dated[]): Partial<DateColumn> {
  const write = momentWriter({ format: 'YYYY-MM' });
  const dated = moments.map((moment) => ({ ...moment, month: write(moment.seconds, '') }));
  const months = profile.groups(dated, ({ month }) => month).map(({ key }) => key);
  if (months.length === 0) return {};
  const [first, last] = [months.sort()[0], months[months.length - 1]];
  return {
    firstMonth: profile.isCommon(dated.filter(({ month }) => month < first)) ? undefined : first,
    lastMonth: profile.isCommon(dated.filter(({ month }) => month > last)) ? undefined : last,
  };
}

function chooseSpelling(profile: Profile, dayFirst: boolean | undefined, context: Context): DateSpelling | undefined {
  const spellings = fitWholeColumn(profile, readDates(profile)?.spellings ?? []);
  const { name } = profile.column;
  const withOrder = (order?: boolean) => spellings.find(({ format }) => dayFirstIn(format) === order);
  const [dayFirstSpelling, monthFirstSpelling] = [withOrder(true), withOrder(false)];
  if (dayFirst !== undefined && (dayFirstSpelling || monthFirstSpelling)) {
    if (withOrder(dayFirst)) return withOrder(dayFirst);
    throw new InputError(
      'table',
      `The dates in column "${name}" do not fit "dayFirst": ${dayFirst}. Change or remove it.`,
    );
  }
  if (!dayFirstSpelling || !monthFirstSpelling) return spellings[0];
  // Dates with points have the day first wherever they are in use.
  const order = context.dayFirst ?? (/D\./.test(dayFirstSpelling.format) || undefined);
  if (order !== undefined) return withOrder(order);
  throw new InputError(
    'table',
    `The dates in column "${name}" could have the day or the month first, as no number in either place is above 12. ` +
      `Say which in a schema file (\`schema\`): {"columns": [{"name": ${JSON.stringify(name)}, "dayFirst": true}]}, ` +
      'or false for the month first.',
  );
}

/** The spellings that read the most entries. The sample may lack the few dates that decide between them. */
function fitWholeColumn({ entries, codes }: Profile, spellings: readonly DateSpelling[]): readonly DateSpelling[] {
  if (spellings.length < 2) return spellings;
  const used = [...new Set(codes)].map((code) => entries.at(code) ?? '');
  const counts = spellings.map(momentReader).map((read) => used.filter((text) => read(text)).length);
  return spellings.filter((_, index) => counts[index] === Math.max(...counts));
}
