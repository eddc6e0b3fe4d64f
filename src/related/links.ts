import { countCodes } from '../math/arrays.js';
import { LEAST_ROWS } from '../model/understand.js';
import { ownerOf, type Structure, type TableStructure, tableIn } from '../schema/related/structure.js';
import { OWNER, type Path } from './contents.js';
import type { Frame } from './frame.js';

/** Where a row gets its parent from. An empty key is the missing cell, and a path is named by its number. */
export const SOURCES = {
  matched: 'any',
  orphaned: 'orphaned',
  /** The same parent as an earlier row of the history. */
  previous: 'as before',
  earlier: 'as earlier',
  cousin: 'as a cousin',
  /** For a link to the table itself. */
  itself: 'itself',
  rowBefore: 'the row before',
  mutual: 'each other',
  /** For a link to a table that the row owns: one of its own rows. */
  owned: 'its own',
  first: 'its first',
  last: 'its last',
} as const;

export const pathSource = (index: number) => `path ${index + 1}`;

const keyOf = ({ links }: TableStructure, link: number) => `${links[link].columns.join(', ')} → ${links[link].parent}`;
export const sourceName = (table: TableStructure, link: number) => `${keyOf(table, link)} (source)`;
export const labelName = (table: TableStructure, link: number) => keyOf(table, link);
export const depthName = (table: TableStructure, link: number) => `${keyOf(table, link)} (depth)`;
export const sinceName = (table: TableStructure, link: number) => `${keyOf(table, link)} (time since)`;
export const traitName = (table: TableStructure, link: number, trait: string) => `${keyOf(table, link)}: ${trait}`;
/** The feature of a parent that counts the rows that refer to it, or that it owns. */
export const countName = (table: TableStructure, link: number) => `rows of ${table.name} by ${keyOf(table, link)}`;

export function isCopied({ role }: TableStructure): boolean {
  return role === 'codes' || role === 'kept';
}

/** Whether a table's values are known well enough for other tables to depend on. Those of a few rows are withheld. */
export function isInformative({ structure, plan }: Frame): boolean {
  return isCopied(structure) || plan.rows >= LEAST_ROWS;
}

export function isPersonal({ role }: TableStructure): boolean {
  return role === 'subject' || role === 'owned';
}

/** Whether a link ties a table to its owner or to a table that it owns. */
export function isOwnership({ tables }: Structure, table: string, link: number): boolean {
  return tables.some(({ owner }) => owner?.table === table && owner.link === link);
}

/** The table at the end of a path, if it leads anywhere. */
export function tableAt(structure: Structure, from: string, path: Path): string | undefined {
  return path.reduce<string | undefined>((name, step) => {
    const table = structure.tables.find((one) => one.name === name);
    return table && (step === OWNER ? ownerOf(structure, table.name)?.table : table.links[step]?.parent);
  }, from);
}

/** Whether no two rows agree in all of these links. */
export function isUniqueWithin({ key, unique, links }: TableStructure, chosen: readonly number[]): boolean {
  const columns = chosen.flatMap((link) => links[link].columns);
  return [...(key ? [key] : []), ...unique].some((group) => group.every((column) => columns.includes(column)));
}

/** The counts that a table's rows draw: of the rows that they own, and of other rows that refer to them. */
export function countsFor(structure: Structure, name: string): { table: TableStructure; link: number }[] {
  return structure.tables.flatMap((table) =>
    table.links.flatMap(({ parent }, link) => {
      const owned = structure.tables.find(({ owner }) => owner?.table === table.name && owner.link === link);
      const holder = owned ? ownerOf(structure, owned.name)?.table : parent;
      return holder === name ? [{ table, link }] : [];
    }),
  );
}

/** The name of the owner's feature that counts a table's rows. */
export function ownedCountName(structure: Structure, { owner }: TableStructure): string | undefined {
  return owner && countName(tableIn(structure, owner.table), owner.link);
}

/** One of `countsFor` in real rows. A row that holds the link to what it owns has one such row or none. */
export function realCounts(frame: Frame, table: TableStructure, link: number): Float64Array {
  const parents = frame.world.frames.get(table.name)?.links[link] ?? new Int32Array();
  const isHolder = table.name === frame.name && isOwnership(frame.world.structure, table.name, link);
  return isHolder ? Float64Array.from(parents, (parent) => Number(parent >= 0)) : countCodes(parents, frame.rowCount);
}

/**
 * The tables in an order in which they can be drawn: owners first, and other parents first unless they form a cycle.
 * What belongs to nobody comes before the subjects, since all blocks of subjects share it.
 */
export function drawingOrder(structure: Structure): TableStructure[] {
  const done: TableStructure[] = [];
  const isDone = (name?: string) => name === undefined || done.some((table) => table.name === name);
  const rank = (table: TableStructure) => (isCopied(table) ? 0 : isPersonal(table) ? 2 : 1);
  const waiting = ({ name, links }: TableStructure) =>
    links.filter(({ parent }, link) => parent !== name && !isDone(parent) && !isOwnership(structure, name, link))
      .length;
  while (done.length < structure.tables.length) {
    const ready = structure.tables.filter(({ name }) => !isDone(name) && isDone(ownerOf(structure, name)?.table));
    if (ready.length === 0) throw new RangeError('Tables own each other in a circle');
    done.push(ready.toSorted((a, b) => rank(a) - rank(b) || waiting(a) - waiting(b))[0]);
  }
  return done;
}
