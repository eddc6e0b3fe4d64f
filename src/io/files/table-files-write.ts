import { rmSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import type { Database } from '../../table/database.js';
import { statIfAny } from '../atomic.js';
import { fileError } from '../paths.js';
import type { Sink } from '../source-and-sink.js';
import { Staging } from '../staging.js';
import { toBlocks } from '../write.js';
import { fileSink } from './file-sink.js';

/** Refuses a folder that holds anything, since old tables would be replaced, or be taken for part of the new ones. */
export async function checkFolder(folder: string): Promise<void> {
  try {
    const existing = await statIfAny(folder);
    if (!existing && !(await statIfAny(dirname(folder))))
      throw new InputError('file', `Cannot write ${folder}: there is no folder ${dirname(folder)}. Create it first.`);
    if (existing && (!existing.isDirectory() || (await readdir(folder)).some((name) => !name.startsWith('.'))))
      throw new InputError('file', `${folder} is not empty. Name a new folder, or empty this one.`);
  } catch (error) {
    throw fileError(error, 'write', folder);
  }
}

interface OpenFile {
  readonly path: string;
  readonly sink: Sink;
  readonly queue: PassThrough;
  readonly written: Promise<void>;
}

/**
 * Writes a file for each table, all at once as their rows come. None appears before all are whole. A new folder appears
 * in one step, so that it is whole even if the process is killed outright.
 */
export async function writeTableFiles(
  folder: string,
  parts: Iterable<Database> | AsyncIterable<Database>,
  extension: string | undefined,
  task: TaskOptions,
): Promise<void> {
  const fail = (error: unknown) => {
    throw fileError(error, 'write', folder);
  };
  const staging = (await statIfAny(folder).catch(fail)) ? undefined : new Staging(resolve(folder));
  const files = new Map<string, OpenFile>();
  const remove = () => {
    for (const { path } of staging ? [] : files.values()) rmSync(path, { force: true });
  };
  const open = (name: string, { catalogue }: Database): OpenFile => {
    const own = catalogue?.tables.find((table) => table.name === name)?.extension;
    const fileName = fileNameOf(name) + (extension ?? own ?? '.csv');
    const path = join(folder, fileName);
    if (files.values().some((file) => file.path.toLowerCase() === path.toLowerCase()))
      throw new InputError(
        'file',
        `Two tables would go to ${path}, as their names differ only in case. Write a database.`,
      );
    const sink = fileSink(path, task, staging && join(staging.temporary, fileName));
    const queue = new PassThrough({ objectMode: true, highWaterMark: 1 });
    const written = sink.write(toBlocks(queue, task));
    // A failure is picked up by the next write to this table, or at the end.
    written.catch(() => {});
    return { path, sink, queue, written };
  };
  // `process.exit`, as on Ctrl-C, skips the `catch` below.
  process.on('exit', remove);
  try {
    if (staging) await mkdir(staging.temporary).catch(fail);
    for await (const part of parts) {
      for (const [name, table] of part.tables) {
        const { queue, written } = files.getOrInsertComputed(name, () => open(name, part));
        if (!queue.write(table)) await Promise.race([written, new Promise((resume) => queue.once('drain', resume))]);
      }
    }
    for (const { queue } of files.values()) queue.end();
    await Promise.all(files.values().map(({ written }) => written));
    for (const { sink } of files.values()) await sink.commit();
    await staging?.commit().catch(fail);
  } catch (error) {
    for (const { queue, written, sink } of files.values()) {
      queue.destroy();
      await written.catch(() => {});
      await sink.abort();
    }
    remove();
    await staging?.abort();
    throw error;
  } finally {
    process.off('exit', remove);
  }
}

/** A table in a database may be called anything, and must not lead out of the folder. */
function fileNameOf(table: string): string {
  const escaped = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return table.replace(/[/\\:*?"<>|\p{Cc}]|^[._]/gu, escaped);
}
