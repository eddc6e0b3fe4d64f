import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import type { Table } from '../table/table.js';
import { fileSource } from './files/file-source.js';
import { isFolder, isUrl } from './paths.js';
import type { ReadOptions } from './source-and-sink.js';
import { isSqlLocation, readSqlTable, withoutPassword } from './sql/index.js';

export type { ReadOptions };

export const READ_RULES: OptionRules<ReadOptions> = {
  ...TASK_RULES,
  encoding: z.string(),
  delimiter: z.string(),
  sheet: z.string(),
  table: z.string(),
  query: z.string(),
  header: z.boolean(),
  sampleSeed: z.number(),
};

/**
 * Reads a table from a database, or from a file in the format that its extension names. `-` and files with other
 * extensions are read as CSV.
 */
export async function readTable<Row = unknown>(path: string, options: ReadOptions = {}): Promise<Table<Row>> {
  checkOptions(options, READ_RULES);
  options.signal?.throwIfAborted();
  const { table, query, sheet } = options;
  const inFolder = await isFolder(path);
  if (isSqlLocation(path) && !inFolder) return readSqlTable(path, options);
  const place = withoutPassword(path);
  if (isUrl(path)) throw new InputError('file', `Cannot read ${place}: a URL must start with postgres:// or mysql://.`);
  if (query !== undefined) throw new InputError('option', `\`query\` needs a database, and ${place} is none.`);
  if (table === undefined || !inFolder) return fileSource(path, options).read(sheet ?? table);
  const { tablePath } = await import('./files/table-files.js');
  return fileSource(await tablePath(path, table), options).read(sheet);
}
