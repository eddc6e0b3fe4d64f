import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, vi } from 'vitest';
import { MAIN } from '../support/cli.js';
import { scratchFolder } from '../support/generators.js';

const cleanUps: (() => unknown)[] = [];

/** Stops the servers that a file of tests has started. */
export async function cleanUp() {
  for (const step of cleanUps.splice(0).reverse()) await step();
}

export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 100_000, interval: 200 });

export type Server = Awaited<ReturnType<typeof startServer>>;

/** Runs the built command, with a temporary folder of its own unless one is given. */
export async function startServer({ temporary = scratchFolder(), env = {}, flags = ['--no-open'] } = {}) {
  const child = spawn(process.execPath, [MAIN, 'ui', '--threads', '1', ...flags], {
    env: {
      ...process.env,
      TMPDIR: temporary,
      NODE_OPTIONS: `--import=${new URL('replay.js', import.meta.url)}`,
      ...env,
    },
  });
  const ended = once(child, 'close');
  cleanUps.push(() => child.kill() && ended);
  const [printed] = await once(child.stdout, 'data');
  const [url] = /http\S+/.exec(printed) ?? [''];

  const call = (method: string, path: string, body?: unknown) =>
    fetch(url + path, { method, body: JSON.stringify(body) });
  const get = async (path: string) => (await call('GET', path)).json();
  /** Waits for a job to end, and gives its output. */
  const outputOf = async (kind: string) => {
    const attempt = await eventually(async () => {
      const { attempts } = await get('state');
      expect(attempts[kind].status).not.toBe('running');
      return attempts[kind];
    });
    expect(attempt.failure).toBeUndefined();
    return (await get(`results/${kind}`)).output;
  };
  return {
    ...{ child, ended, url, temporary, call, get, outputOf },
    /** Every file that the server keeps. */
    kept: () => readdirSync(temporary, { recursive: true, encoding: 'utf8' }),
    download: async (path: string) => Buffer.from(await (await call('GET', `results/${path}`)).arrayBuffer()),
    async drop(slot: string, files: Record<string, string | Buffer<ArrayBuffer>>) {
      const declared = Object.entries(files).map(([name, body]) => ({ name, bytes: Buffer.byteLength(body) }));
      const { id } = await (await call('POST', `files/${slot}`, declared)).json();
      for (const body of Object.values(files)) await fetch(`${url}files/${slot}/${id}`, { method: 'PUT', body });
    },
    async run(kind: string, request: object) {
      await call('POST', `jobs/${kind}`, request);
      return outputOf(kind);
    },
  };
}

/** Runs a command from the page as it would be pasted into a shell. */
export function paste(command: string, cwd: string) {
  const script = `synthloom() { "$NODE" "$MAIN" "$@" --threads 1; }\n${command}`;
  return promisify(execFile)('bash', ['-c', script], { cwd, env: { ...process.env, NODE: process.execPath, MAIN } });
}
