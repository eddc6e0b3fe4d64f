import type { Faker } from '@faker-js/faker';
import { once } from '../../base/once.js';
import { PHONE_LAYOUT } from '../details/find-details.js';
import { isEastAsian, type Script, scriptOfText } from '../details/invented-names.js';
import { isSeries, NOT_A_NAME, THING_WORD } from '../details/name-words.js';
import { type Hint, nameSays } from '../name-hints.js';
import type { Profile } from '../profile.js';

export const DETAILS = [
  'fullName',
  'firstName',
  'lastName',
  'userName',
  'email',
  'phone',
  'address',
  'ip',
  'url',
] as const;
export type Detail = (typeof DETAILS)[number];

const EMAIL = /[^\s@]@[^\s@]+\.\p{L}{2,}/u;
const IP = /^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.|$)){4}(?<!\.)$|^(?=.*(?:::|(?::.*){7}))[\da-f:]{6,39}$/i;
const PHONE = /^[+(]?(?:[-. ()/]{0,3}\d){7,15}(?:\s*(?:x|ext\.?)\s*\d+)?$/i;
/** Eleven bare digits that start like this are a Chinese mobile number. */
const CHINESE_MOBILE = /^1[3-9]\d{9}$/;
const STREET = new RegExp(
  [
    '^\\d+\\w?,? .*\\b(?:st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|way|ct|court|pl|place|close|terrace)\\b',
    '(?:stra(?:ß|ss)e|str\\.|weg|gasse|platz|allee|straat|laan|gatan) ?\\d',
    '^(?:\\d+,? )?(?:rue|avenue|calle|avenida|rua|via|ul\\.|ул\\.|улица) ',
    '[路街].{0,8}\\d+号|\\d丁目|[로길] \\d',
  ].join('|'),
  'iu',
);
const NAME = /^[\p{L}\p{M}'’.-]+(?:[, ・·\u3000]+[\p{L}\p{M}'’.-]+){0,5}$/u;
const CAPITALISED = /^\p{Lu}[^\s,]*(?:,? \S+){0,2},? \p{Lu}\S*$/u;
/** A word that this share of the labels have is not what names them: a word for a thing, and any other. */
const SERIES_SHARE = { thing: 0.1, any: 0.6 };

/** Which personal detail a column holds, judged by its name and its cells together. */
export async function detailOf(profile: Profile): Promise<Detail | undefined> {
  const says = (hint: Hint) => nameSays(profile.column.name, hint);
  const mostly = (pattern: RegExp, share = 0.5) =>
    profile.roughShare((text) => text.length < 300 && pattern.test(text)) >= share;
  if (profile.roughShare((text) => text.length < 100 && EMAIL.test(text)) >= 0.3) return 'email';
  // Groups of thousands look like both: 1.234.123.123.
  if (mostly(IP, 0.8) && !mostly(/^\d+(?:\.\d{3}){3}$/, 0.8) && !/version/i.test(profile.column.name)) return 'ip';
  if (
    mostly(PHONE) &&
    !mostly(/^\d+\.\d{1,2}$/) &&
    (says('phone')
      ? !says('measure') || says('id')
      : mostly(PHONE_LAYOUT) || (!says('measure') && !says('id') && mostly(CHINESE_MOBILE, 0.95)))
  ) {
    return 'phone';
  }
  if (mostly(/^(?:https?:\/\/|www\.)\S+$/i) && profile.uniqueness >= 0.5) return 'url';
  if (!mostly(/\p{L}/u)) return undefined;
  if (says('firstName')) return 'firstName';
  if (says('lastName')) return 'lastName';
  if (says('userName') && profile.distinct >= 10) return 'userName';
  if (says('fullName') && !says('thing')) return 'fullName';
  const isAddress =
    says('address') && !says('thing') && (mostly(/\d.*\p{L}|\p{L}.*\d/u, 0.3) || profile.distinct >= 20);
  if (isAddress || mostly(STREET)) return 'address';
  return mostly(NAME, 0.7) ? nameDetail(profile) : undefined;
}

