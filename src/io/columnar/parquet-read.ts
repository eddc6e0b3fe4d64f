import { type FileHandle, open } from 'node:fs/promises';
import {
  type AsyncBuffer,
  type ColumnData,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { InputError } from '../../base/errors.js';
import { checkTableSize, TableBuilder } from '../../table/builder.js';
import { checkLimit, LIMITS } from '../../table/limits.js';
import { type Storage, storageShape } from '../../table/storage.js';
import type { Table } from '../../table/table.js';
import type { ReadOptions } from '../formats.js';
import { decoding, noRows, readWhole } from '../source.js';
import { ARROW_SCHEMA_KEY, decodeArrowSchema } from './arrow-types.js';
import { addStored, finishStored } from './cells.js';
import { fromParquetType } from './parquet-types.js';

/** Reads one row group at a time. */
export function readParquet(path: string, options: ReadOptions): Promise<Table> {
  return decoding(path, 'Parquet', options, async () => {
    if (/\.gz$/i.test(path)) {
      const bytes = await readWhole(path, LIMITS.binaryBytes, options);
      const slice = (start: number, end?: number) => new Uint8Array(bytes.subarray(start, end)).buffer;
      return readGroups({ byteLength: bytes.length, slice }, path, options);
    }
    const handle = await open(path);
    try {
      return await readGroups(await seekable(handle), path, options);
    } finally {
      await handle.close();
    }
  });
}

async function readGroups(file: AsyncBuffer, path: string, options: ReadOptions): Promise<Table> {
  if (file.byteLength === 0) throw noRows(path, 'is empty');
  const metadata = await parquetMetadataAsync(file);
  const elements = parquetSchema(metadata).children.map(({ element }) => element);
  const names = elements.map(({ name }) => name);
  if (new Set(names).size < names.length) throw new InputError(`${path} has two columns of one name. Rename one.`);
  const builder = new TableBuilder(path, names, options);
  const total = Number(metadata.num_rows);
  if (options.sampleSeed === undefined) checkTableSize(total, names.length, path);
  const storages = withZones(elements.map(fromParquetType), metadata).map((storage) => storageShape.parse(storage));
  for (const [index, element] of elements.entries()) {
    // The library would round these to doubles and Dates; without their types it hands over the stored integers.
    if (!['decimal', 'date', 'timestamp'].includes(storages[index].type)) continue;
    element.converted_type = undefined;
    element.logical_type = undefined;
  }
  const parsers = { timestampFromNanoseconds: (ticks: bigint) => ticks };
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rows = Number(group.num_rows);
    const subject = `A row group of ${path}`;
    const remedy = 'Write it with smaller row groups';
    checkLimit(Number(group.total_byte_size), LIMITS.binaryBytes, subject, 'bytes unpacked', remedy);
    checkLimit(rows * names.length, LIMITS.cells, subject, 'cells', remedy);
    const pages = new Map(names.map((name): [string, ColumnData[]] => [name, []]));
    const onChunk = (page: ColumnData) => pages.get(page.columnName)?.push(page);
    await parquetRead({
      file,
      metadata,
      compressors,
      parsers,
      utf8: false,
      rowStart,
      rowEnd: rowStart + rows,
      onChunk,
    });
    await addStored(
      builder,
      [...pages.values()].map((column) => joinPages(column, rows)),
      storages,
      options,
    );
    rowStart += rows;
    if (rows < total) options.onProgress?.({ stage: 'Reading', done: rowStart, total });
  }
  if (rowStart !== total) throw new Error('row counts disagree');
  return finishStored(builder, storages, path);
}

function joinPages(pages: readonly ColumnData[], rows: number): ArrayLike<unknown> {
  if (pages.reduce((count, page) => count + page.columnData.length, 0) !== rows) throw new Error('cells are missing');
  if (pages.length === 1) return pages[0].columnData;
  const values: unknown[] = [];
  for (const { columnData } of pages) for (const value of columnData) values.push(value);
  return values;
}

function withZones(storages: Storage[], { key_value_metadata: extras }: FileMetaData): Storage[] {
  const encoded = extras?.find(({ key }) => key === ARROW_SCHEMA_KEY)?.value;
  if (!encoded || !storages.some(({ zone }) => zone)) return storages;
  const named = decodeArrowSchema(encoded);
  return storages.map((storage, index) => (storage.zone ? { ...storage, zone: named[index]?.zone ?? 'UTC' } : storage));
}

async function seekable(handle: FileHandle): Promise<AsyncBuffer> {
  const { size } = await handle.stat();
  return {
    byteLength: size,
    async slice(start, end = size) {
      if (!(start >= 0 && start <= end && end <= size)) throw new Error('an offset is outside the file');
      const bytes = new Uint8Array(end - start);
      await handle.read(bytes, 0, bytes.length, start);
      return bytes.buffer;
    },
  };
}
