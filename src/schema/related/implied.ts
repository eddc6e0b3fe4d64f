// People who have no table of their own, as where visits and lab results share a `patient_id`.
import { indices } from '../../math/arrays.js';
import { Database } from '../../table/database.js';
import { Table } from '../../table/table.js';
import { presentCodes } from '../people/people.js';
import type { SchemaInput } from '../schema.js';
import { keyTexts } from './joins.js';
import { headSays, says, saysKey } from './names.js';
import type { RelatedSchemaInput } from './schema.js';
import type { Structure } from './structure.js';
import { LEAST_OWNERS } from './subject.js';
import type { TableColumn } from './table-schemas.js';

/** A table that is made from a key's values, and named after it. It is learned like any other, and never written. */
export interface ImpliedTable {
  readonly key: string;
  /** The tables that have the key. */
  readonly sources: readonly string[];
  /** The columns that never change for one person. */
  readonly steady: readonly TableColumn[];
}

/** A key has at most this many values for each row. With more, the rows themselves are as good as the people. */
const MOST_DISTINCT = 0.9;

/** The column that names people who have no table, if there is one. */
export function impliedKey(database: Database, { subject, tables }: Structure): string | undefined {
  const { key: own = [] } = tables.find(({ name }) => name === subject) ?? {};
  if ([subject, ...(own.length === 1 ? own : [])].some((name) => headSays(name, 'subject'))) return undefined;
  const linked = tables.flatMap(({ links }) => links.flatMap(({ columns, references }) => [...columns, ...references]));
  const columns = [...database.tables.values()].flatMap((table) => table.names.map((name) => ({ table, name })));
  const found = [...Map.groupBy(columns, ({ name }) => name)].flatMap(([name, holders]) => {
    const namesPeople = says(name, 'subjectId');
    // In another language, it takes an id that alone would join the tables.
    const joins = holders.length > 1 && linked.length === 0 && (saysKey(name) || says(name, 'id'));
    if (!(namesPeople || joins) || linked.includes(name) || database.tables.has(name)) return [];
    const keys = holders.map(({ table }) => keyTexts(table, [name]).filter((key) => key !== undefined));
    const sets = keys.map((list) => new Set(list));
    const repeats = sets.some(({ size }, place) => size >= LEAST_OWNERS && size <= MOST_DISTINCT * keys[place].length);
    const overlap = sets.every((set) => 2 * set.intersection(sets[0]).size >= Math.min(set.size, sets[0].size));
    return repeats && (namesPeople || overlap) ? { name, namesPeople, rows: keys.flat().length } : [];
  });
  return found.sort((a, b) => +b.namesPeople - +a.namesPeople || b.rows - a.rows)[0]?.name;
}

export function impliedTable(
  database: Database,
  { tables }: Structure,
  key: string,
  schemas: Readonly<Record<string, SchemaInput>>,
): ImpliedTable {
  const sources = tables.filter(({ name }) => database.table(name).names.includes(key));
  const steady = sources.flatMap(({ name: table, links }) => {
    const real = database.table(table);
    const keys = keyTexts(real, [key]);
    const firstRows = firstRowsOf(keys);
    const passed = [key, ...links.flatMap(({ columns }) => columns), ...(schemas[table].drop ?? [])];
    const isSteady = (codes: Int32Array) => keys.every((one, row) => codes[row] === codes[firstRows.get(one) ?? row]);
    // A table with a row for each person has no need of another.
    if (firstRows.size > MOST_DISTINCT * keys.length) return [];
    return real.columns
      .filter((column) => !passed.includes(column.name) && isSteady(presentCodes(column)))
      .map(({ name: column }) => ({ table, column }));
  });
  const distinct = steady.filter(({ column }, place) => steady.findIndex((one) => one.column === column) === place);
  return { key, sources: sources.map(({ name }) => name), steady: distinct };
}

function firstRowsOf(keys: readonly (string | undefined)[]): Map<string | undefined, number> {
  const rows = new Map<string | undefined, number>();
  for (const [row, key] of keys.entries()) if (key !== undefined) rows.getOrInsert(key, row);
  return rows;
}

/** Tables with the implied one among them, be they the real ones or others of the same form. */
export function withImplied(database: Database, { key, sources, steady }: ImpliedTable): Database {
  const has = (table: string, column: string) => database.tables.get(table)?.names.includes(column);
  const present = sources.filter((name) => has(name, key));
  if (present.length === 0) return database;
  const rowsIn = new Map(present.map((name) => [name, firstRowsOf(keyTexts(database.table(name), [key]))]));
  const keys = [...new Set(rowsIn.values().flatMap((rows) => rows.keys()))];
  const columnOf = (table: string, name: string, entries: (string | null)[]) => ({
    name,
    storage: database.table(table).column(name).storage,
    entries,
    codes: indices(keys.length),
  });
  const columns = steady
    .filter(({ table, column }) => has(table, key) && has(table, column))
    .map(({ table, column }) => {
      const cells = database.table(table).cells(column);
      return columnOf(
        table,
        column,
        keys.map((one) => cells[rowsIn.get(table)?.get(one) ?? -1] ?? null),
      );
    });
  const table = new Table([columnOf(present[0], key, keys as string[]), ...columns]);
  return new Database([[key, table], ...database.tables], database.catalogue);
}

/** The schema that makes the implied table the subject, and keeps the links that were found without it. */
export function schemaWithImplied(schema: RelatedSchemaInput, { tables }: Structure, { key, sources }: ImpliedTable) {
  const toImplied = { columns: [key], parent: key, references: [key], reason: 'says whose row it is' };
  const entries = tables.map(({ name, links }) => [
    name,
    { ...schema.tables?.[name], links: sources.includes(name) ? [toImplied, ...links] : links },
  ]);
  return {
    ...schema,
    subject: key,
    tables: Object.fromEntries([[key, { key, links: [] }], ...entries]),
  } as RelatedSchemaInput;
}

/** What the user said of the steady columns holds for their copies. */
export function impliedSchema({ steady }: ImpliedTable, schemas: Readonly<Record<string, SchemaInput>>): SchemaInput {
  return {
    columns: steady.flatMap(({ table, column }) => schemas[table].columns?.filter(({ name }) => name === column) ?? []),
    public: steady.flatMap(({ table, column }) => (schemas[table].public?.includes(column) ? column : [])),
  };
}

/** Tables as they are written: without an implied one, or keys that refer to it. */
export function withoutImplied(database: Database, { subject, isImplied }: Structure): Database {
  if (!isImplied) return database;
  const { tables, catalogue } = database;
  const definitions = catalogue?.tables
    .filter(({ name }) => name !== subject)
    .map((table) => ({ ...table, foreignKeys: table.foreignKeys?.filter(({ parent }) => parent !== subject) }));
  return new Database(
    tables.entries().filter(([name]) => name !== subject),
    definitions && { ...catalogue, tables: definitions },
  );
}
