import { countCodes, indices } from '../../math/arrays.js';
import { sortByKey } from '../../math/sorting.js';
import { Table } from '../../table/table.js';
import { firstEqualRows, numbered, type Owners, ownersBy, presentCodes } from '../people/people.js';
import type { Histories } from './histories-shape.js';

/** Typing errors may put this share of a steady column's cells wrong, of those that chance would. */
const MOST_ERRORS = 0.06;
/** Errors are single cells. Where this share of the odd cells repeat the one before, people have really changed. */
const LASTING_SHARE = 0.2;
/** Changes that this few people make are not worth the risk of drawing others where there were none. */
const NEGLIGIBLE_CHANGES = 0.005;
/** One very long history must not outvote the others. */
const MOST_WEIGHT = 15;
/** Chance must part this many cells before their agreeing says anything. */
const LEAST_EVIDENCE = 5;

/** Which person, which group of each level and which row each row belongs to. */
export function levelsOf(given: Table, histories: Pick<Histories, 'key' | 'nobody' | 'steady' | 'groups'>): Owners[] {
  const { key, steady, groups } = histories;
  const table = withoutNobody(given, histories);
  const present = (names: readonly string[]) => names.filter((name) => table.names.includes(name));
  // A table that was written without its ids still shows who is who by their steady columns.
  const own = present(key).length === key.length ? key : present([...key, ...steady]);
  const levels = [own.length > 0 ? ownersBy(table, own) : eachRow(table.rowCount)];
  const [outer] = groups;
  if (outer?.isId && own.length > 0 && present(outer.key).length > 0) levels[0] = withGuests(table, own, outer.key);
  for (const group of groups) levels.push(within(levels[levels.length - 1], keyCodes(table, present(group.key))));
  return [...levels, eachRow(table.rowCount)];
}

/** The table with an empty cell for the id that stands for nobody. */
export function withoutNobody(table: Table, { key, nobody }: Pick<Histories, 'key' | 'nobody'>): Table {
  const id = nobody === undefined ? undefined : table.columns.find(({ name }) => name === key[0]);
  if (!id) return table;
  const { name, storage, codes } = id;
  const emptied = { name, storage, codes, entries: id.entries.map((cell) => (cell === nobody ? '' : cell)) };
  return new Table(
    table.columns.map((column) => (column === id ? emptied : column)),
    table.layout,
  );
}

export function keyCodes(table: Table, key: readonly string[]): Int32Array[] {
  return key.map((name) => presentCodes(table.column(name)));
}

/** The rows of an order that names no customer are still one person's. */
function withGuests(table: Table, key: readonly string[], groupKey: readonly string[]): Owners {
  const [people, groups, codes] = [ownersBy(table, key), ownersBy(table, groupKey), keyCodes(table, key)];
  const isGuest = (row: number) => codes.every((column) => column[row] < 0);
  return numbered(firstEqualRows([people.ids.map((id, row) => (isGuest(row) ? people.count + groups.ids[row] : id))]));
}

export function eachRow(count: number): Owners {
  return { ids: new Int32Array(indices(count)), count };
}

/** The rows of one owner that agree in the key. A row that lacks the key stands alone. */
export function within(owners: Owners, key: readonly Int32Array[]): Owners {
  const first = firstEqualRows([owners.ids, ...key]);
  return numbered(first.map((equal, row) => (key.every((codes) => codes[row] < 0) ? row : equal)));
}

export function firstRowsOf({ ids, count }: Owners): Uint32Array {
  const rows = new Uint32Array(count);
  for (let row = ids.length - 1; row >= 0; row--) rows[ids[row]] = row;
  return rows;
}

/** The rows of each unit in turn, in the order in which `rows` lists them. */
export function membersOf({ ids, count }: Owners, rows = indices(ids.length)): Uint32Array[] {
  const sorted = sortByKey(rows, ids, count);
  const sizes = new Uint32Array(count);
  for (const row of rows) sizes[ids[row]]++;
  let end = 0;
  return Array.from(sizes, (size) => {
    end += size;
    return sorted.subarray(end - size, end);
  });
}

/** For each unit, a row with the cell that most of its rows have. It is an empty one only if all are. */
export function usualRows(members: readonly Uint32Array[], codes: Int32Array): Uint32Array {
  const tally = new Uint32Array(codeCount(codes));
  return Uint32Array.from(members, (rows) => {
    let [usual, most] = [rows[0], 0];
    for (const row of rows) if (codes[row] >= 0 && ++tally[codes[row]] > most) [usual, most] = [row, tally[codes[row]]];
    for (const row of rows) if (codes[row] >= 0) tally[codes[row]] = 0;
    return usual;
  });
}

/**
 * Whether a column holds still within units, but for typing errors and empty cells. `members` should be in time order.
 * Chance is the whole table's, unless `usual` gives the code that each row would have anyway.
 */
export function holdsStill(members: readonly Uint32Array[], codes: Int32Array, usual?: Int32Array): boolean {
  const { isNearlySteady, hasChanges } = steadinessOf(members, codes, usual);
  return isNearlySteady && !hasChanges;
}

export function steadinessOf(members: readonly Uint32Array[], codes: Int32Array, usual?: Int32Array) {
  const counts = countCodes(codes, codeCount(codes));
  const commonest = counts.indexOf(counts.reduce((most, count) => Math.max(most, count), 0));
  const repeated = members.filter(({ length }) => length > 1);
  let [errors, chance, odd, lasting, changed] = [0, 0, 0, 0, 0];
  for (const [unit, usualRow] of usualRows(repeated, codes).entries()) {
    let [present, wrong, unusual, repeats, previous] = [0, 0, 0, 0, -1];
    for (const row of repeated[unit]) {
      if (codes[row] < 0) continue;
      present++;
      unusual += Number(codes[row] !== (usual?.[row] ?? commonest));
      wrong += Number(codes[row] !== codes[usualRow]);
      repeats += Number(codes[row] !== codes[usualRow] && codes[row] === previous);
      previous = codes[row];
    }
    if (present < 2) continue;
    const weight = Math.min(present - 1, MOST_WEIGHT);
    errors += (weight * wrong) / (present - 1);
    chance += (weight * unusual) / present;
    [odd, lasting, changed] = [odd + wrong, lasting + repeats, changed + Math.sign(repeats)];
  }
  const hasChanges = lasting >= LASTING_SHARE * odd && changed > NEGLIGIBLE_CHANGES * repeated.length;
  const isExact = errors === 0 && usual === undefined && isAllOrNothing(repeated, codes);
  return { isNearlySteady: isExact || (chance >= LEAST_EVIDENCE && errors <= MOST_ERRORS * chance), hasChanges };
}

/** A column with one value, or a mark that is otherwise left empty, is steady if each unit has it always or never. */
function isAllOrNothing(members: readonly Uint32Array[], codes: Int32Array): boolean {
  const isFilled = (row: number) => codes[row] >= 0;
  return members.every((rows) => rows.every(isFilled) || !rows.some(isFilled));
}

function codeCount(codes: Int32Array): number {
  return codes.reduce((most, code) => Math.max(most, code), -1) + 1;
}
