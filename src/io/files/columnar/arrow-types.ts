import * as arrow from '@uwdata/flechette';
import { type Storage, type TimeUnit, withDefaults } from '../../../table/storage.js';
import { PANDAS_KEY } from './pandas-metadata.js';
import { periodsOf } from './periods.js';

/** In the order of Arrow's codes. */
const UNITS: readonly TimeUnit[] = ['s', 'ms', 'us', 'ns'];

const EXTENSION = { name: 'ARROW:extension:name', metadata: 'ARROW:extension:metadata' };
const [PERIOD_EXTENSION, JSON_EXTENSION] = ['pandas.period', 'arrow.json'];

export function fromArrowField({ type, metadata }: arrow.Field): Storage {
  const extension = metadata?.get(EXTENSION.name);
  if (extension === JSON_EXTENSION) return { type: 'json' };
  const frequency = extension === PERIOD_EXTENSION && JSON.parse(metadata?.get(EXTENSION.metadata) ?? '{}').freq;
  return (frequency && periodsOf(frequency)?.storage) || fromArrowType(type);
}

/** Types without a counterpart, such as binary, are read as strings. */
function fromArrowType(type: arrow.DataType): Storage {
  switch (type.typeId) {
    case arrow.Type.Dictionary:
      return fromArrowType(type.dictionary);
    case arrow.Type.Bool:
      return { type: 'boolean' };
    case arrow.Type.Int:
      return integerStorage(type.bitWidth, type.signed);
    case arrow.Type.Duration:
      return { type: 'duration', unit: UNITS[type.unit] };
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
    case arrow.Type.List:
    case arrow.Type.LargeList:
    case arrow.Type.FixedSizeList:
    case arrow.Type.ListView:
    case arrow.Type.LargeListView:
      return listStorage(fromArrowField(type.children[0]));
    case arrow.Type.Struct:
      return structStorage(type.children.map((child) => ({ name: child.name, storage: fromArrowField(child) })));
    case arrow.Type.Map: {
      const [key, value] = (type.children[0].type as arrow.StructType).children.map(fromArrowField);
      return mapStorage(key, value);
    }
    default:
      return { type: 'string' };
  }
}

export function toArrowField(name: string, storage: Storage): arrow.Field {
  const extension = (type: arrow.DataType, id: string, metadata: string) =>
    arrow.field(
      name,
      type,
      true,
      new Map([
        [EXTENSION.name, id],
        [EXTENSION.metadata, metadata],
      ]),
    );
  if (storage.period) return extension(arrow.int64(), PERIOD_EXTENSION, JSON.stringify({ freq: storage.period }));
  if (isJsonText(storage)) return extension(arrow.utf8(), JSON_EXTENSION, '');
  if (storage.item) return arrow.field(name, arrow.list(toArrowField('element', storage.item)));
  if (storage.map) {
    const key = { ...toArrowField('key', storage.map.key), nullable: false };
    return arrow.field(name, arrow.map(key, toArrowField('value', storage.map.value)));
  }
  const members = storage.fields?.map((member) => toArrowField(member.name, member.storage));
  return arrow.field(name, members ? arrow.struct(members) : toArrowType(storage));
}

function toArrowType(storage: Storage): arrow.DataType {
  const { type, bits, unsigned, precision, scale, unit, zone } = withDefaults(storage);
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
    case 'duration':
      return arrow.duration(unitCode);
    default:
      return arrow.utf8();
  }
}

export function integerStorage(bits: number, signed: boolean): Storage {
  return { type: 'integer', ...(bits !== 64 && { bits: bits as Storage['bits'] }), ...(!signed && { unsigned: true }) };
}

/** A list, struct or map is typed all the way down or not at all. */
export function listStorage(item: Storage): Storage {
  return isJsonText(item) ? item : { type: 'json', item };
}

export function structStorage(fields: NonNullable<Storage['fields']>): Storage {
  const isTyped = fields.length > 0 && !fields.some(({ storage }) => isJsonText(storage));
  return isTyped ? { type: 'json', fields } : { type: 'json' };
}

/** A map is a JSON object, whose keys are text. Of other keys, only integers come back from that as they were. */
export function mapStorage(key: Storage, value: Storage): Storage {
  const isTyped = (key.type === 'string' || key.type === 'integer') && !isJsonText(value);
  return isTyped ? { type: 'json', map: { key, value } } : { type: 'json' };
}

/** Nested values of no fixed type are stored as text that is marked as JSON. */
export function isJsonText({ type, item, fields, map }: Storage): boolean {
  return type === 'json' && !item && !fields && !map;
}

/** `batches` has a list for each field, or none for a schema alone. */
export function encodeArrow(
  fields: arrow.Field[],
  batches: readonly arrow.Batch<unknown>[][],
  format: 'stream' | 'file',
  pandasMetadata?: string,
): Uint8Array {
  const columns = fields.map(({ type }, index) => new arrow.Column(batches[index] ?? [], type));
  const metadata = pandasMetadata ? new Map([[PANDAS_KEY, pandasMetadata]]) : null;
  const schema = { version: arrow.Version.V5, endianness: arrow.Endianness.Little, fields, metadata };
  return arrow.tableToIPC(new arrow.Table(schema, columns), { format }) ?? new Uint8Array();
}

/** Parquet has no durations, periods or names of zones, so Arrow's libraries keep their own schema under this key. */
export const ARROW_SCHEMA_KEY = 'ARROW:schema';

export function decodeArrowSchema(encoded: string): Map<string, Storage> {
  const { fields } = arrow.tableFromIPC(new Uint8Array(Buffer.from(encoded, 'base64'))).schema;
  return new Map(fields.map((field) => [field.name, fromArrowField(field)]));
}
