import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import { changeColumn } from '../../table/entries.js';
import { distinctNames } from '../../table/row-values.js';
import { Table } from '../../table/table.js';
import { StagedFile } from '../atomic.js';
import { isUrl, STANDARD_STREAM } from '../paths.js';
import type { Sink } from '../source-and-sink.js';
import { withoutPassword } from '../sql/location.js';
import { CSV, FORMATS, type Format, findFormat, type Writer } from './formats.js';

/** A file for one table, in the format that its extension names. `place` is as in `StagedFile`. */
export function fileSink(path: string, task: TaskOptions, place?: string): Sink {
  const format = outputFormat(path);
  const file = new StagedFile(path, task.signal, place);
  return {
    typed: format.typed ?? false,
    checkRows: (rows) => format.checkRows?.(rows, path),
    async write(blocks) {
      const named = format.keyed ? withDistinctNames(blocks, path, task) : blocks;
      const content = encode(await format.writer(), named, path, task);
      await file.write(/\.gz$/i.test(path) ? gzip(content) : content);
    },
    commit: () => file.commit(),
    abort: () => file.abort(),
  };
}

function outputFormat(path: string): Format {
  if (isUrl(path))
    throw new InputError(
      'file',
      `Cannot write ${withoutPassword(path)}: a URL must start with postgres:// or mysql://.`,
    );
  const format = findFormat(path) ?? (path === STANDARD_STREAM || path.startsWith('/dev/') ? CSV : undefined);
  if (format) return format;
  const extensions = FORMATS.flatMap((known) => known.extensions).join(', ');
  throw new InputError('file', `Cannot tell which format to write to ${path}. End its name with one of ${extensions}.`);
}

/** Looks ahead at the first block, from which a writer makes the file's header. */
async function* encode(
  write: Writer,
  source: AsyncIterable<Table>,
  path: string,
  task: TaskOptions,
): AsyncGenerator<string | Uint8Array> {
  const rest = source[Symbol.asyncIterator]();
  try {
    const first: Table = (await rest.next()).value;
    async function* blocks() {
      yield first;
      yield* { [Symbol.asyncIterator]: () => rest };
    }
    yield* write(first, blocks(), path, task);
  } finally {
    await rest.return?.();
  }
}

async function* withDistinctNames(
  blocks: AsyncIterable<Table>,
  path: string,
  task: TaskOptions,
): AsyncGenerator<Table> {
  let distinct: string[] | undefined;
  for await (const block of blocks) {
    const names = distinct ?? distinctNames(block.names);
    const changed = distinct ? [] : names.filter((name, index) => name !== block.columns[index].name);
    if (changed.length > 0)
      task.onNote?.(`Names cannot repeat in ${path}, so repeated ones became ${changed.join(', ')}.`);
    distinct = names;
    yield new Table(
      block.columns.map((column, index) => changeColumn(column, { name: names[index] })),
      block.layout,
    );
  }
}

async function* gzip(content: AsyncIterable<string | Uint8Array>): AsyncGenerator<Uint8Array> {
  yield* pipeline(Readable.from(content, { highWaterMark: 1 }), createGzip(), () => {});
}
