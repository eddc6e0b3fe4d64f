import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { InputError } from '../base/errors.js';
import { checkOptions, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import { withMeaning } from '../table/cell-types.js';
import { changeColumn } from '../table/entries.js';
import { distinctNames } from '../table/row-values.js';
import { type TableInput, toTable } from '../table/rows.js';
import { Table } from '../table/table.js';
import { writeAtomically } from './atomic.js';
import { toBlocks } from './blocks.js';
import { STANDARD_STREAM } from './files.js';
import { CSV, FORMATS, type Format, findFormat } from './formats.js';

export { checkOutput } from './output.js';

/** Writes a table, or a stream of its blocks, whole or not at all, in the format that the extension names. */
export async function writeTable(
  path: string,
  source: TableInput | AsyncIterable<Table>,
  options: TaskOptions = {},
): Promise<void> {
  checkOptions(options, TASK_RULES);
  const format = outputFormat(path);
  const write = await format.writer();
  const streamed = (input: typeof source): input is AsyncIterable<Table> => Symbol.asyncIterator in Object(input);
  const blocks = toBlocks(streamed(source) ? source : [prepare(toTable(source), format, path)], options);
  const content = write(format.keyed ? withDistinctNames(blocks, path, options) : blocks, path, options);
  await writeAtomically(path, /\.gz$/i.test(path) ? gzip(content) : content, options.signal);
}

/** Refuses, before any work is done, an unknown extension or more rows than the format holds. */
export function checkTableFormat(path: string, rows = 0): void {
  outputFormat(path).checkRows?.(rows, path);
}

function outputFormat(path: string): Format {
  const format = findFormat(path) ?? (path === STANDARD_STREAM || path.startsWith('/dev/') ? CSV : undefined);
  if (format) return format;
  const extensions = FORMATS.flatMap((known) => known.extensions).join(', ');
  throw new InputError('file', `Cannot tell which format to write to ${path}. End its name with one of ${extensions}.`);
}

function prepare(table: Table, format: Format, path: string): Table {
  format.checkRows?.(table.rowCount, path);
  return format.typed ? new Table(table.columns.map(withMeaning), table.layout) : table;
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
