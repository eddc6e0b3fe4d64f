import { InputError } from '../../base/errors.js';
import type { Database } from '../../table/database.js';
import { EMPTY_KEY, parentRows, subjectsOf } from './joins.js';
import { headSays } from './names.js';
import type { RelatedSchemaInput } from './schema.js';
import { type Link, ownerOf, type Structure, type TableStructure, tableIn } from './structure.js';
import { descendants, LEAST_OWNERS } from './subject.js';

type Given = NonNullable<RelatedSchemaInput['tables']>;

/** A table belongs to the rows that refer to it if they cover this share of it. */
const COVERED_SHARE = 0.8;

/** Marks as `owned`, and gives an owner to, every `shared` table that holds what belongs to the subjects. */
export function assignOwned(database: Database, structure: Structure, given: Given): void {
  const isOwned = (name: string) => ['subject', 'owned'].includes(tableIn(structure, name).role);
  for (let isGrowing = true; isGrowing;) {
    const open = structure.tables.filter(({ role }) => role === 'shared');
    const children = open.filter(({ links }) => links.some(({ parent }) => isOwned(parent)));
    // Any owner that is already in the forest will do until all are known.
    for (const table of children)
      table.owner = { table: table.name, link: table.links.findIndex(({ parent }) => isOwned(parent)) };
    const parts =
      children.length > 0 ? [] : open.filter(({ name }) => given[name]?.owner !== null && !given[name]?.role);
    for (const table of parts)
      table.owner = soleReferrer(database, structure, table.name, isOwned, given[table.name]?.owner);
    const added = open.filter(({ owner }) => owner);
    for (const table of added) table.role = 'owned';
    isGrowing = added.length > 0;
  }
  for (const table of structure.tables.filter(({ role, name, owner }) => role === 'owned' && owner?.table === name)) {
    table.owner = chooseOwner(database, structure, table, isOwned, given[table.name]?.owner, 0) ?? table.owner;
  }
}

/** Gives `shared` tables the owners that they have among themselves, as tracks have albums. */
export function assignSharedOwners(database: Database, structure: Structure, given: Given): void {
  const isShared = (name: string) => tableIn(structure, name).role === 'shared';
  for (const table of structure.tables.filter(({ name }) => isShared(name) && given[name]?.owner !== null)) {
    table.owner = chooseOwner(database, structure, table, isShared, given[table.name]?.owner, LEAST_OWNERS);
  }
}

/**
 * The link that is seldom empty and divides the rows most finely: a payment is its rental's, and so its customer's.
 * But a comment is its writer's, and not the post's, whose writer is someone else.
 */
function chooseOwner(
  database: Database,
  structure: Structure,
  { name, links }: TableStructure,
  mayOwn: (table: string) => boolean,
  wanted: string | null | undefined,
  leastOwners: number,
): TableStructure['owner'] {
  const chainOf = (table: string): string[] => {
    const above = ownerOf(structure, table)?.table;
    return above === undefined ? [table] : [table, ...chainOf(above)];
  };
  const possible = links.filter(({ parent }) => mayOwn(parent) && !chainOf(parent).includes(name));
  const named = possible.filter(({ parent, columns }) => wanted === parent || columns.includes(wanted as string));
  if (wanted !== undefined && named.length === 0) {
    const choices = possible.map(({ parent }) => `"${parent}"`).join(' or ');
    throw new InputError(
      'schema',
      `Table "${name}" cannot have the "owner" ${JSON.stringify(wanted)}, with "${structure.subject}" as the subject. ${choices ? `Give ${choices}, or leave` : 'Leave'} it out.`,
    );
  }
  const direct = possible.find(({ parent, columns }) => parent === structure.subject && !headSays(columns[0], 'staff'));
  const isSomeoneElses = (link: Link) => {
    if (!direct || link.parent === structure.subject) return false;
    const [own, { ids }] = [parentRows(database, name, direct), subjectsOf(database, structure, link.parent)];
    const others = parentRows(database, name, link).filter(
      (parent, row) => parent >= 0 && own[row] >= 0 && ids[parent] !== own[row],
    );
    return others.length > (1 - COVERED_SHARE) * own.length;
  };
  const measured = (wanted === undefined ? possible : named).map((link) => {
    const rows = parentRows(database, name, link).filter((row) => row >= 0);
    // Tenths, so that a few stray keys decide nothing.
    const filled = Math.round((10 * rows.length) / (database.table(name).rowCount || 1));
    const depth = isSomeoneElses(link) ? 0 : chainOf(link.parent).length;
    return { link, filled, depth, owners: new Set(rows).size };
  });
  const [best] = measured
    .filter(({ owners }) => wanted !== undefined || owners >= leastOwners)
    .toSorted((a, b) => {
      // Of a sender and a recipient, the first.
      const finer = a.link.parent === b.link.parent ? 0 : b.owners - a.owners;
      return b.filled - a.filled || (leastOwners > 0 ? 0 : b.depth - a.depth) || finer;
    });
  return best && { table: name, link: links.indexOf(best.link) };
}

/** The link by which owned rows each have a row of this table to themselves, as customers have an address. */
function soleReferrer(
  database: Database,
  { tables }: Structure,
  name: string,
  isOwned: (table: string) => boolean,
  wanted?: string | null,
): TableStructure['owner'] {
  const rowsBy = (table: string, link: Link) => parentRows(database, table, link).filter((row) => row > EMPTY_KEY);
  const referrers = tables.flatMap((table) =>
    table.links.flatMap((link, place) =>
      link.parent === name ? { table: table.name, link: place, rows: rowsBy(table.name, link) } : [],
    ),
  );
  const hasOwnedBelow = (table: string) => [...descendants(tables, table)].some(isOwned);
  const found = referrers.find(({ table, rows }) => {
    const covered = new Set(rows);
    if (!isOwned(table) || covered.size < rows.length) return false;
    if (wanted !== undefined) return table === wanted;
    // Shops have addresses too, and are not made any customer's by that.
    if (referrers.some((one) => !isOwned(one.table) && hasOwnedBelow(one.table))) return false;
    const isTheirs = (others: Int32Array) =>
      others.filter((row) => covered.has(row)).length >= COVERED_SHARE * others.length;
    return (
      covered.size >= Math.max(1, COVERED_SHARE * database.table(name).rowCount) &&
      referrers.every((one) => isTheirs(one.rows))
    );
  });
  return found && { table: found.table, link: found.link };
}
