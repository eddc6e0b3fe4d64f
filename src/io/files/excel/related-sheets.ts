// Related tables as a workbook, with a sheet for each.
import { InputError } from '../../../base/errors.js';
import type { TaskOptions } from '../../../base/task.js';
import { inferStructure } from '../../../schema/related/infer-structure.js';
import { Database } from '../../../table/database.js';
import { checkExcelRows } from '../../../table/limits.js';
import type { Table } from '../../../table/table.js';
import { writeAtomically } from '../../atomic.js';
import type { TablesOptions } from '../../source-and-sink.js';
import { toBlocks } from '../../write.js';
import { readSheets } from './excel-read.js';
import { writeWorkbook } from './excel-write.js';

/**
 * The sheets of a workbook that refer to each other. Nothing where it is one table: where its other sheets are notes,
 * code lists or further years of the same columns, or cannot be read as tables.
 */
export async function readRelatedSheets(path: string, options: TablesOptions): Promise<Database | undefined> {
  const notes: string[] = [];
  try {
    const sheets = new Database(await readSheets(path, { ...options, onNote: (note) => notes.push(note) }, 2));
    if (sheets.tables.size < 2) return undefined;
    const { tables } = await inferStructure(sheets, { signal: options.signal });
    const headerOf = (name: string) => sheets.table(name).names.join('\0');
    const links = tables.flatMap(({ name, links }) =>
      links.flatMap(({ parent }) => (headerOf(parent) === headerOf(name) ? [] : [[name, parent]])),
    );
    const isList = (name: string) => tables.some((table) => table.name === name && table.role === 'codes');
    if (links.every((ends) => ends.some(isList))) return undefined;
    const { true: linked = [], false: others } = Object.groupBy(
      sheets.names,
      (name) => `${links.flat().includes(name)}`,
    );
    const unlinked = others ? ` Nothing links to "${others.join('", "')}", which \`tables\` can add.` : '';
    for (const note of notes) options.onNote?.(note);
    options.onNote?.(`The sheets of ${path} are read as related tables.${unlinked} Use \`sheet\` for one alone.`);
    return new Database(linked.map((name) => [name, sheets.table(name)]));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

const SHEET_NAME = /^(?!')[^[\]:*?/\\\p{Cc}]{1,31}(?<!')$/u;

export function checkSheetNames(names: readonly string[]): void {
  const isRepeated = (name: string) =>
    names.some((other) => other !== name && other.toLowerCase() === name.toLowerCase());
  const name = names.find((one) => !SHEET_NAME.test(one) || isRepeated(one));
  if (name === undefined) return;
  throw new InputError(
    'file',
    `"${name}" cannot name a sheet: Excel allows 31 characters, none of []:*?/\\, and no name twice. Write a folder instead.`,
  );
}

/** Sheets follow each other in the file, so the rows are held until all have come. Excel's own limit bounds them. */
export async function writeSheets(
  path: string,
  parts: Iterable<Database> | AsyncIterable<Database>,
  task: TaskOptions,
): Promise<void> {
  const sheets = new Map<string, { blocks: Table[]; rows: number }>();
  for await (const part of parts) {
    for (const [name, table] of part.tables) {
      const sheet = sheets.getOrInsert(name, { blocks: [], rows: 0 });
      sheet.blocks.push(table);
      sheet.rows += table.rowCount;
      checkExcelRows(sheet.rows, path);
    }
  }
  checkSheetNames([...sheets.keys()]);
  const contents = [...sheets].map(([name, { blocks }]) => ({
    name,
    first: blocks[0],
    blocks: toBlocks(blocks, task),
  }));
  await writeAtomically(path, writeWorkbook(contents, path), task.signal);
}
