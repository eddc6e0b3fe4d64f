import { quantile } from '../../math/sorting.js';
import { findContacts } from '../details/find-details.js';
import { Lexicon } from '../details/lexicon.js';
import { sortOfLabels } from '../details/name-columns.js';
import { holdsPersonIds, mayHoldPersonIds, USUAL_WIDTH_SHARE } from '../details/person-ids.js';
import { booleanLabels } from '../kinds/boolean.js';
import { readDates } from '../kinds/date-format.js';
import { holdsDurations } from '../kinds/duration.js';
import { countingStart, countsUp } from '../kinds/identifier.js';
import type { Context } from '../kinds/kind.js';
import { type NumberValue, readNumbers } from '../kinds/number-format.js';
import { type Detail, detailOf } from '../kinds/personal-detect.js';
import { wordCount } from '../kinds/text.js';
import { type Hint, nameSays } from '../name-hints.js';
import { type Profile, rowsOf } from '../profile.js';
import type { KindName } from '../schema.js';

/** A column's kind, and why. The reason goes into model files, so it holds no count and no cell. */
export interface Decision {
  readonly kind: KindName;
  readonly reason: string;
  readonly detail?: Detail;
}

type Recogniser = (profile: Profile, context: Context) => Decision | undefined | Promise<Decision | undefined>;

/** Values are near-unique where there are this many distinct ones for each person who holds one. */
export const NEAR_UNIQUE = 0.9;
/** Shares of a column's rows. Real columns have stray cells, so no test asks for all of them. */
const MOST = 0.8;
const NEARLY_ALL = 0.95;
/** With fewer distinct values, being unique says nothing. */
const LEAST_DISTINCT = 5;

/** The first that recognises a column decides its kind. What none recognises is a category. */
const RECOGNISERS: readonly Recogniser[] = [
  tooSparse,
  booleans,
  durations,
  dates,
  personalDetails,
  identifiers,
  staffNumbers,
  numbers,
  freeText,
];

