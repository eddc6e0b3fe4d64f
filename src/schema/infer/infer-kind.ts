import { booleanLabels } from '../kinds/boolean.js';
import { readDates } from '../kinds/date-format.js';
import { countingStart, countsUp } from '../kinds/identifier.js';
import type { Context } from '../kinds/kind.js';
import { type NumberValue, readNumbers } from '../kinds/number-format.js';
import { type Detail, detailOf } from '../kinds/personal-detect.js';
import { wordCount } from '../kinds/text.js';
import { nameSays } from '../name-hints.js';
import { type Profile, rowsOf } from '../profile.js';
import type { KindName } from '../schema.js';

/** A column's kind, and why. The reason goes into model files, so it holds no count and no cell. */
export interface Decision {
  readonly kind: KindName;
  readonly reason: string;
  readonly detail?: Detail;
}

type Rung = (profile: Profile, context: Context) => Decision | undefined | Promise<Decision | undefined>;

/** Values are near-unique where there are this many distinct ones for each person who holds one. */
export const NEAR_UNIQUE = 0.9;

/** The first rung that recognises a column decides its kind. What none recognises is a category. */
const LADDER: readonly Rung[] = [tooSparse, booleans, dates, personalDetails, identifiers, numbers, freeText];

export async function decideKind(profile: Profile, context: Context): Promise<Decision> {
  for (const rung of LADDER) {
    const decision = await rung(profile, context);
    if (decision) return decision;
  }
  return { kind: 'category', reason: 'labels that repeat' };
}

const TYPED_KINDS: Partial<Record<string, KindName>> = {
  boolean: 'boolean',
  integer: 'integer',
  float: 'decimal',
  decimal: 'decimal',
  date: 'date',
  time: 'time',
  timestamp: 'timestamp',
};

/** What a handful of people hold must not shape the schema, not even its kinds. */
function tooSparse(profile: Profile): Decision | undefined {
  if (profile.isCommon(profile.values)) return undefined;
  return { kind: TYPED_KINDS[profile.column.storage.type] ?? 'category', reason: 'empty, or nearly so' };
}

function booleans(profile: Profile): Decision | undefined {
  return booleanLabels(profile) && { kind: 'boolean', reason: 'two values that mean no and yes' };
}

function dates(profile: Profile): Decision | undefined {
  const { spellings: [spelling] = [], share = 0 } = readDates(profile) ?? {};
  if (!spelling) return undefined;
  const { format } = spelling;
  // Other numbers and codes can pass for dates such as 20240305, 2024-03 or 10-11-12, but not all of a column's can.
  const isDoubtful = /YM/.test(format) || !/YYYY.*D|D.*YYYY|MMM|Y.*:/.test(format);
  const isMostlyWords = profile.share((text) => !/\d/.test(text)) + share >= 0.95 && share >= 0.1;
  if (!isMostlyWords && share < (isDoubtful ? 0.95 : 0.6)) return undefined;
  if (/YM/.test(format) && nameSays(profile.column.name, 'id') && profile.uniqueness >= NEAR_UNIQUE) return undefined;
  if (!format.includes('Y')) return { kind: 'time', reason: 'times of day' };
  return /h/i.test(format) ? { kind: 'timestamp', reason: 'dates with times' } : { kind: 'date', reason: 'dates' };
}

const DETAIL_WORDS: Record<Detail, string> = {
  fullName: "people's names",
  firstName: 'given names',
  lastName: 'surnames',
  userName: 'user names',
  email: 'e-mail addresses',
  phone: 'phone numbers',
  address: 'street addresses',
  ip: 'IP addresses',
  url: 'web addresses',
};

async function personalDetails(profile: Profile): Promise<Decision | undefined> {
  const detail = await detailOf(profile);
  return detail && { kind: 'personal', detail, reason: `looks like ${DETAIL_WORDS[detail]}` };
}

