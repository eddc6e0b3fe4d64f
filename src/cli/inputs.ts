import type { TaskOptions } from '../base/task.js';
import { isWorkbook, readBytes } from '../io/paths.js';
import type { SchemaInput } from '../schema/schema.js';
import type { Database } from '../table/database.js';
import type { Table } from '../table/table.js';
import type { CommonFlags, ReadFlags, RelatedFlags, SchemaFlags } from './options.js';

/** Reads a table. With `maySample`, one that is too large for memory is sampled, and otherwise refused. */
export async function readInput(
  path: string,
  flags: ReadFlags & CommonFlags,
  task: TaskOptions,
  maySample = false,
): Promise<Table> {
  const { readTable } = await import('../io/read.js');
  return readTable(path, readOptions(flags, task, maySample));
}

/** Reads a table that goes with the real one. A query is for those of a command's inputs that are databases. */
export async function readBeside(path: string, flags: ReadFlags & CommonFlags, task: TaskOptions): Promise<Table> {
  const { isSqlLocation } = await import('../io/sql/location.js');
  return readInput(path, isSqlLocation(path) ? flags : { ...flags, query: undefined }, task);
}

/**
 * Reads one table or several, whichever is there. `wantsOne` says that the rest of the command suits only one: then a
 * workbook gives its main sheet, and a source with a single table gives that.
 */
export async function readTableOrTables(
  path: string,
  flags: ReadFlags & RelatedFlags & CommonFlags,
  task: TaskOptions,
  { maySample = false, wantsOne = false, schema = undefined as object | undefined },
): Promise<Table | Database> {
  const read = await import('../io/read-tables.js');
  const { tables, subject, keep } = flags;
  if (isWorkbook(path) && !tables) {
    const { isRelatedSchema } = await import('../schema/related/schema.js');
    if (subject !== undefined || keep || isRelatedSchema(schema)) return readAllTables(path, flags, task);
    if (wantsOne || schema) return readInput(path, flags, task, maySample);
  }
  const data = await read.readTableOrTables(path, { ...readOptions(flags, task, maySample), tables });
  return wantsOne && isSeveral(data) && data.tables.size === 1 ? data.table(data.names[0]) : data;
}

export async function readAllTables(
  path: string,
  flags: ReadFlags & RelatedFlags,
  task: TaskOptions,
): Promise<Database> {
  const { encoding, delimiter, header, tables } = flags;
  return (await import('../io/read-tables.js')).readTables(path, { ...task, encoding, delimiter, header, tables });
}

export function isSeveral(data: Table | Database): data is Database {
  return 'tables' in data;
}

function readOptions(flags: ReadFlags & CommonFlags, task: TaskOptions, maySample: boolean) {
  const { encoding, delimiter, sheet, header, table, query } = flags;
  return {
    ...task,
    encoding,
    delimiter,
    sheet,
    header,
    table,
    query,
    sampleSeed: maySample ? (flags.seed ?? 0) : undefined,
  };
}

/** What `withSchemaOptions` gives, for a command that takes one table only. */
export async function schemaOptions(flags: SchemaFlags) {
  return { schema: await readSchema(flags.schema), entity: flags.entity, public: flags.public, drop: flags.drop };
}

/** The same with what `withRelatedOptions` gives. The library refuses what does not suit the input. */
export async function relatedOptions(flags: SchemaFlags & RelatedFlags) {
  const { schema: path, entity, drop, subject, keep } = flags;
  const { parseEitherSchema } = await import('../schema/related/schema.js');
  const schema = path === undefined ? undefined : parseEitherSchema((await readBytes(path)).toString(), path);
  return { schema, entity, public: flags.public, drop, subject, keep };
}

export async function readSchema(path: string | undefined): Promise<SchemaInput | undefined> {
  if (path === undefined) return undefined;
  const { parseSchema } = await import('../schema/schema.js');
  return parseSchema((await readBytes(path)).toString(), path);
}
