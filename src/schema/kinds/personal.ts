import { z } from 'zod';
import { Random } from '../../math/random.js';
import type { Block } from '../codec.js';
import { isEastAsian, SCRIPT_NAMES, type Script, type Sex } from '../details/invented-names.js';
import type { Profile } from '../profile.js';
import type { Kind } from './kind.js';
import { DETAILS, type Detail, scriptOf } from './personal-detect.js';
import { learnNames, type NamePools, nameFields, namePools } from './personal-names.js';
import { learnPhoneLayout, phoneLayoutWithin, safePhoneLayout } from './personal-phone.js';
import { cutTo, labelAt, learnPresence, REPLACED, replacedCodec, replacedFields, rowChoices } from './replaced.js';
import { scriptField } from './text.js';

export const personalShape = z.strictObject({
  kind: z.literal('personal'),
  ...replacedFields,
  detail: z.enum(DETAILS).default('fullName').describe('Which personal detail the column holds.'),
  script: scriptField,
  layout: z.string().optional().describe('A name as "First Last" or "LAST, First"; a phone as "(555) 555-N###".'),
  ...nameFields,
});

type PersonalColumn = z.infer<typeof personalShape>;
/** Gives a whole number below `count`; each `draw` within a row is independent. */
type Choose = (draw: number, count: number) => number;

/** Each part of a name has one draw in all of a person's columns, so that they agree. */
const DRAWS = { first: 0, last: 1, sex: -2, domain: -1 };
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
  learn(profile, { detail = 'fullName', layout: given }) {
    const presence = learnPresence(profile);
    // Finding a phone layout takes seconds, and a given one would replace it anyway.
    if (detail === 'phone') return { ...presence, layout: given ?? learnPhoneLayout(profile) };
    if (!['fullName', 'firstName', 'lastName', 'address'].includes(detail)) return presence;
    const script = scriptOf(profile);
    const layout = detail === 'address' ? undefined : learnNameLayout(profile, detail, script);
    const names = detail === 'address' ? {} : learnNames(profile, detail, script);
    return { ...presence, script: script === 'latin' ? undefined : script, layout, ...names };
  },
  async codec(column) {
    const standIn = await standInMaker(column);
    return replacedCodec(column, (random, block) => {
      const { person } = column;
      const choose = rowChoices(person === undefined ? random : new Random(block.seed, 'person', person));
      const sexAt = sexReader(column, block);
      return (row) => {
        const sex = sexAt(row - block.firstRow) ?? column.onlySex ?? (choose(row, DRAWS.sex, 2) ? 'female' : 'male');
        return standIn((draw, count) => choose(row, draw, count), row, sex);
      };
    });
  },
};

function learnNameLayout(profile: Profile, detail: Detail, script: Script): string | undefined {
  return profile.usual(profile.values.slice(0, 200), ({ text }) => {
    const gap = /\s/.exec(text)?.[0] ?? '';
    const full = isEastAsian(script) ? `Last${gap}First` : text.includes(',') ? 'Last, First' : 'First Last';
    const layout = detail === 'fullName' ? full : defaultLayout(detail);
    if (/\p{Lu}/u.test(text) === /\p{Ll}/u.test(text)) return layout;
    return /\p{Lu}/u.test(text) ? layout.toUpperCase() : layout.toLowerCase();
  });
}

function defaultLayout(detail: Detail): string {
  return detail === 'fullName' ? 'First Last' : detail === 'firstName' ? 'First' : 'Last';
}

function sexReader({ sex }: PersonalColumn, block: Block): (row: number) => Sex | undefined {
  const feature = sex && block.featureNamed?.(sex.column);
  if (!sex || !feature) return () => undefined;
  return (row) => {
    const value = labelAt(feature, row) ?? '';
    return sex.female.includes(value) ? 'female' : sex.male.includes(value) ? 'male' : undefined;
  };
}

async function standInMaker(column: PersonalColumn): Promise<(choose: Choose, row: number, sex: Sex) => string> {
  const { detail, layout } = column;
  const script = SCRIPT_NAMES.find((name) => name === column.script) ?? 'latin';
  const { length = Infinity } = column.storage;
  /** The end, which makes a value unique or harmless, is kept whole. */
  const fit = (start: string, end = '') => cutTo(start, length - end.length) + end;
  if (detail === 'ip') return (choose) => `${IP_BLOCKS[choose(0, 3)]}.${1 + choose(1, 254)}`;
  if (detail === 'url') return (choose, row) => fit(`https://${DOMAINS[choose(0, 3)]}`, `/${row + 1}`);
  if (detail === 'phone') {
    const number = phoneLayoutWithin(safePhoneLayout(layout), length);
    return (choose) => number.replace(/[#N]/g, (mark, at) => String(mark === 'N' ? 2 + choose(at, 8) : choose(at, 10)));
  }
  const pools = await namePools(column, script, detail === 'email' || detail === 'userName');
  if (detail === 'address') {
    const names = pools[isEastAsian(script) ? 'first' : 'last'].male;
    return (choose) =>
      fit(STREETS[script].replace('#', String(1 + choose(0, 999))).replace('*', names[choose(1, names.length)]));
  }
  const template = detail === 'email' ? 'first.last' : detail === 'userName' ? 'first' : layout;
  const fill = nameFiller(template ?? defaultLayout(detail), pools);
  if (detail !== 'email' && detail !== 'userName') return (choose, _, sex) => fit(fill(choose, sex));
  const domain = (choose: Choose) => (detail === 'email' ? `@${DOMAINS[choose(DRAWS.domain, DOMAINS.length)]}` : '');
  // The row number makes these unique, as the real ones usually are.
  return (choose, row, sex) => fit(fill(choose, sex), row + 1 + domain(choose));
}

/** Puts names where the layout says `First` and `Last`, in the case of those words. */
function nameFiller(layout: string, pools: NamePools): (choose: Choose, sex: Sex) => string {
  const pieces = layout.split(/(first|last)/i).map((piece, index) => {
    if (index % 2 === 0) return { draw: 0, female: [piece], male: [piece] };
    const part = /^f/i.test(piece) ? 'first' : 'last';
    const inCase = (name: string) =>
      piece === piece.toUpperCase() ? name.toUpperCase() : piece === part ? name.toLowerCase() : name;
    return { draw: DRAWS[part], female: pools[part].female.map(inCase), male: pools[part].male.map(inCase) };
  });
  return (choose, sex) => pieces.reduce((text, piece) => text + piece[sex][choose(piece.draw, piece[sex].length)], '');
}
