import { InputError } from '../../base/errors.js';
import { argmax, countCodes, indices, take } from '../../math/arrays.js';
import { entriesOf } from '../../table/entries.js';
import type { Column, Table } from '../../table/table.js';
import { takeApart } from '../compound/compound.js';
import { COMMON_PEOPLE } from '../feature.js';
import { kindOf } from '../kinds/index.js';
import { nameSays } from '../name-hints.js';
import { isCrowd, keysOf, type Owners, ownersBy, presentCodes } from '../people/people.js';
import { codedColumn, isFine } from '../people/repeats.js';
import type { Schema } from '../schema.js';
import { findGroup, findOthers } from './histories-groups.js';
import {
  findSequence,
  findSorting,
  inTimeOrder,
  namesOf,
  type Reading,
  readColumns,
  risingIds,
} from './histories-order.js';
import { columnsOf, type Histories } from './histories-shape.js';
import {
  eachRow,
  firstRowsOf,
  holdsStill,
  keyCodes,
  levelsOf,
  membersOf,
  steadinessOf,
  withoutNobody,
} from './histories-units.js';

export type { Histories };

/** With fewer people who have several rows, or fewer rows that are not somebody's first, repeats are accidents. */
const LEAST_REPEATS = { people: 2 * COMMON_PEOPLE, share: 0.05 };
const MOST_GROUPS = 2;
/** The model keeps this id, so only spellings that can be nobody's own are taken. */
const NOBODY = {
  times: 3,
  spelling: /^(?:(?:\p{L}{0,4}[-_ ]?(?:0+|9{3,})|-1)(?:\.0+)?|guest|gast|anon(?:ym(?:ous)?)?|unknown|walk.?in|cash)$/iu,
};

/** Whether a table holds many rows for each person, and how. */
export async function findHistories(given: Table, schema: Schema): Promise<Histories | undefined> {
  const whole = takeApart(given, schema.compounds);
  const keys = keysOf(schema).flatMap((key) => (key.every((name) => whole.names.includes(name)) ? [[...key]] : []));
  if (keys.length === 0 || schema.histories === false) return undefined;
  const main = outermostKey(whole, keys);
  const nobody = nobodyIn(whole, main);
  const table = withoutNobody(whole, { key: main, nobody });
  const otherKeys = keys.filter((other) => other !== main);
  if (!hasRepeats(ownersBy(table, main), keyCodes(table, main))) return undefined;

  if (areNamesakes(table, schema, main)) return undefined;

  const all = await readColumns(table, schema);
  const { order, steady: fixed = [], varying = [] } = typeof schema.histories === 'object' ? schema.histories : {};
  for (const name of [order ?? [], fixed, varying].flat()) table.column(name);
  if (order !== undefined && !all.some(({ name, values }) => name === order && values)) {
    throw new InputError('schema', `Histories cannot be ordered by "${order}", which holds no dates or numbers.`);
  }
  const key = withoutClashes(table, main, all, varying);
  const people = ownersBy(table, key);
  let free = all.filter(({ name }) => !key.includes(name));
  const claim = (names: readonly string[]) => {
    free = free.filter(({ name }) => !names.includes(name));
    return [...names];
  };

  const rows = eachRow(table.rowCount);
  const inTime = inTimeOrder(table.rowCount, findSequence(people, rows, free, order), free);
  const lives = membersOf(people, inTime);
  const isSteady = ({ name, codes }: Reading) =>
    fixed.includes(name) || (name !== order && !varying.includes(name) && holdsStill(lives, codes));
  const steady = claim(namesOf(free.filter(isSteady)));
  // Rows that differ in nothing but their ids are duplicates.
  if (free.every(({ schema }) => kindOf(schema).replaced)) return undefined;

  const groups: Histories['groups'] = [];
  let levels = [people, rows];
  while (groups.length < MOST_GROUPS) {
    const group = findGroup(levels[groups.length], free, inTime);
    if (!group) break;
    claim(columnsOf(group));
    groups.push({ ...group, direction: 'oldestFirst' });
    levels = levelsOf(table, { key, steady, groups });
  }

  const held = [...[{ key, steady }, ...groups].map(columnsOf), namesOf(free)].map((names) =>
    all.filter(({ name }) => names.includes(name)),
  );
  const ownKeys = [key, ...groups.map((group) => group.key)].flat();
  const recurring = held.map((columns, level) => {
    const open = columns.filter(({ name }) => !ownKeys.includes(name));
    return findOthers(table, firstRowsOf(levels[level]), people, open, otherKeys);
  });
  const others = recurring.flatMap(({ others }, level) => others.map((other) => ({ ...other, level })));
  const shared = others.flatMap(columnsOf);
  const isOwn = (name: string) => !shared.includes(name);
  const own = held.map((columns) => columns.filter(({ name }) => isOwn(name)));
  const sequenceAt = (level: number) => findSequence(levels[level - 1], levels[level], own[level], order);
  const sortable = own.flat().filter(({ name, schema }) => key.includes(name) || !kindOf(schema).replaced);
  const rowSequence = sequenceAt(groups.length + 1);
  const sequenced = groups.map((group, index) => ({
    ...group,
    steady: group.steady.filter(isOwn),
    ...sequenceAt(index + 1),
  }));
  const rising = [...sequenced, rowSequence].flatMap((sequence, above) =>
    risingIds(table, levels[above], levels[above + 1], sequence, own[above + 1]),
  );
  return {
    key,
    ...(nobody !== undefined && { nobody }),
    steady: steady.filter(isOwn),
    ...rowSequence,
    groups: sequenced,
    others,
    contacts: recurring.flatMap(({ contacts }) => contacts),
    rising,
    sorted: findSorting(table, levels, sortable),
  };
}

