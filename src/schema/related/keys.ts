import { countCodes, sum } from '../../math/arrays.js';
import { firstEqualRows } from '../people/people.js';
import { columnsNamed, type SurveyedColumn, type SurveyedTable } from './columns.js';
import { namesOwnTable, says, saysKey } from './names.js';
import { type Link, ownerOf, type Structure, type TableStructure } from './structure.js';

/** Rows are unique beyond chance if this many pairs would otherwise agree. None does once in 150 times. */
const EXPECTED_CLASHES = 5;
/** Bounds the search for a key of several columns: how many are tried, and how many it may have. */
const COMPOSITE = { candidates: 8, columns: 4 };
/** Most groups of columns repeat within this many rows, which saves reading the rest. */
const FIRST_ROWS = 2000;

/** The columns that could each name a table's rows, the likeliest first. */
export function keyCandidates(table: SurveyedTable): SurveyedColumn[] {
  return table.columns
    .filter((column) => column.namesRows && column.couldBeKey && keyScore(column, table) > 0)
    .toSorted((a, b) => keyScore(b, table) - keyScore(a, table));
}

function keyScore(column: SurveyedColumn, { name, columns }: SurveyedTable): number {
  // An index that pandas or R wrote comes before the key.
  if (column.says('rowPosition')) return 0.5;
  const isFirst = column === columns.find((one) => !one.says('rowPosition'));
  const isNamedId = saysKey(column.name) || column.says('id');
  const { kind, detail } = column.decision;
  if (column.isAmount && !isNamedId) return 0;
  const isOwn = namesOwnTable(column.name, name);
  const isIdentifier = kind === 'identifier' || detail === 'email' || detail === 'userName';
  return 3 * Number(isOwn) + 3 * Number(isNamedId) + 2 * Number(isFirst) + Number(isIdentifier);
}

/** Whether a candidate is a key even though nothing refers to it. A first column may be distinct by chance. */
export function standsAsKey(column: SurveyedColumn): boolean {
  const isNamed = saysKey(column.name) || column.says('id') || namesOwnTable(column.name, column.tableName);
  return column.values.length === column.rows && (isNamed || column.decision.kind === 'identifier');
}

/** The fewest columns, and the leftmost, that tell the rows apart and would not by chance. */
export function compositeKey(table: SurveyedTable, links: readonly Link[]): string[] | undefined {
  const linked = columnsNamed(
    table,
    links.flatMap(({ columns }) => columns),
  );
  const isReference = (column: SurveyedColumn) => linked.includes(column) || column.says('id');
  const candidates = table.columns
    .filter((column) => column.present === column.rows && column.values.length > 1)
    .filter((column) => isReference(column) || isKeyPart(column))
    .slice(0, COMPOSITE.candidates);
  if (candidates.length < 2 || !isUnique(candidates)) return undefined;
  for (let size = 2; size <= COMPOSITE.columns; size++) {
    for (const group of combinations(candidates, size)) {
      if (!group.some(isReference) || !isUnique(group)) continue;
      // A few rows of links alone are too few to clash, and still have no other key.
      const isAllLinks = table.columns.every((column) => linked.includes(column));
      if (isAllLinks || expectedClashes(group) >= EXPECTED_CLASHES) return group.map(({ name }) => name);
    }
  }
  return undefined;
}

function isKeyPart(column: SurveyedColumn): boolean {
  return column.isDate || (column.couldBeKey && (!column.isAmount || column.says('period')));
}

/**
 * The id in a key such as a tenant and a task number. It is counted over many subjects' rows, so it says no more than
 * a plain key does. A number that counts within its owner, as an order's lines do, is learned.
 */
export function scopedIds(structure: Structure, { name, role, owner, links }: TableStructure, key: readonly string[]) {
  const own = key.filter((column) => !links.some(({ columns }) => columns.includes(column)));
  const isWithinOwner = ownerOf(structure, name)?.link.columns.every((column) => key.includes(column));
  const isReferenced = structure.tables.some((table) => table.links.some(({ parent }) => parent === name));
  const isReplaced = role === 'shared' ? owner || isReferenced : role === 'subject' || role === 'owned';
  if (key.length === 1 || own.length !== 1 || isWithinOwner || !isReplaced) return [];
  return own.filter((column) => saysKey(column) || says(column, 'id'));
}

/** Links that no two rows share, alone, in pairs, or with the column that orders the rows. */
export function uniqueGroups(
  table: SurveyedTable,
  links: readonly Link[],
  order: string | undefined,
  rowsOf: (table: string) => number,
): string[][] {
  const groups: string[][] = [];
  const repeating: string[][] = [];
  for (const { columns, parent } of links) {
    const parts = columnsNamed(table, columns);
    const { present } = parts[0];
    const isOneToOne = isUnique(parts) && (present * (present - 1)) / 2 / rowsOf(parent) >= EXPECTED_CLASHES;
    (isOneToOne ? groups : repeating).push(columns);
  }
  for (const pair of combinations(order === undefined ? repeating : [...repeating, [order]], 2)) {
    const names = [...new Set(pair.flat())];
    const parts = columnsNamed(table, names);
    if (names.length > 1 && isUnique(parts) && expectedClashes(parts) >= EXPECTED_CLASHES) groups.push(names);
  }
  return groups;
}

/** As in SQL, a row with an empty part agrees with no other. */
export function isUnique(group: readonly SurveyedColumn[]): boolean {
  return agreeingPairs(group, FIRST_ROWS) === 0 && agreeingPairs(group) === 0;
}

function agreeingPairs(group: readonly SurveyedColumn[], rows?: number): number {
  const first = Int32Array.from(firstEqualRows(group.map(({ codes }) => codes.subarray(0, rows))), (equal) =>
    group.every(({ codes }) => codes[equal] >= 0) ? equal : -1,
  );
  return sum(countCodes(first, first.length).map((size) => (size * (size - 1)) / 2));
}

/** How many pairs of rows would agree on all the columns, if the one that matters least were shuffled. */
function expectedClashes(group: readonly SurveyedColumn[]): number {
  return Math.min(...group.map((column) => column.collision * agreeingPairs(group.filter((one) => one !== column))));
}

function* combinations<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  if (size === 0) yield [];
  for (const [place, item] of size > 0 ? items.entries() : []) {
    for (const rest of combinations(items.slice(place + 1), size - 1)) yield [item, ...rest];
  }
}
