import { z } from 'zod';
import { checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import type { Table } from '../table/table.js';
import { fileSource } from './files/file-source.js';
import type { ReadOptions } from './source-and-sink.js';

export type { ReadOptions };

export const READ_RULES: OptionRules<ReadOptions> = {
  ...TASK_RULES,
  encoding: z.string(),
  delimiter: z.string(),
  sheet: z.string(),
  header: z.boolean(),
  sampleSeed: z.number(),
};

/** Reads a table in the format that its extension names. `-` and files with other extensions are read as CSV. */
export async function readTable<Row = unknown>(path: string, options: ReadOptions = {}): Promise<Table<Row>> {
  checkOptions(options, READ_RULES);
  options.signal?.throwIfAborted();
  return fileSource(path, options).read(options.sheet);
}
