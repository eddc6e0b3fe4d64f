import { LANGUAGES } from '../schema/kinds/calendar.js';
import { monthNumbers } from '../schema/kinds/date-text.js';
import type { Detail, Slot } from './slots.js';

const MONTH = `(?:${[...new Set(LANGUAGES.flatMap((language) => [...monthNumbers(language).keys()]))].map(RegExp.escape).join('|')})\\.?`;
const DAY = '(?:[0-2]?\\d|3[01])';
const ORDINAL = '(?:st|nd|rd|th)?';
const ANY_DAY = '{1-28}';
export const YEAR = /^(?:19|20)\d\d$/;

/** In each, the first group is replaced. A month's name stays, as a word like any other. */
const DATES = [
  `((?:19|20)\\d\\d([-/.])[01]?\\d\\2${DAY})`,
  `(${DAY}([-/.])${DAY}\\2(?:19|20)?\\d\\d)`,
  `((?:(?:19|20)\\d\\d ?[年년] ?)?[01]?\\d ?[月월] ?${DAY} ?[日号일])`,
  `(?<=(?<!\\p{L})${MONTH} )(${DAY}${ORDINAL}(?:,? (?:19|20)\\d\\d)?)(?![:\\p{Ll}])`,
  `(${DAY}${ORDINAL})(?=\\.?[ -](?:of |de )?${MONTH}(?!\\p{L}))`,
].map((source) => new RegExp(`(?<![\\d\\p{Ll}])(?<!\\d[-/.:,])${source}(?![-/.]?\\d)`, 'giu'));

const ID_LETTER = '[\\p{Lu}\\p{Ll}\\p{Nd}_]';
/** Letters and digits, with marks between them where a digit follows, as in `MRN-0042` or `12,500.75`. */
const CODES = new RegExp(`${ID_LETTER}+(?:(?:[-/]|(?<=\\p{Nd})[.,])(?=\\p{Lu}{0,3}\\p{Nd})${ID_LETTER}+)*`, 'gu');
/** Four digits in a row, seven in all, or an amount in the ten thousands. A blood pressure is none of these. */
const LONG = /\p{Nd}{4}|(?:\p{Nd}\P{Nd}*){7}|\p{Nd}{2}[.,]\p{Nd}{3}/u;
const ROUND = /^\p{L}{0,3}[1-9]\d?[.,]?\d?(?:00|[.,]?000)+\p{L}{0,4}$/u;
/** In shorter numbers the first digit gives the size, and is kept where five people share it. */
const FEWEST_ID_DIGITS = 5;

/** The dates, ids and long numbers in a text. Spans may overlap. Years and round amounts are left to count as words. */
export function findNumbers(text: string): Detail[] {
  if (!/\p{Nd}/u.test(text)) return [];
  const at = ({ 0: found, index }: RegExpExecArray, slots: Slot[]) => ({
    start: index,
    end: index + found.length,
    slots,
  });
  const dates = DATES.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => at(match, dateSlots(match[0]))));
  const long = [...text.matchAll(CODES)].filter(([code]) => LONG.test(code) && !ROUND.test(code) && !YEAR.test(code));
  return [...dates, ...long.map((match) => at(match, numberSlots(match[0])))];
}

/** Numbers that look like this one, and then less and less so. */
export function numberSlots(number: string): Slot[] {
  if (YEAR.test(number)) return [{ pattern: '{YYYY}' }];
  const digits = number.replace(/\P{Nd}/gu, '');
  const shapeOf = (text: string) => text.replace(/\p{Nd}+/gu, (run) => anyDigits(run.length, run[0] === '0'));
  const sized = digits.length < FEWEST_ID_DIGITS ? [shapeOf(number).replace(/\{[01]-9\}/, digits[0])] : [];
  const anyLong = digits.length < FEWEST_ID_DIGITS ? [] : [anyDigits(6, false)];
  return [...sized, shapeOf(number), shapeOf(digits), ...anyLong].map((pattern) => ({ pattern }));
}

function anyDigits(count: number, mayStartWithZero: boolean): string {
  return (mayStartWithZero ? '{0-9}' : '{1-9}') + '{0-9}'.repeat(count - 1);
}

/** Dates in the same format. The first keeps the width of each part, so that it is right whether they are padded or not. */
function dateSlots(date: string): Slot[] {
  const parts = date.match(/\d+/g) ?? [];
  if (/^\d+\p{L}*(?:,? \d{4})?$/u.test(date)) {
    const pattern = date
      .replace(/\d{4}$/, '{YYYY}')
      .replace(/^\d+/, ANY_DAY)
      .replace(/st|nd|rd/, 'th');
    return [{ pattern }, { pattern: ANY_DAY }];
  }
  const hasShortYear = parts.length === 3 && parts.every(({ length }) => length < 4);
  const patternWith = (rangeOf: (part: string) => string) =>
    date.replace(/\d+/g, (part, at) => {
      const isYear = part.length === 4 || (hasShortYear && at + part.length === date.length);
      return `{${isYear ? 'Y'.repeat(part.length) : rangeOf(part)}}`;
    });
  // Of `03/04/2021` nobody knows the order, so both parts get numbers that would do for a month.
  const alike = (part: string) => (+part > 12 ? '13-28' : +part > 9 ? '10-12' : part.length > 1 ? '01-09' : '1-9');
  const patterns = [patternWith(alike), patternWith(() => '1-12'), '{YYYY}-{01-12}-{01-28}'];
  return patterns.map((pattern) => ({ pattern }));
}
