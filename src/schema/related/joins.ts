import { once } from '../../base/once.js';
import type { Database } from '../../table/database.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Column, Table } from '../../table/table.js';
import type { Owners } from '../people/people.js';
import { type Link, ownerOf, type Structure, tableIn } from './structure.js';

/** A row whose key is empty, and one whose key names no row. */
export const EMPTY_KEY = -1;
export const ORPHANED = -2;

/** For each row of a table, the row of the parent that a link names. */
export function parentRows(database: Database, name: string, link: Link): Int32Array {
  const rowOf = rowFinder(keyTexts(database.table(link.parent), link.references));
  return Int32Array.from(keyTexts(database.table(name), link.columns), rowOf);
}

/** Finds a key among a parent's: as it is spelled, or else without its case, leading zeros and thousands separators. */
export function rowFinder(keys: readonly (string | undefined)[]): (key: string | undefined) => number {
  const indexBy = (spell: (key: string) => string) => {
    const rows = new Map<string, number>();
    for (const [row, key] of keys.entries()) if (key !== undefined) rows.getOrInsert(spell(key), row);
    return rows;
  };
  const exact = indexBy((key) => key);
  let loose: Map<string, number> | undefined;
  return (key) => {
    if (key === undefined) return EMPTY_KEY;
    const row = exact.get(key);
    if (row !== undefined) return row;
    loose ??= indexBy(loosely);
    return loose.get(loosely(key)) ?? (key.split('\0').some(isMissingSpelling) ? EMPTY_KEY : ORPHANED);
  };
}

function loosely(key: string): string {
  const bare = /^\d{1,3}(?:[,'\s]\d{3})+$/.test(key) ? key.replace(/\D/g, '') : key;
  return bare.toLowerCase().replace(/(?<=^|\0)0+(?=\d+(?:$|\0))/g, '');
}

/** For each row of a table that has an owner, its owner's row. */
export function ownerRows(database: Database, structure: Structure, name: string): Int32Array {
  const { rowCount } = database.table(name);
  const owner = ownerOf(structure, name);
  if (owner && !owner.isReversed) return parentRows(database, name, owner.link);
  const rows = new Int32Array(rowCount).fill(EMPTY_KEY);
  for (const [referring, row] of owner ? parentRows(database, owner.table, owner.link).entries() : []) {
    if (row >= 0) rows[row] = referring;
  }
  return rows;
}

/**
 * Whose each row is: the row at the top of its chain of owners, or else the subject that another of its links leads to.
 * Other rows are numbered after those, one for each orphaned key and one for each row whose key is empty. Some numbers
 * may be unused. `below` has the tables that are asking.
 */
export function subjectsOf(
  database: Database,
  structure: Structure,
  name: string,
  below: readonly string[] = [],
): Owners {
  const owner = ownerOf(structure, name);
  const above = owner
    ? subjectsOf(database, structure, owner.table, [...below, name])
    : { ids: new Int32Array(), count: 0 };
  const rows = ownerRows(database, structure, name);
  const keys = owner && rows.includes(ORPHANED) ? keyTexts(database.table(name), owner.link.columns) : [];
  const { role, links } = tableIn(structure, name);
  const isOpen = role === 'owned' && !below.includes(name) && rows.some((parent) => parent < 0);
  const others = (isOpen ? links : [])
    .filter((link) => link !== owner?.link && ['subject', 'owned'].includes(tableIn(structure, link.parent).role))
    .map((link) => {
      const { ids } = subjectsOf(database, structure, link.parent, [...below, name]);
      const subjects = database.table(structure.subject).rowCount;
      return parentRows(database, name, link).map((parent) => (ids[parent] < subjects ? ids[parent] : EMPTY_KEY));
    });
  const orphans = new Map<string | undefined, number>();
  let { count } = above;
  const ids = rows.map((parent, row) => {
    if (parent >= 0) return above.ids[parent];
    const other = others.find((subjects) => subjects[row] >= 0);
    if (other) return other[row];
    return parent === ORPHANED ? orphans.getOrInsertComputed(keys[row], () => count++) : count++;
  });
  return { ids, count };
}

/** Each row's key as one text, which is the same however a file spells the numbers. Nothing where a part is missing. */
export function keyTexts(table: Table, columns: readonly string[]): readonly (string | undefined)[] {
  const [first, ...others] = columns.map((name) => columnKeys(table.column(name)));
  if (others.length === 0) return first;
  return first.map((key, row) => {
    const parts = [key, ...others.map((keys) => keys[row])];
    return parts.includes(undefined) ? undefined : parts.join('\0');
  });
}

const columnKeys = once((column: Column): (string | undefined)[] => {
  const entries = entriesOf(column);
  // Among letters `NA` is Namibia, and `ND` North Dakota.
  const isLettered = entries.every((cell) => !/\d/.test(cell ?? ''));
  const keys = Array.from({ length: entries.length }, (_, code) => {
    const cell = entries.at(code) ?? null;
    if (isMissingSpelling(cell) && !(isLettered && /^\p{L}+$/u.test(cell ?? ''))) return undefined;
    // pandas writes 12 as 12.0 in a column that has empty cells.
    return cell?.trim().replace(/^(-?\d+)\.0+$/, '$1');
  });
  return Array.from(column.codes, (code) => keys[code]);
});
