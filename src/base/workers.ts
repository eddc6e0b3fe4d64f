import { getEnvironmentData, isMainThread, setEnvironmentData, Worker } from 'node:worker_threads';
import { InputError, type InputErrorCode } from './errors.js';

/** An `InputError` is sent as its fields, because its class does not survive the transfer. */
export type Reply<Result> = { readonly result: Result } | { readonly code: InputErrorCode; readonly message: string };

/** Shared by all threads: how many workers are inside a native call, and whether the process is ending. */
const GATE = { key: 'synthloom native calls', inside: 0, closed: 1 };
/** No one native call of a worker takes nearly so many milliseconds. */
const LONGEST_CALL = 5000;

/** Starts a module, named by its path in `src/`. It is always the built one, since a worker cannot load TypeScript. */
export function startWorker(module: string, workerData: unknown): Worker {
  if (isMainThread && !getEnvironmentData(GATE.key)) {
    const gate = new Int32Array(new SharedArrayBuffer(8));
    setEnvironmentData(GATE.key, gate);
    process.on('exit', () => close(gate));
  }
  return new Worker(new URL(`../../dist/${module}.js`, import.meta.url), {
    workerData,
    execArgv: [],
    // Workers make large arrays, which are freed only when the few small objects beside them fill this.
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
}

/** What a worker sends back for a job. Any error but an `InputError` ends the worker. */
export async function replyWith<Result>(job: () => Promise<Result>): Promise<Reply<Result>> {
  try {
    return { result: await job() };
  } catch (error) {
    if (error instanceof InputError) return { code: error.code, message: error.message };
    throw error;
  }
}

export function resultOf<Result>(reply: Reply<Result>): Result {
  if ('code' in reply) throw new InputError(reply.code, reply.message);
  return reply.result;
}

/** `process.exit`, as on Ctrl-C, aborts the process if it ends a worker inside a native call. This makes it wait for one. */
export async function nativeCall<Result>(call: () => Promise<Result>): Promise<Result> {
  const gate = !isMainThread && (getEnvironmentData(GATE.key) as Int32Array | undefined);
  if (!gate) return call();
  Atomics.add(gate, GATE.inside, 1);
  const isClosed = Atomics.load(gate, GATE.closed) === 1;
  try {
    if (!isClosed) return await call();
  } finally {
    Atomics.sub(gate, GATE.inside, 1);
    Atomics.notify(gate, GATE.inside);
  }
  return new Promise(() => {});
}

function close(gate: Int32Array): void {
  Atomics.store(gate, GATE.closed, 1);
  for (let inside = Atomics.load(gate, GATE.inside); inside > 0; inside = Atomics.load(gate, GATE.inside))
    if (Atomics.wait(gate, GATE.inside, inside, LONGEST_CALL) === 'timed-out') return;
}
