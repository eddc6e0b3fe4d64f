import type { Random } from '../../math/random.js';
import { DAY_SECONDS, dayNumber } from '../../schema/kinds/calendar.js';
import { dayFirstIn, readDates } from '../../schema/kinds/date-format.js';
import { type DateSpelling, momentWriter } from '../../schema/kinds/date-text.js';
import { type Numeral, splitNumeral } from '../../schema/kinds/number-text.js';
import { patternSequence } from '../../schema/kinds/pattern-sequence.js';
import { wordCount } from '../../schema/kinds/text.js';
import { Profile } from '../../schema/profile.js';

/** How a cell looks, so coarsely that most cells of a column look alike. */
type Outline = { dates: readonly DateSpelling[] } | { words: number } | { pattern: string };

const LONGEST_CODE = 100;
const PACKED_DATE = /^(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:T?\d{6}Z?)?$/;
/** Labels that are made of words repeat this often among stand-ins, which makes them categories unless they are long. */
const REPEATS = 4;

/** Makes a function that gives a cell's outline as a key. The key depends on that cell alone. */
export function outliner(): (cell: string) => string {
  const known = new Map<string, Outline | undefined>();
  const asDate = (text: string) => {
    const plain = withPlainDigits(text);
    return (known.has(plain) ? known : known.set(plain, datesOf(plain))).get(plain);
  };
  return (cell) => {
    const text = cell.trim();
    if (text.length > LONGEST_CODE) return JSON.stringify(otherOutline(text));
    const numeral = splitNumeral(text, '.') ?? splitNumeral(text, ',');
    const mayBeDate = numeral ? numeral.unit !== '' || PACKED_DATE.test(text) : /\d/.test(text);
    return JSON.stringify((mayBeDate && asDate(text)) || (numeral ? numberOutline(text, numeral) : otherOutline(text)));
  };
}

/** Makes a function that gives made-up cells of an outline, by their number. */
export function cellsLike(key: string, random: Random): (index: number) => string {
  const outline: Outline = JSON.parse(key);
  if ('pattern' in outline) return patternSequence(outline.pattern, random);
  if ('words' in outline) {
    const wordsAt = patternSequence(Array(outline.words).fill('[A-Z][a-z]{5}').join(' '), random);
    return (index) => wordsAt(Math.floor(index / REPEATS));
  }
  const orders = outline.dates.map(({ format }) => dayFirstIn(format));
  const firstDay = orders.includes(true) && orders.includes(false) ? 1 : 13;
  const write = momentWriter(outline.dates[0]);
  return () => {
    const day = dayNumber(2001 + random.integer(24), 1 + random.integer(12), firstDay + random.integer(12));
    return write((day + random.uniform()) * DAY_SECONDS, 'Z');
  };
}

/** Keeps of each number only what it could be in a date, so that few cells have to be read as dates. */
function withPlainDigits(text: string): string {
  return text.replace(/\d+/g, (run, at: number) => {
    if (run.length === 4 || PACKED_DATE.test(run)) return '20201125111111'.slice(0, run.length);
    const isInTime = text[at - 1] === ':' || text[at + run.length] === ':';
    if (run.length !== 2 || isInTime || Number(run) <= 12) return '1'.repeat(run.length);
    return Number(run) <= 31 ? '25' : '85';
  });
}

function datesOf(text: string): Outline | undefined {
  const column = { name: '', storage: { type: 'text' }, entries: [text], codes: Uint32Array.of(0) } as const;
  const readings = readDates(new Profile(column, { ids: Int32Array.of(0), count: 1 }, 1, 1));
  return readings && { dates: readings.spellings };
}

function numberOutline(text: string, { frame, whole, fraction, exponent }: Numeral): Outline {
  const [before, after] = frame.split('#').map(literal);
  const groupMark = /\D/.exec(whole)?.[0];
  const decimalMark = text[frame.indexOf('#') + whole.length];
  const places = fraction.length <= 4 ? fraction.length : fraction.length <= 8 ? 8 : 12;
  const last = /^0+$/.test(fraction) && places === 1 ? '0' : '[1-9]';
  const decimals = places === 0 ? '' : decimalMark + '[0-9]'.repeat(places - 1) + last;
  const power = exponent.replace(/\d/g, '0').replace(/0$/, '[1-9]');

  const mayBeCode = places === 0 && (/^0\d|\d{8}/.test(whole) || /\p{L}[-_/]?$/u.test(before));
  let digits = '[1-9][0-9]{2}';
  if (groupMark) digits += `${groupMark}[0-9]{3}`;
  else if (exponent) digits = '[1-9]';
  // Only some numbers with three decimals could be thousands instead.
  else if (places === 3 && !/^[1-9]\d{0,2}$/.test(whole)) digits = '0';
  else if (mayBeCode) digits = (whole[0] === '0' ? '0' : '[1-9]') + '[0-9]'.repeat(whole.length - 1);
  return { pattern: before + digits + decimals + power + after };
}

function otherOutline(text: string): Outline {
  const isShort = text.length <= LONGEST_CODE;
  if (isShort && /^\S+@\S+\.\p{L}{2,}$/u.test(text)) return { pattern: '[a-z]{8}@example.org' };
  if (/^(?:https?:\/\/|www\.)\S+$/i.test(text)) return { pattern: 'https://example.org/[a-z]{8}' };
  if (!isShort || !/\d/.test(text) || (/\s/.test(text) && /[\p{Ll}\p{Lo}]/u.test(text))) {
    const words = wordCount(text);
    return { words: words === 1 ? 1 : words < 6 ? 2 : 8 };
  }
  const isHex = /^[\da-f-]{16,}$/i.test(text) && /[a-f]/i.test(text);
  const pattern = text.replace(/[\p{L}\p{N}]+|./gsu, (run) => {
    if (!/[\p{L}\p{N}]/u.test(run)) return literal(run);
    if (isHex) return `[0-9a-f]{${run.length}}`;
    if (!/^\p{L}*\d*$/u.test(run)) return `[0-9A-Z]{${run.length}}`;
    return run.replace(/\p{L}|\d/gu, (sign) => (/\d/.test(sign) ? '[0-9]' : /\p{Lu}/u.test(sign) ? '[A-Z]' : '[a-z]'));
  });
  return { pattern };
}

function literal(text: string): string {
  return text.replace(/[[\]{}\\]/g, '\\$&');
}
