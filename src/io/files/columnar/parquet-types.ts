import type { SchemaElement } from 'hyparquet';
import type { SchemaElement as WrittenElement } from 'hyparquet-writer';
import type { Storage, TimeUnit } from '../../../table/storage.js';
import { integerStorage } from './arrow-types.js';

const UNITS = { MILLIS: 'ms', MICROS: 'us', NANOS: 'ns' } as const;

/** Older writers give only a converted type, and newer ones sometimes only a logical one. */
export function fromParquetType(element: SchemaElement): Storage {
  const { type, logical_type: logical, converted_type: converted = '' } = element;
  if (element.num_children || element.repetition_type === 'REPEATED') return { type: 'string' };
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
  const { type, unit, scale = 0, precision = 38 } = storage;
  if (type === 'decimal' && scale < 0) return { type, scale: 0, precision: Math.min(76, precision - scale) };
  const wider: TimeUnit | undefined = type === 'time' ? (unit === 'ns' ? 'ns' : 'us') : unit === 's' ? 'ms' : unit;
  return { ...storage, unit: wider };
}

export function toParquetType({
  type,
  bits = 64,
  unsigned,
  precision = 38,
  scale = 0,
  unit = 'us',
  zone,
}: Storage): Omit<WrittenElement, 'name'> {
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
    default:
      return { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
  }
}
