import { randomInt } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { zipFiles } from 'node:zlib';
import type { TaskOptions } from '../../base/task.js';
import { findFormat } from '../../io/files/formats.js';
import { extensionOf, fileError, isFolder } from '../../io/paths.js';
import { isSqlLocation } from '../../io/sql/location.js';
import { writeTable } from '../../io/write.js';
import { writeTables } from '../../io/write-tables.js';
import { indices } from '../../math/arrays.js';
import { asFlags, shellWord } from '../../report/flags.js';
import { mapCells } from '../../table/cell-types.js';
import type { Database } from '../../table/database.js';
import type { Table } from '../../table/table.js';
import type { Download, Outcome, Preview } from '../protocol.js';
import type { InputFile } from './job.js';

/** The most of a table that the page is sent to browse. */
const PREVIEW = { rows: 1000, cells: 50_000, characters: 300 };
/** In any script, this many characters leave room for more within the 255 bytes of a file's name. */
const LONGEST_STEM = 56;

/** A run has a seed so that its command can repeat it. */
export function newSeed(): number {
  return randomInt(2 ** 31);
}

/** The input's name with a word added, and so in its format. A file with no known extension was read as CSV. */
export function outputName(file: InputFile, word: string, isRelated = false): string {
  if (file.files.length > 1 && isRelated) return `${file.name}-${word}`;
  // One table out of several files takes the format of the first.
  const name = file.files.length > 1 ? `table${extensionOf(file.files[0])}` : file.name;
  const [extension = ''] = /\.\w+(\.gz)?$/i.exec(name) ?? [];
  const stem = [...name.slice(0, name.length - extension.length).replace(/^[-.]+/, '')].slice(0, LONGEST_STEM);
  return `${stem.join('') || 'table'}-${word}${findFormat(name) || isSqlLocation(name) ? extension : '.csv'}`;
}

/** Writes one table or several as the command does, and keeps the first rows of each for the page. */
export class RowWriter {
  private readonly tables = new Map<string | undefined, { columns: string[]; rows: string[][]; total: number }>();

  constructor(
    private readonly output: string,
    private readonly task: TaskOptions,
  ) {}

  get previews(): Preview[] {
    return Array.from(this.tables, ([name, table]) => ({ name, ...table }));
  }

  /** `table` names it in a database. */
  writeOne(rows: AsyncIterable<Table> | Table, table?: string): Promise<void> {
    const options = { onNote: this.task.onNote, table };
    if (Symbol.asyncIterator in rows) return writeTable(this.output, this.watch(rows), options);
    this.keep(undefined, rows);
    return writeTable(this.output, rows, options);
  }

  writeSeveral(parts: AsyncIterable<Database>, format?: string): Promise<void> {
    return writeTables(this.output, this.watch(parts), { onNote: this.task.onNote, format });
  }

  private async *watch<Block extends Table | Database>(blocks: AsyncIterable<Block>): AsyncGenerator<Block> {
    for await (const block of blocks) {
      if ('tables' in block) for (const [name, table] of block.tables) this.keep(name, table);
      else this.keep(undefined, block);
      yield block;
    }
  }

  private keep(name: string | undefined, block: Table): void {
    const kept = this.tables.getOrInsert(name, { columns: block.names, rows: [], total: 0 });
    const room = Math.min(PREVIEW.rows, Math.ceil(PREVIEW.cells / block.columns.length)) - kept.rows.length;
    const first = block.take(indices(Math.min(room, block.rowCount)));
    const columns = first.columns.map((column) =>
      mapCells(column, (cell) => shortened(cell ?? '', PREVIEW.characters)),
    );
    for (let row = 0; row < first.rowCount; row++) kept.rows.push(columns.map((cells) => cells[row]));
    kept.total += block.rowCount;
  }
}

export function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

/** The files that a job wrote, by their roles, and the command that writes them again. */
export async function deliver(
  written: Partial<Record<Download['role'], string>>,
  command: {
    readonly name: string;
    readonly inputs: readonly InputFile[];
    readonly flags: Record<string, unknown> & { tables?: string[] };
  },
): Promise<Pick<Outcome, 'downloads' | 'command' | 'folders'>> {
  const downloads: Download[] = [];
  for (const [role, path] of Object.entries(written) as [Download['role'], string | undefined][]) {
    if (path === undefined) continue;
    const name = (await isFolder(path)) ? await zipped(path) : path;
    downloads.push({ role, name, bytes: (await stat(name)).size });
  }
  const { name, inputs, flags } = command;
  const words = [
    'synthloom',
    name,
    ...inputs.map((file) => shellWord(typedName(file))),
    ...asFlags({ ...flags, tables: flags.tables?.join() }),
  ];
  const folders = inputs.flatMap((file) => (file.files.length > 1 ? file.name : []));
  return { downloads, command: words.join(' '), folders };
}

/** A name that starts with a dash would be taken for a flag. */
function typedName({ name }: InputFile): string {
  return name.startsWith('-') ? `./${name}` : name;
}

async function zipped(folder: string): Promise<string> {
  const entries = (await readdir(folder)).map((name) => [join(folder, name), name] as const);
  const archive = `${folder}.zip`;
  await pipeline(zipFiles(entries), createWriteStream(archive)).catch((error) => {
    throw fileError(error, 'write', archive);
  });
  await rm(folder, { recursive: true });
  return archive;
}
