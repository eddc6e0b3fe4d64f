import * as arrow from '@uwdata/flechette';
import { decompressZstd } from 'hyparquet-compressors';
import lz4 from 'lz4js';
import { checkTableSize, TableBuilder } from '../../table/builder.js';
import { DAY_MILLISECONDS } from '../../table/cell-times.js';
import { typedStorage, typedValues } from '../../table/cell-types.js';
import { checkLimit, LIMITS } from '../../table/limits.js';
import { storageShape } from '../../table/storage.js';
import type { Column, Table } from '../../table/table.js';
import { peekBlocks } from '../blocks.js';
import { extensionOf, type ReadOptions } from '../formats.js';
import { decoding, readWhole } from '../source.js';
import { fromArrowType, toArrowType } from './arrow-types.js';
import { addStored, finishStored, storedValues } from './cells.js';

const EXACT = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };

export async function readArrow(path: string, options: ReadOptions): Promise<Table> {
  const bytes = await readWhole(path, LIMITS.binaryBytes, options);
  return decoding(path, 'Arrow', options, async () => {
    if (!/^(?:4152524f|ffffffff)/.test(bytes.toString('hex', 0, 4))) throw new Error('no Arrow signature');
    registerCodecs(path);
    // Typed arrays need the alignment that a pooled buffer lacks.
    const { schema, children, numRows } = arrow.tableFromIPC(bytes.byteOffset ? new Uint8Array(bytes) : bytes, EXACT);
    if (options.sampleSeed === undefined) checkTableSize(numRows, children.length, path);
    const storages = schema.fields.map(({ type }) => storageShape.parse(fromArrowType(type)));
    const builder = new TableBuilder(
      path,
      schema.fields.map(({ name }) => name ?? ''),
      options,
    );
    for (let batch = 0; batch < (children[0]?.data.length ?? 0); batch++) {
      const columns = children.map(({ data }, index) => {
        const values: unknown[] = Array.from(data[batch]);
        return storages[index].type === 'date'
          ? values.map((time) => time && Math.floor(Number(time) / DAY_MILLISECONDS))
          : values;
      });
      await addStored(builder, columns, storages, options);
    }
    return finishStored(builder, storages, path);
  });
}

/** The library encodes a file in one call, so all blocks are held, in Arrow's compact form. */
export async function* writeArrow(source: AsyncIterable<Table>, path: string): AsyncGenerator<Uint8Array> {
  const { first, blocks } = await peekBlocks(source);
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

/** pandas compresses Feather files with LZ4 by default. */
function registerCodecs(path: string): void {
  let unpacked = 0;
  const codec = (unpack: (bytes: Uint8Array, size: number) => Uint8Array) => ({
    decode(bytes: Uint8Array, size = 0) {
      unpacked += size;
      checkLimit(unpacked, LIMITS.binaryBytes, path, 'bytes unpacked', 'Convert it to Parquet or CSV');
      return unpack(bytes, size);
    },
    encode: (bytes: Uint8Array) => bytes,
  });
  arrow.setCompressionCodec(
    arrow.CompressionType.LZ4_FRAME,
    codec((bytes, size) => lz4.decompress(bytes, size)),
  );
  arrow.setCompressionCodec(
    arrow.CompressionType.ZSTD,
    codec((bytes, size) => decompressZstd(bytes, new Uint8Array(size))),
  );
}
