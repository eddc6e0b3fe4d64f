// A sheet stores dates, times, durations and codes as numbers. Only a cell's format tells them apart.
import type { CellType } from '../../../table/builder.js';
import { DAY_MILLISECONDS, spellDuration } from '../../../table/cell-times.js';
import { dayOfSerial, END_SERIAL } from './serial-days.js';

export type NumberFormat =
  | { readonly shows: 'number' | 'date' | 'clock' | 'duration' }
  /** A whole number padded with zeros, as in `00000` or `000-00-0000`. */
  | { readonly shows: 'code'; readonly pattern: string };

export interface TypedCell {
  readonly cell: string;
  readonly type: CellType;
}

/** The formats that a file need not spell out (ECMA-376, 18.8.30), with those of East Asia and Thailand. */
const BUILT_IN = {
  duration: [46, 79],
  clock: [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80],
  date: [
    14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74, 77, 81,
  ],
} as const;
/** Shown without a year, fewer days than this are a duration, and more are a timestamp after 1927. */
const LONGEST_DURATION = 10_000;

export function numberFormat(id: number, code?: string): NumberFormat {
  if (code === undefined) {
    const kinds = Object.keys(BUILT_IN) as (keyof typeof BUILT_IN)[];
    return { shows: kinds.find((kind) => BUILT_IN[kind].some((known) => known === id)) ?? 'number' };
  }
  if (/^0[-0\\]*0$/.test(code)) return { shows: 'code', pattern: code.replaceAll('\\', '') };
  const bare = code.toLowerCase().replace(/"[^"]*"|[\\_*]./g, ' ');
  if (/\[(?:h+|m+|s+)\]/.test(bare)) return { shows: 'duration' };
  // Colours, locales, conditions and fractions of a second say nothing of the kind.
  const sections = bare.replace(/\[[^\]]*\]|(?<=s)[.,]0+|am\/pm|a\/p/g, '').split(';');
  const parts = sections.find((section) => /[ymdhs]/.test(section) && !/[0#?]|(?![ymdhsegab])[a-z]/.test(section));
  if (parts === undefined) return { shows: 'number' };
  return { shows: /[hs]/.test(parts) && !/[yeb]/.test(parts) ? 'clock' : 'date' };
}

/** Dates and times are all timestamps here, and a time of day is on day 0. `narrowExcelTimes` tells them apart. */
export function numberCell(value: number, format: NumberFormat | undefined, date1904: boolean): TypedCell {
  if (format?.shows === 'code' && Number.isSafeInteger(value) && value >= 0)
    return { cell: spellCode(value, format.pattern), type: 'string' };
  if (!format || format.shows === 'number' || format.shows === 'code' || Math.abs(value) >= END_SERIAL)
    return { cell: String(value), type: Number.isSafeInteger(value) ? 'integer' : 'float' };
  const milliseconds = Math.round(value * DAY_MILLISECONDS);
  const days = Math.floor(milliseconds / DAY_MILLISECONDS);
  const isClock = format.shows === 'clock';
  if (format.shows === 'duration' || (isClock && days !== 0 && days < LONGEST_DURATION))
    return { cell: spellDuration(BigInt(milliseconds), 'ms'), type: 'duration' };
  const day = dayOfSerial(days, date1904 && !(isClock && days === 0));
  return timestampCell(milliseconds + (day - days) * DAY_MILLISECONDS);
}

/** A date, a time or both in ISO 8601, as strict workbooks store them. */
export function isoCell(text: string): TypedCell {
  if (/^T?\d\d:/.test(text)) return isoCell(`1899-12-30T${text.replace('T', '')}`);
  return timestampCell(Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text));
}

function timestampCell(milliseconds: number): TypedCell {
  return { cell: new Date(milliseconds).toISOString().replace(/(?:T00:00:00\.000)?Z$/, ''), type: 'timestamp' };
}

function spellCode(value: number, pattern: string): string {
  const places = pattern.replaceAll('-', '').length;
  const digits = [...String(value).padStart(places, '0')];
  const overflow = digits.splice(0, digits.length - places).join('');
  return overflow + pattern.replace(/0/g, () => digits.shift() ?? '');
}
