import { once } from 'node:events';
import { usableCores } from '../base/cores.js';
import { InputError, type InputErrorCode } from '../base/errors.js';
import { startWorker } from '../base/workers.js';
import type { ModelContents } from '../model/contents.js';
import { sliceTable } from '../table/slice.js';
import { type Column, Table } from '../table/table.js';
import type { BlockOptions, BlockSource } from './blocks.js';

export interface WorkerSetup {
  readonly contents: ModelContents;
  readonly options: BlockOptions;
}

/** An `InputError` is sent as its fields, because its class does not survive the transfer. */
export type WorkerReply =
  { readonly columns: readonly Column[] } | { readonly code: InputErrorCode; readonly message: string };

/** Fewer rows are drawn before the workers would have started. */
const MIN_ROWS_FOR_WORKERS = { plain: 150_000, withText: 10_000 };
/** Each worker has its own copy of the model, and one thread writes what they all draw. */
const MAX_WORKERS = 8;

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
    const least = MIN_ROWS_FOR_WORKERS[contents.texts?.length ? 'withText' : 'plain'];
    const isLong = end - Math.max(start, index * blockRows) >= least;
    const workerCount = isLong ? Math.min(workersFor(options), endBlock - index) : 0;
    if (workerCount > 0) yield* pooledBlocks(contents, options, workerCount, index, endBlock);
    else for (; index < endBlock; index++) yield await source.block(index);
  }
  let firstRow = firstBlock * blockRows;
  for await (const table of blocks()) {
    yield sliceTable(table, start - firstRow, end - firstRow);
    firstRow += blockRows;
  }
}

/** How many workers are worth starting. Half of a draw is JavaScript, which only they can spread over cores. */
function workersFor({ threads = usableCores(), device, real }: BlockOptions): number {
  return threads === 1 || device === 'webgpu' || real ? 0 : Math.min(threads, MAX_WORKERS);
}

/** The blocks from `first` up to `end`, in order, each drawn by a worker just as this thread would draw it. */
async function* pooledBlocks(
  contents: ModelContents,
  options: BlockOptions,
  workerCount: number,
  first: number,
  end: number,
): AsyncGenerator<Table> {
  const threads = Math.floor((options.threads ?? usableCores()) / workerCount);
  const { rows, seed, where, balance, independent, guidance, settings } = options;
  const workerData: WorkerSetup = {
    contents,
    options: { rows, seed, where, balance, independent, guidance, settings, threads },
  };
  const workers = Array.from({ length: workerCount }, () => startWorker('sampling/block-worker', workerData));
  const exits = workers.map((worker) => new Promise((resolve) => worker.once('exit', resolve)));
  const replies: Promise<[WorkerReply]>[] = [];
  const ask = (index: number) => {
    const worker = workers[index % workerCount];
    worker.postMessage(index);
    const reply = once(worker, 'message') as Promise<[WorkerReply]>;
    reply.catch(() => {}); // A failure is thrown when its block's turn comes.
    replies.push(reply);
  };
  try {
    for (let index = first; index < Math.min(first + workerCount, end); index++) ask(index);
    for (let index = first; index < end; index++) {
      const [reply] = await replies.splice(0, 1)[0];
      if ('code' in reply) throw new InputError(reply.code, reply.message);
      if (index + workerCount < end) ask(index + workerCount);
      yield new Table(reply.columns, contents.layout);
    }
  } finally {
    // Terminating a worker inside a native call would take the process down, so each is asked to stop.
    for (const worker of workers) worker.on('error', () => {}).postMessage(null);
    await Promise.all(exits);
  }
}
