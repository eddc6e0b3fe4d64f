import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import { withMeaning } from '../table/cell-types.js';
import { Database, type DatabaseInput, toDatabase } from '../table/database.js';
import { Table } from '../table/table.js';
import { checkOutput, statIfAny } from './atomic.js';
import { findFormat } from './files/formats.js';
import { isFolder, isUrl, isWorkbook, STANDARD_STREAM } from './paths.js';
import { checkSqlDestination, isSqlLocation, withoutPassword, writeSql } from './sql/index.js';

export interface WriteTablesOptions extends TaskOptions {
  /** The extension of the files in a folder, such as `parquet` or `csv.gz`. By default each table's own, or `csv`. */
  readonly format?: string;
}

const WRITE_RULES: OptionRules<WriteTablesOptions> = { ...TASK_RULES, format: z.string() };

/**
 * Writes related tables, or a stream of their parts, whole or not at all: into a new or empty folder, a new workbook,
 * or an empty database.
 */
export async function writeTables(
  location: string,
  tables: DatabaseInput | AsyncIterable<Database>,
  options: WriteTablesOptions = {},
): Promise<void> {
  checkOptions(options, WRITE_RULES);
  const { format, ...task } = options;
  const parts = isStream(tables) ? tables : [withMeanings(toDatabase(tables))];
  if (isSqlLocation(location) && format === undefined) return writeSql(location, parts, task);
  await checkTablesDestination(location, options);
  if (isWorkbook(location)) return (await import('./files/excel/related-sheets.js')).writeSheets(location, parts, task);
  const { writeTableFiles } = await import('./files/table-files-write.js');
  return writeTableFiles(location, parts, format && extensionFor(format), task);
}

/** Refuses, before any work is done, a place that cannot take these tables or is not empty. */
export async function checkTablesDestination(
  location: string,
  { format, ...task }: WriteTablesOptions,
  names: readonly string[] = [],
): Promise<void> {
  if (!(await takesTables(location))) {
    const place = location === STANDARD_STREAM ? 'Standard output' : withoutPassword(location);
    throw new InputError(
      'file',
      `${place} cannot hold several tables. Write them to a folder, an .xlsx or .sqlite file, or a postgres:// or mysql:// URL. To work on one real table, name it with \`table\`.`,
    );
  }
  if (format !== undefined && (isSqlLocation(location) || isWorkbook(location)))
    throw new InputError('option', '`format` applies only to the files in a folder. Leave it out.');
  if (format !== undefined && !findFormat(`table${extensionFor(format)}`))
    throw new InputError('option', `There is no \`format\` "${format}". Give an extension such as csv or parquet.`);
  if (isSqlLocation(location)) return checkSqlDestination(location, task);
  if (!isWorkbook(location)) return (await import('./files/table-files-write.js')).checkFolder(location);
  await checkOutput(location, []);
  if ((await statIfAny(location))?.size) throw new InputError('file', `${location} is not empty. Name a new workbook.`);
  (await import('./files/excel/related-sheets.js')).checkSheetNames(names);
}

/** Whether a location is anything but a file for one table. */
export async function takesTables(location: string): Promise<boolean> {
  if (isSqlLocation(location) || isWorkbook(location) || (await isFolder(location))) return true;
  return !(location === STANDARD_STREAM || location === '' || isUrl(location) || findFormat(location));
}

function extensionFor(format: string): string {
  return `.${format.replace(/^\./, '')}`;
}

function isStream(tables: DatabaseInput | AsyncIterable<Database>): tables is AsyncIterable<Database> {
  return Symbol.asyncIterator in tables;
}

/** With all rows at hand, untyped columns get the type that their cells fit, for the formats that have types. */
function withMeanings({ tables, catalogue }: Database): Database {
  const typed = (table: Table) => new Table(table.columns.map(withMeaning), table.layout);
  return new Database(
    tables.entries().map(([name, table]) => [name, typed(table)] as const),
    catalogue,
  );
}
