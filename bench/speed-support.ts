// Times jobs through the page and the Python package, for `speed`.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openAsBlob } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Slot, State } from '../src/web/protocol.js';
import type { JobKind } from '../src/web/requests.js';
import { type BenchOptions, COMMAND, timed } from './support.js';

/** Files by the slots that they are dropped in, and the job that is then started, unless the drop starts it. */
export type PageJob = readonly [files: Partial<Record<Slot, string>>, kind?: JobKind, request?: object];

/** A person takes at least this long to choose a file, or to press the next button. */
const PAUSE_MILLISECONDS = 2000;

/** Seconds of waiting for the uploads and the result, on a server that is already running. */
export async function timePage({ threads }: BenchOptions, [files, kind, request = {}]: PageJob): Promise<number> {
  const flags = threads ? ['--threads', String(threads)] : [];
  const server = spawn(process.execPath, [COMMAND, 'ui', '--no-open', ...flags]);
  try {
    const [url] = /http\S+/.exec(String(await once(server.stdout, 'data'))) ?? [];
    const call = async (method: string, path: string, body?: string | Blob) => {
      const response = await fetch(url + path, { method, body });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    };
    const finish = async (): Promise<void> => {
      const attempts = Object.values(((await call('GET', 'state')) as State).attempts);
      for (const { failure } of attempts) if (failure) throw new Error(failure.message);
      if (attempts.some(({ status }) => status === 'running')) await setTimeout(50).then(finish);
    };
    const step = async (work: () => Promise<unknown>) => {
      await setTimeout(PAUSE_MILLISECONDS);
      return (await timed(() => work().then(finish))).seconds;
    };
    const reading = await step(async () => {
      for (const [slot, path] of Object.entries(files)) {
        const file = await openAsBlob(path);
        const { id } = await call(
          'POST',
          `files/${slot}`,
          JSON.stringify([{ name: basename(path), bytes: file.size }]),
        );
        await call('PUT', `files/${slot}/${id}`, file);
      }
    });
    return reading + (kind ? await step(() => call('POST', `jobs/${kind}`, JSON.stringify(request))) : 0);
  } finally {
    server.kill();
  }
}

const PYTHON = `
import json, sys, time, pandas, synthloom
files, options, call = json.loads(sys.argv[1])
for name, path in files.items():
    globals()[name] = synthloom.load_model(path) if name == "model" else pandas.read_csv(path)
start = time.perf_counter()
eval(call)
print(time.perf_counter() - start)`;

/** Seconds for an expression, in which `files` are frames or the model. Nothing if that Python lacks the package. */
export function timePython({ python, threads }: BenchOptions, call: string, files: Record<string, string>) {
  const used = Object.entries(files).filter(([name]) => call.includes(name));
  const input = JSON.stringify([Object.fromEntries(used), { threads, quiet: true }, call]);
  const { status, stdout, stderr } = spawnSync(python, ['-B', '-c', PYTHON, input], { encoding: 'utf8' });
  if (status === 0) return Number(stdout);
  if (stderr.includes("No module named 'synthloom'")) return undefined;
  throw new Error(`${call} failed:\n${stderr}`);
}
