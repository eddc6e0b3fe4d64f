import { z } from 'zod';
import { clamp } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { Codec } from '../codec.js';
import { roundTo } from '../feature.js';
import { calendarDate, DAY_SECONDS, dayNumber, daysInMonth, LANGUAGES } from './calendar.js';
import { lenientReader } from './date-format.js';
import { learnDates } from './date-learn.js';
import { clockOf, offsetFields } from './date-offsets.js';
import { dateParts } from './date-parts.js';
import { decimalsOf, momentWriter, tokensOf } from './date-text.js';
import { columnFields, type Kind, otherMissingField } from './kind.js';
import { orderedCodec } from './ordered.js';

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
  step: z.int().min(1).max(DAY_SECONDS).optional().describe('Times are multiples of this many seconds.'),
  dayOfMonth: z.int().min(1).max(31).optional().describe('Every date is on this day; 31 is the last of any month.'),
  months: z.array(z.int().min(1).max(12)).min(1).optional().describe('With dayOfMonth, the only months with dates.'),
  whole: z.boolean().optional().describe('Learned as one number, not as week, weekday and time of day.'),
  heaps: z.array(z.string()).optional().describe('Dates that many rows hold, such as 9999-12-31.'),
  firstMonth: month.optional().describe('The month in which the period of the table starts.'),
  lastMonth: month.optional().describe('The month in which it ends.'),
};

export const dateShape = z.strictObject({ kind: z.literal('date'), ...fields });
export const timeShape = z.strictObject({ kind: z.literal('time'), ...fields });
export const timestampShape = z.strictObject({ kind: z.literal('timestamp'), ...fields });

export type DateColumn = z.infer<typeof dateShape | typeof timeShape | typeof timestampShape>;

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
      const index = grid.indexOf(value * unit);
      const [before, after] = [grid.at(index), grid.at(index + 1)];
      const nearest = value * unit - before <= after - value * unit ? before : after;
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
  if (kind === 'time' || column.whole || dayOfMonth !== undefined) return { ...codec, grain };
  const heaps = new Map(column.heaps?.map((text) => [text, read(text)] as const).filter(([, at]) => !Number.isNaN(at)));
  const period = [
    monthStart(column.firstMonth, 0) ?? Number.NEGATIVE_INFINITY,
    (monthStart(column.lastMonth, 1) ?? Number.POSITIVE_INFINITY) - 1,
  ] as const;
  const parts = dateParts({ name, precision, dayLength: DAY_SECONDS / unit, step: step / unit, heaps, period });
  return { ...codec, grain, parts };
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
