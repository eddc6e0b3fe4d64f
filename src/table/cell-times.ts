import { splitTimestamp } from './cell-types.js';
import type { Column } from './column.js';
import type { Storage, TimeUnit } from './storage.js';

export const DAY_MILLISECONDS = 86_400_000;

/** Excel stores a time of day as a time on day 0. */
const EXCEL_DAY_ZERO = /^1899-12-30T(?=\d\d:)/;
/** A duration as the reader of workbooks spells it. */
const EXCEL_DURATION = /^-?\d+:\d\d:\d\d\.\d{3}$/;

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

/** Gives one spelling to times that `trimFractions` has shortened part by part. */
export function alignFractions(column: Column): Column {
  if (!hasSeconds(column.storage)) return column;
  const seconds = /(:\d\d:\d\d)(?:\.((?:\d{3})+))?(Z?)$/;
  const digits = column.entries.reduce((most, cell) => Math.max(most, seconds.exec(cell ?? '')?.[2]?.length ?? 0), 0);
  if (digits === 0) return column;
  const pad = (_: string, whole: string, fraction = '', zone = '') => `${whole}.${fraction.padEnd(digits, '0')}${zone}`;
  return { ...column, entries: column.entries.map((cell) => cell?.replace(seconds, pad) ?? null) };
}

/**
 * Excel has one type for dates, times and timestamps, so all of a column's cells decide which it is. Times of day among
 * durations are durations.
 */
export function narrowExcelTimes(column: Column): Column {
  const { mixed, type: whole } = column.storage;
  if ((mixed ?? whole) !== 'timestamp' && (mixed ?? whole) !== 'duration') return column;
  const cells = column.entries.filter((cell) => cell !== null);
  const stamps = cells.filter((cell) => /^\d{4}-\d\d-\d\d(?:T|$)/.test(cell));
  const durations = cells.filter((cell) => EXCEL_DURATION.test(cell));
  const isTime = stamps.every((cell) => EXCEL_DAY_ZERO.test(withMidnight(cell)));
  const dated = stamps.some((cell) => cell.includes('T')) ? 'timestamp' : 'date';
  const type = !isTime ? dated : durations.length > 0 ? 'duration' : 'time';
  const respell = (cell: string) => {
    if (!isTime) return type === 'date' ? cell : withMidnight(cell);
    const time = withMidnight(cell).replace(EXCEL_DAY_ZERO, '');
    return type === 'duration' && time !== cell ? time.replace(/^0(?=\d:)/, '') : time;
  };
  const isPure = !mixed || (type === 'duration' && stamps.length + durations.length === cells.length);
  return trimFractions({
    ...column,
    storage: isPure ? { type } : { type: 'text', mixed: type },
    entries: column.entries.map((cell) => cell && respell(cell)),
  });
}

/** The same for every spelling that `trimFractions` can give a cell. */
export function shortestFraction(cell: string): string {
  const shorter = dropThreeZeros(cell);
  return shorter === cell ? cell : shortestFraction(shorter);
}

/** The same for every spelling that `narrowExcelTimes` can give a cell: a date, a time, a duration or a timestamp. */
export function shortestExcelTime(cell: string): string {
  const short = shortestFraction(withMidnight(cell).replace(EXCEL_DAY_ZERO, ''));
  return short.replace(/^(\d{4}-\d\d-\d\d)T00:00:00$/, '$1').replace(/^\d:\d\d:\d\d(?:\.\d+)?$/, '0$&');
}

function dropThreeZeros(cell: string): string {
  return cell.replace(/(:\d\d)(?:\.000|(\.\d+)000)(Z?)$/, '$1$2$3');
}

function withMidnight(cell: string): string {
  return cell.replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00:00.000');
}
