import { once } from 'node:events';
import { usableCores } from '../base/cores.js';
import type { TaskOptions } from '../base/task.js';
import { type Reply, resultOf, startWorker } from '../base/workers.js';
import type { LearningOptions } from './learning/labelled-data.js';

/** The work that a second core can take. Each job takes plain data and settings, and gives plain data. */
export const JOBS = {
  learning: async () => (await import('./learning/measure.js')).measureLearning,
  linkage: async () => (await import('./privacy/copies.js')).linkToReal,
  related: async () => (await import('./related/searches.js')).searchBetweenRows,
};

type JobName = keyof typeof JOBS;
type Job<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
type Result<Name extends JobName> = Awaited<ReturnType<Job<Name>>>;

/** With fewer cells, the work is done before a worker would have started. */
const WORKER_CELLS = 100_000;

export function isWorthWorker(cells: number, { threads = usableCores() }: TaskOptions): boolean {
  return threads > 1 && cells >= WORKER_CELLS;
}

/**
 * Does a job in a worker, and `others` beside it. Their `task` leaves the worker its core, since native threads that share
 * one wait for each other. A job that refuses its input does so without waiting for them.
 */
export async function runBeside<Name extends JobName, Others>(
  name: Name,
  data: Parameters<Job<Name>>[0],
  { signal, threads = usableCores(), seed, target, groupBy, protocol, sampleLimit, leftOut }: LearningOptions,
  others: (task: TaskOptions, result: Promise<Result<Name>>) => Promise<Others>,
): Promise<[Result<Name>, Others]> {
  const settings = { seed, target, groupBy, protocol, sampleLimit, leftOut, threads: 1 };
  const worker = startWorker('evaluate/worker', { name, data, settings });
  const finished = new AbortController();
  // `others` stops when the caller cancels, and also when the worker fails.
  const stop = signal ? AbortSignal.any([signal, finished.signal]) : finished.signal;
  const result = once(worker, 'message', { signal }).then(([reply]: Reply<Result<Name>>[]) => resultOf(reply));
  try {
    return await Promise.all([result, others({ signal: stop, threads: threads - 1 }, result)]);
  } finally {
    finished.abort();
    await worker.terminate();
  }
}
