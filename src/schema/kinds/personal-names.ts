import type { Faker } from '@faker-js/faker';
import { z } from 'zod';
import { sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { indexEntries } from '../../table/distinct.js';
import {
  inventedSurname,
  isEastAsian,
  isInventedSurname,
  NAME_PARTS,
  romanised,
  type Script,
  type Sex,
} from '../details/invented-names.js';
import type { Profile } from '../profile.js';
import { usedTexts } from './identifier.js';
import { type Detail, fakerFor, namesIn } from './personal-detect.js';

const words = z.array(z.string().min(1)).min(1);

export const nameFields = {
  person: z.string().optional().describe('Columns with the same "person" show the same invented name in each row.'),
  sex: z
    .strictObject({ column: z.string(), female: z.array(z.string()), male: z.array(z.string()) })
    .optional()
    .describe("The column that decides a given name's sex, with its values for each."),
  onlySex: z.enum(['female', 'male']).optional().describe('The sex of all given names that "sex" does not decide.'),
  givenNames: z
    .strictObject({ female: words, male: words })
    .optional()
    .describe('The given names to use: some that nobody in the real table has.'),
  surnameStems: words.optional().describe('How invented surnames start, where a real one could be taken for one.'),
};

export type NameSettings = z.infer<z.ZodObject<typeof nameFields>>;
export type NamePools = Record<'first' | 'last', Record<Sex, readonly string[]>>;

const SEXES = ['female', 'male'] as const;
/** With fewer free given names than this, they are joined in pairs. */
const LEAST_GIVEN_NAMES = 4;
const SPLICED_NAMES = 1024;

/**
 * Keeps stand-ins off the column's real names. Half of the names are left out whether anyone has them or not, in an order
 * that takes the whole column to work out, so that a name's absence hardly tells that someone has it.
 */
export function learnNames(profile: Profile, detail: Detail, script: Script): NameSettings {
  if (isEastAsian(script) || !profile.isCommon(profile.values)) return {};
  const parts = NAME_PARTS[script];
  const real = new Set<string>();
  for (const text of usedTexts(profile)) for (const word of text.toLowerCase().split(/[\s,.]+/)) real.add(word);
  const random = new Random('free names', sum(indexEntries(profile.entries).hashes));
  const halfOf = (all: readonly string[], free: string[]) =>
    random
      .shuffle(free)
      .slice(0, all.length / 2)
      .sort();
  const lookalikes = [...real].filter(isInventedSurname);
  const stems = parts.stems.filter((stem) => !lookalikes.some((word) => word.startsWith(stem.toLowerCase())));
  // A table that was itself made up uses every stem.
  const surnameStems = lookalikes.length > 0 && stems.length > 0 ? halfOf(parts.stems, stems) : undefined;
  // Beside an invented surname, any given name is nobody's.
  if (detail !== 'firstName') return { surnameStems };
  const [female, male] = SEXES.map((sex) => {
    const isFree = (name: string) => !real.has(name.toLowerCase());
    const free = parts[sex].filter(isFree);
    const pairs = () =>
      parts[sex].flatMap((name) => parts[sex].flatMap((next) => (next === name ? [] : `${name}-${next}`)));
    return halfOf(parts[sex], free.length >= LEAST_GIVEN_NAMES ? free : pairs().filter(isFree));
  });
  return { givenNames: { female, male } };
}

/** The names to draw from. For e-mail addresses and user names they are the same ones in Latin letters, if possible. */
export async function namePools(settings: NameSettings, script: Script, isLatin: boolean): Promise<NamePools> {
  if (isLatin && !['latin', 'cyrillic', 'greek'].includes(script)) return namePools({}, 'latin', true);
  const bySex = (names: (sex: Sex) => readonly string[]) => {
    const [female, male] = SEXES.map((sex) => (isLatin ? names(sex).map(romanised) : names(sex)));
    return { female, male };
  };
  if (isEastAsian(script)) {
    // These surnames are a short, closed list, and say nothing without the given name.
    const faker = await fakerFor(script);
    return { first: bySex((sex) => splicedNames(faker, sex)), last: bySex(() => namesIn(faker, 'last_name')) };
  }
  const parts = { ...NAME_PARTS[script], stems: settings.surnameStems ?? NAME_PARTS[script].stems };
  const length = parts.stems.length * parts.endings.length;
  return {
    first: bySex((sex) => (settings.givenNames ?? parts)[sex]),
    last: bySex((sex) => Array.from({ length }, (_, index) => inventedSurname(parts, index, sex))),
  };
}

/** East Asian given names are free pairs of characters, so the halves of two listed ones make a third. */
function splicedNames(faker: Faker, sex: Sex): string[] {
  const taken = new Set([...namesIn(faker, 'first_name'), ...namesIn(faker, 'last_name')]);
  const known = (faker.definitions.person.first_name[sex] ?? namesIn(faker, 'first_name')).filter((name) =>
    /^\p{L}{2,}$/u.test(name),
  );
  const random = new Random('names', sex);
  const halves = () => {
    const name = known[random.integer(known.length)];
    return [name.slice(0, Math.ceil(name.length / 2)), name.slice(Math.ceil(name.length / 2))];
  };
  return Array.from({ length: SPLICED_NAMES }, () => halves()[0] + halves()[1]).filter((name) => !taken.has(name));
}
