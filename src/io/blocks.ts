import { InputError } from '../base/errors.js';
import { reportProgress, type TaskOptions } from '../base/task.js';
import { changeColumn } from '../table/entries.js';
import { Table } from '../table/table.js';

/** Bounds what a writer holds at once, and how long it keeps Ctrl-C waiting. */
const BLOCK_CELLS = 500_000;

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
      throw new InputError('file', 'All blocks of a table must have the same columns.');
    const size = Math.ceil(BLOCK_CELLS / table.columns.length);
    for (let start = 0; start < table.rowCount; start += size) {
      await reportProgress(task);
      const columns = table.columns.map((column) =>
        changeColumn(column, { codes: column.codes.subarray(start, start + size) }),
      );
      yield new Table(columns, table.layout);
    }
  }
  if (names === undefined) throw new InputError('file', 'There is nothing to write: the table has no columns.');
}

/** The first block, for a file's header, and all blocks including that one. */
export async function peekBlocks(
  source: AsyncIterable<Table>,
): Promise<{ first: Table; blocks: AsyncIterable<Table> }> {
  const iterator = source[Symbol.asyncIterator]();
  const first: Table = (await iterator.next()).value;
  async function* blocks() {
    try {
      yield first;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { first, blocks: blocks() };
}
