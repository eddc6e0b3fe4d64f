// From a driver's values to a table's cells.
import { reportProgress } from '../../base/task.js';
import { type CellType, TableBuilder } from '../../table/builder.js';
import type { ColumnDefinition, Dialect } from '../../table/catalogue.js';
import { spellDuration, timeTicks } from '../../table/cell-times.js';
import { LIMITS } from '../../table/limits.js';
import { compactJson, isJson } from '../../table/nested.js';
import type { Storage } from '../../table/storage.js';
import { type Cell, Table } from '../../table/table.js';
import type { ReadOptions } from '../source-and-sink.js';
import type { Selection, SqlValue } from './driver.js';
import { settleColumn } from './settle.js';

export const LAST_DAY = '9999-12-31';
export const FIRST_DAY = '0001-01-01';

/** The rows as a table. Completes each column's definition with what only its cells tell. */
export async function readCells(
  { columns, rows }: Selection,
  dialect: Dialect,
  source: string,
  options: ReadOptions,
): Promise<Table> {
  const builder = new TableBuilder(
    source,
    columns.map(({ name }) => name),
    options,
  );
  const spellers = columns.map((column) => (dialect === 'sqlite' ? String : speller(column, column.storage, dialect)));
  const cells = new Array<Cell>(columns.length);
  const types = new Array<CellType | undefined>(columns.length);
  const cut = new Set<string>();
  for await (const batch of rows) {
    for (const row of batch) {
      for (let index = 0; index < cells.length; index++) {
        const value = row[index];
        const column = columns[index];
        if (value instanceof Uint8Array) column.form ??= 'binary';
        const cell =
          value === null ? null : value instanceof Uint8Array ? hexOf(value) : spellers[index](String(value));
        const isCut = cell !== null && cell.length > LIMITS.cellLength && column.form === 'binary';
        if (isCut) cut.add(column.name);
        cells[index] = isCut ? cell.slice(0, LIMITS.cellLength) : cell;
        types[index] = typeOf(value);
      }
      builder.add(cells, types);
    }
    await reportProgress(options);
  }
  for (const name of cut) {
    options.onNote?.(
      `In ${source}, only the first ${LIMITS.cellLength / 2000} kB of each value of "${name}" are read.`,
    );
  }
  return new Table(builder.finish().map((column, index) => settleColumn(column, columns[index], dialect)));
}

function typeOf(value: SqlValue): CellType | undefined {
  if (value === null) return undefined;
  return typeof value === 'bigint' ? 'integer' : typeof value === 'number' ? 'float' : 'string';
}

function hexOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('hex');
}

/** Spells the text that a server sends canonically. */
function speller(column: ColumnDefinition, storage: Storage, dialect: Dialect): (text: string) => Cell {
  const { type, zone, item } = storage;
  if (item) return arraySpeller(item, speller(column, item, dialect));
  switch (type) {
    case 'boolean':
      return dialect === 'postgres' ? (text) => String(text === 't') : String;
    case 'integer':
      // MySQL pads a ZEROFILL column.
      return (text) => (text[0] === '0' ? text.replace(/^0+(?=\d)/, '') : text);
    case 'float':
    case 'decimal':
      return (text) => (text === 'NaN' ? null : text.replace(/[$,]|^0+(?=\d)/g, ''));
    case 'date':
    case 'timestamp':
      return (text) => {
        if (text.endsWith('infinity')) column.spelling = 'infinity';
        // MySQL's zero dates stand for none.
        else if (/^\d+-(?:00|\d\d-00)/.test(text)) return null;
        const day = /^-infinity|BC$/.test(text) ? FIRST_DAY : /^(?:infinity|\d{5})/.test(text) ? LAST_DAY : undefined;
        if (type === 'date') return day ?? text;
        return (
          withMicroseconds(day ? `${day}T00:00:00` : text.replace(' ', 'T').replace('+00', '')) + (zone ? 'Z' : '')
        );
      };
    case 'time':
      return withMicroseconds;
    case 'duration':
      return spellInterval;
    case 'json':
      return (text) => (isJson(text) ? compactJson(text) : text);
    default:
      if (column.form === 'binary') return (text) => text.slice('\\x'.length);
      return /^(?:character|bpchar)(?! varying)/.test(column.type) ? (text) => text.replace(/ +$/, '') : String;
  }
}

function withMicroseconds(time: string): string {
  const [whole, fraction = ''] = time.split('.');
  return `${whole}.${fraction.padEnd(6, '0')}`;
}

/** The lengths by which PostgreSQL compares intervals. */
const INTERVAL_DAYS: Record<string, bigint> = { year: 360n, mon: 30n, day: 1n };
const DAY_MICROSECONDS = 86_400_000_000n;

function spellInterval(text: string): string {
  let ticks = 0n;
  for (const [, count, unit] of text.matchAll(/([+-]?\d+) (year|mon|day)/g)) {
    ticks += BigInt(count) * INTERVAL_DAYS[unit] * DAY_MICROSECONDS;
  }
  const [, minus, time] = /(-?)(\d+:.*)/.exec(text) ?? [];
  if (time) ticks += (minus ? -1n : 1n) * timeTicks(time, 'us');
  return spellDuration(ticks, 'us');
}

/** From PostgreSQL's `{1,"a b",NULL}` to JSON. */
function arraySpeller(item: Storage, spell: (text: string) => Cell): (text: string) => Cell {
  const isBare = ['boolean', 'integer', 'float', 'decimal', 'json'].includes(item.type);
  const member = (token: string) => {
    if (token === '{' || token === '}') return token === '{' ? '[' : ']';
    const cell =
      token === 'NULL' ? null : spell(token[0] === '"' ? token.slice(1, -1).replace(/\\(.)/gs, '$1') : token);
    return isBare && cell !== null && isJson(cell) ? cell : JSON.stringify(cell);
  };
  return (text) => text.replace(/^\[.*?=/, '').replace(/"(?:[^"\\]|\\.)*"|[{}]|[^{},]+/gs, member);
}
