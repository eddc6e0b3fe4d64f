import { pooled, workersFor } from '../base/worker-pool.js';
import type { ModelContents } from '../model/contents.js';
import { sliceTable } from '../table/slice.js';
import { type Column, Table } from '../table/table.js';
import { type BlockOptions, type BlockSource, isWorthWorkers } from './blocks.js';

export interface WorkerSetup {
  readonly contents: ModelContents;
  readonly options: BlockOptions;
}

/** The rows from `start` up to `end`, a block at a time, drawn by workers if there are enough of them. */
export async function* blocksBetween(
  source: BlockSource,
  contents: ModelContents,
  options: BlockOptions,
  start: number,
  end: number,
): AsyncGenerator<Table> {
  const { blockRows } = source;
  const [firstBlock, endBlock] = [Math.floor(start / blockRows), Math.ceil(end / blockRows)];
  async function* blocks() {
    let index = firstBlock;
    for (; index < endBlock && source.isSequential(); index++) yield await source.block(index);
    const isLong = !options.real && isWorthWorkers(contents, end - Math.max(start, index * blockRows));
    const { count, threads } = workersFor(isLong ? endBlock - index : 0, options);
    if (count < 2) {
      for (; index < endBlock; index++) yield await source.block(index);
      return;
    }
    const { rows, seed, where, balance, independent, guidance, settings } = options;
    const setup: WorkerSetup = {
      contents,
      options: { rows, seed, where, balance, independent, guidance, settings, threads },
    };
    const jobs = { count, first: index, end: endBlock };
    for await (const columns of pooled<Column[]>('sampling/block-worker', setup, jobs))
      yield new Table(columns, contents.layout);
  }
  let firstRow = firstBlock * blockRows;
  for await (const table of blocks()) {
    yield sliceTable(table, start - firstRow, end - firstRow);
    firstRow += blockRows;
  }
}
