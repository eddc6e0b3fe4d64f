import { clamp } from '../../math/arrays.js';
import {
  calendarDate,
  calendarNames,
  DAY_SECONDS,
  dayNumber,
  daysInMonth,
  type Language,
  type NameToken,
  weekdayOf,
} from './calendar.js';

/** How a column spells its dates and times. */
export interface DateSpelling {
  /** Such as `DD/MM/YYYY HH:mm`. Letters that are no token, and anything in square brackets, stand for themselves. */
  readonly format: string;
  readonly language?: Language;
  readonly upperCase?: boolean;
  /** The earliest year that two digits can mean. */
  readonly firstYear?: number;
}

/** What a clock on the wall showed, in seconds since 1970 (or since midnight), and the offset written after it. */
export interface Moment {
  readonly seconds: number;
  readonly offset?: string;
}

export const OFFSET = 'Z|UTC|GMT|[-+]\\d\\d(?::?\\d\\d)?';
const TOKEN = /(\[[^\]]*\]|YYYY|YY|Q|M{1,4}|Do|DD?|d{3,4}|HH?|hh?|mm|ss|[.,][SF]+|[AaZ])/;
const DEFAULT_FIRST_YEAR = 1950;
const LIMITS = [dayNumber(1, 1, 1) * DAY_SECONDS, dayNumber(10_000, 1, 1) * DAY_SECONDS - 1];
const TWO_DIGITS = Array.from({ length: 100 }, (_, value) => String(value).padStart(2, '0'));

export function tokensOf(format: string): string[] {
  return format.split(TOKEN).filter((_, index) => index % 2 === 1);
}

/** The decimals of a second that a format shows. A float holds no more than six beside the date. */
export function decimalsOf(format: string): number {
  const fraction = tokensOf(format).find((token) => /^[.,]/.test(token));
  return fraction ? Math.min(6, fraction.length - 1) : 0;
}

/** Reads valid dates in the format. Padding, case and the length of a fraction of a second may differ from it. */
export function momentReader(spelling: DateSpelling): (text: string) => Moment | undefined {
  const { format, language = 'en', firstYear = DEFAULT_FIRST_YEAR } = spelling;
  const pieces = format.split(TOKEN);
  const isPacked = /YM|MD|Hm|DM/.test(format.replace(/M{3,}/, ' '));
  const places: Record<string, number> = {};
  let groups = 0;
  const group = (field: string, pattern: string) => {
    places[field] = ++groups;
    return `(${pattern})`;
  };
  const source = pieces.map((piece, index) => {
    if (index % 2 === 0 || piece[0] === '[') return literalPattern(index % 2 === 0 ? piece : piece.slice(1, -1));
    if (piece[0] === 'Y') return group(piece, `\\d{${piece.length}}`);
    if (piece.startsWith('MMM')) return group('MMM', '\\p{L}{3,}');
    if (piece[0] === 'd') return '[\\p{L}-]+';
    if (piece === 'Do') return `${group('D', '\\d\\d?')}(?:st|nd|rd|th)`;
    if (piece === 'ss') return `${group('s', '\\d\\d')}(?:[.,]${group('S', '\\d+')})?`;
    if (/^[.,]/.test(piece)) return '';
    if (piece === 'Q') return group('Q', '[1-4]');
    if (piece === 'Z') return group('Z', OFFSET);
    if (piece.toLowerCase() === 'a') return group('A', '[ap]m');
    // Without marks, only a number that comes first can do without its zero.
    return group(piece[0].replace('h', 'H'), (isPacked && groups > 0) || piece === 'mm' ? '\\d\\d' : '\\d\\d?');
  });
  const pattern = new RegExp(`^\\s*${source.join('')}\\s*$`, 'iu');
  const months = places.MMM ? monthNumbers(language) : undefined;
  const { YYYY, YY, Q, MMM, M, D, H, m, s, S, A, Z } = places;

  return (text) => {
    const match = pattern.exec(text);
    if (!match) return undefined;
    const year = YYYY ? +match[YYYY] : YY ? firstYear + ((+match[YY] - (firstYear % 100) + 100) % 100) : 1970;
    const named = months && (months.get(match[MMM].toLowerCase()) ?? 0);
    const month = named ?? (M ? +match[M] : Q ? 3 * +match[Q] - 2 : 1);
    const day = D ? +match[D] : 1;
    let hour = H ? +match[H] : 0;
    const minute = m ? +match[m] : 0;
    const second = s ? +match[s] : 0;
    if (year < 1 || month < 1 || month > 12 || day < 1 || (day > 28 && day > daysInMonth(year, month)))
      return undefined;
    if (hour > (A ? 12 : 23) || minute > 59 || second > 59) return undefined;
    if (A) hour = (hour % 12) + (/p/i.test(match[A]) ? 12 : 0);
    const fraction = S && match[S] ? Number(`0.${match[S].slice(0, 6)}`) : 0;
    const seconds = dayNumber(year, month, day) * DAY_SECONDS + 3600 * hour + 60 * minute + second + fraction;
    return { seconds, offset: Z ? match[Z] : undefined };
  };
}

