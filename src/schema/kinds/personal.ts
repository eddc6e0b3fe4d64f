import type { Faker } from '@faker-js/faker';
import { z } from 'zod';
import { Random } from '../../math/random.js';
import type { Profile } from '../profile.js';
import type { Kind } from './kind.js';
import {
  DETAILS,
  type Detail,
  fakerFor,
  isEastAsian,
  namesIn,
  SCRIPT_NAMES,
  type Script,
  scriptOf,
} from './personal-detect.js';
import { learnPhoneLayout, safePhoneLayout } from './personal-phone.js';
import { learnPresence, REPLACED, replacedCodec, replacedFields, rowChoices } from './replaced.js';

export const personalShape = z.strictObject({
  kind: z.literal('personal'),
  ...replacedFields,
  detail: z.enum(DETAILS).default('fullName').describe('Which personal detail the column holds.'),
  script: z.enum(SCRIPT_NAMES).optional().describe('The script of names and addresses; Latin by default.'),
  layout: z.string().optional().describe('A name as "First Last" or "LAST, First"; a phone as "(555) 555-N###".'),
});

type PersonalColumn = z.infer<typeof personalShape>;
/** Gives a whole number below `count`; each `draw` within a row is independent. */
type Choose = (draw: number, count: number) => number;

const POOL = 2048;
const DOMAINS = ['example.com', 'example.org', 'example.net'];
/** `*` is an invented name and `#` a house number. */
const STREETS: Record<Script, string> = {
  latin: '# * Street',
  cyrillic: 'ул. *, #',
  greek: 'Οδός * #',
  arabic: '# شارع *',
  hebrew: 'רחוב * #',
  thai: '# ถนน*',
  chinese: '*路#号',
  japanese: '*町#番地',
  korean: '*로 #',
};
const IP_BLOCKS = ['192.0.2', '198.51.100', '203.0.113'];

/** Names, addresses and the like become stand-ins, from ranges that are reserved for examples where there are any. */
export const personal: Kind<PersonalColumn> = {
  ...REPLACED,
  learn(profile, { detail = 'fullName' }) {
    const presence = learnPresence(profile);
    if (detail === 'phone') return { ...presence, layout: learnPhoneLayout(profile) };
    if (!['fullName', 'firstName', 'lastName', 'address'].includes(detail)) return presence;
    const script = scriptOf(profile);
    const layout = detail === 'address' ? undefined : learnNameLayout(profile, detail, script);
    return { ...presence, script: script === 'latin' ? undefined : script, layout };
  },
  async codec(column) {
    const standIn = await standInMaker(column);
    return replacedCodec(column, (random) => {
      const choose = rowChoices(random);
      return (row) => standIn((draw, count) => choose(row, draw, count), row);
    });
  },
};

function learnNameLayout(profile: Profile, detail: Detail, script: Script): string | undefined {
  return profile.usual(profile.values.slice(0, 200), ({ text }) => {
    const gap = /\s/.exec(text)?.[0] ?? '';
    const full = isEastAsian(script) ? `Last${gap}First` : text.includes(',') ? 'Last, First' : 'First Last';
    const layout = detail === 'fullName' ? full : defaultLayout(detail);
    return /\p{Lu}/u.test(text) && !/\p{Ll}/u.test(text) ? layout.toUpperCase() : layout;
  });
}

function defaultLayout(detail: Detail): string {
  return detail === 'fullName' ? 'First Last' : detail === 'firstName' ? 'First' : 'Last';
}

async function standInMaker(column: PersonalColumn): Promise<(choose: Choose, row: number) => string> {
  const { detail, script = 'latin', layout } = column;
  if (detail === 'ip') return (choose) => `${IP_BLOCKS[choose(0, 3)]}.${1 + choose(1, 254)}`;
  if (detail === 'url') return (choose, row) => `https://${DOMAINS[choose(0, 3)]}/${row + 1}`;
  if (detail === 'phone') {
    const number = safePhoneLayout(layout);
    return (choose) => number.replace(/[#N]/g, (mark, at) => String(mark === 'N' ? 2 + choose(at, 8) : choose(at, 10)));
  }
  const faker = await fakerFor(detail === 'email' || detail === 'userName' ? 'latin' : script);
  const [firsts, lasts] = [inventNames(faker, 'first_name', script), inventNames(faker, 'last_name', script)];
  if (detail === 'address') {
    const street = (choose: Choose) =>
      isEastAsian(script) ? firsts[choose(1, firsts.length)] : lasts[choose(1, lasts.length)];
    return (choose) => STREETS[script].replace('#', String(1 + choose(0, 999))).replace('*', street(choose));
  }
  const template = detail === 'email' ? 'first.last' : detail === 'userName' ? 'first' : layout;
  const fill = nameFiller(template ?? defaultLayout(detail), firsts, lasts);
  // The row number makes these unique, as the real ones usually are.
  if (detail === 'email') return (choose, row) => `${fill(choose)}${row + 1}@${DOMAINS[choose(-1, DOMAINS.length)]}`;
  return detail === 'userName' ? (choose, row) => fill(choose) + (row + 1) : fill;
}

/** Puts names where the layout says `First` and `Last`, in the case of those words. */
function nameFiller(layout: string, firsts: readonly string[], lasts: readonly string[]): (choose: Choose) => string {
  const pools = layout.split(/(first|last)/i).flatMap((piece, index) => {
    if (index % 2 === 0) return piece ? [[piece]] : [];
    const names = /^f/i.test(piece) ? firsts : lasts;
    if (piece === piece.toUpperCase()) return [names.map((name) => name.toUpperCase())];
    return [piece === piece.toLowerCase() ? names.map((name) => name.toLowerCase()) : names];
  });
  return (choose) => pools.reduce((text, pool, draw) => text + pool[choose(draw, pool.length)], '');
}

/** Splices the start of one name to the end of another. Names from a list would be those of real people in the table. */
function inventNames(faker: Faker, part: 'first_name' | 'last_name', script: Script): string[] {
  const known = namesIn(faker, part).filter((name) => /^[\p{L}\p{M}]+$/u.test(name));
  // East Asian surnames are a short, closed list, and say nothing without the given name.
  if (part === 'last_name' && isEastAsian(script)) return known;
  const taken = new Set([...namesIn(faker, 'first_name'), ...namesIn(faker, 'last_name')]);
  const random = new Random('names', part);
  const halves = () => {
    const name = known[random.integer(known.length)];
    const vowel = name.slice(3).search(/[aeiouyаеиоуыαεηιου]/);
    const cut = vowel >= 0 ? vowel + 3 : Math.ceil(name.length / 2);
    return [name.slice(0, cut), name.slice(cut)];
  };
  const names = Array.from({ length: POOL }, () => halves()[0] + halves()[1]);
  return names.filter((name) => !taken.has(name) && name.length >= (isEastAsian(script) ? 2 : 6));
}
