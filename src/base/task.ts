import { setImmediate } from 'node:timers/promises';

export type StageId = 'reading' | 'understanding' | 'training' | 'sampling' | 'imputing' | 'evaluating' | 'auditing';

/** How far one stage of a long call has come. */
export interface Progress {
  /** The same in every release. Several stages in a row may share one. */
  readonly id: StageId;
  /** What is being done, in words to show. They may change. */
  readonly stage: string;
  readonly done: number;
  readonly total: number;
}

export type Device = 'cpu' | 'webgpu';

/** Options that every long call takes. */
export interface TaskOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Receives what the user should know, such as skipped title rows or withheld values. */
  readonly onNote?: (note: string) => void;
  /** Defaults to all cores. Results do not depend on it. */
  readonly threads?: number;
  readonly device?: Device;
}

/** Reports progress and yields to the event loop, so that Ctrl-C and `AbortSignal` work during native steps. */
export async function reportProgress(task: TaskOptions, progress?: Progress): Promise<void> {
  if (progress) task.onProgress?.(progress);
  await setImmediate();
  task.signal?.throwIfAborted();
}
