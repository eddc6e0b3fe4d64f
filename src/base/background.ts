import { on } from 'node:events';
import { type MessagePort, parentPort } from 'node:worker_threads';
import { type Progress, reportProgress, type TaskOptions } from './task.js';
import { type Reply, replyWith, resultOf, startWorker } from './workers.js';

/** A job that a worker has begun. */
export interface Background<Result> {
  /** Reports the job's progress, from its start on, until it has ended. */
  result(task: TaskOptions): Promise<Result>;
  /** Cancels the job if it is still running, and waits for the worker to end. */
  stop(): Promise<void>;
}

type Message<Result> = Reply<Result> | { readonly progress: Progress };

/** Starts a module that calls `workInBackground`. A failure is kept until the result is asked for. */
export function startInBackground<Result>(module: string, workerData: unknown): Background<Result> {
  const worker = startWorker(module, workerData).on('error', () => {});
  const exit = new Promise((resolve) => worker.once('exit', resolve));
  const messages = on(worker, 'message', { close: ['exit'] }) as AsyncIterable<[Message<Result>]>;
  return {
    async result(task) {
      for await (const [message] of messages) {
        if (!('progress' in message)) return resultOf(message);
        await reportProgress(task, message.progress);
      }
      throw new Error(`The worker ${module} ended without a result`);
    },
    async stop() {
      // Terminating a worker inside a native call would take the process down.
      worker.postMessage(null);
      await exit;
    },
  };
}

/** A worker's side of `startInBackground`. */
export async function workInBackground(job: (task: TaskOptions) => Promise<unknown>): Promise<void> {
  const port = parentPort as MessagePort;
  const cancelled = new AbortController();
  port.once('message', () => cancelled.abort()).unref();
  const onProgress = (progress: Progress) => port.postMessage({ progress });
  port.postMessage(await replyWith(() => job({ signal: cancelled.signal, onProgress })));
}
