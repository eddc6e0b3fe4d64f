import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import type { Table } from '../table/table.js';

/** Where tables come from. A source may hold several under their names, as a workbook holds sheets. */
export interface Source {
  /** Without a name, reads the only table or the main one. */
  read(name?: string): Promise<Table>;
}

/** Where tables go. What is written replaces nothing until `commit`; after a failure, `abort` removes it. */
export interface Sink {
  /** Cells have types there, so the untyped columns of a whole table get the type that their cells fit. */
  readonly typed: boolean;
  /** Refuses a table of too many rows before any is made. */
  checkRows(rows: number): void;
  /** Takes at least one block. All blocks have the same columns, and only the first may be empty. */
  write(blocks: AsyncIterable<Table>): Promise<void>;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

export interface ReadOptions extends TaskOptions {
  /** Of a text file without a byte-order mark. Defaults to UTF-8. */
  readonly encoding?: string;
  /** Of a CSV file; `tab` stands for a tab. By default it is detected. */
  readonly delimiter?: string;
  /** An Excel sheet's name, or its number from 1. */
  readonly sheet?: string;
  /** One table of a database, a folder or a workbook. */
  readonly table?: string;
  /** A SELECT, whose result is read from a database. */
  readonly query?: string;
  /** Whether a CSV file or a sheet has a row of names. By default it is detected. */
  readonly header?: boolean;
  /** With a seed, a table past the limits on size is sampled uniformly, with a note. Without one it is refused. */
  readonly sampleSeed?: number;
}

export interface TablesOptions extends Omit<ReadOptions, 'sheet' | 'table' | 'query' | 'sampleSeed'> {
  /** The tables to read. By default all. */
  readonly tables?: readonly string[];
}

/** Those of a source's tables that the user asked for. */
export function chooseTables(source: string, names: readonly string[], wanted = names): string[] {
  const missing = wanted.find((name) => !names.includes(name));
  if (missing !== undefined)
    throw new InputError('option', `${source} has no table "${missing}". Its tables are: ${names.join(', ')}.`);
  return names.filter((name) => wanted.includes(name));
}
