import { fork } from 'node:child_process';
import type { JobInput, JobMessage } from './jobs/job.js';
import type { Failure, JobProgress, Result } from './protocol.js';

/** It is always the built one, since a child process does not load TypeScript. */
const MAIN = new URL('../../dist/web/jobs/main.js', import.meta.url);

const CRASHED =
  'The work stopped unexpectedly. If the table is very large, this computer may have run out of memory: try fewer ' +
  'rows or columns. Otherwise it is a fault in Synthloom, and the window in which it was started has the details.';

export type Ending = Pick<Result, 'output' | 'notes'> | { readonly failure: Failure };

export interface JobProcess {
  /** Settles once the process has gone. */
  readonly ended: Promise<Ending>;
  kill(): void;
}

/** Runs a job in `folder`. It is a process and not a thread, since ending a thread in a native call ends them all. */
export function startJob(input: JobInput, folder: string, onProgress: (progress: JobProgress) => void): JobProcess {
  const child = fork(MAIN, {
    cwd: folder,
    // Whatever a library leaves among temporary files is then removed with the rest.
    env: { ...process.env, TMPDIR: folder, TEMP: folder, TMP: folder },
    execArgv: ['--disable-warning=ExperimentalWarning'],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const { promise: ended, resolve } = Promise.withResolvers<Ending>();
  let ending: Ending = { failure: { message: CRASHED } };
  child.on('message', (message: JobMessage) => {
    if ('progress' in message) onProgress(message.progress);
    else ending = message;
  });
  child.on('error', () => child.pid === undefined && resolve(ending));
  child.on('close', () => resolve(ending));
  child.send(input);
  return { ended, kill: () => child.kill('SIGKILL') };
}
