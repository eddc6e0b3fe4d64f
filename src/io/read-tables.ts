import { z } from 'zod';
import { checkOptions, type OptionRules } from '../base/options.js';
import type { Database } from '../table/database.js';
import { READ_RULES } from './read.js';
import type { TablesOptions } from './source-and-sink.js';

const { sheet, sampleSeed, ...shared } = READ_RULES;
const TABLES_RULES: OptionRules<TablesOptions> = { ...shared, tables: z.array(z.string()).min(1) };

/** Reads related tables from a folder with a file for each. */
export async function readTables(location: string, options: TablesOptions = {}): Promise<Database> {
  checkOptions(options, TABLES_RULES);
  const { readTableFiles } = await import('./files/table-files.js');
  return readTableFiles(location, options);
}
