import type { Column } from '../../table/table.js';
import { romanised, type Sex, scriptOfText } from '../details/invented-names.js';
import type { Feature } from '../feature.js';
import { fakerFor } from '../kinds/personal-detect.js';
import { labelAt } from '../kinds/replaced.js';
import { nameSays, ownerIn } from '../name-hints.js';
import type { Profile } from '../profile.js';
import type { ColumnSchema } from '../schema.js';

type Personal = Extract<ColumnSchema, { kind: 'personal' }>;

/** The same rows of every column. */
export interface ColumnSample {
  profileOf(column: ColumnSchema): Profile;
  cellsOf(column: ColumnSchema): Column;
  featureOf(column: ColumnSchema): Promise<Feature | undefined>;
}

/** The details that show a name, in the order in which they join a person. */
const NAMED = ['firstName', 'lastName', 'fullName', 'email', 'userName'];
const COMPARED_ROWS = 300;
/** Two columns name one person if this share of the rows shows it. */
const AGREEING_SHARE = 0.5;
/** A value stands for a sex if this share of its known given names has that sex, among at least so many different ones. */
const SEX_EVIDENCE = { share: 0.85, names: 3 };
const MOST_SEX_VALUES = 12;
const SEX_WORDS: Record<Sex, RegExp> = {
  female:
    /^(?:f|w|k|ж|fem\p{L}*|wom[ae]n|girl|weiblich|frau|mujer|mulher|donna|vrouw|kobieta|жен\p{L}*|mrs|ms|miss|mme|mlle|sra|女性?|여성?|여자)\.?$/iu,
  male: /^(?:m|h|м|male|masc\p{L}*|m[ae]nn?|boy|männlich|herr|homme|hombre|homem|uomo|mężczyzna|муж\p{L}*|mr|sr|男性?|남성?|남자)\.?$/iu,
};

/** Gives the columns that name one person the same settings, so that their stand-ins agree with each other and the row. */
export async function linkNames(columns: readonly ColumnSchema[], sample: ColumnSample): Promise<ColumnSchema[]> {
  const named = NAMED.flatMap((detail) =>
    columns.filter((column): column is Personal => column.kind === 'personal' && column.detail === detail),
  );
  const groups: Personal[][] = [];
  for (const column of named) {
    const agrees = (other: Personal) => shareName(sample.cellsOf(other), sample.cellsOf(column));
    // A father's full name has the child's surname, but not the given name.
    const open = groups.filter((group) =>
      column.detail === 'email'
        ? true
        : group.every((other) => other.detail !== column.detail && (column.detail !== 'fullName' || agrees(other))),
    );
    const host =
      open.find((group) => group.some((other) => other.detail !== 'email' && agrees(other))) ??
      open.find(([first]) => first.detail !== column.detail && ownerIn(first.name) === ownerIn(column.name)) ??
      (column.detail === 'lastName' ? open.find(([first]) => isBeside(columns, first, column)) : undefined);
    if (host) host.push(column);
    else groups.push([column]);
  }

  const linked = new Map<ColumnSchema, Personal>();
  for (const group of groups) {
    const settingOf = <Key extends keyof Personal>(key: Key) => group.find((column) => column[key])?.[key];
    const sex = settingOf('sex') ?? (await findSex(group[0], groups.length === 1, columns, sample));
    const hasGivenName = group[0].detail === 'firstName' || group[0].detail === 'fullName';
    const shared = {
      person: settingOf('person') ?? (group.length > 1 ? group[0].name : undefined),
      sex,
      onlySex: settingOf('onlySex') ?? (hasGivenName && !sex ? await onlySexOf(sample.cellsOf(group[0])) : undefined),
      script: settingOf('script'),
      givenNames: settingOf('givenNames'),
      surnameStems: settingOf('surnameStems'),
    };
    const set = Object.fromEntries(Object.entries(shared).filter(([, value]) => value !== undefined));
    for (const column of group) linked.set(column, { ...column, ...set, ...(column.person && column) });
  }
  return columns.map((column) => linked.get(column) ?? column);
}

function isBeside(columns: readonly ColumnSchema[], a: ColumnSchema, b: ColumnSchema): boolean {
  return Math.abs(columns.indexOf(a) - columns.indexOf(b)) === 1;
}

function textsOf({ entries, codes }: Column): string[] {
  return Array.from(codes.subarray(0, COMPARED_ROWS), (code) => entries[code] ?? '');
}

