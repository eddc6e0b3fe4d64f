import * as arrow from '@uwdata/flechette';
import { decompressZstd } from 'hyparquet-compressors';
import lz4 from 'lz4js';
import { checkTableSize, TableBuilder } from '../../../table/builder.js';
import { DAY_MILLISECONDS } from '../../../table/cell-times.js';
import { typedStorage, typedValues } from '../../../table/cell-types.js';
import { checkLimit, LIMITS } from '../../../table/limits.js';
import { storageShape } from '../../../table/storage.js';
import type { Column, Table } from '../../../table/table.js';
import { extensionOf } from '../../files.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { readWhole, withDecodeErrors } from '../bytes.js';
import { CELL_BYTES, withWatchdog } from '../watchdog.js';
import { fromArrowType, toArrowType } from './arrow-types.js';
import { addStored, finishStored, storedValues } from './stored-values.js';

const SLICE_CELLS = 200_000;
const EXACT = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };

export async function readArrow(path: string, options: ReadOptions): Promise<Table> {
  const bytes = await readWhole(path, LIMITS.binaryBytes, options);
  return withDecodeErrors(path, 'Arrow', options, async () => {
    if (!/^(?:4152524f|ffffffff)/.test(bytes.toString('hex', 0, 4))) throw new Error('no Arrow signature');
    const { table, size } = parseArrow(bytes, path);
    const { schema, children, numRows } = table;
    if (options.sampleSeed === undefined) checkTableSize(numRows, children.length, path);
    const storages = schema.fields.map(({ type }) => storageShape.parse(fromArrowType(type)));
    const builder = new TableBuilder(
      path,
      schema.fields.map(({ name }) => name ?? ''),
      options,
    );
    for (let batch = 0; batch < (children[0]?.data.length ?? 0); batch++) {
      const { length } = children[0].data[batch];
      checkLimit(length * children.length, LIMITS.cells, `A batch of ${path}`, 'cells', 'Write it in smaller batches');
      if (children.some(({ data }) => data[batch].length !== length)) throw new Error('columns differ in length');
      const step = Math.ceil(SLICE_CELLS / children.length);
      for (let start = 0; start < length; start += step) {
        const end = Math.min(start + step, length);
        const slices = withWatchdog(size + CELL_BYTES * SLICE_CELLS, () =>
          children.map(({ data }) => data[batch].slice(start, end)),
        );
        const columns = slices.map((values, index) =>
          storages[index].type === 'date' ? Array.from(values, toDays) : values,
        );
        await addStored(builder, columns, storages, options);
      }
    }
    return finishStored(builder, storages, path);
  });
}

/** The library encodes a file in one call, so all blocks are held, in Arrow's compact form. */
export async function* writeArrow(
  first: Table,
  blocks: AsyncIterable<Table>,
  path: string,
): AsyncGenerator<Uint8Array> {
  const types = first.columns.map((column) => toArrowType(typedStorage(column)));
  const batches = types.map((): arrow.Batch<unknown>[] => []);
  for await (const { columns } of blocks) {
    for (const [index, column] of columns.entries()) {
      batches[index].push(...toBatches(column));
    }
  }
  const columns = first.names.map((name, index): [string, arrow.Column<unknown>] => [
    name,
    new arrow.Column(batches[index], types[index]),
  ]);
  const format = extensionOf(path) === '.arrows' ? 'stream' : 'file';
  yield arrow.tableToIPC(arrow.tableFromColumns(columns), { format }) ?? new Uint8Array();
}

function toBatches(column: Column): readonly arrow.Batch<unknown>[] {
  const storage = typedStorage(column);
  const { type, unit } = storage;
  // Strings are laid out as binary cells are, and this way each distinct one is encoded only once.
  if (type === 'string')
    return arrow.columnFromArray(
      typedValues(column, (cell) => Buffer.from(cell)),
      arrow.binary(),
    ).data;
  const stored = storedValues(column, storage);
  const factor = type === 'date' ? DAY_MILLISECONDS : type === 'time' && (unit === 's' || unit === 'ms') && 1;
  const values = factor ? stored.map((value) => (value === null ? null : Number(value) * factor)) : stored;
  return arrow.columnFromArray(values, toArrowType(storage), EXACT).data;
}

/** A first pass that unpacks nothing finds the unpacked size. pandas compresses Feather files with LZ4 by default. */
function parseArrow(bytes: Buffer, path: string): { table: arrow.Table; size: number } {
  // Typed arrays need the alignment that a pooled buffer lacks.
  const aligned = bytes.byteOffset ? new Uint8Array(bytes) : bytes;
  let size = 0;
  const measure = (_: Uint8Array, length = 0): Uint8Array => {
    size += length;
    checkLimit(size, LIMITS.binaryBytes, path, 'bytes unpacked', 'Convert it to Parquet or CSV');
    return new Uint8Array(length);
  };
  const parse = (lz4Frame: typeof measure, zstd: typeof measure) => {
    const encode = (plain: Uint8Array) => plain;
    arrow.setCompressionCodec(arrow.CompressionType.LZ4_FRAME, { decode: lz4Frame, encode });
    arrow.setCompressionCodec(arrow.CompressionType.ZSTD, { decode: zstd, encode });
    return arrow.tableFromIPC(aligned, EXACT);
  };
  const plain = withWatchdog(bytes.length, () => {
    size = 0;
    return parse(measure, measure);
  });
  if (size === 0) return { table: plain, size: bytes.length };
  const zstd = (packed: Uint8Array, length = 0) => decompressZstd(packed, new Uint8Array(length));
  return { table: withWatchdog(size, () => parse((packed, length) => lz4.decompress(packed, length), zstd)), size };
}

function toDays(milliseconds: unknown): number | null {
  return milliseconds === null ? null : Math.floor(Number(milliseconds) / DAY_MILLISECONDS);
}