export async function decideKind(profile: Profile, context: Context): Promise<Decision> {
  for (const recognise of RECOGNISERS) {
    const decision = await recognise(profile, context);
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
  duration: 'duration',
};

/** What a handful of people hold must not shape the schema, not even its kinds. */
function tooSparse(profile: Profile): Decision | undefined {
  if (profile.isCommon(profile.values)) return undefined;
  return { kind: TYPED_KINDS[profile.column.storage.type] ?? 'category', reason: 'empty, or nearly so' };
}

function booleans(profile: Profile): Decision | undefined {
  return booleanLabels(profile) && { kind: 'boolean', reason: 'two values that mean no and yes' };
}

function durations(profile: Profile): Decision | undefined {
  return holdsDurations(profile) ? { kind: 'duration', reason: 'lengths of time' } : undefined;
}

/** A format without marks, as in `20240305` or `05032024`. */
const COMPACT_FORMAT = /YM|^[DM]{3,4}Y/;
/** A format with a full year and a day, a month's name, or a year and a time. */
const DISTINCTIVE_FORMAT = /YYYY.*D|D.*YYYY|MMM|Y.*:/;
/** The share of dates that is enough in a distinctive format, and where the other cells are all words. */
const LEAST_DATES = { distinctive: 0.6, amongWords: 0.1 };

function dates(profile: Profile): Decision | undefined {
  const { spellings: [spelling] = [], share = 0 } = readDates(profile) ?? {};
  if (!spelling) return undefined;
  const { format } = spelling;
  const isCompact = COMPACT_FORMAT.test(format.replace('MMM', ' '));
  // Other numbers and codes can pass for dates such as 20240305, 2024-03 or 10-11-12, but not all of a column's can.
  const least = !isCompact && DISTINCTIVE_FORMAT.test(format) ? LEAST_DATES.distinctive : NEARLY_ALL;
  const isAmongWords =
    profile.share((text) => !/\d/.test(text)) + share >= NEARLY_ALL && share >= LEAST_DATES.amongWords;
  if (!isAmongWords && share < least) return undefined;
  if (isCompact && says(profile, 'id') && profile.uniqueness >= NEAR_UNIQUE) return undefined;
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
/** Without a column name that says so, more names than this are not taken for staff. */
const MOST_STAFF = 30;
/** With such a name, any number of them are, if they have this many rows each. */
const STAFF_ROWS = 20;

async function personalDetails(profile: Profile): Promise<Decision | undefined> {
  const detail = await detailOf(profile);
  if (!detail) return undefined;
  return (await namesStaff(profile, detail))
    ? { kind: 'category', reason: `${DETAIL_WORDS[detail]} that repeat, each with one stand-in` }
    : { kind: 'personal', detail, reason: `looks like ${DETAIL_WORDS[detail]}` };
}

/**
 * Whether the details are those of a few people who each serve many, such as doctors. Their ties to other columns are
 * worth learning, which is safe only where `learnPseudonyms` will replace every one of them.
 */
async function namesStaff(profile: Profile, detail: Detail): Promise<boolean> {
  const { values, distinct, column } = profile;
  const isAboutOthers = says(profile, 'other');
  const isAboutSubjects = says(profile, 'ofSubject') || says(profile, 'firstName') || says(profile, 'lastName');
  if (isAboutSubjects && !isAboutOthers) return false;
  if (distinct > MOST_STAFF && !(isAboutOthers && rowsOf(values) >= STAFF_ROWS * distinct)) return false;
  const common = values.filter((value) => profile.isCommon([value]));
  if (distinct > values.length || rowsOf(common) < MOST * rowsOf(values)) return false;
  if (detail === 'address' || detail === 'ip' || detail === 'url') return false;
  if (detail === 'email' || detail === 'phone') {
    return common.every(
      ({ text }) => !/[@\d]/.test(text) || findContacts(text).some(({ start, end }) => end - start === text.length),
    );
  }
  const labels = values.map(({ text }) => text);
  return sortOfLabels(column.name, labels, await Lexicon.load()) === 'names';
}

/** Five characters or more with a digit among them, and not a decimal number. */
const PERSONAL_NUMBER = /^(?!\d+\.\d*[1-9]$)(?=.*\d).{5}/;
const DIGITS = /^\d+(?:\.0)?$/;
/** One word with a digit, capitals and digits in groups, or a few capitals. */
const CODE = /^(?=.*\d)\S{1,200}$|^[\dA-Z][-\dA-Z ]*\d[-\dA-Z ]*$|^[A-Z]{2,10}$/;
const MIXED_CODE = /^(?=.*\d)[\dA-Z][-\dA-Z ]*$/;
/** Text in a script without spaces is one word with a digit too. */
const UNSPACED_SENTENCE = /(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]\P{Lo}{0,9}){8}/u;
const YEAR = /^(?:1[89]|20)\d\d$/;
/** Seconds or milliseconds since 1970. */
const EPOCH = /^1\d{9}(?:\d{3})?$/;
/** Amounts seldom all have this many digits. */
const LONG_NUMBER_DIGITS = 8;
/** Fewer numbers than this can fill a range by chance, as ages do. */
const LEAST_SHUFFLED_COUNT = 100;

function identifiers(profile: Profile, context: Context): Decision | undefined {
  const reason = identifierReason(profile, context);
  return reason === undefined ? undefined : { kind: 'identifier', reason };
}

function identifierReason(profile: Profile, context: Context): string | undefined {
  const { items } = readNumbers(profile, context);
  const isNamedNumber = (says(profile, 'document') || says(profile, 'subjectId')) && !says(profile, 'measure');
  if (isNamedNumber && mostly(profile, PERSONAL_NUMBER) && !areAmounts(profile, items)) {
    return "named and shaped like a person's number";
  }
  if (profile.distinct < LEAST_DISTINCT || profile.uniqueness < NEAR_UNIQUE) return undefined;
  if (mostly(profile, DIGITS)) return numberedReason(profile, items);
  // Postcodes of several countries are partly numbers.
  const isNamedCode = (says(profile, 'code') || says(profile, 'codeList')) && mostly(profile, MIXED_CODE);
  const isNumber = !isNamedCode && rowsOf(items) >= rowsOf(profile.values) / 2;
  const isCode = mostly(profile, CODE) || (says(profile, 'id') && mostly(profile, /^\S+$/));
  return isCode && !isNumber && !mostly(profile, UNSPACED_SENTENCE) ? 'codes that hardly repeat' : undefined;
}

/** Why whole numbers that hardly repeat are identifiers, if they are. */
function numberedReason(profile: Profile, items: readonly NumberValue[]): string | undefined {
  const isMeasure = says(profile, 'measure');
  if (countsUp(profile) && !isMeasure && (!mostly(profile, YEAR) || says(profile, 'id'))) return 'counts the rows';
  const width = profile.usual(profile.values, ({ text }) => text.length) ?? 0;
  const atWidth = profile.roughShare((text) => text.length === width);
  const isNamedId =
    says(profile, 'id') &&
    !says(profile, 'count') &&
    (says(profile, 'code') || (!isMeasure && atWidth >= USUAL_WIDTH_SHARE));
  const isAmounts = areAmounts(profile, items);
  if ((isNamedId || says(profile, 'rowNumber')) && !isAmounts) return 'named like an identifier, and hardly repeats';
  if (!isMeasure && profile.distinct >= LEAST_SHUFFLED_COUNT && countingStart(profile) !== undefined) {
    return 'numbers the rows';
  }
  if (hasCodeDigits(profile, items) || ((says(profile, 'code') || says(profile, 'codeList')) && !isAmounts)) {
    return 'digits that are a code, and hardly repeat';
  }
  const isLong = width >= LONG_NUMBER_DIGITS && atWidth >= NEARLY_ALL && !areHugeAmounts(profile, items);
  return isLong && !isMeasure && !mostly(profile, EPOCH) ? 'long numbers of one length that hardly repeat' : undefined;
}

/** As labels they get stand-ins from `learnPseudonyms`. As amounts the common ones would be released. */
function staffNumbers(profile: Profile, context: Context): Decision | undefined {
  const { column, values } = profile;
  if (!mayHoldPersonIds(column.name) || !mostly(profile, DIGITS)) return undefined;
  const labels = values.map(({ text }) => text);
  if (!holdsPersonIds(column.name, labels) || areAmounts(profile, readNumbers(profile, context).items))
    return undefined;
  return { kind: 'category', reason: "people's numbers that repeat, each with one stand-in" };
}

/** A tenth of identifiers end in a zero, or all of them. Amounts that people state or round lie in between. */
const ROUND_SHARE = { least: 0.35, most: 0.97 };
/** The middle half of evenly spread numbers covers 0.56 of what the middle nine tenths do, and of bell-shaped ones 0.41. */
const PEAKED_SPREAD = 0.46;
/** Numbers that are typically this large are likelier to be account numbers, which crowd by bank. */
const LARGE_AMOUNT = 1e6;
/** The shape of fewer distinct numbers is too uncertain to overrule a column's name. */
const LEAST_FOR_SHAPE = 50;

/**
 * Whether the cells are amounts, whatever the column is called: they have a unit, decimals or a sign, heap on round
 * numbers, or crowd around a typical size. Identifiers that were issued over time can crowd too, so that is not enough
 * against a name that plainly says `id`.
 */
function areAmounts(profile: Profile, items: readonly NumberValue[]): boolean {
  if (rowsOf(items) < MOST * rowsOf(profile.values) || hasCodeDigits(profile, items)) return false;
  const shareOf = (test: (item: NumberValue) => boolean) => items.filter(test).length / items.length;
  // Long numbers with a point are codes in two parts, as `1234567.89` can be.
  if (shareOf(({ unit, places, isNegative, digits }) => unit !== '' || (places > 0 && digits < 9) || isNegative) >= 0.2)
    return true;
  if (items.length < LEAST_FOR_SHAPE || says(profile, 'plainId')) return false;
  const round = shareOf(({ value }) => value % 10 === 0);
  if (round >= ROUND_SHARE.least && round <= ROUND_SHARE.most) return true;
  const sorted = sortedValues(items);
  const at = (share: number) => sorted[Math.floor(share * sorted.length)];
  const hasOneLength = at(0.05).toFixed().length === at(0.95).toFixed().length;
  if ((hasOneLength && says(profile, 'id')) || at(0.5) >= LARGE_AMOUNT) return false;
  return isPeaked(sorted);
}

function sortedValues(items: readonly NumberValue[]): Float64Array {
  return Float64Array.from(items, ({ value }) => value).sort();
}

function isPeaked(sorted: Float64Array): boolean {
  const at = (share: number) => sorted[Math.floor(share * sorted.length)];
  return at(0.75) - at(0.25) < PEAKED_SPREAD * (at(0.95) - at(0.05));
}

/** A code such as `V57` or `12A`. */
const LETTERED_CODE = /^[A-Z]{1,2}\d|^\d+[A-Z]$/;
/** A float holds this many digits exactly. */
const EXACT_DIGITS = 15;
/** The large ones among huge amounts are this many times the small ones at least. */
const LEAST_AMOUNT_RATIO = 1.25;

function numbers(profile: Profile, context: Context): Decision | undefined {
  const { items } = readNumbers(profile, context);
  if (!profile.isCommon(items)) return undefined;
  const numeric = new Set(items.map(({ text }) => text));
  const words = profile.values.filter(({ text }) => !numeric.has(text));
  const hasWords = profile.isCommon(words);
  if (hasWords && !outweighWords(items, words)) return undefined;

  const hasFractions = profile.isCommon(items.filter(({ places }) => places > 0));
  const lettered = words.filter(({ text }) => LETTERED_CODE.test(text));
  const isNamedCode = (says(profile, 'code') || says(profile, 'codeList')) && !says(profile, 'count');
  const isBare = items.every(({ unit }) => unit === '');
  if (
    hasCodeDigits(profile, items) ||
    (lettered.length >= 3 && profile.isCommon(lettered)) ||
    (isNamedCode && isBare && (!hasFractions || says(profile, 'codeList')) && profile.uniqueness < NEAR_UNIQUE)
  ) {
    return { kind: 'category', reason: 'numbers that are codes, not amounts' };
  }
  const reason = `${hasFractions ? 'numbers with decimals' : 'whole numbers'}${hasWords ? ', with some words among them' : ''}`;
  return { kind: hasFractions ? 'decimal' : 'integer', reason };
}

/** Numbers with words among them: nearly all rows, or half of the rows and twice the values, or three times the values. */
function outweighWords(items: readonly NumberValue[], words: Profile['values']): boolean {
  const share = rowsOf(items) / (rowsOf(items) + rowsOf(words));
  const ratio = items.length / words.length;
  return share >= NEARLY_ALL || (share >= 0.5 && ratio >= 2) || (items.length >= 10 && ratio >= 3);
}

/** Leading zeros, or more digits than a float holds: either way the digits have to stay as they are. */
function hasCodeDigits(profile: Profile, items: readonly NumberValue[]): boolean {
  const isTooLong = ({ value, digits, fraction, exponent }: NumberValue) =>
    digits > EXACT_DIGITS && fraction + exponent === '' && Math.abs(value) >= 10 ** EXACT_DIGITS;
  if (profile.isCommon(items.filter((item) => /^0\d/.test(item.whole) && item.unit === ''))) return true;
  return profile.isCommon(items.filter(isTooLong)) && !areHugeAmounts(profile, items);
}

/**
 * Whether numbers as long as identifiers are amounts, whose last digits do not matter. Long identifiers are spread
 * evenly, or share their first digits; amounts crowd around a typical size and yet differ by a factor.
 */
function areHugeAmounts(profile: Profile, items: readonly NumberValue[]): boolean {
  if (says(profile, 'id') || says(profile, 'code') || says(profile, 'document')) return false;
  const sorted = sortedValues(items);
  if (!(Math.max(-sorted[0], sorted[sorted.length - 1]) >= 10 ** EXACT_DIGITS)) return false;
  if (says(profile, 'measure') || items.some(({ unit, whole }) => unit !== '' || /[,.]/.test(whole))) return true;
  if (items.length < LEAST_FOR_SHAPE || says(profile, 'ofSubject')) return false;
  return isPeaked(sorted) && quantile(sorted, 0.95) >= LEAST_AMOUNT_RATIO * quantile(sorted, 0.05);
}

/** The longer the cells, the less unique they need be to count as free text. */
const TEXT_UNIQUENESS = { sentences: 0.2, phrases: 0.6 };
/** Cells have a given length if this share of them does. */
const LONG_CELL_SHARE = 0.3;

function freeText(profile: Profile): Decision | undefined {
  if (profile.distinct < LEAST_DISTINCT) return undefined;
  const hasWords = (count: number) => profile.roughShare((text) => wordCount(text) >= count) >= LONG_CELL_SHARE;
  const isSentences = (says(profile, 'notes') && hasWords(2)) || hasWords(6);
  const least = isSentences ? TEXT_UNIQUENESS.sentences : hasWords(3) ? TEXT_UNIQUENESS.phrases : NEAR_UNIQUE;
  if (profile.uniqueness < least) return undefined;
  return { kind: 'text', reason: least < NEAR_UNIQUE ? 'free text' : 'text that hardly repeats and is not understood' };
}

function says({ column }: Profile, hint: Hint): boolean {
  return nameSays(column.name, hint);
}

function mostly(profile: Profile, pattern: RegExp): boolean {
  return profile.roughShare((text) => pattern.test(text)) >= MOST;
}
