import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { InputError } from '../base/errors.js';
import { startWorker } from '../base/workers.js';
import type { ModelContents } from '../model/contents.js';
import { type Column, Table } from '../table/table.js';
import type { BlockOptions } from './blocks.js';

export interface WorkerSetup {
  readonly contents: ModelContents;
  readonly options: BlockOptions;
}

export type WorkerReply = { readonly columns: readonly Column[] } | { readonly refusal: string };

/** Fewer rows are drawn before the workers would have started. */
const LEAST_ROWS = 150_000;
/** Each worker has its own copy of the model, and one thread writes what they all draw. */
const MOST_WORKERS = 8;

/** How many workers are worth starting. Half of a draw is JavaScript, which only they can spread over cores. */
export function workersFor(rows: number, { threads = availableParallelism(), device, real }: BlockOptions): number {
  return threads === 1 || rows < LEAST_ROWS || device === 'webgpu' || real ? 0 : Math.min(threads, MOST_WORKERS);
}

/** The blocks from `first` up to `end`, in order, each drawn by a worker just as this thread would draw it. */
export async function* pooledBlocks(
  contents: ModelContents,
  options: BlockOptions,
  workerCount: number,
  first: number,
  end: number,
): AsyncGenerator<Table> {
  const threads = Math.floor((options.threads ?? availableParallelism()) / workerCount);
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
      if ('refusal' in reply) throw new InputError('option', reply.refusal);
      if (index + workerCount < end) ask(index + workerCount);
      yield new Table(reply.columns, contents.layout);
    }
  } finally {
    // Terminating a worker inside a native call would take the process down, so each is asked to stop.
    for (const worker of workers) worker.on('error', () => {}).postMessage(null);
    await Promise.all(exits);
  }
}
