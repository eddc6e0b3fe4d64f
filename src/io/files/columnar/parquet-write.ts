import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { typedStorage } from '../../../table/cell-types.js';
import type { Table } from '../../../table/table.js';
import { ARROW_SCHEMA_KEY, encodeArrow, toArrowField } from './arrow-types.js';
import { indexMetadata, PANDAS_KEY } from './pandas-metadata.js';
import { parquetStorage, toParquetElements } from './parquet-types.js';
import { type Stored, storedValues } from './stored-values.js';

/** Small row groups compress badly and swell the footer, so blocks are joined up to this size. */
const GROUP_CELLS = 1_000_000;
const GROUP_BLOCKS = 10_000;

export async function* writeParquet(first: Table, blocks: AsyncIterable<Table>): AsyncGenerator<Uint8Array> {
  const { names } = first;
  const storages = first.columns.map((column) => parquetStorage(typedStorage(column)));
  const schema: SchemaElement[] = [
    { name: 'schema', num_children: names.length },
    ...names.flatMap((name, index) => toParquetElements(name, storages[index])),
  ];
  const bytes = new ByteWriter();
  const pandas = indexMetadata(first);
  const fields = names.map((name, index) => toArrowField(name, storages[index]));
  const kvMetadata = [
    ...(pandas ? [{ key: PANDAS_KEY, value: pandas }] : []),
    { key: ARROW_SCHEMA_KEY, value: Buffer.from(encodeArrow(fields, [], 'stream', pandas)).toString('base64') },
  ];
  const writer = new ParquetWriter({ writer: bytes, schema, kvMetadata });
  let group = names.map((): Stored[][] => []);
  let rows = 0;
  const flush = async (last: boolean) => {
    const columnData = names.map((name, index) => ({ name, data: ([] as Stored[]).concat(...group[index]) }));
    if (rows > 0) await writer.write({ columnData, rowGroupSize: rows });
    if (last) await writer.finish();
    group = names.map(() => []);
    rows = 0;
    const written = bytes.getBytes().slice();
    bytes.index = 0;
    return written;
  };
  for await (const block of blocks) {
    for (const [index, column] of block.columns.entries()) group[index].push(storedValues(column, storages[index]));
    rows += block.rowCount;
    if (rows * names.length >= GROUP_CELLS || group[0].length >= GROUP_BLOCKS) yield await flush(false);
  }
  yield await flush(true);
}
