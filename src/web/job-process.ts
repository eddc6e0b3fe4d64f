import { type ChildProcess, fork } from 'node:child_process';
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

/**
 * Runs each job in a process, and not a thread, since ending a thread in a native call ends them all. The next one is
 * started while the user reads the last result, and has its code loaded by the time that it is needed.
 */
export class JobRunner {
  private readonly children = new Set<ChildProcess>();
  private spare: ChildProcess | undefined = this.newChild();
  private isClosed = false;

  start(input: JobInput, folder: string, onProgress: (progress: JobProgress) => void): JobProcess {
    const child = this.spare?.connected ? this.spare : this.newChild();
    this.spare = undefined;
    const { promise: ended, resolve } = Promise.withResolvers<Ending>();
    let ending: Ending = { failure: { message: CRASHED } };
    child.on('message', (message: JobMessage) => {
      if ('progress' in message) onProgress(message.progress);
      else ending = message;
    });
    child.on('error', () => child.pid === undefined && resolve(ending));
    child.on('close', () => {
      resolve(ending);
      if (!this.isClosed && this.children.size === 0) this.spare = this.newChild();
    });
    child.send({ ...input, folder });
    return { ended, kill: () => child.kill('SIGKILL') };
  }

  close(): void {
    this.isClosed = true;
    for (const child of this.children) child.kill('SIGKILL');
  }

  private newChild(): ChildProcess {
    const child = fork(MAIN, {
      execArgv: ['--disable-warning=ExperimentalWarning'],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.children.add(child);
    // A spare that fails is passed over.
    return child.on('error', () => {}).on('close', () => this.children.delete(child));
  }
}
