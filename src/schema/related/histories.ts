import { InputError } from '../../base/errors.js';
import { countCodes, take } from '../../math/arrays.js';
import { entriesOf } from '../../table/entries.js';
import type { Table } from '../../table/table.js';
import { takeApart } from '../compound/compound.js';
import { COMMON_PEOPLE } from '../feature.js';
import { kindOf } from '../kinds/index.js';
import { nameSays } from '../name-hints.js';
import { keysOf, type Owners, ownersBy } from '../people/people.js';
import type { Schema } from '../schema.js';
import { findSequence, findSorting, inTimeOrder, type Reading, read } from './histories-order.js';
import { columnsOf, type Histories, type Unit } from './histories-shape.js';
import {
  eachRow,
  firstRowsOf,
  holdsStill,
  keyCodes,
  levelsOf,
  membersOf,
  steadinessOf,
  usualRows,
  within,
} from './histories-units.js';

export type { Histories };

/** With fewer people who have several rows, or fewer rows that are not somebody's first, repeats are accidents. */
const LEAST_REPEATS = { people: 2 * COMMON_PEOPLE, share: 0.05 };
/** A group is worth a table where this share of rows repeat one, and this share of groups are not their owner's first. */
const LEAST_GROUPED = { rows: 0.2, groups: 0.05 };
/** This share of an id's values may turn up under a second owner, by typing errors. */
const MOST_STRAYS = 0.02;
const MOST_GROUPS = 2;
const NAMING_DETAILS = ['email', 'userName', 'fullName', 'phone'];

/** Whether a table holds many rows for each person, and how. */
export async function findHistories(given: Table, schema: Schema): Promise<Histories | undefined> {
  const table = takeApart(given, schema.compounds);
  const keys = keysOf(schema).flatMap((key) => (key.every((name) => table.names.includes(name)) ? [[...key]] : []));
  if (keys.length === 0 || schema.histories === false) return undefined;
  const main = outermostKey(table, keys);
  const otherKeys = keys.filter((other) => other !== main);
  if (!hasRepeats(ownersBy(table, main), keyCodes(table, main))) return undefined;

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
  const others = held.flatMap((columns, level) => {
    const open = columns.filter(({ name }) => !ownKeys.includes(name));
    return findOthers(table, firstRowsOf(levels[level]), open, otherKeys).map((other) => ({ ...other, level }));
  });
  const shared = others.flatMap(columnsOf);
  const isOwn = (name: string) => !shared.includes(name);
  const own = held.map((columns) => columns.filter(({ name }) => isOwn(name)));
  const sequenceAt = (level: number) => findSequence(levels[level - 1], levels[level], own[level], order);
  const sortable = own.flat().filter(({ name, schema }) => key.includes(name) || !kindOf(schema).replaced);
  return {
    key,
    steady: steady.filter(isOwn),
    ...sequenceAt(groups.length + 1),
    groups: groups.map((group, index) => ({ ...group, steady: group.steady.filter(isOwn), ...sequenceAt(index + 1) })),
    others,
    sorted: findSorting(levels, sortable, ({ name, codes }, row) => entriesOf(table.column(name)).at(codes[row]) ?? ''),
  };
}

