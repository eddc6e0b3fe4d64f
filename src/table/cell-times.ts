import { splitTimestamp } from './cell-types.js';
import type { Column } from './column.js';
import type { Storage, TimeUnit } from './storage.js';

export const DAY_MILLISECONDS = 86_400_000;

/** Excel stores a time of day as a time on day 0, which is one of these in its two date systems. */
const EXCEL_DAY_ZERO = /^(?:1899-12-30|1904-01-01)T(?=\d\d:)/;

const FRACTION_DIGITS: Record<TimeUnit, number> = { s: 0, ms: 3, us: 6, ns: 9 };

/** Units since 1970, exactly. A timestamp without an offset counts as UTC. */
export function timestampTicks(cell: string, unit: TimeUnit): bigint {
  const { date, time, offset = 'Z' } = splitTimestamp(cell);
  const digits = offset.replace(/\D/g, '');
  const shift = (offset[0] === '-' ? -60 : 60) * (60 * Number(digits.slice(0, 2)) + Number(digits.slice(2)));
  return BigInt(Date.parse(date) / 1000 - shift) * 10n ** BigInt(FRACTION_DIGITS[unit]) + timeTicks(time, unit);
}

/** Units since midnight. */
export function timeTicks(cell: string, unit: TimeUnit): bigint {
  const [hours, minutes, seconds = '0', fraction = ''] = cell.split(/[:.]/);
  const digits = FRACTION_DIGITS[unit];
  const whole = 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
  return BigInt(whole + fraction.padEnd(digits, '0').slice(0, digits));
}

/** Units in a duration such as `-38:15:00.250`. */
export function durationTicks(cell: string, unit: TimeUnit): bigint {
  const [, sign, hours, rest] = /^(-?)(\d+)(.*)/.exec(cell) ?? [];
  const size = 3600n * 10n ** BigInt(FRACTION_DIGITS[unit]) * BigInt(hours) + timeTicks(`0${rest}`, unit);
  return sign ? -size : size;
}

export function spellDuration(ticks: bigint, unit: TimeUnit): string {
  const perHour = 3600n * 10n ** BigInt(FRACTION_DIGITS[unit]);
  const size = ticks < 0n ? -ticks : ticks;
  return `${ticks < 0n ? '-' : ''}${size / perHour}${spellTimestamp(size % perHour, unit).slice(13)}`;
}

export function spellTimestamp(ticks: bigint, unit: TimeUnit): string {
  const digits = FRACTION_DIGITS[unit];
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const whole = new Date(1000 * Number((ticks - fraction) / perSecond)).toISOString().slice(0, -5);
  return digits === 0 ? whole : `${whole}.${String(fraction).padStart(digits, '0')}`;
}

/** Whether the cells end in seconds, which may have a fraction. */
export function hasSeconds({ type, mixed }: Storage): boolean {
  return ['time', 'timestamp', 'duration'].includes(mixed ?? type);
}

/** Drops the groups of three zeros that end every time in the column, so that it is spelled in one short format. */
export function trimFractions(column: Column): Column {
  if (!hasSeconds(column.storage)) return column;
  let { entries } = column;
  while (entries.some((cell) => cell && /:\d\d\.\d+Z?$/.test(cell))) {
    if (entries.some((cell) => cell && /:\d\d\.\d+(?<!000)Z?$/.test(cell))) break;
    entries = entries.map((cell) => cell && dropThreeZeros(cell));
  }
  return { ...column, entries };
}

/** Excel has one type for dates, times and timestamps, so all of a column's cells decide which it is. */
export function narrowExcelTimes(column: Column): Column {
  const { storage } = column;
  if ((storage.mixed ?? storage.type) !== 'timestamp') return column;
  const stamps = column.entries.filter((cell): cell is string => cell !== null && /^\d{4}-\d\d-\d\d(?:T|$)/.test(cell));
  const isTime = stamps.every((cell) => EXCEL_DAY_ZERO.test(withMidnight(cell)));
  const type = isTime ? 'time' : stamps.some((cell) => cell.includes('T')) ? 'timestamp' : 'date';
  const respell = (cell: string) =>
    isTime ? withMidnight(cell).replace(EXCEL_DAY_ZERO, '') : type === 'date' ? cell : withMidnight(cell);
  return trimFractions({
    ...column,
    storage: storage.mixed ? { type: 'text', mixed: type } : { type },
    entries: column.entries.map((cell) => cell && respell(cell)),
  });
}

/** The same for every spelling that `trimFractions` can give a cell. */
export function shortestFraction(cell: string): string {
  const shorter = dropThreeZeros(cell);
  return shorter === cell ? cell : shortestFraction(shorter);
}

/** The same for every spelling that `narrowExcelTimes` can give a cell: a date, a time, or else a timestamp. */
export function shortestExcelTime(cell: string): string {
  const short = shortestFraction(withMidnight(cell).replace(EXCEL_DAY_ZERO, ''));
  return short.replace(/^(\d{4}-\d\d-\d\d)T00:00:00$/, '$1');
}

function dropThreeZeros(cell: string): string {
  return cell.replace(/(:\d\d)(?:\.000|(\.\d+)000)(Z?)$/, '$1$2$3');
}

function withMidnight(cell: string): string {
  return cell.replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00:00.000');
}
