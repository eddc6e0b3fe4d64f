import { InputError } from '../base/errors.js';
import { checkOptions, TASK_RULES } from '../base/options.js';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { withMeaning } from '../table/cell-types.js';
import { changeColumn } from '../table/entries.js';
import { type TableInput, toTable } from '../table/rows.js';
import { Table } from '../table/table.js';
import { fileSink } from './files/file-sink.js';
import type { Sink } from './source-and-sink.js';

/** Bounds what a sink holds at once, and how long it keeps Ctrl-C waiting. */
const BLOCK_CELLS = 500_000;

/** Writes a table, or a stream of its blocks, whole or not at all, in the format that the extension names. */
export async function writeTable(
  path: string,
  rows: TableInput | AsyncIterable<Table>,
  options: TaskOptions = {},
): Promise<void> {
  checkOptions(options, TASK_RULES);
  const sink = fileSink(path, options);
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
  fileSink(path, {}).checkRows(rows);
}

function isStream(rows: TableInput | AsyncIterable<Table>): rows is AsyncIterable<Table> {
  return Symbol.asyncIterator in Object(rows);
}

function prepareWhole(table: Table, sink: Sink): Table {
  sink.checkRows(table.rowCount);
  return sink.typed ? new Table(table.columns.map(withMeaning), table.layout) : table;
}

/** The tables in blocks of a bounded size: at least one, and only the first may be empty. */
async function* toBlocks(tables: Iterable<Table> | AsyncIterable<Table>, task: TaskOptions): AsyncGenerator<Table> {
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
