// Databases as sources and destinations. Everything but the test for a location loads on first use.
import type { TaskOptions } from '../../base/task.js';
import type { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import type { SqlOptions, SqlTableOptions } from './read.js';

export { isSqlLocation, withoutPassword } from './location.js';
export type { SqlOptions, SqlTableOptions };

/** Reads the tables of a database, with their definitions, in one read-only snapshot. */
export async function readSql(location: string, options: SqlOptions = {}): Promise<Database> {
  return (await import('./read.js')).readDatabase(location, options);
}

/** Reads a query's result, or one table or view. With neither, the database must have one table. */
export async function readSqlTable(location: string, options: SqlTableOptions = {}): Promise<Table> {
  return (await import('./read.js')).readOneTable(location, options);
}

/** Refuses, before any work is done, a database that is not empty or cannot be written. */
export async function checkSqlDestination(location: string, task: TaskOptions = {}): Promise<void> {
  await (await import('./write.js')).checkDestination(location, task);
}

/** Fills an empty database, wholly or not at all. Each part holds some rows of some tables, in any order. */
export async function writeSql(
  location: string,
  parts: AsyncIterable<Database> | Iterable<Database>,
  task: TaskOptions = {},
): Promise<void> {
  await (await import('./write.js')).writeDatabase(location, parts, task);
}
