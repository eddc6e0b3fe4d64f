import { indices, take } from '../../math/arrays.js';
import { Database } from '../../table/database.js';
import { changeColumn } from '../../table/entries.js';
import { type Column, Table } from '../../table/table.js';
import { firstEqualRows, numbered, type Owners, presentCodes } from '../people/people.js';
import { columnsOf, type Histories, type Level, sequencesOf } from './histories-shape.js';
import { firstRowsOf, keyCodes, levelsOf, membersOf, usualRows, withoutNobody } from './histories-units.js';
import { parentRows } from './joins.js';
import { type Structure, type TableStructure, tableIn } from './structure.js';

/** One table as related ones. */
export interface SplitTable {
  readonly database: Database;
  readonly structure: Structure;
  /** For each table, a row of the whole table for each of its rows. */
  readonly origins: ReadonlyMap<string, Uint32Array>;
}

/**
 * Splits a table into `people`, any `groups`, their `rows`, and any `others` who recur among them. The tables are
 * joined by row numbers in columns of their own, such as `#people`, so the real ids are columns like any other. A steady
 * column gets the cell that most of its rows have. A file that has the newest rows first is turned round.
 */
export function splitHistories(given: Table, histories: Histories): SplitTable {
  const table = withoutNobody(given, histories);
  const structure = structureOf(histories);
  const levels = levelsOf(table, histories);
  const others = histories.others.map(({ key }) => othersBy(table, key));
  const units = [...levels, ...others];
  const held = [histories, ...histories.groups, { key: [], steady: [] }, ...histories.others].map((unit) =>
    columnsOf(unit).flatMap((name) => table.columns.find((column) => column.name === name) ?? []),
  );
  held[levels.length - 1] = table.columns.filter((column) => !held.flat().includes(column));

  const origins = new Map<string, Uint32Array>();
  const tables = structure.tables.map(({ name, links }, place) => {
    const isRows = place === levels.length - 1;
    const order = indices(units[place].count);
    if (sequencesOf(histories)[place - 1]?.direction === 'newestFirst') order.reverse();
    const members = isRows ? [] : membersOf(units[place], namedRows(units[place]));
    const usual = (codes: Int32Array) => (isRows ? order : take(usualRows(members, codes), order));
    origins.set(name, isRows ? order : take(firstRowsOf(units[place]), order));
    const references = links.map(({ parent }) => {
      const { ids } = units[structure.tables.indexOf(tableIn(structure, parent))];
      return numberColumn(linkTo(parent), take(ids, usual(ids)));
    });
    const cells = table.columns
      .filter((column) => held[place].includes(column))
      .map((column) => changeColumn(column, { codes: take(column.codes, usual(presentCodes(column))) }));
    const own = isRows ? [] : [numberColumn(linkTo(name), new Int32Array(order))];
    return [name, new Table([...own, ...references, ...cells])] as const;
  });
  return { database: new Database(tables), structure, origins };
}

/** The levels from the people to the rows, and then the others. */
export function structureOf(histories: Histories): Structure {
  const linkWith = (parent: string) => ({ columns: [linkTo(parent)], parent, references: [linkTo(parent)] });
  const others = histories.others.map((_, index) => numberedName('others', index));
  const levels = [undefined, ...sequencesOf(histories)].map((sequence, level): TableStructure => {
    const name = levelName(histories, level);
    const referred = others.filter((_, index) => histories.others[index].level === level);
    return {
      name,
      role: level === 0 ? 'subject' : 'owned',
      ...(level <= histories.groups.length && { key: [linkTo(name)] }),
      unique: [],
      links: [...(level > 0 ? [levelName(histories, level - 1)] : []), ...referred].map(linkWith),
      ...(level > 0 && { owner: { table: name, link: 0 } }),
      ...(sequence?.order !== undefined && { order: sequence.order }),
    };
  });
  const shared = others.map(
    (name): TableStructure => ({ name, role: 'shared', key: [linkTo(name)], unique: [], links: [] }),
  );
  return { subject: levels[0].name, tables: [...levels, ...shared] };
}

export function levelName({ groups }: Histories, level: Level): string {
  return level === 0 ? 'people' : level > groups.length ? 'rows' : numberedName('groups', level - 1);
}

/** The column that numbers a table's rows, under the same name wherever it refers to them. */
export function linkTo(table: string): string {
  return `#${table}`;
}

/** For each row of `rows`, the row of every table that it joins with, or a negative number for none. */
export function joinedRows(database: Database, histories: Histories): Map<string, Int32Array> {
  const structure = structureOf(histories);
  const last = levelName(histories, histories.groups.length + 1);
  const joined = new Map<string, Int32Array>([[last, new Int32Array(indices(database.table(last).rowCount))]]);
  // A map's iteration takes in what is added on the way.
  for (const [name, rows] of joined) {
    for (const link of tableIn(structure, name).links) {
      const parents = parentRows(database, name, link);
      joined.set(
        link.parent,
        rows.map((row) => parents[row] ?? -1),
      );
    }
  }
  return joined;
}

/** The inverse of `splitHistories`: one table with the given columns, and a row for each of `rows`. */
export function joinHistories(
  database: Database,
  histories: Histories,
  columns: readonly { name: string; missing: string | null }[],
  joined = joinedRows(database, histories),
): Table {
  // A repeated name means the first, so `rows` is searched last.
  const sources = [...joined]
    .reverse()
    .flatMap(([name, rows]) => database.table(name).columns.map((column) => ({ column, rows })));
  return new Table(
    columns.map(({ name, missing }) => {
      const [{ column, rows }] = sources.splice(
        sources.findIndex(({ column }) => column.name === name),
        1,
      );
      if (rows.every((row) => row >= 0)) return changeColumn(column, { codes: take(column.codes, rows) });
      const codes = Uint32Array.from(rows, (row) => column.codes[row] ?? column.entries.length);
      return { name, storage: column.storage, entries: [...column.entries, missing], codes };
    }),
  );
}

function numberedName(name: string, index: number): string {
  return index === 0 ? name : `${name} ${index + 1}`;
}

/** Rows that lack the key get −1. */
function othersBy(table: Table, key: readonly string[]): Owners {
  const codes = keyCodes(
    table,
    key.filter((name) => table.names.includes(name)),
  );
  const named = indices(table.rowCount).filter((row) => codes.some((column) => column[row] >= 0));
  const ids = new Int32Array(table.rowCount).fill(-1);
  if (named.length === 0) return { ids, count: 0 };
  const found = numbered(firstEqualRows(codes.map((column) => take(column, named))));
  for (const [place, row] of named.entries()) ids[row] = found.ids[place];
  return { ids, count: found.count };
}

function namedRows({ ids }: Owners): Uint32Array {
  return indices(ids.length).filter((row) => ids[row] >= 0);
}

/** Numbers from 1, with an empty cell for −1. */
export function numberColumn(name: string, ids: Int32Array): Column {
  const length = ids.reduce((most, id) => Math.max(most, id), -1) + 2;
  const entries = Array.from({ length }, (_, code) => (code === 0 ? '' : String(code)));
  return { name, storage: { type: 'text' }, entries, codes: Uint32Array.from(ids, (id) => id + 1) };
}