/** Where some rows name no customer, the most numerous kind is their orders or purchases. The histories are still theirs. */
function outermostKey(table: Table, [main, ...others]: readonly string[][]): string[] {
  const members = membersOf(ownersBy(table, main));
  const isOwner = (key: readonly string[]) =>
    !key.some((name) => nameSays(name, 'other')) && keyCodes(table, key).every((codes) => holdsStill(members, codes));
  const isPart = (key: readonly string[]) => key.every((name) => main.includes(name) && nameSays(name, 'subjectId'));
  const isOrder = main.length === 1 && nameSays(main[0], 'personalThing');
  return others.find((key) => isPart(key) || (isOrder && isOwner(key))) ?? main;
}

/** An id such as 0 or `guest` with far more rows than anybody else has. */
function nobodyIn(table: Table, [name, ...rest]: readonly string[]): string | undefined {
  const entries = entriesOf(table.column(name));
  const codes = presentCodes(table.column(name));
  const sizes = countCodes(codes, entries.length);
  const commonest = argmax(sizes);
  const cell = entries.at(commonest) ?? '';
  const [second, largest] = sizes.toSorted().slice(-2);
  const standsOut = isCrowd(largest, table.rowCount) && largest >= NOBODY.times * second;
  if (rest.length > 0 || !standsOut || !NOBODY.spelling.test(cell.trim())) return undefined;
  // Rows that share a value which is rare among the rest, such as a birth date, are one person's after all.
  const rows = indices(table.rowCount).filter((row) => codes[row] === commonest);
  const isOwn = (column: Column) => {
    const coded = codedColumn(presentCodes(column), entriesOf(column).length);
    const counts = countCodes(take(coded.codes, rows), coded.counts.length);
    const usual = argmax(counts);
    return isFine(coded) && counts[usual] > rows.length / 2 && counts[usual] > coded.counts[usual] / 2;
  };
  return table.columns.some((column) => column.name !== name && isOwn(column)) ? undefined : cell;
}

/** Without an id, two people may share a birth date. The columns that nearly hold still then tell them apart. */
function withoutClashes(table: Table, key: string[], columns: readonly Reading[], varying: readonly string[]) {
  const isLearned = (name: string) => columns.some((one) => one.name === name && !kindOf(one.schema).replaced);
  if (!key.every(isLearned)) return key;
  const members = membersOf(ownersBy(table, key));
  const parting = columns.filter(({ name, codes }) => {
    const { isNearlySteady, hasChanges } = steadinessOf(members, codes);
    return isNearlySteady && hasChanges && !codes.includes(-1) && !varying.includes(name);
  });
  return [...key, ...namesOf(parting)];
}

function hasRepeats({ ids, count }: Owners, key: readonly Int32Array[]): boolean {
  const named = ids.filter((_, row) => key.some((codes) => codes[row] >= 0));
  const repeats = countCodes(named, count).filter((rows) => rows > 1);
  const later = repeats.reduce((total, rows) => total + rows - 1, 0);
  return repeats.length >= LEAST_REPEATS.people && later >= LEAST_REPEATS.share * ids.length;
}

/** Rows that share a name but never an e-mail address or a login are different people's. */
function areNamesakes(table: Table, { columns }: Schema, key: readonly string[]): boolean {
  const withDetail = (details: RegExp) =>
    columns.flatMap((column) => (column.kind === 'personal' && details.test(column.detail) ? [column.name] : []));
  const isUnique = (name: string) => {
    const filled = presentCodes(table.column(name)).filter((code) => code >= 0);
    return filled.length > table.rowCount / 2 && new Set(filled).size > (1 - LEAST_REPEATS.share / 2) * filled.length;
  };
  const names = withDetail(/^(?:full|first|last)Name$/);
  return key.every((name) => names.includes(name)) && withDetail(/^(?:email|userName)$/).some(isUnique);
}
