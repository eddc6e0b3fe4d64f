import { open } from 'node:fs/promises';
import { type FileMetaData, parquetMetadata, parquetSchema, type RowGroup, type SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { readColumn } from 'hyparquet/src/column.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { isFlatColumn } from 'hyparquet/src/schema.js';
import { decompressLz4, decompressLz4Raw, compressors as libraryCompressors } from 'hyparquet-compressors';
import { sum } from '../../../math/arrays.js';
import { checkTableSize } from '../../../table/builder.js';
import { checkColumnCount, checkLimit, LIMITS } from '../../../table/limits.js';
import { type Storage, storageShape } from '../../../table/storage.js';
import type { Table } from '../../../table/table.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { noRows, readWhole, withDecodeErrors } from '../bytes.js';
import { CELL_BYTES, withWatchdog } from '../watchdog.js';
import { ARROW_SCHEMA_KEY, decodeArrowSchema } from './arrow-types.js';
import { fieldsOf, PANDAS_KEY } from './pandas-metadata.js';
import { dropLossyTypes, fromParquetType, withArrowType } from './parquet-types.js';
import { StoredTable } from './stored-cells.js';

interface Seekable {
  readonly size: number;
  copy(target: Uint8Array, start: number): unknown;
}

const parsers = { ...DEFAULT_PARSERS, timestampFromNanoseconds: (ticks: bigint) => ticks };

/** The library fails on the LZ4 block that unpacks to nothing, which is the dictionary of a column without cells. */
const compressors: typeof libraryCompressors = {
  ...libraryCompressors,
  LZ4: (packed, length) => (length === 0 ? new Uint8Array() : decompressLz4(packed, length)),
  LZ4_RAW: (packed, length) => (length === 0 ? new Uint8Array() : decompressLz4Raw(packed, length)),
};

/** Reads one row group at a time, through the library's synchronous calls so that a watchdog can stop them. */
export function readParquet(path: string, options: ReadOptions): Promise<Table> {
  return withDecodeErrors(path, 'Parquet', options, async () => {
    if (/\.gz$/i.test(path)) {
      const bytes = await readWhole(path, LIMITS.binaryBytes, options);
      return readGroups({ size: bytes.length, copy: (target, start) => bytes.copy(target, 0, start) }, path, options);
    }
    const handle = await open(path);
    try {
      const copy = (target: Uint8Array, start: number) => handle.read(target, 0, target.length, start);
      return await readGroups({ size: (await handle.stat()).size, copy }, path, options);
    } finally {
      await handle.close();
    }
  });
}

async function readGroups(file: Seekable, path: string, options: ReadOptions): Promise<Table> {
  if (file.size === 0) throw noRows(path, 'is empty');
  const metadata = await readFooter(file);
  const schema = withWatchdog(metadata.metadata_length, () => parquetSchema(metadata));
  const names = schema.children.map(({ element }) => element.name);
  checkColumnCount(names.length, path);
  const total = Number(metadata.num_rows);
  if (metadata.row_groups.reduce((rows, group) => rows + Number(group.num_rows), 0) !== total)
    throw new Error('row counts disagree');
  if (options.sampleSeed === undefined) checkTableSize(total, names.length, path);
  const extra = (name: string) => metadata.key_value_metadata?.find(({ key }) => key === name)?.value;
  const named = arrowTypes(extra(ARROW_SCHEMA_KEY));
  const storages = schema.children.map((node, index) =>
    storageShape.parse(withArrowType(fromParquetType(node), named.get(names[index]))),
  );
  for (const [index, node] of schema.children.entries()) dropLossyTypes(node, storages[index]);
  const stored = new StoredTable(path, fieldsOf(names, storages, extra(PANDAS_KEY)), options);
  let done = 0;
  for (const group of metadata.row_groups.filter(({ num_rows }) => num_rows > 0)) {
    const rows = Number(group.num_rows);
    const [subject, remedy] = [`A row group of ${path}`, 'Write it with smaller row groups'];
    checkLimit(Number(group.total_byte_size), LIMITS.binaryBytes, subject, 'bytes unpacked', remedy);
    checkLimit(rows * names.length, LIMITS.cells, subject, 'cells', remedy);
    await stored.add(await readGroup(file, schema, group));
    done += rows;
    if (rows < total) options.onProgress?.({ id: 'reading', stage: 'Reading', done, total });
  }
  return stored.finish();
}

async function readFooter(file: Seekable): Promise<FileMetaData> {
  const end = Buffer.from(await slice(file, file.size - 8, 8));
  if (end.toString('latin1', 4) !== 'PAR1') throw new Error('no Parquet signature');
  const length = end.readUInt32LE() + 8;
  const footer = await slice(file, file.size - length, length);
  return withWatchdog(length, () => parquetMetadata(footer));
}

/** A group has one chunk per leaf of the schema, in order; a list or struct column has several. */
async function readGroup(file: Seekable, schema: SchemaTree, group: RowGroup): Promise<ArrayLike<unknown>[]> {
  const rows = Number(group.num_rows);
  const chunks = group.columns.values();
  const columns: ArrayLike<unknown>[] = [];
  for (const column of schema.children) {
    const leaves = new Map<string, ReturnType<typeof readColumn>>();
    let columnSize = 0;
    for (const schemaPath of leafPaths([schema], column)) {
      const chunk = chunks.next().value?.meta_data;
      if (!chunk) throw new Error('a column is missing');
      const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
      const view = new DataView(await slice(file, start, Number(chunk.total_compressed_size)));
      const { element, path } = schemaPath[schemaPath.length - 1];
      const decoder = { ...chunk, pathInSchema: path, element, schemaPath, parsers, compressors, utf8: false };
      const size = CELL_BYTES * Number(chunk.num_values) + Number(chunk.total_uncompressed_size);
      if (!(size >= 0 && size < 2 * LIMITS.binaryBytes)) throw new Error('a column has an impossible size');
      columnSize += size;
      const selection = { groupStart: 0, groupRows: rows, selectStart: 0, selectEnd: rows };
      leaves.set(
        path.join('.'),
        withWatchdog(size, () => readColumn({ view, offset: 0 }, selection, decoder)),
      );
    }
    const values = isFlatColumn([schema, column])
      ? joinPages([...leaves.values()][0].data)
      : withWatchdog(columnSize, () => assembleColumn(column, leaves, parsers, 0, rows));
    if (values.length !== rows) throw new Error('cells are missing');
    columns.push(values);
  }
  return columns;
}

function leafPaths(above: SchemaTree[], node: SchemaTree): SchemaTree[][] {
  const path = [...above, node];
  return node.children.length === 0 ? [path] : node.children.flatMap((child) => leafPaths(path, child));
}

function joinPages(pages: readonly ArrayLike<unknown>[]): ArrayLike<unknown> {
  if (pages.length === 1) return pages[0];
  const values = new Array<unknown>(sum(pages.map(({ length }) => length)));
  let end = 0;
  for (const page of pages) for (let i = 0; i < page.length; i++) values[end++] = page[i];
  return values;
}

/** The Arrow schema is optional, so a file is read without one that cannot be decoded. */
function arrowTypes(encoded?: string): Map<string, Storage> {
  try {
    return encoded ? withWatchdog(encoded.length, () => decodeArrowSchema(encoded)) : new Map();
  } catch {
    return new Map();
  }
}

async function slice(file: Seekable, start: number, length: number): Promise<ArrayBuffer> {
  if (!(start >= 0 && length >= 0 && start + length <= file.size)) throw new Error('an offset is outside the file');
  const bytes = new Uint8Array(length);
  await file.copy(bytes, start);
  return bytes.buffer;
}