/** Decides words that could be names: `Ann Lee` is one, and `Never married` is not. */
async function nameDetail(profile: Profile): Promise<Detail | undefined> {
  const says = (hint: Hint) => nameSays(profile.column.name, hint);
  const script = scriptOf(profile);
  const isFull = profile.roughShare((text) => /\s/.test(text) || (isEastAsian(script) && text.length >= 2)) >= 0.5;
  const detail = isFull ? 'fullName' : 'firstName';
  const isVaried = profile.distinct >= 50 || profile.uniqueness >= 0.5;
  if (says('someonesName') || (isVaried && (says('bareName') || says('someone')))) return detail;
  const isHinted = says('someone') || (says('name') && !says('thing'));
  const isDoubted = says('thing') && !isHinted;
  if (profile.distinct < (isHinted ? 2 : isFull ? 8 : 20) || (isDoubted && (!isFull || isEastAsian(script))))
    return undefined;
  if (!isHinted && isSeries(profile.values.map(({ text }) => text))) return undefined;

  const faker = await fakerFor(script);
  const [first, last] = (['first_name', 'last_name'] as const).map(
    (part) => new Set(namesIn(faker, part).map((name) => name.toLowerCase())),
  );
  const shareOf = (test: (text: string) => boolean) =>
    profile.values.filter(({ text }) => test(text.toLowerCase())).length / profile.values.length;
  if (isEastAsian(script)) {
    // Most Korean syllables are some family's name, but a full name has three of them and a common word two.
    const shortest = script === 'korean' ? 3 : 2;
    const startsWithSurname = (text: string) =>
      text.length >= shortest && text.length <= 6 && [1, 2, 3].some((end) => last.has(text.slice(0, end)));
    return shareOf(startsWithSurname) >= (isHinted ? 0.3 : 0.6) ? 'fullName' : undefined;
  }
  const least = isHinted ? 0.3 : isDoubted ? 0.7 : 0.45;
  // A given name comes first, or after a title or the surname; further on it is likelier to be chance.
  const hasGivenName = (text: string) =>
    text.split(/[\s,]+/, 2).some((word) => first.has(word) && (isHinted || !isSeriesWord(profile, word)));
  if (shareOf(hasGivenName) >= least) return detail;
  if (!isFull) return shareOf((text) => last.has(text)) >= least ? 'lastName' : undefined;
  return !isDoubted && areShapedLikeNames(profile, faker) ? detail : undefined;
}

/** A word such as `Ward` or `Hall` is a name too, but not where it starts or ends many of a column's labels. */
function isSeriesWord(profile: Profile, word: string): boolean {
  const share = (wordCounts(profile).get(word) ?? 0) / profile.values.length;
  return share > (THING_WORD.test(word) || nameSays(word, 'ordinary') ? SERIES_SHARE.thing : SERIES_SHARE.any);
}

const wordCounts = once(({ values }: Profile) => {
  const counts = new Map<string, number>();
  for (const word of values.flatMap(({ text }) => text.toLowerCase().split(/[\s,]+/))) {
    if (!NOT_A_NAME.test(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
});

/**
 * For names that no list has. Many labels are a few capitalised words, but they share some (`County`, `Ltd`), or are
 * made of everyday ones, or have single words among them.
 */
function areShapedLikeNames({ values }: Profile, faker: Faker): boolean {
  const shaped = values.filter(({ text }) => CAPITALISED.test(text));
  if (shaped.length < Math.max(20, 0.9 * values.length)) return false;
  const { noun, adjective, verb } = faker.definitions.word;
  const everyday = new Set([noun, adjective, verb].flat());
  const words = shaped.flatMap(({ text }) => text.toLowerCase().match(/\p{L}{3,}/gu) ?? []);
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  // Four in ten Vietnamese are called Nguyen.
  const isShared = [...counts.values()].some((count) => count > 0.5 * shaped.length);
  return !isShared && words.filter((word) => everyday.has(word)).length < 0.05 * words.length;
}

/** The locale whose names stand for each script. Faker is large, so only that one is loaded. */
const LOCALES = {
  japanese: () => import('@faker-js/faker/locale/ja'),
  chinese: () => import('@faker-js/faker/locale/zh_CN'),
  korean: () => import('@faker-js/faker/locale/ko'),
  cyrillic: () => import('@faker-js/faker/locale/ru'),
  greek: () => import('@faker-js/faker/locale/el'),
  arabic: () => import('@faker-js/faker/locale/ar'),
  hebrew: () => import('@faker-js/faker/locale/he'),
  thai: () => import('@faker-js/faker/locale/th'),
  latin: () => import('@faker-js/faker/locale/en'),
};

export function scriptOf(profile: Profile): Script {
  const script = profile.usual(profile.values.slice(0, 200), ({ text }) => scriptOfText(text)) ?? 'latin';
  if (script !== 'chinese') return script;
  // Japanese names are mostly in Chinese characters too, but are longer or have a space.
  const isLong = profile.roughShare((text) => /^\p{L}{4,5}$|^\p{L}+\s\p{L}+$/u.test(text)) > 0.5;
  return isLong || /氏名|名前|住所/.test(profile.column.name) ? 'japanese' : script;
}

export async function fakerFor(script: Script): Promise<Faker> {
  return (await LOCALES[script]()).faker;
}

export function namesIn(faker: Faker, part: 'first_name' | 'last_name'): string[] {
  return Object.values(faker.definitions.person[part]).flat();
}
