import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules, pickOptions } from '../base/options.js';
import { Database } from '../table/database.js';
import type { Table } from '../table/table.js';
import { isFolder, isWorkbook } from './paths.js';
import { READ_RULES, type ReadOptions, readTable } from './read.js';
import type { TablesOptions } from './source-and-sink.js';
import { isSqlLocation, readSql, withoutPassword } from './sql/index.js';

export type { TablesOptions };

const { sheet, sampleSeed, table, query, ...shared } = READ_RULES;
const TABLES_RULES: OptionRules<TablesOptions> = { ...shared, tables: z.array(z.string()).min(1) };

/** Reads related tables: a folder with a file for each, a workbook's sheets, a SQLite file, or a server by its URL. */
export async function readTables(location: string, options: TablesOptions = {}): Promise<Database> {
  checkOptions(options, TABLES_RULES);
  options.signal?.throwIfAborted();
  if (await isFolder(location)) return (await import('./files/table-files.js')).readTableFiles(location, options);
  if (isSqlLocation(location)) return readSql(location, options);
  if (isWorkbook(location))
    return new Database(await (await import('./files/excel/excel-read.js')).readSheets(location, options));
  throw new InputError(
    'file',
    `Cannot read related tables from ${withoutPassword(location)}. Name a folder that exists, a workbook, a SQLite file, or a postgres:// or mysql:// URL.`,
  );
}

/** Reads what a location holds, be it one table or several. The options may choose. */
export async function readTableOrTables(
  location: string,
  options: ReadOptions & TablesOptions,
): Promise<Table | Database> {
  const [ofOne, ofSeveral] = [pickOptions(options, READ_RULES), pickOptions(options, TABLES_RULES)];
  const namesOne = (options.table ?? options.query ?? (isWorkbook(location) ? options.sheet : undefined)) !== undefined;
  if (namesOne && options.tables) throw new InputError('option', 'Give `tables` for several tables, or else name one.');
  if (namesOne) return readTable(location, ofOne);
  if (options.tables || (await holdsTables(location))) return readTables(location, ofSeveral);
  if (!isWorkbook(location)) return readTable(location, ofOne);
  const { readRelatedSheets } = await import('./files/excel/related-sheets.js');
  return (await readRelatedSheets(location, ofSeveral)) ?? readTable(location, ofOne);
}

async function holdsTables(location: string): Promise<boolean> {
  if (!(await isFolder(location))) return isSqlLocation(location);
  const { findParts } = await import('./files/partitions.js');
  return (await findParts(location)).length === 0;
}
