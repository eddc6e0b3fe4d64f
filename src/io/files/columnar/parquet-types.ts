import type { SchemaElement, SchemaTree } from 'hyparquet';
import { isListLike, isMapLike } from 'hyparquet/src/schema.js';
import type { SchemaElement as WrittenElement } from 'hyparquet-writer';
import { type Storage, type TimeUnit, withDefaults } from '../../../table/storage.js';
import { integerStorage, listStorage, mapStorage, structStorage } from './arrow-types.js';

const UNITS = { MILLIS: 'ms', MICROS: 'us', NANOS: 'ns' } as const;

export function fromParquetType(node: SchemaTree): Storage {
  const { element, children } = node;
  if (element.logical_type?.type === 'VARIANT') return { type: 'string' };
  if (element.repetition_type === 'REPEATED') return { type: 'json' };
  if (children.length === 0) return fromLeaf(element);
  const item = listItem(node);
  if (item) return listStorage(fromParquetType(item));
  const [key, value] = isMapLike(node) ? children[0].children.map(fromParquetType) : [];
  if (key && value) return mapStorage(key, value);
  return structStorage(children.map((child) => ({ name: child.element.name, storage: fromParquetType(child) })));
}

/** Adds what only the file's Arrow schema says. */
export function withArrowType(storage: Storage, named?: Storage): Storage {
  if (!named) return storage;
  if (storage.item) return { ...storage, item: withArrowType(storage.item, named.item) };
  const { map } = storage;
  if (map) return { ...storage, map: { ...map, value: withArrowType(map.value, named.map?.value) } };
  const fields = storage.fields?.map((field, index) => ({
    ...field,
    storage: withArrowType(field.storage, named.fields?.[index]?.storage),
  }));
  if (fields) return { ...storage, fields };
  if (storage.type === 'integer' && (named.type === 'duration' || named.period)) return named;
  return storage.zone ? { ...storage, zone: named.zone ?? 'UTC' } : storage;
}

/** The library would round these types to doubles and Dates; without them it hands over the stored integers. */
export function dropLossyTypes(node: SchemaTree, { type, item, fields = [], map }: Storage): void {
  const itemNode = listItem(node);
  if (item && itemNode) dropLossyTypes(itemNode, item);
  if (map) dropLossyTypes(node.children[0].children[1], map.value);
  for (const [index, { storage }] of fields.entries()) dropLossyTypes(node.children[index], storage);
  const isJsonLeaf = type === 'json' && node.children.length === 0 && node.element.repetition_type !== 'REPEATED';
  if (!isJsonLeaf && !['decimal', 'date', 'timestamp'].includes(type)) return;
  node.element.converted_type = undefined;
  node.element.logical_type = undefined;
}

function listItem(node: SchemaTree): SchemaTree | undefined {
  return node.children.length > 0 && isListLike(node) ? node.children[0].children[0] : undefined;
}

/** Older writers give only a converted type, and newer ones sometimes only a logical one. */
function fromLeaf(element: SchemaElement): Storage {
  const { type, logical_type: logical, converted_type: converted = '' } = element;
  if (logical?.type === 'JSON' || converted === 'JSON') return { type: 'json' };
  if (logical?.type === 'DECIMAL') return { type: 'decimal', precision: logical.precision, scale: logical.scale };
  if (logical?.type === 'TIME') return { type: 'time', unit: UNITS[logical.unit] };
  if (logical?.type === 'TIMESTAMP') {
    return { type: 'timestamp', unit: UNITS[logical.unit], ...(logical.isAdjustedToUTC && { zone: 'UTC' }) };
  }
  if (logical?.type === 'INTEGER') return integerStorage(logical.bitWidth, logical.isSigned);
  if (logical?.type === 'NULL') return { type: 'string' };
  if (logical?.type === 'DATE' || converted === 'DATE') return { type: 'date' };
  if (converted === 'DECIMAL') return { type: 'decimal', precision: element.precision, scale: element.scale ?? 0 };
  const [kind, size] = converted.split('_');
  if (kind === 'TIME') return { type: 'time', unit: size === 'MILLIS' ? 'ms' : 'us' };
  if (kind === 'TIMESTAMP') return { type: 'timestamp', unit: size === 'MILLIS' ? 'ms' : 'us', zone: 'UTC' };
  if (kind === 'INT' || kind === 'UINT') return integerStorage(Number(size), kind === 'INT');
  if (type === 'INT32' || type === 'INT64') return integerStorage(type === 'INT32' ? 32 : 64, true);
  if (type === 'INT96') return { type: 'timestamp', unit: 'ns' };
  if (type === 'FLOAT' || logical?.type === 'FLOAT16') return { type: 'float', bits: 32 };
  if (type === 'DOUBLE') return { type: 'float' };
  return { type: type === 'BOOLEAN' ? 'boolean' : 'string' };
}

