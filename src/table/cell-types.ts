import { InputError } from '../base/errors.js';
import type { Cell, Column } from './column.js';
import { changeColumn, entriesOf } from './entries.js';
import { isMissingSpelling } from './missing.js';
import { isJson } from './nested.js';
import type { Meaning, Storage, ValueType } from './storage.js';

const DATE = String.raw`(?:\d{4}|[+-]\d{6})-\d\d-\d\d`;
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?`;
const OFFSET = String.raw`Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?`;

/** The plain spelling of each type. Numbers have no leading zero, since `007` is a code. */
const SPELLINGS: Record<ValueType, RegExp> = {
  boolean: /^(?:true|false)$/i,
  integer: /^-?(?:0|[1-9]\d*)$/,
  float: /^-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  date: new RegExp(`^${DATE}$`),
  time: new RegExp(`^${TIME}$`),
  timestamp: new RegExp(`^(${DATE})[T ](${TIME})(${OFFSET})?$`),
  duration: /^-?\d{1,15}:[0-5]\d:[0-5]\d(?:\.\d{1,9})?$/,
  json: /^[[{]/,
};
/** Text that looks like JSON stays text, as nothing says that it was meant as more. */
const INFERRED_TYPES = (Object.keys(SPELLINGS) as ValueType[]).filter((type) => type !== 'json');
/** A duration that cannot be a time of day, as `9:05:00` can. */
const BEYOND_CLOCK = /^(?:-|0*(?:2[4-9]|[3-9]\d|[1-9]\d{2,}):)/;
/** As many as 64 bits of microseconds hold. */
const MOST_HOURS = 2.5e9;

/** The one type that holds all of `cells` without loss, if there is one. */
export function inferMeaning(cells: Iterable<Cell>, missing: readonly string[] = []): Meaning | undefined {
  const filled = Array.from(cells).filter((cell): cell is string => !!cell && !missing.includes(cell));
  const type =
    filled.length > 0 && INFERRED_TYPES.find((candidate) => filled.every((cell) => isExactly(candidate, cell)));
  if (!type || (type === 'duration' && !filled.some((cell) => BEYOND_CLOCK.test(cell)))) return undefined;
  const meaning = { type, ...(missing.length > 0 && { missing: [...missing] }) };
  if (type !== 'timestamp') return meaning;
  const zoned = filled.filter((cell) => splitTimestamp(cell).offset).length;
  if (zoned === 0) return meaning;
  return zoned === filled.length ? { ...meaning, zone: 'UTC' } : undefined;
}

/** Gives an untyped column the type that its cells fit. Only for whole columns: a later block might not fit it. */
export function withMeaning(column: Column): Column {
  const { storage, codes } = column;
  if (storage.type !== 'text') return column;
  const entries = entriesOf(column);
  const used = new Uint8Array(entries.length);
  const cells: Cell[] = [];
  for (const code of codes) {
    if (!used[code]) cells.push(entries.at(code) ?? null);
    used[code] = 1;
  }
  const known = storage.meaning;
  if (known && cells.every((cell) => holds(known.type, plainCell(cell, storage)))) return column;
  // `NA` is missing among numbers or dates; among words it is a word, and no type is found.
  const missing = [...new Set(cells.filter((cell): cell is string => !!cell && isMissingSpelling(cell)))];
  return changeColumn(column, { storage: { ...storage, meaning: inferMeaning(cells, missing) } });
}

/** The type under which a column goes into a typed format. */
export function typedStorage({ storage }: Column): Storage {
  if (storage.type !== 'text') return storage;
  return storage.meaning ? { type: storage.meaning.type, zone: storage.meaning.zone } : { type: 'string' };
}

/** One value per row. `convert` gets only filled cells that are plainly spelled for the column's `typedStorage`. */
export function typedValues<Value>(column: Column, convert: (cell: string) => Value): (Value | null)[] {
  const { type } = typedStorage(column);
  return mapCells(column, (entry) => {
    const cell = plainCell(entry, column.storage);
    if (!holds(type, cell)) throw typeMismatch(column, entry, type);
    return cell === null ? null : convert(cell);
  });
}

/** As `typedValues`, for formats that type each cell: words among numbers or dates stay what they were. */
export function mixedValues<Value>(
  column: Column,
  convert: (cell: string, storage: Storage) => Value,
): (Value | null)[] {
  const { mixed } = column.storage;
  if (!mixed) {
    const storage = typedStorage(column);
    return typedValues(column, (cell) => convert(cell, storage));
  }
  return mapCells(column, (cell) =>
    cell === null ? null : convert(cell, { type: isExactly(mixed, cell) ? mixed : 'string' }),
  );
}

/** One value per row, converting each distinct cell once. */
export function mapCells<Value>(column: Column, convert: (cell: Cell) => Value): Value[] {
  const { codes } = column;
  const entries = entriesOf(column);
  const values = new Array<Value>(codes.length);
  const known = entries.length < codes.length ? new Array<Value | undefined>(entries.length) : undefined;
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row];
    let value = known?.[code];
    if (value === undefined) value = convert(entries.at(code) ?? null);
    if (known) known[code] = value;
    values[row] = value;
  }
  return values;
}

export function typeMismatch({ name }: Column, cell: Cell, type: string): InputError {
  return new InputError(
    'table',
    `"${cell}" does not fit the type of column "${name}", which is ${type}. Write CSV instead.`,
  );
}

export function splitTimestamp(cell: string): { date: string; time: string; offset?: string } {
  const [, date, time, offset] = SPELLINGS.timestamp.exec(cell) ?? [];
  return { date, time, offset };
}

/** Whether a double keeps all the digits of a number. */
export function fitsDouble(cell: string): boolean {
  if (SPELLINGS.integer.test(cell)) return Number.isSafeInteger(Number(cell));
  if (cell.length < 18 && !/e/i.test(cell)) return true;
  const digits = significantDigits(cell);
  const value = Number(cell);
  return digits <= 17 && Number.isFinite(value) && (value !== 0 || digits === 0);
}

export function significantDigits(cell: string): number {
  const digits = cell.replace(/e.*|\D/gi, '');
  return /[1-9](?:\d*[1-9])?/.exec(digits)?.[0].length ?? 0;
}

function plainCell(cell: Cell, { type, meaning }: Storage): Cell {
  if (type === 'string') return cell;
  if (!cell || meaning?.missing?.includes(cell)) return null;
  const plain = meaning?.decimalComma ? cell.replace(',', '.') : cell;
  return (meaning?.type ?? type) === 'boolean' ? plain.toLowerCase() : plain;
}

/** Whether a typed format can take the cell under this type. */
export function holds(type: Storage['type'], cell: Cell): boolean {
  if (cell === null || type === 'string' || type === 'text') return true;
  if (type === 'json') return isJson(cell);
  if (type === 'float' && /^-?Infinity$/.test(cell)) return true;
  return SPELLINGS[type === 'decimal' ? 'float' : type].test(cell);
}

function isExactly(type: ValueType, cell: string): boolean {
  if (!SPELLINGS[type].test(cell)) return false;
  if (type === 'integer') return cell.length < 19 || BigInt.asIntN(64, BigInt(cell)) === BigInt(cell);
  if (type === 'float') return fitsDouble(cell);
  if (type === 'boolean') return true;
  if (type === 'json') return isJson(cell);
  // Inferred times are stored in microseconds.
  if (/\.\d{7}/.test(cell)) return false;
  if (type === 'duration') return Math.abs(Number.parseInt(cell, 10)) <= MOST_HOURS;
  return type === 'time' || new Date(cell.slice(0, 10)).getUTCDate() === Number(cell.slice(8, 10));
}
