import { sum } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../feature.js';
import { nameSays } from '../name-hints.js';
import type { LinkedTable, SurveyedColumn } from './columns.js';
import { headSays } from './names.js';

/** Fewer rows than this cannot be learned. */
export const LEAST_OWNERS = 20;

/** Of the tables that are most plainly of people, the one that most rows hang from. */
export function chooseSubject(tables: readonly LinkedTable[], candidates: readonly LinkedTable[]): LinkedTable {
  const below = new Map(tables.map((table) => [table, descendants(tables, table.name)]));
  const isLinked = (table: LinkedTable) => below.get(table)?.size !== 1 || table.links.length > 0;
  // Every visit has a doctor as well as a patient, and every row may have the user who entered it.
  const servesOthers = (table: LinkedTable) =>
    tables.some(
      (other) =>
        other.table.rowCount >= COMMON_PEOPLE * table.table.rowCount &&
        isLinked(other) &&
        (isNamedForSubjects(other)
          ? !headSays(other.name, 'holding')
          : isPersonal(other) && below.get(other)?.size !== 1) &&
        !headSays(other.name, 'personalThing'),
    );
  const standing = (table: LinkedTable) => {
    if (!isLinked(table)) return 0;
    if (table.table.rowCount < LEAST_OWNERS) return 1;
    if (servesOthers(table)) return 2;
    if (isNamedForSubjects(table)) return 5;
    if (isOfPeople(table)) return 4;
    return below.get(table)?.size === 1 ? 2 : 3;
  };
  const rowsBelow = (top: LinkedTable) =>
    sum(tables.map(({ name, table }) => (below.get(top)?.has(name) ? table.rowCount : 0)));
  const ranked = candidates.map((table) => ({ table, standing: standing(table), rows: rowsBelow(table) }));
  return ranked.sort((a, b) => b.standing - a.standing || b.rows - a.rows)[0].table;
}

/** A table, and all that refer to it at any depth. */
export function descendants(tables: readonly Pick<LinkedTable, 'name' | 'links'>[], top: string): Set<string> {
  const found = new Set([top]);
  for (const above of found) {
    for (const { name, links } of tables) if (links.some(({ parent }) => parent === above)) found.add(name);
  }
  return found;
}

export function isOfPeople(table: LinkedTable): boolean {
  return ownNames(table).some((name) => headSays(name, 'someone', 'staff')) || isPersonal(table);
}

function isNamedForSubjects(table: LinkedTable): boolean {
  return ownNames(table).some((name) => headSays(name, 'subject') && !headSays(name, 'staff'));
}

/** The table's name, and its key's unless that is another table's. */
function ownNames({ name, key = [], links }: LinkedTable): string[] {
  const isOwn = key.length === 1 && !links.some(({ columns }) => columns.includes(key[0]));
  return isOwn ? [name, key[0]] : [name];
}

/** A column called `name` may as well name a product, and shops have addresses and telephones. */
function isPersonal({ columns }: LinkedTable): boolean {
  const describesPerson = ({ name, decision: { detail } }: SurveyedColumn) =>
    nameSays(name, 'sex') ||
    nameSays(name, 'birth') ||
    (['fullName', 'firstName', 'lastName', 'userName', 'email'].includes(detail ?? '') && !nameSays(name, 'bareName'));
  return columns.some(describesPerson);
}
