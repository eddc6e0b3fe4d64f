import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { withMeaning } from '../table/cell-types.js';
import { Database } from '../table/database.js';
import { changeColumn } from '../table/entries.js';
import { type TableInput, toTable } from '../table/rows.js';
import { Table } from '../table/table.js';
import { fileSink } from './files/file-sink.js';
import type { Sink } from './source-and-sink.js';
import { isSqlLocation, writeSql } from './sql/index.js';

/** Bounds what a sink holds at once, and how long it keeps Ctrl-C waiting. */
const BLOCK_CELLS = 500_000;

export interface WriteOptions extends TaskOptions {
  /** The table's name in a database. Defaults to `synthetic`. */
  readonly table?: string;
}

const WRITE_RULES: OptionRules<WriteOptions> = { ...TASK_RULES, table: z.string().min(1) };

/**
 * Writes a table, or a stream of its blocks, whole or not at all: to a file in the format that the extension names, or
 * to an empty database.
 */
export async function writeTable(
  path: string,
  rows: TableInput | AsyncIterable<Table>,
  options: WriteOptions = {},
): Promise<void> {
  checkOptions(options, WRITE_RULES);
  const { table = 'synthetic', ...task } = options;
  const sink = isSqlLocation(path) ? sqlSink(path, table, task) : fileSink(path, task);
  try {
    await sink.write(toBlocks(isStream(rows) ? rows : [prepareWhole(toTable(rows), sink)], options));
    await sink.commit();
  } catch (error) {
    await sink.abort();
    throw error;
  }
}

/** Refuses, before any work is done, an unknown extension or more rows than the format holds. */
export function checkTableFormat(path: string, rows = 0): void {
  if (!isSqlLocation(path)) fileSink(path, {}).checkRows(rows);
}

/** The database commits, or undoes, the whole write by itself. */
function sqlSink(location: string, name: string, task: TaskOptions): Sink {
  async function* parts(blocks: AsyncIterable<Table>) {
    for await (const block of blocks) yield new Database([[name, block]]);
  }
  return {
    typed: true,
    checkRows() {},
    write: (blocks) => writeSql(location, parts(blocks), task),
    async commit() {},
    async abort() {},
  };
}

function isStream(rows: TableInput | AsyncIterable<Table>): rows is AsyncIterable<Table> {
  return Symbol.asyncIterator in Object(rows);
}

function prepareWhole(table: Table, sink: Sink): Table {
  sink.checkRows(table.rowCount);
  return sink.typed ? new Table(table.columns.map(withMeaning), table.layout) : table;
}

/** The tables in blocks of a bounded size: at least one, and only the first may be empty. */
export async function* toBlocks(
  tables: Iterable<Table> | AsyncIterable<Table>,
  task: TaskOptions,
): AsyncGenerator<Table> {
  let names: string | undefined;
  for await (const table of tables) {
    if (table.columns.length === 0) break;
    if (names === undefined && table.rowCount === 0) yield table;
    names ??= JSON.stringify(table.names);
    if (names !== JSON.stringify(table.names))
      throw new InputError('table', 'All blocks of a table must have the same columns.');
    const size = Math.ceil(BLOCK_CELLS / table.columns.length);
    for (let start = 0; start < table.rowCount; start += size) {
      await reportProgress(task);
      const columns = table.columns.map((column) =>
        changeColumn(column, { codes: column.codes.subarray(start, start + size) }),
      );
      yield new Table(columns, table.layout);
    }
  }
  if (names === undefined) throw new InputError('table', 'There is nothing to write: the table has no columns.');
}
