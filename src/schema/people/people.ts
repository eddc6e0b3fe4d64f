import { once } from '../../base/once.js';
import { asInt32, countCodes, indices, rowsWhere, sum, take } from '../../math/arrays.js';
import { rankedNumbers } from '../../math/distinct-numbers.js';
import { mix32, type Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import { distinctCodes, firstEqual } from '../../table/distinct.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Column, Table } from '../../table/table.js';
import { COMMON_PEOPLE } from '../feature.js';

/** Whose row each row is, for one kind of people. They are numbered from 0 in order of first appearance. */
export interface Owners {
  readonly ids: Int32Array;
  readonly count: number;
}

/** The people that a table is mainly about, and any other kinds that its rows name, such as clerks beside customers. */
export interface People extends Owners {
  readonly others?: readonly Owners[];
}

/** The columns that tell people apart, as a schema lists them. */
export interface PersonKeys {
  readonly entity?: string | null;
  readonly people?: readonly (readonly string[])[];
  /** A table may lack these columns, and then has none of the keys that need them. */
  readonly drop?: readonly string[];
}

/** Rows that are expected to occur this often, were the columns unrelated, may well be different people's. */
const CHANCE_ROWS = 0.05;
/** Nobody is taken to own a group of identical rows that is both this large and this share of the table. */
const CROWD = { rows: 30, share: 0.01 };

/**
 * Rows that agree on a key are one person's. Rows without one are one person where they are identical, unless chance
 * explains the repeat: a table of a few coarse columns has few distinct rows but many people.
 */
export function peopleOf(table: Table, keys: PersonKeys = {}): People {
  const isGone = (name: string) => keys.drop?.includes(name) && !table.names.includes(name);
  const present = keysOf(keys).filter((key) => !key.some(isGone));
  const [main = numbered(identicalRows(table)), ...others] = present.map((key) => ownersBy(table, key));
  return others.length > 0 ? { ...main, others } : main;
}

/** Every key, the main one first. */
export function keysOf({ entity, people = [] }: PersonKeys): (readonly string[])[] {
  return [...(typeof entity === 'string' ? [[entity]] : []), ...people];
}

export function kindsOf(people: People): Owners[] {
  return [people, ...(people.others ?? [])];
}

/** The people of some of the rows. They keep their numbers. */
export function takePeople(people: People, rows: ArrayLike<number>): People {
  const [main, ...others] = kindsOf(people).map(({ ids, count }) => ({ ids: take(ids, rows), count }));
  return { ...main, others };
}

/** Tells when the rows that it has been given belong to enough people of every kind. */
export class Crowd {
  private readonly seen: number[][];

  constructor(
    /** Without them, each row is a person. */
    private readonly kinds?: readonly Owners[],
    private readonly enough = COMMON_PEOPLE,
  ) {
    this.seen = kinds?.map(() => []) ?? [[]];
  }

  get isEnough(): boolean {
    return this.seen.every(({ length }) => length >= this.enough);
  }

  /** Returns whether the row brought a person who was still needed. */
  add(row: number): boolean {
    let isNew = false;
    for (let kind = 0; kind < this.seen.length; kind++) {
      const seen = this.seen[kind];
      const person = this.kinds?.[kind].ids[row] ?? row;
      if (seen.length >= this.enough || seen.includes(person)) continue;
      seen.push(person);
      isNew = true;
    }
    return isNew;
  }

  /** Adds rows until there are enough, and returns whether there are. */
  reaches(rows: readonly number[]): boolean {
    return rows.some((row) => this.add(row) && this.isEnough);
  }
}

/** The value that five people of every kind reach or pass, from below (`direction` 1) or from above. */
export function fifthPerson(values: Float64Array, people: People, direction: 1 | -1): number {
  const fifths = kindsOf(people).map(({ ids, count }) => {
    const extremes = new Float64Array(count).fill(Number.POSITIVE_INFINITY);
    for (let row = 0; row < values.length; row++)
      if (direction * values[row] < extremes[ids[row]]) extremes[ids[row]] = direction * values[row];
    const least = extremes.slice(0, COMMON_PEOPLE).sort();
    for (let person = COMMON_PEOPLE; person < count; person++) {
      if (extremes[person] >= least[COMMON_PEOPLE - 1]) continue;
      least[COMMON_PEOPLE - 1] = extremes[person];
      least.sort();
    }
    return least[COMMON_PEOPLE - 1];
  });
  return direction * Math.max(...fifths) + 0;
}

/** Holds out whole people, as many as fit into `heldOutRows` rows. Both lists are ascending. */
export function splitByPerson(
  everyone: People,
  heldOutRows: number,
  random: Random,
): { kept: Uint32Array; heldOut: Uint32Array } {
  const people = linkedGroups(everyone, heldOutRows);
  const sizes = countCodes(people.ids, people.count);
  const isHeldOut = new Uint8Array(people.count);
  const order = random.choose(people.count).subarray(1); // One person is always kept.
  let room = heldOutRows;
  for (let i = 0; i < order.length && room >= 1; i++) {
    if (sizes[order[i]] > room) continue;
    isHeldOut[order[i]] = 1;
    room -= sizes[order[i]];
  }
  if (room === heldOutRows && room >= 1 && order.length > 0) isHeldOut[order[0]] = 1;
  const rows = indices(people.ids.length);
  return {
    kept: rows.filter((row) => isHeldOut[people.ids[row]] === 0),
    heldOut: rows.filter((row) => isHeldOut[people.ids[row]] === 1),
  };
}

/**
 * People joined with all whom they share a row with, so that nobody is on both sides of a split. A kind is passed over
 * where it would join so many that no such split exists, as clerks who each serve every customer do.
 */
export function linkedGroups(people: People, mostRows: number): Owners {
  return (people.others ?? []).reduce((groups, other) => {
    const joined = join(groups, other);
    const fitting = sum(countCodes(joined.ids, joined.count).filter((rows) => rows <= mostRows));
    return fitting >= people.ids.length / 2 ? joined : groups;
  }, people);
}

/** How many people hold each of the codes 0, …, `size` − 1, in the kind of which it has fewest. Negative codes are skipped. */
export function peoplePerCode(codes: ArrayLike<number>, size: number, people: People): Float64Array {
  return kindsOf(people)
    .map((kind) => ownersPerCode(asInt32(codes), size, kind))
    .reduce((fewest, counts) => fewest.map((count, code) => Math.min(count, counts[code])));
}

function ownersPerCode(codes: Int32Array, size: number, people: Owners): Float64Array {
  if (people.count === codes.length && people.ids.length === codes.length) return countCodes(codes, size);
  const counts = new Float64Array(size);
  const lastHolder = new Int32Array(size).fill(-1);
  const rows = rowsByPerson(people);
  const { ids } = people;
  for (let i = 0; i < rows.length; i++) {
    const code = codes[rows[i]];
    if (code < 0 || lastHolder[code] === ids[rows[i]]) continue;
    lastHolder[code] = ids[rows[i]];
    counts[code]++;
  }
  return counts;
}

/** The distinct numbers of a feature in ascending order, with the rows and people that hold each. */
export function peoplePerValue(
  values: Float64Array,
  people: People,
): { values: Float64Array; rows: Float64Array; people: Float64Array } {
  const { values: distinct, codes } = rankedNumbers(values);
  return {
    values: distinct,
    rows: countCodes(codes, distinct.length),
    people: peoplePerCode(codes, distinct.length, people),
  };
}

const orders = new WeakMap<Int32Array, Uint32Array>();

function rowsByPerson({ ids, count }: Owners): Uint32Array {
  const order = orders.get(ids) ?? sortByKey(indices(ids.length), ids, count);
  orders.set(ids, order);
  return order;
}

/** Rows in which the whole key is missing are told apart as if there were no key. */
export function ownersBy(table: Table, key: readonly string[]): Owners {
  const columns = key.map((name) => presentCodes(table.column(name)));
  const isAnonymous = (row: number) => columns.every((codes) => codes[row] < 0);
  return numbered(firstEqualRows(columns).map((first, row) => (isAnonymous(row) ? identicalRows(table)[row] : first)));
}

/** A code for each distinct text, and −1 for every spelling of a missing cell. */
export const presentCodes = once((column: Column): Int32Array => {
  const entries = entriesOf(column);
  const codes = new Int32Array(distinctCodes(column));
  const isMissing = countCodes(codes, entries.length).map((rows, entry) =>
    Number(rows > 0 && isMissingSpelling(entries.at(entry) ?? null)),
  );
  for (let row = 0; row < codes.length; row++) if (isMissing[codes[row]]) codes[row] = -1;
  return codes;
});

/** For each row, the first row that agrees with it in all of these columns. */
export function firstEqualRows(given: readonly ArrayLike<number>[]): Uint32Array {
  const columns = given.map((cells) => (cells instanceof Uint32Array ? asInt32(cells) : cells));
  const hashes = new Uint32Array(columns[0].length);
  for (const codes of columns) {
    for (let row = 0; row < hashes.length; row++) hashes[row] = mix32(hashes[row] + codes[row] + 1);
  }
  return firstEqual(hashes, (a, b) => {
    for (let i = 0; i < columns.length; i++) if (columns[i][a] !== columns[i][b]) return false;
    return true;
  });
}

/** Numbers the groups that `firstEqualRows` gives. */
export function numbered(firstRows: Uint32Array): Owners {
  const ids = new Int32Array(firstRows.length);
  let count = 0;
  for (let row = 0; row < ids.length; row++) ids[row] = firstRows[row] === row ? count++ : ids[firstRows[row]];
  return { ids, count };
}

/** The connected components of two kinds of people, by union-find on the first kind. */
function join(first: Owners, second: Owners): Owners {
  const parents = indices(first.count);
  const rootOf = (person: number) => {
    let root = person;
    while (parents[root] !== root) root = parents[root] = parents[parents[root]];
    return root;
  };
  const met = new Int32Array(second.count).fill(-1);
  first.ids.forEach((person, row) => {
    if (met[second.ids[row]] < 0) met[second.ids[row]] = person;
    parents[rootOf(person)] = rootOf(met[second.ids[row]]);
  });
  return numbered(firstEqualRows([first.ids.map(rootOf)]));
}

export function isCrowd(rows: number, tableRows: number): boolean {
  return rows >= CROWD.rows && rows > CROWD.share * tableRows;
}

/** Typing, finding rules and fitting each ask for these. */
const identicalRows = once(firstIdenticalRows);

/** For each row, the first row that is identical and taken to be the same person's. */
function firstIdenticalRows(table: Table): Uint32Array {
  const rowCount = table.rowCount;
  const columns = table.columns.map(distinctCodes);
  const first = firstEqualRows(columns);
  const sizes = countCodes(first, rowCount);
  const repeated = rowsWhere(rowCount, (row) => sizes[row] > 1);
  if (repeated.length === 0) return first;

  // The rarest cell is left out of the product, since the repeat itself may be all that makes it frequent.
  const expected = new Float64Array(repeated.length).fill(rowCount);
  const rarest = new Float64Array(repeated.length).fill(1);
  columns.forEach((codes, index) => {
    const counts = countCodes(codes, entriesOf(table.columns[index]).length);
    repeated.forEach((row, group) => {
      const share = counts[codes[row]] / rowCount;
      expected[group] *= Math.max(share, rarest[group]);
      rarest[group] = Math.min(share, rarest[group]);
    });
  });
  const isChance = new Uint8Array(rowCount);
  repeated.forEach((row, group) => {
    isChance[row] = Number(isCrowd(sizes[row], rowCount) || expected[group] >= CHANCE_ROWS);
  });
  return first.map((owner, row) => (isChance[owner] ? row : owner));
}
