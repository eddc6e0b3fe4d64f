import * as arrow from '@uwdata/flechette';
import { checkTableSize } from '../../../table/builder.js';
import { DAY_MILLISECONDS } from '../../../table/cell-times.js';
import { typedStorage, typedValues } from '../../../table/cell-types.js';
import { checkLimit, LIMITS } from '../../../table/limits.js';
import { type Storage, storageShape } from '../../../table/storage.js';
import type { Column, Table } from '../../../table/table.js';
import { extensionOf } from '../../paths.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { readWhole, withDecodeErrors } from '../bytes.js';
import { CELL_BYTES, withWatchdog } from '../watchdog.js';
import { encodeArrow, fromArrowField, isJsonText, toArrowField } from './arrow-types.js';
import { fieldsOf, indexMetadata, PANDAS_KEY } from './pandas-metadata.js';
import { StoredTable } from './stored-cells.js';
import { type Stored, storedValues } from './stored-values.js';

const SLICE_CELLS = 200_000;
const EXACT = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true, useMap: true };

export async function readArrow(path: string, options: ReadOptions): Promise<Table> {
  return decodeArrow(await readWhole(path, LIMITS.binaryBytes, options), path, options);
}

/** The table in a file's bytes. `path` is what messages call them. */
export function decodeArrow(bytes: Buffer, path: string, options: ReadOptions): Promise<Table> {
  return withDecodeErrors(path, 'Arrow', options, async () => {
    if (!/^(?:4152524f|ffffffff)/.test(bytes.toString('hex', 0, 4))) throw new Error('no Arrow signature');
    const { table, size } = await parseArrow(bytes, path);
    const { schema, children, numRows } = table;
    if (options.sampleSeed === undefined) checkTableSize(numRows, children.length, path);
    const fields = fieldsOf(
      schema.fields.map(({ name }) => name ?? ''),
      schema.fields.map((field) => storageShape.parse(fromArrowField(field))),
      schema.metadata?.get(PANDAS_KEY),
    );
    const stored = new StoredTable(path, fields, options, DAY_MILLISECONDS);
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
        await stored.add(slices);
      }
    }
    return stored.finish();
  });
}

/** The library encodes a file in one call, so all blocks are held, in Arrow's compact form. */
export async function* writeArrow(
  first: Table,
  blocks: AsyncIterable<Table>,
  path: string,
): AsyncGenerator<Uint8Array> {
  const fields = first.columns.map((column) => toArrowField(column.name, typedStorage(column)));
  const batches = fields.map((): arrow.Batch<unknown>[] => []);
  for await (const { columns } of blocks) {
    for (const [index, column] of columns.entries()) {
      batches[index].push(...toBatches(column));
    }
  }
  yield encodeArrow(fields, batches, extensionOf(path) === '.arrows' ? 'stream' : 'file', indexMetadata(first));
}

function toBatches(column: Column): readonly arrow.Batch<unknown>[] {
  const storage = typedStorage(column);
  // Strings are laid out as binary cells are, and this way each distinct one is encoded only once.
  if (storage.type === 'string' || isJsonText(storage))
    return arrow.columnFromArray(
      typedValues(column, (cell) => Buffer.from(cell)),
      arrow.binary(),
    ).data;
  return arrow.columnFromArray(storedValues(column, storage, toLibraryValue), toArrowField('', storage).type, EXACT)
    .data;
}

/** The library takes dates in milliseconds, and times of 32 bits as numbers. */
function toLibraryValue(value: Stored, { type, unit, period }: Storage): Stored {
  if (type === 'date' && !period) return Number(value) * DAY_MILLISECONDS;
  return type === 'time' && (unit === 's' || unit === 'ms') ? Number(value) : value;
}

/** A first pass that unpacks nothing finds the unpacked size. pandas compresses Feather files with LZ4 by default. */
async function parseArrow(bytes: Buffer, path: string): Promise<{ table: arrow.Table; size: number }> {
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
  const [{ decompressZstd }, { default: lz4 }] = await Promise.all([import('hyparquet-compressors'), import('lz4js')]);
  const zstd = (packed: Uint8Array, length = 0) => decompressZstd(packed, new Uint8Array(length));
  return { table: withWatchdog(size, () => parse((packed, length) => lz4.decompress(packed, length), zstd)), size };
}
