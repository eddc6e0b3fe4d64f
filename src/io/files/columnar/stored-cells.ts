// From the values that Arrow and Parquet store to a table's cells.
import { isUtf8 } from 'node:buffer';
import { reportProgress } from '../../../base/task.js';
import { TableBuilder } from '../../../table/builder.js';
import { DAY_MILLISECONDS, spellDuration, spellTimestamp, trimFractions } from '../../../table/cell-times.js';
import { changeColumn } from '../../../table/entries.js';
import { compactJson, spellNested } from '../../../table/nested.js';
import { type Storage, withDefaults } from '../../../table/storage.js';
import { type Cell, Table } from '../../../table/table.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { noRows } from '../bytes.js';
import type { Field } from './pandas-metadata.js';
import { periodsOf } from './periods.js';

type Speller = (value: unknown) => string;

/** Values are spelled so many at a time, with a pause in between. */
const SLICE = { rows: 8192, cells: 500_000 };
/** Looking values up is given up if the first so many distinct ones are this share of their rows. */
const REPEATING = { entries: 512, share: 0.8 };
const MEMOIZED_CELLS = 1 << 12;
const BARE_IN_JSON: readonly Storage['type'][] = ['boolean', 'integer', 'float', 'decimal', 'json'];

/** Collects batches of stored columns into a table. */
export class StoredTable {
  private readonly builder: TableBuilder;
  private readonly spellers: Speller[];

  /** `dayLength` is how much a stored date grows by in a day. */
  constructor(
    private readonly path: string,
    private readonly fields: readonly Field[],
    private readonly options: ReadOptions,
    dayLength = 1,
  ) {
    const names = fields.map(({ name }) => name);
    this.builder = new TableBuilder(path, names, options);
    this.spellers = fields.map(({ storage }) => speller(storage, dayLength));
  }

  /** Takes all the file's columns, also those that are no field. */
  async add(batch: readonly ArrayLike<unknown>[]): Promise<void> {
    const { builder, spellers } = this;
    const columns = this.fields.map(({ position }) => batch[position]);
    const rows = columns[0]?.length ?? 0;
    if (columns.some((column) => column.length !== rows)) throw new Error('columns differ in length');
    const step = Math.min(SLICE.rows, Math.ceil(SLICE.cells / columns.length));
    for (let start = 0; start < rows; start += step) {
      await reportProgress(this.options);
      const end = Math.min(start + step, rows);
      builder.addColumns(columns.map((values, index) => coded(values, start, end, spellers[index])));
    }
  }

  finish(): Table {
    const { fields } = this;
    const columns = this.builder
      .finish()
      .map((column, place) => trimFractions(changeColumn(column, { storage: fields[place].storage })));
    const index = fields.filter(({ isIndex }) => isIndex).map(({ name }) => name);
    const table = new Table(columns, index.length > 0 ? { index } : {});
    if (table.rowCount === 0) throw noRows(this.path, 'has no rows', columns);
    return table;
  }
}

/** Spells a value that repeats only once. */
function coded(values: ArrayLike<unknown>, start: number, end: number, spell: Speller) {
  const known = new Map<unknown, number>();
  const entries: Cell[] = [];
  const codes = new Uint32Array(end - start);
  let isRepeating = true;
  for (let row = 0; row < codes.length; row++) {
    const value = values[start + row];
    let code: number | undefined = isRepeating ? known.get(value) : undefined;
    if (code === undefined) {
      code = entries.push(isAbsent(value) ? null : spell(value)) - 1;
      if (code === REPEATING.entries) isRepeating = code < REPEATING.share * row;
      if (isRepeating) known.set(value, code);
    }
    codes[row] = code;
  }
  return { entries, codes };
}

function speller(storage: Storage, dayLength: number): Speller {
  const { type, bits, unit, scale, zone, period } = withDefaults(storage);
  const integer = (value: unknown) => (value instanceof Uint8Array ? fromBigEndian(value) : BigInt(value as bigint));
  const periods = period && periodsOf(period);
  if (periods) {
    const spellStart = speller({ type, unit }, 1);
    return memoized((value) => spellStart(periods.start(integer(value))));
  }
  switch (type) {
    case 'float':
      return bits === 32 ? memoized((value) => shortestSingle(Number(value))) : String;
    case 'decimal':
      return (value) => scaled(integer(value), scale);
    case 'date':
      return memoized((value) =>
        new Date(Math.floor(Number(value) / dayLength) * DAY_MILLISECONDS).toISOString().slice(0, -14),
      );
    case 'time':
      return memoized((value) => spellTimestamp(integer(value), unit).slice(11));
    case 'timestamp':
      return memoized((value) => spellTimestamp(integer(value), unit) + (zone ? 'Z' : ''));
    case 'duration':
      return memoized((value) => spellDuration(integer(value), unit));
    case 'json':
      return nestedSpeller(storage, dayLength);
    case 'string':
      return spellOther;
    default:
      return String;
  }
}

function nestedSpeller({ item, fields, map }: Storage, dayLength: number): Speller {
  if (item) {
    const spell = memberSpeller(item, dayLength);
    return (list) => `[${Array.from(list as ArrayLike<unknown>, spell).join(',')}]`;
  }
  if (map) {
    const spell = memberSpeller(map.value, dayLength);
    const member = ([key, value]: [unknown, unknown]) => `${JSON.stringify(spellOther(key))}:${spell(value)}`;
    return (pairs) =>
      `{${Array.from(pairs instanceof Map ? pairs : Object.entries(pairs as object), member).join(',')}}`;
  }
  if (!fields) return (value) => compactJson(spellOther(value));
  const members = fields.map(({ name, storage }) => {
    const [key, spell] = [JSON.stringify(name), memberSpeller(storage, dayLength)];
    return (struct: unknown) => `${key}:${spell((struct as Record<string, unknown>)[name])}`;
  });
  return (struct) => `{${members.map((spell) => spell(struct)).join(',')}}`;
}

/** JSON has no infinity, so that is a string. */
function memberSpeller(storage: Storage, dayLength: number): Speller {
  const spell = speller(storage, dayLength);
  const isBare = BARE_IN_JSON.includes(storage.type);
  return (value) => {
    if (isAbsent(value)) return 'null';
    return isBare && value !== Infinity && value !== -Infinity ? spell(value) : JSON.stringify(spell(value));
  };
}

function isAbsent(value: unknown): boolean {
  return value === null || value === undefined || Number.isNaN(value);
}

function spellOther(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString(isUtf8(value) ? 'utf8' : 'hex');
  return typeof value === 'object' ? spellNested(value) : String(value);
}

function memoized(spell: Speller): Speller {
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
