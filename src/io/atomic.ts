import { constants, fstatSync, type Stats } from 'node:fs';
import { access, open, readlink, realpath, stat, writeFile } from 'node:fs/promises';
import { dirname, resolve, sep } from 'node:path';
import { InputError } from '../base/errors.js';
import { findFormat } from './files/formats.js';
import { errorCode, fileError, STANDARD_STREAM } from './paths.js';
import { Staging } from './staging.js';
import { writeToStandardOutput } from './standard-output.js';

export type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Writes a file whole or not at all: an abort, an error or a full disk keeps what was there before. */
export async function writeAtomically(path: string, content: Content, signal?: AbortSignal): Promise<void> {
  const file = new StagedFile(path, signal);
  try {
    await file.write(content);
    await file.commit();
  } catch (error) {
    await file.abort();
    throw error;
  }
}

/**
 * A file that is written under a temporary name and renamed by `commit`. Devices, pipes and `-` cannot be replaced and
 * are written directly; a reader that leaves early ends the write quietly.
 */
export class StagedFile {
  private staged: Staging | undefined;

  /** `place` is where the file goes for now, if its folder is staged too. Messages name `path`. */
  constructor(
    private readonly path: string,
    private readonly signal?: AbortSignal,
    private readonly place = path,
  ) {}

  /** Where the content waits between `write` and `commit`. */
  get temporary(): string | undefined {
    return this.staged?.temporary;
  }

  write(content: Content): Promise<void> {
    const { place: path, signal } = this;
    return this.withFileErrors(async () => {
      if (path === STANDARD_STREAM) return writeAllToStandardOutput(content, signal);
      const existing = await statIfAny(path);
      if (existing && !existing.isFile()) await writeFile(path, content, { signal });
      else await this.stage(await followLinks(path), content, existing);
    });
  }

  async commit(): Promise<void> {
    const { staged } = this;
    if (staged) await this.withFileErrors(() => staged.commit());
    this.staged = undefined;
  }

  async abort(): Promise<void> {
    await this.staged?.abort();
    this.staged = undefined;
  }

  private async stage(target: string, content: Content, existing?: Stats): Promise<void> {
    this.staged = new Staging(target);
    const file = await open(this.staged.temporary, 'wx', existing?.mode);
    try {
      // Some file systems have no permissions to set.
      if (existing) await file.chmod(existing.mode).catch(() => {});
      await writeFile(file, content, { signal: this.signal });
      await file.sync();
    } finally {
      await file.close();
    }
  }

  private async withFileErrors(action: () => Promise<void>): Promise<void> {
    try {
      this.signal?.throwIfAborted();
      await action();
    } catch (error) {
      this.signal?.throwIfAborted();
      if (errorCode(error) !== 'EPIPE') throw fileError(error, 'write', this.path);
    }
  }
}

/** Refuses, before any work is done, an output that cannot be written or that would replace one of `inputs`. */
export async function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  if (path === STANDARD_STREAM) return;
  if (path === '') throw new InputError('file', 'The output path is empty. Give the path of a file.');
  try {
    const existing = await statIfAny(path);
    if (existing?.isDirectory() || path.endsWith('/') || path.endsWith(sep)) {
      throw new InputError('file', `Cannot write ${path}: it is a folder. Give the path of a file.`);
    }
    if (existing?.isFile()) await refuseInputs(path, inputs);
    if (existing) await access(path, constants.W_OK);
    if (existing && !existing.isFile()) return;
    const folder = dirname(await followLinks(path));
    if (!(await statIfAny(folder))) {
      throw new InputError('file', `Cannot write ${path}: there is no folder ${folder}. Create it first.`);
    }
    await access(folder, constants.W_OK);
    if (findFormat(path)) await refuseInputFolders(path, folder, inputs);
  } catch (error) {
    throw fileError(error, 'write', path);
  }
}

/** Compares the files themselves, so that links and other spellings of a path are caught. */
async function refuseInputs(path: string, inputs: readonly string[]): Promise<void> {
  const bigint = true;
  const output = await stat(path, { bigint });
  for (const input of inputs) {
    const file = input === STANDARD_STREAM ? fstatSync(0, { bigint }) : await stat(input, { bigint }).catch(() => {});
    if (file?.ino === output.ino && file.dev === output.dev) {
      throw new InputError('file', `Writing ${path} would replace the input ${input}. Choose another output path.`);
    }
  }
}

/** A table that is written into a folder of partitions would replace one, or be read as real rows the next time. */
async function refuseInputFolders(path: string, folder: string, inputs: readonly string[]): Promise<void> {
  const inside = (await realpath(folder)) + sep;
  for (const input of inputs) {
    const real = input === STANDARD_STREAM ? undefined : await realpath(input).catch(() => undefined);
    if (real !== undefined && inside.startsWith(real + sep)) {
      throw new InputError(
        'file',
        `${path} would become part of the input ${input}. Choose an output path outside it.`,
      );
    }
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
async function followLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? path : followLinks(resolve(await realpath(dirname(path)), target));
}

async function writeAllToStandardOutput(content: Content, signal?: AbortSignal): Promise<void> {
  for await (const chunk of typeof content === 'string' || content instanceof Uint8Array ? [content] : content) {
    signal?.throwIfAborted();
    await writeToStandardOutput(chunk);
  }
}
