import { constants, fstatSync } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import { InputError } from '../base/errors.js';
import { followLinks, statIfAny } from './atomic.js';
import { fileError, STANDARD_STREAM } from './files.js';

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
