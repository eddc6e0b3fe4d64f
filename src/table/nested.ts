// Lists and objects in a cell, which are spelled as compact JSON text.
import type { Column } from './column.js';
import { changeColumn, entriesOf } from './entries.js';
import type { Storage } from './storage.js';

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_SPACE = new RegExp(String.raw`(${STRING})|\s+`, 'g');
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.eE+-]*`, 'g');
/** Stands for a long integer while JSON is made or parsed. It starts with a noncharacter, which text does not hold. */
const BIGINT_MARK = '\ufdd0bigint:';
const MARKED_BIGINT = new RegExp(String.raw`"${BIGINT_MARK}(-?\d+)"`, 'g');

/** JSON text of a list or object. Bigints keep their digits, a `Map` is an object, and a `Set` or typed array a list. */
export function spellNested(value: unknown): string {
  const text = JSON.stringify(value, (_, item) => {
    if (typeof item === 'bigint') return BIGINT_MARK + item;
    if (item instanceof Map) return Object.fromEntries(item);
    return item instanceof Set || ArrayBuffer.isView(item) ? Array.from(item as Iterable<unknown>) : item;
  });
  return text.replace(MARKED_BIGINT, '$1');
}

/** As `JSON.parse`, but an integer past 2⁵³ is a bigint. */
export function parseNested(cell: string): unknown {
  if (!/\d{16}/.test(cell)) return JSON.parse(cell);
  const marked = cell.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${BIGINT_MARK}${token}"` : token,
  );
  return JSON.parse(marked, (_, item) =>
    typeof item === 'string' && item.startsWith(BIGINT_MARK) ? BigInt(item.slice(BIGINT_MARK.length)) : item,
  );
}

export function isJson(cell: string): boolean {
  try {
    JSON.parse(cell);
    return true;
  } catch {
    return false;
  }
}

export function compactJson(text: string): string {
  return text.replace(STRING_OR_SPACE, '$1');
}

/**
 * Gives a column of lists the type of their items, if they are plain values of one type, so that Parquet and Arrow get
 * lists. The keys of objects are left out on purpose: they may be people's names, and storage goes into model files.
 */
export function withItemType(column: Column): Column {
  if (column.storage.type !== 'json') return column;
  const types = new Set<Storage['type']>();
  const areLists = entriesOf(column).every((cell) => {
    const list = cell === null ? [] : parseNested(cell);
    if (Array.isArray(list)) for (const item of list) if (item !== null) types.add(itemType(item));
    return Array.isArray(list) && !types.has('json');
  });
  if (types.has('float')) types.delete('integer');
  if (!areLists || types.size !== 1) return column;
  return changeColumn(column, { storage: { type: 'json', item: { type: [...types][0] } } });
}

function itemType(item: unknown): Storage['type'] {
  if (typeof item === 'number') return Number.isSafeInteger(item) ? 'integer' : 'float';
  if (typeof item === 'bigint') return BigInt.asIntN(64, item) === item ? 'integer' : 'json';
  return typeof item === 'string' ? 'string' : typeof item === 'boolean' ? 'boolean' : 'json';
}