interface Fields {
  readonly days: number;
  readonly date: ReturnType<typeof calendarDate>;
  /** Whole seconds since midnight. */
  readonly time: number;
  readonly microseconds: number;
  readonly offset: string;
}

export function momentWriter(spelling: DateSpelling): (seconds: number, offset: string) => string {
  const writers = spelling.format
    .split(TOKEN)
    .flatMap((piece, index) => (index % 2 === 1 ? [tokenWriter(piece, spelling)] : piece ? [() => piece] : []));
  const ticks = 10 ** decimalsOf(spelling.format);
  return (value, offset) => {
    const seconds = clamp(value, LIMITS[0], LIMITS[1]);
    const whole = Math.floor(seconds);
    const days = Math.floor(whole / DAY_SECONDS);
    const microseconds = Math.min(ticks - 1, Math.round((seconds - whole) * ticks)) * (1e6 / ticks);
    const fields = { days, date: calendarDate(days), time: whole - days * DAY_SECONDS, microseconds, offset };
    let text = '';
    for (const write of writers) text += write(fields);
    return text;
  };
}

function tokenWriter(token: string, { language = 'en', upperCase }: DateSpelling): (fields: Fields) => string {
  const digits = (value: number) => (token.length === 2 ? TWO_DIGITS[value] : String(value));
  if (/^(?:MMM|ddd)/.test(token)) {
    const names = calendarNames(language, token as NameToken).map((name) => (upperCase ? name.toUpperCase() : name));
    return ({ date, days }) => names[token[0] === 'M' ? date.month - 1 : weekdayOf(days)];
  }
  if (token === 'YYYY') return ({ date }) => TWO_DIGITS[Math.floor(date.year / 100)] + TWO_DIGITS[date.year % 100];
  if (token === 'Do') return ({ date }) => ordinal(date.day);
  const writers: Record<string, (fields: Fields) => string> = {
    '[': () => token.slice(1, -1),
    Y: ({ date }) => TWO_DIGITS[date.year % 100],
    Q: ({ date }) => String(Math.ceil(date.month / 3)),
    M: ({ date }) => digits(date.month),
    D: ({ date }) => digits(date.day),
    H: ({ time }) => digits(Math.floor(time / 3600)),
    h: ({ time }) => digits(Math.floor(time / 3600) % 12 || 12),
    m: ({ time }) => TWO_DIGITS[Math.floor(time / 60) % 60],
    s: ({ time }) => TWO_DIGITS[time % 60],
    A: ({ time }) => (time < DAY_SECONDS / 2 ? 'AM' : 'PM'),
    a: ({ time }) => (time < DAY_SECONDS / 2 ? 'am' : 'pm'),
    Z: ({ offset }) => offset,
  };
  return writers[token[0]] ?? (({ microseconds }) => writeFraction(token, microseconds));
}

/** `.SSS` always has its three digits; `.FFF` drops zeros at the end, and then a bare point. */
function writeFraction(token: string, microseconds: number): string {
  const places = token.length - 1;
  const text = token[0] + String(microseconds).padStart(6, '0').slice(0, places).padEnd(places, '0');
  return token[1] === 'S' ? text : text.replace(/[.,]?0+$/, '');
}

export function ordinal(day: number): string {
  return day + ((day < 11 || day > 13 ? ['th', 'st', 'nd', 'rd'][day % 10] : undefined) ?? 'th');
}

function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+');
}

/** Long names, short names, and the three-letter forms that many programs write whatever the language. */
export function monthNumbers(language: Language): Map<string, number> {
  const long = calendarNames(language, 'MMMM');
  const lists = [long.map((name) => name.slice(0, 3)), calendarNames(language, 'MMM'), long];
  const numbers = new Map(
    lists.flatMap((names) => names.map((name, index) => [name.toLowerCase(), index + 1] as const)),
  );
  return numbers.set('sept', 9);
}
