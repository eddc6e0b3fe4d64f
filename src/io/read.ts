import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import type { Table } from '../table/table.js';
import { CSV, extensionOf, findFormat, type ReadOptions } from './formats.js';

export type { ReadOptions };

const READ_RULES: OptionRules<ReadOptions> = {
  ...TASK_RULES,
  encoding: z.string(),
  delimiter: z.string(),
  sheet: z.string(),
  header: z.boolean(),
  sampleSeed: z.number(),
};

const FOREIGN = [
  '.xls',
  '.xlsb',
  '.xlsm',
  '.ods',
  '.numbers',
  '.sav',
  '.dta',
  '.sas7bdat',
  '.rds',
  '.pkl',
  '.zip',
  '.xml',
  '.html',
  '.pdf',
];

/** Reads a table in the format that its extension names. `-` and files with other extensions are read as CSV. */
export async function readTable(path: string, options: ReadOptions = {}): Promise<Table> {
  checkOptions(options, READ_RULES);
  options.signal?.throwIfAborted();
  const extension = extensionOf(path);
  if (FOREIGN.includes(extension)) {
    throw new InputError(
      'file',
      `Cannot read ${path}: ${extension} files are not supported. Save it as .csv, .xlsx or .parquet.`,
    );
  }
  if (extension === '.loom') throw new InputError('file', `${path} is a model, but a table is needed here.`);
  const read = await (findFormat(path) ?? CSV).reader();
  return read(path, options);
}