/** Orders are the most numerous kind where some of them name no customer, but the histories are the customers'. */
function outermostKey(table: Table, [main, ...others]: readonly string[][]): string[] {
  if (main.length > 1 || !nameSays(main[0], 'personalThing')) return main;
  const members = membersOf(ownersBy(table, main));
  const isOwner = (key: readonly string[]) =>
    !key.some((name) => nameSays(name, 'other')) && keyCodes(table, key).every((codes) => holdsStill(members, codes));
  return others.find(isOwner) ?? main;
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

/** The schema's columns. Where a name repeats it means the first, and the others stay with the rows. */
export function readColumns(table: Table, { columns }: Pick<Schema, 'columns'>): Promise<Reading[]> {
  const named = columns.filter(
    ({ name }, place) => table.names.includes(name) && columns.findIndex((one) => one.name === name) === place,
  );
  return Promise.all(named.map((column) => read(table.column(column.name), column)));
}

function namesOf(columns: readonly Reading[]): string[] {
  return columns.map(({ name }) => name);
}

/**
 * The coarsest grouping of an owner's rows: by an id that no two owners share, or by a date or a counter under which
 * other columns hold still.
 */
function findGroup(owners: Owners, columns: readonly Reading[], inTime: Uint32Array) {
  const rowCount = owners.ids.length;
  const found = columns.flatMap((column) => {
    const { name, schema, codes } = column;
    const isTime = kindOf(schema).clock !== undefined || (schema.kind === 'integer' && nameSays(name, 'sequence'));
    if (!isTime && !kindOf(schema).replaced && !nameSays(name, 'id') && !nameSays(name, 'personalThing')) return [];
    const units = within(owners, [codes]);
    const isWorthwhile =
      rowCount - units.count >= LEAST_GROUPED.rows * rowCount &&
      units.count - owners.count >= LEAST_GROUPED.groups * units.count;
    if (!isWorthwhile) return [];
    const alone = within({ ids: new Int32Array(rowCount), count: 1 }, [codes]);
    const named = firstRowsOf(units).filter((row) => codes[row] >= 0);
    const isId = !isTime && isNested(take(alone.ids, named), take(owners.ids, named), owners);
    if (!isId && !isTime && schema.kind !== 'integer') return [];

    const members = membersOf(units, inTime);
    const [anyway, everywhere] = [membersOf(owners), membersOf(alone)];
    const still = columns.filter((other) => {
      if (other === column || !holdsStill(members, other.codes)) return false;
      return holdsStill(members, other.codes, take(take(other.codes, usualRows(anyway, other.codes)), owners.ids));
    });
    // What the key gives by itself, as a date gives its weekday, is no sign of a group.
    if (!isId && still.every((other) => holdsStill(everywhere, other.codes))) return [];
    return [{ key: [name], steady: namesOf(still), isId, count: units.count }];
  });
  const [best] = found.sort((a, b) => Number(b.isId) - Number(a.isId) || a.count - b.count);
  return best && { key: best.key, steady: best.steady, isId: best.isId };
}

/** Whether each value has one owner. Owners of a single row, as guests are, do not count against that. */
function isNested(values: Int32Array, ownerOfEach: Int32Array, { ids, count }: Owners): boolean {
  const sizes = countCodes(ids, count);
  const counted = values.filter((_, place) => sizes[ownerOfEach[place]] > 1);
  return new Set(counted).size >= (1 - MOST_STRAYS) * counted.length;
}

/** The other kinds of people, and any other ids, that recur among `rows`, each with what holds still under it. */
function findOthers(
  table: Table,
  rows: Uint32Array,
  columns: readonly Reading[],
  keys: readonly (readonly string[])[],
): Unit[] {
  const ids = columns.filter(
    ({ schema }) =>
      schema.kind === 'identifier' || (schema.kind === 'personal' && NAMING_DETAILS.includes(schema.detail)),
  );
  const candidates = [...keys, ...ids.map(({ name }) => [name])].map((key) => {
    const codes = keyCodes(table, key);
    const named = rows.filter((row) => codes.some((column) => column[row] >= 0));
    const members = membersOf(ownersBy(table, key), named).filter(({ length }) => length > 0);
    return { key, members, recurs: named.length - members.length >= LEAST_GROUPED.rows * rows.length };
  });
  const others: Unit[] = [];
  let free = columns;
  for (const { key, members, recurs } of candidates.sort((a, b) => b.members.length - a.members.length)) {
    if (!recurs || !key.every((name) => namesOf(free).includes(name))) continue;
    const still = free.filter(({ name, codes }) => !key.includes(name) && holdsStill(members, codes));
    free = free.filter((column) => !key.includes(column.name) && !still.includes(column));
    others.push({ key: [...key], steady: namesOf(still) });
  }
  return others;
}
