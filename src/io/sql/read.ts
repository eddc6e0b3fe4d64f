import { InputError } from '../../base/errors.js';
import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { Dialect } from '../../table/catalogue.js';
import { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import type { Snapshot, SqlTable } from './driver.js';
import { withKeys } from './keys.js';
import { withoutRealValues } from './literals.js';
import { withoutPassword } from './location.js';
import { withOnlyTables } from './narrow.js';
import { readCells } from './read-cells.js';
import { quoteNames, quoteRelation } from './syntax/quote.js';
import { flatten, is, named, type Token, textOf, tokenise } from './syntax/tokens.js';
import { withDriver } from './with-driver.js';

interface CommonOptions extends TaskOptions {
  /** With a seed, a table past the limits on size is sampled. Not for related tables, whose keys would break. */
  readonly sampleSeed?: number;
}

export interface SqlOptions extends TaskOptions {
  /** The tables to read. By default all. */
  readonly tables?: readonly string[];
}

export interface SqlTableOptions extends CommonOptions {
  /** The name of a table or a view. */
  readonly table?: string;
  /** One SELECT. */
  readonly query?: string;
}

export function readDatabase(location: string, options: SqlOptions): Promise<Database> {
  return withDriver(location, 'read', options, async (driver, dialect) => {
    await using snapshot = await driver.openSnapshot(location, options);
    const all = await snapshot.definitions();
    if (all.tables.length === 0) throw noTables(location);
    const chosen = options.tables?.map((name) => find(all.tables, name, location)) ?? all.tables;
    const { tables, objects } = withOnlyTables(all, new Set(chosen), dialect, options);
    const read = new Map<string, Table>();
    for (const table of tables) {
      await reportProgress(options, { id: 'reading', stage: 'Reading', done: read.size, total: tables.length });
      read.set(table.name, await readTable(snapshot, table, dialect, { ...options, sampleSeed: undefined }));
    }
    const database = new Database(read);
    return withKeys(await withoutRealValues({ tables, objects }, database, dialect, options), database, dialect);
  });
}

export function readOneTable(location: string, options: SqlTableOptions): Promise<Table> {
  const { table: name, query } = options;
  if (name !== undefined && query !== undefined) throw new InputError('option', 'Give `table` or `query`, not both.');
  return withDriver(location, 'read', options, async (driver, dialect) => {
    const checked = query === undefined ? undefined : checkQuery(query, dialect);
    await using snapshot = await driver.openSnapshot(location, options);
    const select = async (sql: string, source: string) =>
      withRows(await readCells(await snapshot.select(sql), dialect, source, options), source);
    if (checked) return await select(checked, "the query's result");

    const { tables, objects } = await snapshot.definitions();
    if (name === undefined && tables.length !== 1) {
      if (tables.length === 0) throw noTables(location);
      const names = tables.map((table) => table.name).join(', ');
      throw new InputError(
        'option',
        `${withoutPassword(location)} has several tables: ${names}. Choose one with \`table\`, or give a \`query\`.`,
      );
    }
    const views = objects.filter(({ kind }) => kind.endsWith('view'));
    const found = name === undefined ? tables[0] : find([...tables, ...views], name, location);
    if ('kind' in found) return await select(`SELECT * FROM ${quoteRelation(found, dialect)}`, `view "${found.name}"`);
    return withRows(await readTable(snapshot, found, dialect, options), `table "${found.name}"`);
  });
}

/** In the order of the primary key, so that the same rows give the same model. SQLite's own order is as steady. */
async function readTable(
  snapshot: Snapshot,
  table: SqlTable,
  dialect: Dialect,
  options: CommonOptions,
): Promise<Table> {
  const { columns, constraints, partitions } = table;
  const key = constraints.find(({ kind, partition }) => kind === 'primary' && !partition)?.columns;
  const from = `${dialect === 'postgres' && !partitions ? 'ONLY ' : ''}${quoteRelation(table, dialect)}`;
  const order = dialect === 'sqlite' ? ' NOT INDEXED' : key ? ` ORDER BY ${quoteNames(key, dialect)}` : '';
  const { rows } = await snapshot.select(
    `SELECT ${quoteNames(
      columns.map(({ name }) => name),
      dialect,
    )} FROM ${from}${order}`,
  );
  return readCells({ columns, rows }, dialect, `table "${table.name}"`, options);
}

/** The snapshot is read-only too, but that would not stop MySQL's SELECT INTO OUTFILE. */
function checkQuery(query: string, dialect: Dialect): string {
  const refuse = (why: string) => new InputError('option', `\`query\` must be one SELECT, but ${why}.`);
  let tokens: Token[];
  try {
    tokens = tokenise(query, dialect);
  } catch (error) {
    throw refuse((error as Error).message);
  }
  while (is(tokens.at(-1), ';')) tokens.pop();
  const all = flatten(tokens).filter(({ kind }) => kind !== 'group');
  if (!is(all[0], 'select', 'with', 'values', 'table'))
    throw refuse(all[0] ? `it starts with ${all[0].text}` : 'it is empty');
  if (all.some((token) => is(token, ';'))) throw refuse('it is several statements');
  if (all.some((token) => is(token, 'into'))) throw refuse('it would write with INTO');
  return textOf(tokens);
}

function find<Item extends { name: string }>(items: readonly Item[], name: string, location: string): Item {
  const item = named(items, name) ?? named(items, name.replace(/^public\./, ''));
  if (item) return item;
  const names = items.map((one) => one.name).join(', ');
  throw new InputError('table', `${withoutPassword(location)} has no table "${name}". Its tables are: ${names}.`);
}

function withRows(table: Table, source: string): Table {
  if (table.rowCount === 0)
    throw new InputError('table', `There are no rows in ${source}. Choose another table or query.`);
  return table;
}

function noTables(location: string): InputError {
  return new InputError('table', `${withoutPassword(location)} has no tables that this user may read. Check its name.`);
}