function identifiers(profile: Profile, context: Context): Decision | undefined {
  const { name } = profile.column;
  const because = (reason: string) => ({ kind: 'identifier', reason }) as const;
  const mostly = (pattern: RegExp) => profile.roughShare((text) => pattern.test(text)) >= 0.8;
  const isNumbered = (nameSays(name, 'document') || nameSays(name, 'subjectId')) && !nameSays(name, 'measure');
  if (isNumbered && mostly(/^(?!\d+\.\d*[1-9]$)(?=.*\d).{5}/))
    return because("named and shaped like a person's number");
  if (profile.distinct < 5 || profile.uniqueness < NEAR_UNIQUE) return undefined;
  if (!mostly(/^\d+(?:\.0)?$/)) {
    const isNumber = rowsOf(readNumbers(profile, context).items) >= 0.5 * rowsOf(profile.values);
    const isCode = mostly(/^(?=.*\d)\S{1,200}$|^[\dA-Z][-\dA-Z ]*\d[-\dA-Z ]*$|^[A-Z]{2,10}$/);
    return !isNumber && (isCode || (nameSays(name, 'id') && mostly(/^\S+$/)))
      ? because('codes that hardly repeat')
      : undefined;
  }
  const isMeasure = nameSays(name, 'measure');
  const isYears = mostly(/^(?:1[89]|20)\d\d$/);
  if (countsUp(profile) && !isMeasure && (!isYears || nameSays(name, 'id'))) return because('counts the rows');
  const width = profile.usual(profile.values, ({ text }) => text.length) ?? 0;
  const atWidth = profile.roughShare((text) => text.length === width);
  // `order_number` and `staff_number` differ in that counts come in many sizes.
  const isNamed =
    nameSays(name, 'id') && !nameSays(name, 'count') && (nameSays(name, 'code') || (!isMeasure && atWidth >= 0.7));
  if (isNamed || nameSays(name, 'rowNumber')) {
    return because('named like an identifier, and hardly repeats');
  }
  if (!isMeasure && profile.distinct >= 100 && countingStart(profile) !== undefined) return because('numbers the rows');
  if (
    hasCodeDigits(profile, readNumbers(profile, context).items) ||
    nameSays(name, 'code') ||
    nameSays(name, 'codeList')
  ) {
    return because('digits that are a code, and hardly repeat');
  }
  const isFixedWidth = width >= 8 && atWidth >= 0.95;
  const isEpoch = mostly(/^1\d{9}(?:\d{3})?$/);
  return isFixedWidth && !isMeasure && !isEpoch ? because('long numbers of one length that hardly repeat') : undefined;
}

function numbers(profile: Profile, context: Context): Decision | undefined {
  const { name } = profile.column;
  const { items } = readNumbers(profile, context);
  if (!profile.isCommon(items)) return undefined;
  const numeric = new Set(items.map(({ text }) => text));
  const words = profile.values.filter(({ text }) => !numeric.has(text));
  const share = rowsOf(items) / rowsOf(profile.values);
  const hasWords = profile.isCommon(words);
  const ratio = items.length / words.length;
  if (hasWords && share < 0.95 && !(share >= 0.5 && ratio >= 2) && !(items.length >= 10 && ratio >= 3))
    return undefined;

  const hasFractions = profile.isCommon(items.filter(({ places }) => places > 0));
  const lettered = words.filter(({ text }) => /^[A-Z]{1,2}\d|^\d+[A-Z]$/.test(text));
  const isNamedCode = (nameSays(name, 'code') || nameSays(name, 'codeList')) && !nameSays(name, 'count');
  const isBare = items.every(({ unit }) => unit === '');
  if (
    hasCodeDigits(profile, items) ||
    (lettered.length >= 3 && profile.isCommon(lettered)) ||
    (isNamedCode && isBare && (!hasFractions || nameSays(name, 'codeList')) && profile.uniqueness < NEAR_UNIQUE)
  ) {
    return { kind: 'category', reason: 'numbers that are codes, not amounts' };
  }
  const reason = `${hasFractions ? 'numbers with decimals' : 'whole numbers'}${hasWords ? ', with some words among them' : ''}`;
  return { kind: hasFractions ? 'decimal' : 'integer', reason };
}

/** Leading zeros, or more digits than a float holds: either way the digits have to stay as they are. */
function hasCodeDigits(profile: Profile, items: readonly NumberValue[]): boolean {
  const isTooLong = ({ value, digits, fraction, exponent }: NumberValue) =>
    digits > 15 && fraction + exponent === '' && Math.abs(value) >= 1e15;
  return profile.isCommon(items.filter((item) => (/^0\d/.test(item.whole) && item.unit === '') || isTooLong(item)));
}

function freeText(profile: Profile): Decision | undefined {
  if (profile.distinct < 5) return undefined;
  const hasWords = (count: number) => profile.roughShare((text) => wordCount(text) >= count) >= 0.3;
  const least =
    (nameSays(profile.column.name, 'notes') && hasWords(2)) || hasWords(6) ? 0.2 : hasWords(3) ? 0.6 : NEAR_UNIQUE;
  if (profile.uniqueness < least) return undefined;
  return { kind: 'text', reason: least < NEAR_UNIQUE ? 'free text' : 'text that hardly repeats and is not understood' };
}
