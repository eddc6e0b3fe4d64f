import { open, realpath, stat } from 'node:fs/promises';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { InputError } from '../../../base/errors.js';
import type { SchemaObject } from '../../../table/catalogue.js';
import { statIfAny } from '../../atomic.js';
import { BATCH_ROWS, type Definitions, type Snapshot, type SqlTable, type SqlValue } from '../driver.js';
import { parseIndex } from '../syntax/parse-constraints.js';
import { parseTable } from '../syntax/parse-table.js';
import { named, textOf, tokenise } from '../syntax/tokens.js';
import { describeType } from '../types.js';

const BUSY_MILLISECONDS = 5000;
/** The byte of the file's header that is 2 in WAL mode. */
const READ_VERSION_OFFSET = 19;

/**
 * Even a reader makes the two side files of a WAL database, and cannot remove them. If they are not both there, no
 * program has the database open, so it is read without locks, and afterwards checked to be unchanged.
 */
export async function openSnapshot(location: string): Promise<Snapshot> {
  const path = await realpath(location);
  const before = await stat(path);
  const [log, index] = await Promise.all(['-wal', '-shm'].map((suffix) => statIfAny(path + suffix)));
  const isUnlocked = (await isInWalMode(path)) && !(log && index);
  const url = pathToFileURL(path);
  if (isUnlocked)
    url.search = log?.size ? `vfs=${process.platform === 'win32' ? 'win32' : 'unix'}-none` : 'immutable=1';
  const database = new DatabaseSync(url, {
    readOnly: true,
    timeout: BUSY_MILLISECONDS,
    enableDoubleQuotedStringLiterals: true,
  });
  try {
    // In this mode the log's index is kept in memory.
    if (isUnlocked) database.exec('PRAGMA locking_mode = EXCLUSIVE');
    database.exec('BEGIN; SELECT 1 FROM sqlite_schema');
  } catch (error) {
    database.close();
    throw error;
  }
  return {
    definitions: async () => readDefinitions(database),
    async select(query) {
      const statement = database.prepare(query, { readBigInts: true, returnArrays: true });
      const columns = statement
        .columns()
        .map(({ name, type }) => ({ name, type: type ?? '', sql: '', ...describeType(type ?? '', 'sqlite') }));
      return { columns, rows: batchesOf(statement) };
    },
    async [Symbol.asyncDispose]() {
      database.close();
      if (isUnlocked && (await stat(path)).mtimeMs !== before.mtimeMs) {
        throw new InputError('file', `${location} changed while it was read. Try again, or read a copy of it.`);
      }
    },
  };
}

async function isInWalMode(path: string): Promise<boolean> {
  await using file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(1), 0, 1, READ_VERSION_OFFSET);
  return buffer[0] === 2;
}

function* batchesOf(statement: StatementSync): Generator<SqlValue[][]> {
  let batch: SqlValue[][] = [];
  for (const row of statement.iterate()) {
    if (batch.push(row as unknown as SqlValue[]) < BATCH_ROWS) continue;
    yield batch;
    batch = [];
  }
  yield batch;
}

function readDefinitions(database: DatabaseSync): Definitions {
  // Shadow tables hold a virtual table's index of real text.
  const entries = database
    .prepare(`SELECT coalesce(l.type, s.type) AS kind, s.name, s.tbl_name AS owner, s.sql
      FROM sqlite_schema s LEFT JOIN pragma_table_list l ON l.name = s.name AND s.type = 'table'
      WHERE s.sql IS NOT NULL AND s.name NOT GLOB 'sqlite_*' AND l.type IS NOT 'shadow' ORDER BY s.rowid`)
    .all() as { kind: string; name: string; owner: string; sql: string }[];
  const tables: SqlTable[] = [];
  const objects: SchemaObject[] = [];
  for (const { kind, name, owner, sql } of entries.toSorted(
    (a, b) => Number(b.kind === 'table') - Number(a.kind === 'table'),
  )) {
    const statement = textOf(tokenise(sql, 'sqlite'));
    const table = named(tables, owner);
    if (kind === 'table') tables.push({ ...parseTable(name, statement, 'sqlite'), statement });
    else if (kind === 'index')
      table?.constraints.push(parseIndex(name, statement, { dialect: 'sqlite', columns: table.columns }));
    else if (kind === 'trigger') objects.push({ kind, name, statement, table: table?.name ?? owner });
    else objects.push({ kind: kind === 'view' ? kind : 'virtual table', name, statement });
  }
  for (const table of tables) completeKeys(table, tables);
  return { tables, objects };
}

/** A foreign key may spell names in any case, or leave out the parent's primary key. A lone INTEGER key counts itself. */
function completeKeys({ columns, constraints }: SqlTable, tables: readonly SqlTable[]): void {
  for (const constraint of constraints) {
    const only = constraint.columns.length === 1 ? named(columns, constraint.columns[0]) : undefined;
    if (constraint.kind === 'primary' && only?.type.toLowerCase() === 'integer') only.counter = true;
    const parent = constraint.parent === undefined ? undefined : named(tables, constraint.parent);
    if (!parent) continue;
    const key = parent.constraints.find(({ kind }) => kind === 'primary')?.columns;
    const references = (constraint.references ?? key ?? []).flatMap((name) => named(parent.columns, name)?.name ?? []);
    // A key to columns that the parent lacks is dropped, as one to a missing table is.
    const isSound = references.length === constraint.columns.length;
    Object.assign(
      constraint,
      isSound ? { parent: parent.name, references } : { parent: `${parent.name}(${constraint.references ?? ''})` },
    );
  }
}
