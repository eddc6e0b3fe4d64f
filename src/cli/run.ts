import { constants } from 'node:os';
import type { TaskOptions } from '../base/task.js';
import { fileError } from '../io/paths.js';
import { withoutPassword } from '../io/sql/location.js';
import { writeToStandardOutput } from '../io/standard-output.js';
import { withFlags } from '../report/flags.js';
import type { CommonFlags } from './options.js';

/** Writes a result, and a line end, to standard output. */
export type Print = (text: string) => void;

/** Runs a command's work with progress on standard error, and a clean stop on Ctrl-C. */
export async function runTask(
  flags: CommonFlags,
  work: (task: TaskOptions, print: Print) => Promise<void>,
): Promise<void> {
  const display = new (await import('./progress.js')).ProgressDisplay();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    // Unfinished files remove themselves on exit.
    process.on(name, () => {
      display.note('Stopped.');
      process.exit(128 + constants.signals[name]);
    });
  }
  const { threads, device, quiet } = flags;
  try {
    await work(
      {
        threads,
        device,
        onProgress: quiet ? undefined : (progress) => display.update(progress),
        onNote: quiet ? undefined : (note) => display.note(printable(note)),
      },
      (text) => {
        display.clear();
        writeOutput(`${text}\n`);
      },
    );
  } finally {
    display.clear();
  }
}

/** Writes to standard output. A full disk is an error; a reader that has left, such as `head`, is none. */
export function writeOutput(text: string): void {
  try {
    writeToStandardOutput(text)?.catch(() => {});
  } catch (error) {
    throw fileError(error, 'write', 'standard output');
  }
}

/** A message for the terminal. It names flags, and may quote the user's cells, which must not steer the terminal. */
export function printable(text: string): string {
  return withFlags(withoutPasswords(text)).replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

/** A URL may be typed where none belongs, and be quoted by a message that expects a path. */
export function withoutPasswords(text: string): string {
  const urls = process.argv.flatMap((argument) => /[a-z][\w+.-]+:\/\/.*/is.exec(argument) ?? []);
  return urls.reduce((safe, url) => safe.split(url).join(withoutPassword(url)), text);
}
