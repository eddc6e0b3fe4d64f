// Related tables as a folder, with a file for each, or a folder of partitions.
import { basename, join } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { InputError } from '../../base/errors.js';
import { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import { extensionOf } from '../paths.js';
import { chooseTables, type TablesOptions } from '../source-and-sink.js';
import { allowingNoRows } from './bytes.js';
import { fileSource } from './file-source.js';
import { findFormat } from './formats.js';
import { findParts, list } from './partitions.js';

interface TableFile {
  readonly name: string;
  readonly file: string;
  readonly extension: string;
}

/** Files that have a table's extension, and are about the tables or lock one. */
const NO_TABLE =
  /^~\$|^(?:licen[cs]e|notes?|changelog|citation|requirements)\.txt$|(?:^|[-_.])(?:info|meta|metadata|schema|datapackage|package|manifest|config)\.json$/i;

export async function readTableFiles(folder: string, options: TablesOptions): Promise<Database> {
  const { files, passed } = await findTableFiles(folder);
  if (files.length === 0) {
    throw new InputError('file', `Cannot read ${folder}: the folder holds no table. Give the path of a file.`);
  }
  const names = chooseTables(folder, [...new Set(files.map(({ name }) => name))], options.tables);
  const chosen = files.filter(({ name }) => names.includes(name));
  for (const [name, same] of Map.groupBy(chosen, (file) => file.name)) {
    if (same.length < 2) continue;
    const twins = same.map(({ file }) => file).join(' and ');
    throw new InputError('file', `In ${folder}, ${twins} would both be the table "${name}". Move or rename one.`);
  }
  if (passed.length > 0 && !options.tables)
    options.onNote?.(`In ${folder}, these are not tables, and were passed over: ${passed.join(', ')}.`);
  const tables = new Map<string, Table>();
  for (const { name, file } of chosen) {
    const path = join(folder, file);
    const table = await allowingNoRows(fileSource(path, options).read());
    if (table) tables.set(name, table);
    else options.onNote?.(`${path} has no rows, and was passed over.`);
  }
  if (tables.size === 0) throw new InputError('file', `Cannot read ${folder}: none of its tables has rows.`);
  const read = chosen.filter(({ name }) => tables.has(name));
  return new Database(tables, { tables: read.map(({ name, extension }) => ({ name, extension })) });
}

/** The path of one of a folder's tables. */
export async function tablePath(folder: string, table: string): Promise<string> {
  const { files } = await findTableFiles(folder);
  chooseTables(
    folder,
    files.map(({ name }) => name),
    [table],
  );
  return join(folder, files.filter(({ name }) => name === table)[0].file);
}

async function findTableFiles(folder: string): Promise<{ files: TableFile[]; passed: string[] }> {
  const { files, folders, others } = await list(folder);
  const found = files.filter((file) => !NO_TABLE.test(file)).map((file) => tableFile(file, file));
  for (const inner of folders.filter((name) => !/^[._]/.test(name))) {
    const [part] = await findParts(join(folder, inner));
    if (part) found.push(tableFile(inner, basename(part.path)));
  }
  const passed = [...files, ...folders, ...others].filter((name) => !found.some(({ file }) => file === name));
  return { files: found, passed };
}

/** A folder of partitions has its parts' extension. */
function tableFile(file: string, part: string): TableFile {
  const endOf = (name: string) =>
    findFormat(name) ? name.slice(-extensionOf(name).length - (/\.gz$/i.test(name) ? '.gz'.length : 0)) : '';
  return { file, name: decodePercents(file.slice(0, file.length - endOf(file).length)), extension: endOf(part) };
}