/** Whether a word of the name in one column is mostly found in the other's cell. */
function shareName(names: Column, others: Column): boolean {
  const [own, other] = [names, others].map((column) => textsOf(column).map(romanised));
  const shown = own.flatMap((name, row) => {
    const words = name.match(/\p{L}{3,}|\p{Lo}+/gu);
    const letters = other[row].replace(/@.*|\P{L}/gu, '');
    return words && letters ? [words.some((word) => letters.includes(word))] : [];
  });
  return shown.length > 0 && shown.filter(Boolean).length >= AGREEING_SHARE * shown.length;
}

/** The column that says a person's sex or title: by its header and its words, or by the given names beside its codes. */
async function findSex(
  names: Personal,
  isOnlyPerson: boolean,
  columns: readonly ColumnSchema[],
  sample: ColumnSample,
): Promise<Personal['sex']> {
  const candidates = columns
    .filter(({ kind }) => kind === 'category' || kind === 'boolean' || kind === 'integer')
    .filter((column) => sample.profileOf(column).distinct <= MOST_SEX_VALUES)
    .filter((column) => columns.filter(({ name }) => name === column.name).length === 1)
    .sort((a, b) => Number(nameSays(b.name, 'sex')) - Number(nameSays(a.name, 'sex')));
  for (const column of candidates) {
    const profile = sample.profileOf(column);
    const feature = await sample.featureOf(column);
    if (!feature) continue;
    const common = new Set(profile.values.flatMap((value) => (profile.isCommon([value]) ? value.text : [])));
    const { entries, codes } = sample.cellsOf(column);
    const values = Array.from(codes, (code, row) =>
      common.has(entries[code] ?? '') ? labelAt(feature, row) : undefined,
    );
    const distinct = [...new Set(values)].filter((value) => value !== undefined).sort();
    const isHeaded = nameSays(column.name, 'sex') || nameSays(column.name, 'sexFlag');
    const [owner, ownerOfNames] = [column.name, names.name].map(ownerIn);
    const isOwn =
      owner === ownerOfNames || (isOnlyPerson && !nameSays(names.name, 'other') && !nameSays(column.name, 'other'));
    let sexes = distinct.map((value) => sexInWords(value, distinct));
    // `M` and `W` under another header may be sizes or days.
    const isPlain = isHeaded || distinct.some((value, i) => sexes[i] === 'female' && value.length > 1);
    if (!isOwn || !isPlain || !sexes.includes('female')) {
      if (!isHeaded && !(sexes.includes('female') && sexes.includes('male'))) continue;
      sexes = await sexesByNames(sample.cellsOf(names), values, distinct);
    }
    const [female, male] = ['female', 'male'].map((sex) => distinct.filter((_, i) => sexes[i] === sex));
    if (female.length > 0 && (male.length > 0 || distinct.length === 1)) return { column: column.name, female, male };
  }
  return undefined;
}

function sexInWords(value: string, all: readonly string[]): Sex | undefined {
  // Beside `H` for hombre, `M` is mujer.
  const isSpanish = all.some((other) => /^h$/i.test(other)) && !all.some((other) => /^f$/i.test(other));
  if (SEX_WORDS.female.test(value.trim()) || (isSpanish && /^m$/i.test(value))) return 'female';
  return SEX_WORDS.male.test(value.trim()) ? 'male' : undefined;
}

/** As in a column of mothers. */
async function onlySexOf(names: Column): Promise<Sex | undefined> {
  const [sex] = await sexesByNames(names, new Array(names.codes.length).fill(''), ['']);
  return sex;
}

async function sexesByNames(
  names: Column,
  values: readonly (string | undefined)[],
  distinct: readonly string[],
): Promise<(Sex | undefined)[]> {
  const lists = (await fakerFor(scriptOfText(names.entries.find(Boolean) ?? ''))).definitions.person.first_name;
  const [female, male] = [lists.female, lists.male].map((list = []) => new Set(list.map((name) => name.toLowerCase())));
  const words = names.entries.map((name) => name?.toLowerCase().split(/[^\p{L}]+/u) ?? []);
  const given = words.map((all) => all.find((word) => female.has(word) !== male.has(word)));
  return distinct.map((value) => {
    const known = values.flatMap((other, row) => (other === value && given[names.codes[row]]) || []);
    const share = known.filter((name) => female.has(name)).length / known.length;
    if (new Set(known).size < SEX_EVIDENCE.names || Math.max(share, 1 - share) < SEX_EVIDENCE.share) return undefined;
    return share > 0.5 ? 'female' : 'male';
  });
}
