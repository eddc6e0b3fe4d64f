// From a table's cells to the values that Arrow and Parquet store.
import { DAY_MILLISECONDS, durationTicks, timestampTicks, timeTicks } from '../../../table/cell-times.js';
import { holds, typedValues, typeMismatch } from '../../../table/cell-types.js';
import { parseNested, spellNested } from '../../../table/nested.js';
import { type Storage, withDefaults } from '../../../table/storage.js';
import type { Column } from '../../../table/table.js';
import { isJsonText } from './arrow-types.js';
import { periodsOf } from './periods.js';

/**
 * Days for a date, units for a time, timestamp or duration, unscaled digits for a decimal, bytes for JSON text, and a
 * list of pairs for a map.
 */
export type Stored = string | number | bigint | boolean | Uint8Array | null | Stored[] | { [name: string]: Stored };

/** Changes a plain value into the form in which a format's library takes it. */
export type Adapter = (value: Stored, storage: Storage) => Stored;

/** A column as it is stored. Integers of 64 bits, times, timestamps, durations and periods are bigints. */
export function storedValues(column: Column, whole: Storage, adapt: Adapter = (value) => value): Stored[] {
  const store = (cell: string, storage: Storage) => adapt(storedValue(cell, storage, column), storage);
  const storeNested = (value: unknown, storage: Storage): Stored => {
    if (value === null || value === undefined) return null;
    const { type, item, fields, map } = storage;
    if (item && Array.isArray(value)) return value.map((member) => storeNested(member, item));
    const members = typeof value === 'object' && !Array.isArray(value) ? new Map(Object.entries(value)) : undefined;
    if (map && members)
      return Array.from(members, ([key, member]) => [storeNested(key, map.key), storeNested(member, map.value)]);
    if (fields && members) {
      const stored = fields.map(({ name, storage }) => [name, storeNested(members.get(name), storage)] as const);
      for (const { name } of fields) members.delete(name);
      if (members.size === 0) return Object.fromEntries(stored);
    }
    const cell = typeof value === 'object' ? spellNested(value) : String(value);
    const container = (item && 'list') ?? (fields && 'struct') ?? (map && 'map');
    if (container || !holds(type, cell)) throw typeMismatch(column, cell, container ?? type);
    return store(cell, storage);
  };
  const isNested = whole.type === 'json' && !isJsonText(whole);
  return typedValues(column, (cell) => (isNested ? storeNested(parseNested(cell), whole) : store(cell, whole)));
}

function storedValue(cell: string, storage: Storage, column: Column): Stored {
  const { type, bits, unit, scale, precision, period } = withDefaults(storage);
  const sized = (value: bigint) => {
    if ((storage.unsigned ? BigInt.asUintN : BigInt.asIntN)(bits, value) === value) return value;
    throw typeMismatch(column, cell, `${type} of ${bits} bits`);
  };
  const periods = period && periodsOf(period);
  if (periods) return periods.ordinal(BigInt(storedValue(cell, { type, unit }, column) as number | bigint));
  switch (type) {
    case 'boolean':
      return cell.toLowerCase() === 'true';
    case 'integer':
      return (bits === 64 ? BigInt : Number)(sized(BigInt(cell)));
    case 'float':
      return Number(cell);
    case 'decimal': {
      const digits = unscaled(cell, scale);
      if (String(digits).replace('-', '').length <= precision) return digits;
      throw typeMismatch(column, cell, `${type} of ${precision} digits`);
    }
    case 'date':
      return Date.parse(cell) / DAY_MILLISECONDS;
    case 'time':
      return timeTicks(cell, unit);
    case 'timestamp':
      return sized(timestampTicks(cell, unit));
    case 'duration':
      return sized(durationTicks(cell, unit));
    case 'json':
      return Buffer.from(cell);
    default:
      return cell;
  }
}

/** Rounds half away from zero. */
function unscaled(cell: string, scale: number): bigint {
  const [mantissa, exponent = '0'] = cell.replace('-', '').split(/e/i);
  const [whole, fraction = ''] = mantissa.split('.');
  const shift = scale + Number(exponent) - fraction.length;
  const [digits, power] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const size = shift >= 0 ? digits * power : (digits + power / 2n) / power;
  return cell.startsWith('-') ? -size : size;
}
