import { readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { readSql, writeSql } from '../../src/io/sql/index.js';
import { type Catalogue, catalogueShape } from '../../src/table/catalogue.js';
import { Database } from '../../src/table/database.js';
import { scratch } from '../io/support.js';

export function clinicSql(dialect: string): string {
  return readFileSync(new URL(`fixtures/clinic.${dialect}.sql`, import.meta.url), 'utf8');
}

let files = 0;

/** A new SQLite file, or only its path. */
export function sqliteFile(sql?: string): string {
  const path = scratch(`${++files}.sqlite`);
  if (sql === undefined) return path;
  using database = new DatabaseSync(path, {
    enableForeignKeyConstraints: false,
    enableDoubleQuotedStringLiterals: true,
  });
  database.exec(`PRAGMA synchronous = OFF; ${sql}`);
  return path;
}

export function sqliteRows(path: string, sql: string): unknown[][] {
  using database = new DatabaseSync(path, { enableDoubleQuotedStringLiterals: true });
  return database.prepare(sql, { returnArrays: true }).all() as unknown as unknown[][];
}

/** Reads a database, and gives its catalogue as it would come out of a model file. */
export async function saved(location: string, alter = (_: Catalogue) => {}): Promise<Database> {
  const { tables, catalogue } = await readSql(location);
  const copy = catalogueShape.parse(JSON.parse(JSON.stringify(catalogue)));
  alter(copy);
  return new Database(tables, copy);
}

/** Writes each table in two parts, children first, and returns the notes. */
export async function write(location: string, { tables, catalogue }: Database): Promise<string> {
  const parts = [0, 1].flatMap((half) =>
    [...tables].reverse().map(([name, table]) => {
      const rows = Array.from({ length: table.rowCount }, (_, row) => row);
      return new Database(
        [[name, table.take(rows.filter((row) => Number(2 * row >= rows.length) === half))]],
        catalogue,
      );
    }),
  );
  const notes: string[] = [];
  await writeSql(location, parts, { onNote: (note) => notes.push(note) });
  return notes.join('\n');
}

export function cellsIn({ tables }: Database): Record<string, unknown> {
  return Object.fromEntries(
    [...tables].map(([name, table]) => [name, table.names.map((column) => table.cells(column))]),
  );
}
