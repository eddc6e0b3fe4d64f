// What pandas notes about a data frame in Parquet and Arrow files.
import { z } from 'zod';
import type { Storage } from '../../../table/storage.js';
import type { Table } from '../../../table/table.js';
import { periodsOf } from './periods.js';

export const PANDAS_KEY = 'pandas';

/** A column of a file that is read. */
export interface Field {
  readonly name: string;
  readonly storage: Storage;
  /** Its place among the file's columns. */
  readonly position: number;
  /** It is a level of pandas' index. */
  readonly isIndex: boolean;
}

const UNNAMED_INDEX = /^__index_level_\d+__$/;

const metadataShape = z.object({
  /** An index that only counts the rows is an object here, and has no column. */
  index_columns: z.array(z.unknown()),
  columns: z.array(z.object({ name: z.unknown(), field_name: z.unknown().optional(), numpy_type: z.unknown() })),
});

/** The columns to read. An index of whole numbers without a name holds only the rows' old places, and is left out. */
export function fieldsOf(names: readonly string[], storages: readonly Storage[], metadata?: string): Field[] {
  const { index_columns: index, columns } = parseMetadata(metadata);
  const numpyTypes = new Map(columns.map((column) => [column.field_name ?? column.name, String(column.numpy_type)]));
  const fields = names.map((name, position) => ({
    name,
    storage: withNumpyType(storages[position], numpyTypes.get(name)),
    position,
    // Tools that rewrite a file often keep the column and lose the metadata.
    isIndex: index.includes(name) || UNNAMED_INDEX.test(name),
  }));
  return fields.filter(({ name, storage }) => !UNNAMED_INDEX.test(name) || storage.type !== 'integer');
}

/** The metadata that makes pandas restore a table's index, if it had one. */
export function indexMetadata({ names, layout }: Table): string | undefined {
  const index = layout.index?.filter((name) => names.includes(name)) ?? [];
  if (index.length === 0) return undefined;
  // pandas takes the types from the file's own schema.
  const columns = index.map((name) => ({
    name: UNNAMED_INDEX.test(name) ? null : name,
    field_name: name,
    pandas_type: 'object',
    numpy_type: 'object',
    metadata: null,
  }));
  return JSON.stringify({ index_columns: index, column_indexes: [], columns });
}

/** The columns can be read without the metadata, so a fault in it is no reason to refuse the file. */
function parseMetadata(metadata = ''): z.infer<typeof metadataShape> {
  try {
    return metadataShape.parse(JSON.parse(metadata));
  } catch {
    return { index_columns: [], columns: [] };
  }
}

/** fastparquet writes no Arrow schema: its durations are times of day, and its periods bare integers. */
function withNumpyType(storage: Storage, numpyType = ''): Storage {
  if (storage.type === 'time' && numpyType.startsWith('timedelta')) return { ...storage, type: 'duration' };
  const frequency = storage.type === 'integer' && /^period\[(.+)\]$/.exec(numpyType)?.[1];
  return (frequency && periodsOf(frequency)?.storage) || storage;
}
