import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { strToU8, zipSync } from 'fflate';
import { expect } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { packageParts, sheetPart, sheetStart, stylesPart } from '../../src/io/files/excel/workbook-xml.js';
import { type ReadOptions, readTable } from '../../src/io/read.js';
import { writeTable } from '../../src/io/write.js';
import type { TableInput } from '../../src/table/rows.js';
import type { Storage } from '../../src/table/storage.js';
import { type Cell, type Column, Table } from '../../src/table/table.js';
import { scratchFolder } from '../support/generators.js';

/** Test files share this module, and each has a folder of its own. */
const folders = new Map<string | undefined, string>();

export function scratch(name: string, content?: string | Uint8Array): string {
  const path = join(folders.getOrInsertComputed(expect.getState().testPath, scratchFolder), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

export function fixture(name: string): string {
  return fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
}

export function column(name: string, cells: Cell[], storage: Storage = { type: 'text' }): Column {
  return { name, storage, entries: cells, codes: Uint32Array.from(cells.keys()) };
}

/** The names, then one list of cells per row. */
export function grid(table: Table): Cell[][] {
  const rows = Array.from({ length: table.rowCount }, (_, row) =>
    table.columns.map(({ entries, codes }) => entries[codes[row]]),
  );
  return [table.names, ...rows];
}

export async function read(content: string | Uint8Array, name = 'in.csv', options: ReadOptions = {}) {
  const notes: string[] = [];
  const table = await readTable(scratch(name, content), { ...options, onNote: (note) => notes.push(note) });
  return { table, cells: grid(table), notes: notes.join('\n') };
}

export async function written(source: Parameters<typeof writeTable>[1], name = 'out.csv'): Promise<Buffer> {
  await writeTable(scratch(name), source);
  return readFile(scratch(name));
}

export async function throughFile(source: Parameters<typeof writeTable>[1], extension: string): Promise<Table> {
  await writeTable(scratch(`through${extension}`), source);
  return readTable(scratch(`through${extension}`));
}

export async function* stream(...blocks: Column[][]): AsyncGenerator<Table> {
  for (const columns of blocks) yield new Table(columns);
}

export async function refusal(call: Promise<unknown>): Promise<string> {
  const error = await call.then(
    () => undefined,
    (reason: unknown) => reason,
  );
  expect(error).toBeInstanceOf(InputError);
  return (error as InputError).message;
}

export function summary(table: Table): unknown[][] {
  return table.columns.map(({ name, storage }) => [name, storage, ...table.cells(name)]);
}

/** A new folder with a table at each of the paths. */
export async function folderOf(tables: Record<string, TableInput>): Promise<string> {
  const root = mkdtempSync(scratch('parts-'));
  for (const [path, table] of Object.entries(tables)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    await writeTable(join(root, path), table);
  }
  return root;
}

export const EXCEL_DAY_ZERO = Date.UTC(1899, 11, 30);
/** An object is a number of days, shown as a duration or as a time of day. */
export type SheetValue = string | number | boolean | Date | null | { days: number; elapsed: boolean };

/** Unlike `writeTable`, this gives each cell its own type, as a person who edits a sheet does. */
export function workbook(rows: SheetValue[][], merged: string[] = []): Uint8Array {
  const content = (value: NonNullable<SheetValue>) => {
    if (value instanceof Date) return ` s="1"><v>${(value.getTime() - EXCEL_DAY_ZERO) / 86_400_000}</v>`;
    if (typeof value === 'object') return ` s="${value.elapsed ? 2 : 3}"><v>${value.days}</v>`;
    if (typeof value === 'string') return ` t="inlineStr"><is><t>${value}</t></is>`;
    return `${typeof value === 'boolean' ? ' t="b"' : ''}><v>${Number(value)}</v>`;
  };
  const lines = rows.map((values, row) => {
    const cells = values.map((value, index) =>
      value === null ? '' : `<c r="${'ABCDE'[index]}${row + 1}"${content(value)}</c>`,
    );
    return `<row r="${row + 1}">${cells.join('')}</row>`;
  });
  const ranges = merged.map((range) => `<mergeCell ref="${range}"/>`).join('');
  return zipWorkbook(`${sheetStart([20])}${lines.join('')}</sheetData><mergeCells>${ranges}</mergeCells></worksheet>`);
}

export function zipWorkbook(sheet: string): Uint8Array {
  const styles = stylesPart(['yyyy-mm-dd hh:mm:ss', '[h]:mm:ss', 'h:mm']);
  const parts = Object.entries({ ...packageParts(['Sheet1']), [sheetPart(0)]: sheet, 'xl/styles.xml': styles });
  return zipSync(Object.fromEntries(parts.map(([name, xml]) => [name, strToU8(xml)])), { level: 0 });
}