/** The nearest type that Parquet has: no seconds, no 32-bit times here, and no negative scale. */
export function parquetStorage(storage: Storage): Storage {
  const { type, unit, item, fields, map } = storage;
  const { scale, precision } = withDefaults(storage);
  if (map) return { type, map: { ...map, value: parquetStorage(map.value) } };
  if (item) return { type, item: parquetStorage(item) };
  if (fields) return { type, fields: fields.map((field) => ({ ...field, storage: parquetStorage(field.storage) })) };
  if (type === 'duration' || storage.period) return storage;
  if (type === 'decimal' && scale < 0) return { type, scale: 0, precision: Math.min(76, precision - scale) };
  const wider: TimeUnit | undefined = type === 'time' ? (unit === 'ns' ? 'ns' : 'us') : unit === 's' ? 'ms' : unit;
  return { ...storage, unit: wider };
}

/** A column's part of the schema: one element, followed by those inside it. */
export function toParquetElements(name: string, storage: Storage): WrittenElement[] {
  const { item, fields, map, period } = storage;
  const optional = { name, repetition_type: 'OPTIONAL' } as const;
  if (item) {
    return [
      { ...optional, converted_type: 'LIST', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      ...toParquetElements('element', item),
    ];
  }
  if (map) {
    return [
      { ...optional, converted_type: 'MAP', num_children: 1 },
      { name: 'key_value', repetition_type: 'REPEATED', num_children: 2 },
      { name: 'key', repetition_type: 'REQUIRED', ...toParquetType(map.key) },
      ...toParquetElements('value', map.value),
    ];
  }
  if (!fields) return [{ ...optional, ...(period ? { type: 'INT64' } : toParquetType(storage)) }];
  const members = fields.flatMap((field) => toParquetElements(field.name, field.storage));
  return [{ ...optional, num_children: fields.length }, ...members];
}

function toParquetType(storage: Storage): Omit<WrittenElement, 'name'> {
  const { type, bits, unsigned, precision, scale, unit, zone } = withDefaults(storage);
  const time = {
    isAdjustedToUTC: zone !== undefined,
    unit: unit === 'ns' ? 'NANOS' : unit === 'us' ? 'MICROS' : 'MILLIS',
  } as const;
  switch (type) {
    case 'boolean':
      return { type: 'BOOLEAN' };
    case 'integer':
      return { type: bits === 64 ? 'INT64' : 'INT32', converted_type: `${unsigned ? 'U' : ''}INT_${bits}` };
    case 'float':
      return { type: bits === 64 ? 'DOUBLE' : 'FLOAT' };
    case 'decimal': {
      const bytes = Math.ceil((precision * Math.log2(10) + 1) / 8);
      return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: bytes, converted_type: 'DECIMAL', precision, scale };
    }
    case 'date':
      return { type: 'INT32', converted_type: 'DATE' };
    case 'time':
      return { type: 'INT64', logical_type: { type: 'TIME', ...time } };
    case 'timestamp':
      return { type: 'INT64', logical_type: { type: 'TIMESTAMP', ...time } };
    case 'duration':
      return { type: 'INT64' };
    case 'json':
      return { type: 'BYTE_ARRAY', logical_type: { type: 'JSON' } };
    default:
      return { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  }
}
