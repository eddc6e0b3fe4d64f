import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { type ReadOptions, readTable } from '../../src/io/read.js';
import { writeTable } from '../../src/io/write.js';
import type { Storage } from '../../src/table/storage.js';
import { type Cell, type Column, Table } from '../../src/table/table.js';

const folder = mkdtempSync(join(tmpdir(), 'synthloom-io-'));
afterAll(() => rmSync(folder, { recursive: true }));

export function scratch(name: string, content?: string | Uint8Array): string {
  const path = join(folder, name);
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
