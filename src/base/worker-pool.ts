import { on, once } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { usableCores } from './cores.js';
import type { TaskOptions } from './task.js';
import { type Reply, replyWith, resultOf, startWorker } from './workers.js';

/** Each worker has its own copy of the model, and one thread writes what they all draw. */
const MAX_WORKERS = 8;

/** How many workers are worth starting for so many jobs, and the threads of each. Only workers spread JavaScript over cores. */
export function workersFor(jobs: number, { threads = usableCores(), device }: TaskOptions) {
  const count = threads === 1 || device === 'webgpu' ? 0 : Math.min(threads, MAX_WORKERS, jobs);
  return { count, threads: Math.floor(threads / Math.max(count, 1)) };
}

/** The results of the jobs from `first` up to `end`, in order. Each worker gets every `count`th. */
export async function* pooled<Result>(
  module: string,
  workerData: unknown,
  { count, first, end }: { count: number; first: number; end: number },
): AsyncGenerator<Result> {
  const workers = Array.from({ length: count }, () => startWorker(module, workerData));
  const exits = workers.map((worker) => new Promise((resolve) => worker.once('exit', resolve)));
  const replies: Promise<[Reply<Result>]>[] = [];
  const ask = async (index: number, before?: Promise<unknown>) => {
    await before;
    const worker = workers[index % count];
    worker.postMessage(index);
    return once(worker, 'message') as Promise<[Reply<Result>]>;
  };
  // A worker goes on to its next job while its last result waits its turn, and no further.
  const queue = (index: number) => {
    const reply = ask(index, replies.at(-count));
    reply.catch(() => {}); // A failure is thrown when its job's turn comes.
    replies.push(reply);
  };
  try {
    for (let index = first; index < Math.min(first + 2 * count, end); index++) queue(index);
    for (let index = first; index < end; index++) {
      const [reply] = await replies.splice(0, 1)[0];
      const result = resultOf(reply);
      if (index + 2 * count < end) queue(index + 2 * count);
      yield result;
    }
  } finally {
    // Terminating a worker inside a native call would take the process down, so each is asked to stop.
    for (const worker of workers) worker.on('error', () => {}).postMessage(null);
    await Promise.all(exits);
  }
}

/** A worker's side of `pooled`. It ends when the worker is asked to stop. */
export async function serve(job: (index: number) => Promise<unknown>): Promise<void> {
  const port = parentPort as MessagePort;
  for await (const [index] of on(port, 'message')) {
    if (index === null) break;
    port.postMessage(await replyWith(() => job(index)));
  }
}
