import { randomBytes } from 'node:crypto';
import { rmSync, type Stats } from 'node:fs';
import { open, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { errorCode, fileError, STANDARD_STREAM } from './files.js';

export type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/**
 * Writes a file whole or not at all: an abort, an error or a full disk keeps what was there before.
 * Devices, pipes and `-` cannot be replaced and are written directly; a reader that leaves early ends the call quietly.
 */
export async function writeAtomically(path: string, content: Content, signal?: AbortSignal): Promise<void> {
  try {
    signal?.throwIfAborted();
    if (path === STANDARD_STREAM) return await writeStandardOutput(content, signal);
    const existing = await statIfAny(path);
    if (existing && !existing.isFile()) await writeFile(path, content, { signal });
    else await replace(await followLinks(path), content, existing, signal);
  } catch (error) {
    signal?.throwIfAborted();
    if (errorCode(error) !== 'EPIPE') throw fileError(error, 'write', path);
  }
}

export async function statIfAny(path: string): Promise<Stats | undefined> {
  try {
    return await stat(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Where a write to `path` lands. Unlike `realpath`, this also follows a link whose target is not there yet. */
export async function followLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? path : followLinks(resolve(await realpath(dirname(path)), target));
}

async function replace(path: string, content: Content, existing?: Stats, signal?: AbortSignal): Promise<void> {
  const temporary = join(dirname(path), `.synthloom-${randomBytes(6).toString('hex')}.tmp`);
  // `process.exit`, as on a second Ctrl-C, skips `finally`.
  const removeNow = () => rmSync(temporary, { force: true });
  const file = await open(temporary, 'wx', existing?.mode);
  process.on('exit', removeNow);
  try {
    try {
      // Some file systems have no permissions to set.
      if (existing) await file.chmod(existing.mode).catch(() => {});
      await writeFile(file, content, { signal });
      await file.sync();
    } finally {
      await file.close();
    }
    signal?.throwIfAborted();
    await rename(temporary, path);
  } finally {
    process.off('exit', removeNow);
    await rm(temporary, { force: true });
  }
}

async function writeStandardOutput(content: Content, signal?: AbortSignal): Promise<void> {
  for await (const chunk of typeof content === 'string' || content instanceof Uint8Array ? [content] : content) {
    signal?.throwIfAborted();
    await new Promise<void>((done, fail) => {
      process.stdout.write(chunk, (error) => {
        if (!error) return done();
        // The stream emits the same error next, which would end the process if nobody listened.
        process.stdout.once('error', () => {});
        fail(error);
      });
    });
  }
}
