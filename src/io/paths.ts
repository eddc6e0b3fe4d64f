import { readFile, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../base/errors.js';
import { withoutPassword } from './sql/location.js';

/** The path that stands for standard input or output. */
export const STANDARD_STREAM = '-';

const NO_SPACE = 'the disk is full. Free some space or choose another folder';
const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied. Check the permissions or choose another path',
  EBUSY: 'another program is using it. Close it there first',
  EDQUOT: NO_SPACE,
  EISDIR: 'it is a folder. Give the path of a file',
  ENOENT: 'there is no such file or folder. Check the path',
  ENOSPC: NO_SPACE,
  ENOTDIR: 'part of the path is not a folder. Check the path',
  EPERM: 'permission is denied. Check the permissions, and that no other program has it open',
};

export async function readBytes(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** A file-system error as an `InputError`. Any other error is returned as it is. */
export function fileError(error: unknown, action: 'read' | 'write', path: string): unknown {
  if (errorCode(error) === 'ERR_FS_FILE_TOO_LARGE')
    return new InputError('file', `Cannot read ${path}: it is over 2 GB.`);
  if (!(error instanceof Error) || !('syscall' in error)) return error;
  const { code = '', errno = 0 } = error as NodeJS.ErrnoException;
  const cause = CAUSES[code] ?? getSystemErrorMap().get(errno)?.[1] ?? code;
  return new InputError(
    'file',
    `Cannot ${action} ${withoutPassword(path)}: ${cause}.`,
    isUrl(path) ? {} : { cause: error },
  );
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** In lower case, and looking past `.gz`. */
export function extensionOf(path: string): string {
  return extname(path.toLowerCase().replace(/\.gz$/, ''));
}

export function isWorkbook(path: string): boolean {
  return /\.xlsx$/i.test(path);
}

export function isUrl(location: string): boolean {
  return /^[a-z][\w+.:-]+:\/\//i.test(location);
}

/** A path that cannot be opened is left for its reader to explain. */
export async function isFolder(path: string): Promise<boolean> {
  return path !== STANDARD_STREAM && ((await stat(path).catch(() => undefined))?.isDirectory() ?? false);
}

export function isTsv(path: string): boolean {
  return ['.tsv', '.tab'].includes(extensionOf(path));
}

export function isJsonLines(path: string): boolean {
  return extensionOf(path) !== '.json';
}
