import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../base/errors.js';
import { fileError } from '../io/paths.js';
import { sum } from '../math/arrays.js';
import { type Slot, type Source, UPLOAD_LIMITS } from './protocol.js';
import type { DeclaredFile } from './requests.js';

/** What the repeating command calls the folder of files that were dropped together. */
const FOLDER_NAMES: Partial<Record<Slot, string>> = {
  real: 'tables',
  original: 'tables',
  synthetic: 'tables-synthetic',
  holdout: 'tables-held-out',
};

/** A name that stays inside its folder. Windows would take what follows a colon for a part of another file. */
const PLAIN_NAME = process.platform === 'win32' ? /^[^/\\:\p{Cc}]+$/u : /^[^/\\\p{Cc}]+$/u;

/** Refuses a drop by what it declares, before a byte of it is sent. */
export function checkDrop(slot: Slot, files: readonly DeclaredFile[]): void {
  const { bytes, files: most } = UPLOAD_LIMITS;
  if (sum(files.map((file) => file.bytes)) > bytes) {
    throw new InputError(
      'limit',
      `This is more than ${bytes / 1e9} GB, which is the most that the page takes. Keep fewer rows or columns, or use the synthloom command, which reads larger files.`,
    );
  }
  if (files.length > 1 && !FOLDER_NAMES[slot]) throw new InputError('file', 'Choose only one file here.');
  if (files.length > most)
    throw new InputError('limit', `These are more than ${most} files, which is the most that the page takes.`);
  const odd = files.find(({ name }) => !PLAIN_NAME.test(name) || /^\.+$/.test(name));
  if (odd) throw new InputError('file', `${JSON.stringify(odd.name)} is not a plain file name. Rename the file.`);
  const [twin] = Map.groupBy(files, ({ name }) => name.toLowerCase())
    .values()
    .filter((same) => same.length > 1);
  if (twin) throw new InputError('file', `Two files are called ${twin[0].name}. Rename one.`);
}

/** The files of one drop, which arrive one by one in a folder of their own. */
export class Upload {
  readonly source: Source;
  /** What the library is given: the one file, or the folder of several. */
  readonly path: string;
  private received = 0;

  constructor(
    slot: Slot,
    private readonly files: readonly DeclaredFile[],
    readonly folder: { readonly id: number; readonly path: string },
  ) {
    const names = files.map(({ name }) => name);
    const name = (files.length > 1 && FOLDER_NAMES[slot]) || names[0];
    this.source = { id: folder.id, name, files: names, bytes: sum(files.map(({ bytes }) => bytes)) };
    this.path = join(folder.path, name);
  }

  get isComplete(): boolean {
    return this.received === this.files.length;
  }

  /** Streams the next file to disk. `bytes` is the request's length, which HTTP does not let its body exceed. */
  async receive(body: Readable, bytes: number): Promise<void> {
    const file = this.files[this.received];
    if (file?.bytes !== bytes) throw new InputError('file', 'The file changed while it was read. Choose it again.');
    const isOneOfSeveral = this.files.length > 1;
    try {
      if (isOneOfSeveral) await mkdir(this.path, { recursive: true });
      await pipeline(body, createWriteStream(isOneOfSeveral ? join(this.path, file.name) : this.path, { flags: 'wx' }));
    } catch (error) {
      throw fileError(error, 'write', `a copy of ${file.name} to the temporary folder`);
    }
    this.received++;
  }
}
