import { spawn } from 'node:child_process';
import { join } from 'node:path';

/** The built command, which `npm test` makes first. */
export const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');

export const PATIENTS = join(import.meta.dirname, '../../examples/patients.csv');
export const SAVED_MODEL = join(import.meta.dirname, '../api/fixtures/patients-v1.loom');

/** Starts the command in a folder. `ended` gives its exit status and what it printed. */
export function start(cwd: string, ...args: string[]) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text) => {
      printed[name] += text;
    });
  }
  const ended = new Promise<typeof printed & { status: number | null }>((resolve) => {
    child.on('close', (status) => resolve({ status, ...printed }));
  });
  return { child, ended };
}

export function synthloom(cwd: string, ...args: string[]) {
  return start(cwd, ...args, '--threads', '1').ended;
}
