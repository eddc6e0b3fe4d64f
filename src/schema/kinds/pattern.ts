import type { Random } from '../../math/random.js';
import { findContacts } from '../details/find-details.js';
import { isStandIn } from '../details/stand-ins.js';
import { nameSays } from '../name-hints.js';
import { Census, type DistinctValue, rowsOf } from '../profile.js';
import { patternSequence } from './pattern-sequence.js';

// A pattern is a small regular expression: plain or escaped characters and sets, each with an optional count, as in
// `C-[0-9]{6}`. It describes the look of a group of labels and holds nothing that only a few of them have.

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const UUID_PATTERN = '[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}';
const LONGEST_LABEL = 200;
const NEARLY_ALL = 0.95;
/** A word that could be a name or a user name. Short codes such as `INV` or `cus` cannot be told from initials, and stay. */
const NAME_LIKE = /\p{L}{5}|\p{Lu}\p{Ll}{2}|\p{Lo}{2}/u;
/** Enough digits for a phone or account number. */
const LONG_NUMBER = /\d(?:[-. /()]{0,2}\d){5,}/g;
const DATE = /^(?:19|20)\d\d(?:\D?[01]\d(?:\D?[0-3]\d)?|\D\d{2,4})$|^[0-3]\d\D[0-3]\d\D(?:19|20)\d\d$/;

/** Kinds of number by their form, each with a start that keeps fresh ones off those in use. `_` leaves a place as it is. */
const UNISSUED: readonly (readonly [form: RegExp, start: string])[] = [
  // Ids of 64 bits, which would not fit their type if they started with 9.
  [/^[1-8]\d{18}$/, '8'],
  // Unsigned ones end at 18446744073709551615.
  [/^1[0-8]\d{18}$/, '17'],
  // Payment cards: 9 is followed by a country's number, and no country has 999.
  [/^[1-9](?:[- ]?\d){13,18}$/, '9999'],
  // Social Security numbers in the United States, and National Insurance numbers in Britain.
  [/^\d{3}[- ]\d\d[- ]\d{4}$/, '____00'],
  [/^[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]$/, 'QQ'],
];

/** The pattern for stand-ins of rare labels. Codes keep their look; words, which have none to keep, become `other-12`. */
export function labelPattern(labels: readonly string[]): string {
  const step = Math.ceil(labels.length / 2000);
  const values = labels.filter((_, i) => i % step === 0).map((text, i) => ({ text, rows: 1, holders: [i] }));
  const words = values.filter(({ text }) => !/\d/.test(text) && !/^[A-Z]{1,5}$/.test(text));
  return words.length > values.length / 2 ? 'other-[0-9]{2}' : learnPattern(new Census(), values);
}

/** `count` different labels that fit the pattern and are not among `avoid`. */
export function standInLabels(pattern: string, count: number, random: Random, avoid: Iterable<string> = []): string[] {
  const taken = new Set(avoid);
  const labelAt = patternSequence(pattern, random);
  const labels: string[] = [];
  for (let index = 0; labels.length < count; index++) {
    const label = labelAt(index);
    if (!taken.has(label)) labels.push(label);
  }
  return labels;
}

/** The commonest arrangement of letters, digits and marks among the values. */
export function learnPattern(census: Census, values: readonly DistinctValue[]): string {
  const uuids = values.filter(({ text }) => UUID.test(text));
  if (uuids.length > values.length / 2 && census.isCommon(uuids)) {
    return census.usual(uuids, ({ text }) => /[A-F]/.test(text)) ? UUID_PATTERN.toUpperCase() : UUID_PATTERN;
  }
  const outline = ({ text }: DistinctValue) =>
    text.length > LONGEST_LABEL ? undefined : text.replace(/[\p{L}\p{N}]/gu, 'x');
  const [usual] = census.groups(values, outline);
  if (!usual?.key.includes('x')) {
    return census.usual(values, ({ text }) => /^[-\d.]+$/.test(text)) ? '[1-9][0-9]{5}' : '[A-Z]{2}[0-9]{6}';
  }
  const items = usual.items.map((value) => ({ ...value, characters: [...value.text] }));
  const isHex =
    rowsOf(items.filter(({ text }) => /(?:^|[^\da-z])(?=\d*[a-f])[\da-f]{8,}/i.test(text))) > usual.rows / 2;
  const places = [...usual.key].map((_, place) => describePlace(census, items, place, isHex));
  const freed = freeDigits(isHex ? places : withoutWords(census, items, places), items.length);
  const sets = withoutLongNumbers(freed);
  const [, start = ''] =
    UNISSUED.find(([form]) => items.filter(({ text }) => form.test(text)).length > items.length / 2) ?? [];
  return compress(sets.map((set, place) => ((start[place] ?? '_') === '_' ? set : start[place])));
}

type Spelling = DistinctValue & { characters: string[] };

