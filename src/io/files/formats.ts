import type { TaskOptions } from '../../base/task.js';
import { checkExcelRows } from '../../table/limits.js';
import type { Table } from '../../table/table.js';
import { extensionOf } from '../paths.js';
import type { ReadOptions } from '../source-and-sink.js';

export type Reader = (path: string, options: ReadOptions) => Promise<Table>;

/** Turns a table's blocks into a file's content. `blocks` starts with `first`. */
export type Writer = (
  first: Table,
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
  reader: async () => (await import('./csv/csv-read.js')).readCsv,
  writer: async () => (await import('./csv/csv-write.js')).writeCsv,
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
    reader: async () => (await import('./json/json-read.js')).readJson,
    writer: async () => (await import('./json/json-write.js')).writeJson,
  },
  {
    extensions: ['.xlsx'],
    typed: true,
    checkRows: checkExcelRows,
    reader: async () => (await import('./excel/excel-read.js')).readExcel,
    writer: async () => (await import('./excel/excel-write.js')).writeExcel,
  },
];

export function findFormat(path: string): Format | undefined {
  return FORMATS.find(({ extensions }) => extensions.includes(extensionOf(path)));
}
