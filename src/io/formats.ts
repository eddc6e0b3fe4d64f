import { extname } from 'node:path';
import type { TaskOptions } from '../base/task.js';
import { checkLimit, LIMITS } from '../table/limits.js';
import type { Table } from '../table/table.js';

export interface ReadOptions extends TaskOptions {
  /** Of a text file without a byte-order mark. Defaults to UTF-8. */
  readonly encoding?: string;
  /** Of a CSV file; `tab` stands for a tab. By default it is detected. */
  readonly delimiter?: string;
  /** An Excel sheet's name, or its number from 1. */
  readonly sheet?: string;
  /** Whether a CSV file or a sheet has a row of names. By default it is detected. */
  readonly header?: boolean;
  /** With a seed, a table past the limits on size is sampled uniformly, with a note. Without one it is refused. */
  readonly sampleSeed?: number;
}

export type Reader = (path: string, options: ReadOptions) => Promise<Table>;

/** Turns at least one block into a file's content. All blocks have the same columns, and only the first may be empty. */
export type Writer = (
  blocks: AsyncIterable<Table>,
  path: string,
  options: TaskOptions,
) => AsyncIterable<string | Uint8Array>;

export interface Format {
  readonly extensions: readonly string[];
  /** Columns are found by name, so names must not repeat. */
  readonly keyed?: boolean;
  /** Cells have types. */
  readonly typed?: boolean;
  /** Refuses an output of too many rows before any is made. */
  readonly checkRows?: (rows: number, path: string) => void;
  reader(): Promise<Reader>;
  writer(): Promise<Writer>;
}

export const CSV: Format = {
  extensions: ['.csv', '.tsv', '.tab', '.psv', '.txt'],
  reader: async () => (await import('./csv/read.js')).readCsv,
  writer: async () => (await import('./csv/write.js')).writeCsv,
};

export const FORMATS: readonly Format[] = [
  CSV,
  {
    extensions: ['.parquet', '.pq'],
    keyed: true,
    typed: true,
    reader: async () => (await import('./columnar/parquet-read.js')).readParquet,
    writer: async () => (await import('./columnar/parquet-write.js')).writeParquet,
  },
  {
    extensions: ['.arrow', '.feather', '.arrows'],
    typed: true,
    reader: async () => (await import('./columnar/arrow.js')).readArrow,
    writer: async () => (await import('./columnar/arrow.js')).writeArrow,
  },
  {
    extensions: ['.json', '.jsonl', '.ndjson'],
    keyed: true,
    typed: true,
    reader: async () => (await import('./json/read.js')).readJson,
    writer: async () => (await import('./json/write.js')).writeJson,
  },
  {
    extensions: ['.xlsx'],
    typed: true,
    checkRows: checkExcelRows,
    reader: async () => (await import('./excel/read.js')).readExcel,
    writer: async () => (await import('./excel/write.js')).writeExcel,
  },
];

export function findFormat(path: string): Format | undefined {
  return FORMATS.find(({ extensions }) => extensions.includes(extensionOf(path)));
}

/** In lower case, and looking past `.gz`. */
export function extensionOf(path: string): string {
  return extname(path.toLowerCase().replace(/\.gz$/, ''));
}

export function isTsv(path: string): boolean {
  return ['.tsv', '.tab'].includes(extensionOf(path));
}

export function isJsonLines(path: string): boolean {
  return extensionOf(path) !== '.json';
}

export function checkExcelRows(rows: number, path: string): void {
  checkLimit(rows, LIMITS.excelRows - 1, path, 'rows of data in one Excel sheet', 'Write CSV or Parquet instead');
}