/** Blanks out the words that many labels share and that could be someone's name, as in `/home/name/0042.pdf`. */
function withoutWords(census: Census, items: readonly Spelling[], places: readonly Place[]): Place[] {
  const kept = [...places];
  const letters = places.map(({ set, digits }) => (digits === undefined && /\p{L}/u.test(set) ? 'a' : ' ')).join('');
  for (const { index, 0: run } of letters.matchAll(/a{2,}/g)) {
    const shared = census.groups(items, ({ characters }) => characters.slice(index, index + run.length).join(''));
    const isPersonal = ({ key, items: [{ text }] }: (typeof shared)[number]) =>
      !isStandIn(key) &&
      !nameSays(key, 'ordinary') &&
      (NAME_LIKE.test(key) || findContacts(text).some(({ start, end }) => start <= index && index < end));
    if (!shared.some(isPersonal)) continue;
    for (let place = index; place < index + run.length; place++) {
      const { set } = places[place];
      if (!/A-Z|a-z/.test(set)) kept[place] = { set: /\p{Lu}/u.test(set) ? 'X' : 'x', isConstant: true };
    }
  }
  return kept;
}

/** The sets of the places, with zeros for a long number that all labels share, unless it is a date. */
function withoutLongNumbers(places: readonly Place[]): string[] {
  const sets = places.map(({ set }) => set);
  const constants = places.map(({ set, isConstant }) => (isConstant ? set.slice(-1) : '?')).join('');
  for (const { index, 0: number } of constants.matchAll(LONG_NUMBER)) {
    if (DATE.test(number) || isStandIn(`+${number} 1`)) continue;
    for (let place = index; place < index + number.length; place++) sets[place] = sets[place].replace(/\d/, '0');
  }
  return sets;
}

/** What stands at one place of the labels. */
interface Place {
  readonly set: string;
  /** The digits that are common there, if it holds only digits. */
  readonly digits?: string;
  readonly isConstant: boolean;
}

function describePlace(census: Census, items: readonly Spelling[], place: number, isHex: boolean): Place {
  const groups = census.groups(items, ({ characters }) => characters[place]);
  const nearlyAll = NEARLY_ALL * rowsOf(items);
  const common = groups
    .map(({ key }) => key)
    .sort()
    .join('');
  const isConstant = groups.length === 1 && groups[0].rows >= nearlyAll;
  const rare = items.filter(({ characters }) => !common.includes(characters[place]));
  const has = (pattern: RegExp) =>
    pattern.test(common) || census.isCommon(rare.filter(({ characters }) => pattern.test(characters[place])));
  if (has(/\d/) && !has(/\D/) && !(isHex && !isConstant)) {
    return { set: isConstant ? common : '[0-9]', digits: common, isConstant };
  }
  if (isConstant) return { set: common.replace(/[\\^$.*+?()[\]{}|]/, '\\$&'), isConstant };
  if (isHex) return { set: has(/[A-F]/) ? '[0-9A-F]' : '[0-9a-f]', isConstant };
  const covered = groups.reduce((rows, group) => rows + group.rows, 0);
  if (groups.length <= 6 && covered >= nearlyAll) return { set: `[${common}]`, isConstant };
  const sets = [has(/\d/) && '0-9', has(/\p{Lu}/u) && 'A-Z', has(/[\p{Ll}\p{Lo}]/u) && 'a-z'].filter(Boolean);
  return { set: `[${sets.join('') || 'A-Z'}]`, isConstant };
}

/**
 * Real numbers tend to fill one end of their range, as `C-000123` does. So the leading digits of a run are made free
 * too, and the first run starts with a digit that the real ones do not use, which keeps stand-ins off them.
 */
function freeDigits(places: readonly Place[], labelCount: number): Place[] {
  const freed = [...places];
  let isFirstRun = true;
  for (const { index, 0: run } of places
    .map(({ digits }) => (digits === undefined ? ' ' : 'd'))
    .join('')
    .matchAll(/d+/g)) {
    const own = places.slice(index, index + run.length);
    if (own.every(({ isConstant }) => isConstant)) continue;
    freed.fill({ set: '[0-9]', isConstant: false }, index, index + run.length);
    // A bare code such as 000123 keeps a zero in front, as that is what marks it as a code.
    const keepsZero = index === 0 && own.length > 2 && own.slice(0, 2).every(({ set }) => set === '0');
    if (keepsZero) freed[0] = own[0];
    const { digits = '' } = own[Number(keepsZero)];
    const unusedOf = (all: string) => [...all].filter((digit) => !digits.includes(digit)).join('');
    // A zero in front would turn a bare number into a code.
    const unused = unusedOf('123456789') || (index > 0 ? unusedOf('0') : '');
    // Among few labels, a digit that is not common may still be in use.
    const isApart = isFirstRun && digits !== '' && unused !== '' && labelCount >= 10 * digits.length;
    const set = isApart ? `[${unused}]` : index === 0 && !digits.includes('0') ? '[1-9]' : '[0-9]';
    freed[index + Number(keepsZero)] = {
      set: set
        .replace(/^\[(.)\]$/, '$1')
        .replace('123456789', '1-9')
        .replace('23456789', '2-9'),
      isConstant: false,
    };
    isFirstRun = false;
  }
  return freed;
}

/** The pattern that has these sets at its places. */
export function compress(sets: readonly string[]): string {
  return sets
    .map((set, index) => {
      if (!set.startsWith('[')) return set;
      if (sets[index - 1] === set) return '';
      let count = 1;
      while (sets[index + count] === set) count++;
      return count > 1 ? `${set}{${count}}` : set;
    })
    .join('');
}
