import { isUtf8 } from 'node:buffer';
import { reportProgress, type TaskOptions } from '../../../base/task.js';
import type { TableBuilder } from '../../../table/builder.js';
import {
  DAY_MILLISECONDS,
  spellTimestamp,
  timestampTicks,
  timeTicks,
  trimFractions,
} from '../../../table/cell-times.js';
import { typedValues, typeMismatch } from '../../../table/cell-types.js';
import { changeColumn } from '../../../table/entries.js';
import { spellNested } from '../../../table/rows.js';
import type { Storage } from '../../../table/storage.js';
import { type Cell, type Column, Table } from '../../../table/table.js';
import { noRows } from '../bytes.js';

/** As Arrow and Parquet store it: days for a date, units for a time or timestamp, unscaled digits for a decimal. */
export type Stored = string | number | bigint | boolean | null;

const YIELD_EVERY_CELLS = 500_000;
const MEMOIZED_CELLS = 1 << 12;

/** Adds one batch of stored columns to the table. */
export async function addStored(
  builder: TableBuilder,
  columns: readonly ArrayLike<unknown>[],
  storages: readonly Storage[],
  task: TaskOptions,
): Promise<void> {
  const rows = columns[0]?.length ?? 0;
  if (columns.some((column) => column.length !== rows)) throw new Error('columns differ in length');
  const spellers = storages.map(speller);
  const cells = new Array<Cell>(columns.length);
  const pause = Math.ceil(YIELD_EVERY_CELLS / columns.length);
  for (let row = 0; row < rows; row++) {
    if (row % pause === 0) await reportProgress(task);
    for (let index = 0; index < cells.length; index++) {
      const value = columns[index][row];
      cells[index] = value === null || value === undefined || Number.isNaN(value) ? null : spellers[index](value);
    }
    builder.add(cells);
  }
}

export function finishStored(builder: TableBuilder, storages: readonly Storage[], path: string): Table {
  const table = new Table(
    builder.finish().map((column, index) => trimFractions(changeColumn(column, { storage: storages[index] }))),
  );
  if (table.rowCount === 0) throw noRows(path, 'has no rows');
  return table;
}

/** A column as it is stored. Integers of 64 bits, times and timestamps are bigints. */
export function storedValues(column: Column, storage: Storage): Stored[] {
  const { type, bits = 64, unit = 'us', scale = 0, precision = 38 } = storage;
  const within = (value: bigint, fits: boolean, cell: string, size: string) => {
    if (!fits) throw typeMismatch(column, cell, `${type} of ${size}`);
    return value;
  };
  const sized = (value: bigint, cell: string) =>
    within(value, (storage.unsigned ? BigInt.asUintN : BigInt.asIntN)(bits, value) === value, cell, `${bits} bits`);
  return typedValues(column, (cell): Stored => {
    switch (type) {
      case 'boolean':
        return cell === 'true';
      case 'integer':
        return (bits === 64 ? BigInt : Number)(sized(BigInt(cell), cell));
      case 'float':
        return Number(cell);
      case 'decimal': {
        const digits = unscaled(cell, scale);
        return within(digits, String(digits).replace('-', '').length <= precision, cell, `${precision} digits`);
      }
      case 'date':
        return Date.parse(cell) / DAY_MILLISECONDS;
      case 'time':
        return timeTicks(cell, unit);
      case 'timestamp':
        return sized(timestampTicks(cell, unit), cell);
      default:
        return cell;
    }
  });
}

function speller({ type, bits, unit = 'us', scale = 0, zone }: Storage): (value: unknown) => string {
  const integer = (value: unknown) => (value instanceof Uint8Array ? fromBigEndian(value) : BigInt(value as bigint));
  switch (type) {
    case 'float':
      return bits === 32 ? memoized((value) => shortestSingle(Number(value))) : String;
    case 'decimal':
      return (value) => scaled(integer(value), scale);
    case 'date':
      return memoized((value) => new Date(Number(value) * DAY_MILLISECONDS).toISOString().slice(0, -14));
    case 'time':
      return memoized((value) => spellTimestamp(integer(value), unit).slice(11));
    case 'timestamp':
      return memoized((value) => spellTimestamp(integer(value), unit) + (zone ? 'Z' : ''));
    case 'string':
      return spellOther;
    default:
      return String;
  }
}

function spellOther(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'hex');
  if (typeof value !== 'object') return String(value);
  return spellNested(ArrayBuffer.isView(value) ? Array.from(value as Int32Array) : value);
}

function memoized(spell: (value: unknown) => string): (value: unknown) => string {
  const known = new Map<unknown, string>();
  return (value) => {
    const cell = known.get(value) ?? spell(value);
    if (known.size < MEMOIZED_CELLS) known.set(value, cell);
    return cell;
  };
}

/** 0.1 rather than 0.10000000149011612. */
function shortestSingle(value: number): string {
  for (let digits = 6; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(value);
}

function fromBigEndian(bytes: Uint8Array): bigint {
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x0${Buffer.from(bytes).toString('hex')}`));
}

function scaled(value: bigint, scale: number): string {
  if (scale <= 0) return String(value * 10n ** BigInt(-scale));
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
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
