import { constants } from 'node:os';
import type { TaskOptions } from '../base/task.js';
import type { CommonFlags } from './options.js';

/** What a command passes on to the library's calls. */
export interface CommandTask extends TaskOptions {
  readonly seed?: number;
  /** Writes a result, and a line end, to standard output. */
  print(text: string): void;
}

/** Runs a command's work with progress on standard error, and a clean stop on Ctrl-C. */
export async function runTask(flags: CommonFlags, work: (task: CommandTask) => Promise<void>): Promise<void> {
  const display = new (await import('./progress.js')).ProgressDisplay();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // Unfinished files remove themselves on exit.
    process.on(name, () => {
      display.note('Stopped.');
      process.exit(128 + constants.signals[name]);
    });
  }
  const { seed, threads, device, quiet } = flags;
  try {
    await work({
      seed,
      threads,
      device,
      onProgress: quiet ? undefined : (progress) => display.update(progress),
      onNote: quiet ? undefined : (note) => display.note(printable(note)),
      print(text) {
        display.clear();
        console.log(text);
      },
    });
  } finally {
    display.clear();
  }
}

/** Messages quote the user's cells, which must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}
