import { printable } from './run.js';

/** As for a failed `--require`: the command worked, and its result is not fit for use. */
const LEAK_FOUND = 1;

/** Says what was not written because of a leak, even under `--quiet`, and sets the exit status. */
export function failForLeak(message: string): void {
  console.error(printable(message));
  process.exitCode = LEAK_FOUND;
}
