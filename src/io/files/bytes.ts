import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { addAbortSignal, pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import { checkLimit } from '../../table/limits.js';
import { type Column, Table } from '../../table/table.js';
import { errorCode, fileError, STANDARD_STREAM } from '../paths.js';

/** Small enough that a chunk's strings are freed in V8's young generation, which is cheap to collect. */
const CHUNK_BYTES = 1 << 16;
/** Smaller files are read before a progress bar could be seen. */
const PROGRESS_BYTES = 10_000_000;

/** What messages call an input. */
export function sourceName(path: string): string {
  return path === STANDARD_STREAM ? 'standard input' : path;
}

/** A file's bytes, unpacked if they are gzipped, and at most `limit` of them. */
export async function* readChunks(path: string, limit: number, task: TaskOptions): AsyncGenerator<Buffer> {
  const name = sourceName(path);
  const { signal } = task;
  const file = path === STANDARD_STREAM ? undefined : createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const input: Readable = file ?? process.stdin;
  const check = (bytes: number) => checkLimit(bytes, limit, name, 'bytes unpacked', 'Split it into smaller files');
  try {
    const { start, chunks } = await peek(signal ? addAbortSignal(signal, input) : input);
    const total = file ? (await stat(path)).size : 0;
    check(total);
    const gzipped = start.toString('hex', 0, 2) === '1f8b';
    let bytes = 0;
    for await (const chunk of gzipped ? pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : chunks) {
      signal?.throwIfAborted();
      bytes += chunk.length;
      check(bytes);
      if (file && total > PROGRESS_BYTES)
        task.onProgress?.({ id: 'reading', stage: 'Reading', done: file.bytesRead, total });
      yield chunk;
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (errorCode(error)?.startsWith('Z_')) throw damaged(error, name, 'gzip');
    throw fileError(error, 'read', name);
  } finally {
    input.destroy();
  }
}

export async function readWhole(path: string, limit: number, task: TaskOptions): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of readChunks(path, limit, task)) chunks.push(chunk);
  if (chunks.length === 0) throw noRows(path, 'is empty');
  return Buffer.concat(chunks);
}

/** Runs a format's library, which may fail in any way on a broken file. */
export async function withDecodeErrors<Result>(
  path: string,
  format: string,
  task: TaskOptions,
  decode: () => Promise<Result>,
): Promise<Result> {
  try {
    return await decode();
  } catch (error) {
    task.signal?.throwIfAborted();
    const known = fileError(error, 'read', path);
    throw known instanceof InputError ? known : damaged(error, path, format);
  }
}

/** An empty part of a larger table is passed over. */
export class NoRowsError extends InputError {
  constructor(
    message: string,
    /** Where a header names them. One of several tables may well have no rows. */
    readonly columns?: readonly Column[],
  ) {
    super('file', message);
  }
}

export function noRows(path: string, problem: string, columns?: readonly Column[]): InputError {
  return new NoRowsError(`${sourceName(path)} ${problem}. At least 20 rows are needed to fit a model.`, columns);
}

/** One of several tables, which may have no rows. Nothing if it has no columns either. */
export async function allowingNoRows(reading: Promise<Table>): Promise<Table | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (!(error instanceof NoRowsError)) throw error;
    return error.columns && new Table(error.columns);
  }
}

function damaged(cause: unknown, name: string, format: string): InputError {
  const detail = (cause instanceof Error ? cause.message : String(cause)).split('\n')[0].slice(0, 200);
  const problem = `it is cut short, damaged or in another format (${detail})`;
  return new InputError('file', `Cannot read ${name} as ${format}: ${problem}. Copy or export it again.`, { cause });
}

/** A pipe may deliver a byte at a time, but a signature or byte-order mark must arrive in one chunk. */
async function peek(input: Readable): Promise<{ start: Buffer; chunks: AsyncIterable<Buffer> }> {
  const rest: AsyncIterableIterator<Buffer> = input[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < 4) {
    const { done, value } = await rest.next();
    if (done) break;
    start = Buffer.concat([start, value]);
  }
  async function* chunks() {
    if (start.length > 0) yield start;
    yield* rest;
  }
  return { start, chunks: chunks() };
}
