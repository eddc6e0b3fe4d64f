import * as arrow from '@uwdata/flechette';
import type { Storage, TimeUnit } from '../../../table/storage.js';

/** In the order of Arrow's codes. */
const UNITS: readonly TimeUnit[] = ['s', 'ms', 'us', 'ns'];

/** Types without a plain counterpart, such as lists, are read as strings. */
export function fromArrowType(type: arrow.DataType): Storage {
  switch (type.typeId) {
    case arrow.Type.Dictionary:
      return fromArrowType(type.dictionary);
    case arrow.Type.Bool:
      return { type: 'boolean' };
    case arrow.Type.Int:
      return integerStorage(type.bitWidth, type.signed);
    case arrow.Type.Duration:
      return { type: 'integer' };
    case arrow.Type.Float:
      return type.precision === arrow.Precision.DOUBLE ? { type: 'float' } : { type: 'float', bits: 32 };
    case arrow.Type.Decimal:
      return { type: 'decimal', precision: type.precision, scale: type.scale };
    case arrow.Type.Date:
      return { type: 'date' };
    case arrow.Type.Time:
      return { type: 'time', unit: UNITS[type.unit] };
    case arrow.Type.Timestamp:
      return { type: 'timestamp', unit: UNITS[type.unit], ...(type.timezone && { zone: type.timezone }) };
    default:
      return { type: 'string' };
  }
}

export function toArrowType({
  type,
  bits = 64,
  unsigned,
  precision = 38,
  scale = 0,
  unit = 'us',
  zone,
}: Storage): arrow.DataType {
  const unitCode = UNITS.indexOf(unit) as 0 | 1 | 2 | 3;
  switch (type) {
    case 'boolean':
      return arrow.bool();
    case 'integer':
      return arrow.int(bits, !unsigned);
    case 'float':
      return bits === 64 ? arrow.float64() : arrow.float32();
    case 'decimal':
      return arrow.decimal(precision, scale, precision > 38 ? 256 : 128);
    case 'date':
      return arrow.dateDay();
    case 'time':
      return arrow.time(unitCode);
    case 'timestamp':
      return arrow.timestamp(unitCode, zone);
    default:
      return arrow.utf8();
  }
}

export function integerStorage(bits: number, signed: boolean): Storage {
  return { type: 'integer', ...(bits !== 64 && { bits: bits as Storage['bits'] }), ...(!signed && { unsigned: true }) };
}

/** Parquet has no place for a zone's name, so Arrow's libraries keep their own schema under this key. */
export const ARROW_SCHEMA_KEY = 'ARROW:schema';

export function encodeArrowSchema(names: readonly string[], storages: readonly Storage[]): string {
  const columns = names.map((name, index): [string, arrow.Column<unknown>] => [
    name,
    new arrow.Column([], toArrowType(storages[index])),
  ]);
  return Buffer.from(arrow.tableToIPC(arrow.tableFromColumns(columns), { format: 'stream' }) ?? []).toString('base64');
}

export function decodeArrowSchema(encoded: string): Storage[] {
  const bytes = new Uint8Array(Buffer.from(encoded, 'base64'));
  return arrow.tableFromIPC(bytes).schema.fields.map(({ type }) => fromArrowType(type));
}
