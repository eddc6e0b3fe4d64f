import { timestampTicks } from './cell-times.js';
import { fitsDouble, mixedValues, significantDigits, withMeaning } from './cell-types.js';
import type { Column } from './column.js';
import { entriesOf } from './entries.js';
import { isMissingSpelling } from './missing.js';
import { parseNested } from './nested.js';

/** A plain cell. A list or an object has the type that the caller's row type gives it. */
export type Value = string | number | bigint | boolean | Date | null;

/** A column as JavaScript values. What no such value can hold exactly stays a string. */
export function columnValues(column: Column): unknown[] {
  const allCells = (test: (cell: string) => boolean) =>
    lazy(() => entriesOf(column).every((cell) => isMissingSpelling(cell) || test(cell ?? '')));
  const fitsNumbers = allCells((cell) => !/^-?\d+$/.test(cell) || fitsDouble(cell));
  const fitsDecimals = allCells((cell) => significantDigits(cell) <= 15);
  const fitsDates = allCells((cell) => !/\.\d{3}0*[1-9]/.test(cell));
  const values = mixedValues(withMeaning(column), (cell, { type, zone }): Value | (() => unknown) => {
    if (type === 'json') return () => parseNested(cell);
    if (type === 'boolean') return cell.toLowerCase() === 'true';
    if (type === 'integer') return fitsNumbers() ? Number(cell) : BigInt(cell);
    if (type === 'float' || (type === 'decimal' && fitsDecimals())) return Number(cell);
    if (type === 'timestamp' && zone && fitsDates()) return new Date(Number(timestampTicks(cell, 'ms')));
    return cell;
  });
  // Equal cells are converted once, but rows must not share a list or an object that a caller may change.
  return values.map((value) => (typeof value === 'function' ? value() : value));
}

/** Names for formats that find columns by name: a repeated `a` becomes `a_2`. */
export function distinctNames(names: readonly string[]): string[] {
  const given = new Set(names);
  const used = new Set<string>();
  return names.map((name) => {
    let distinct = name;
    for (let copy = 2; used.has(distinct) || (distinct !== name && given.has(distinct)); copy++) {
      distinct = `${name}_${copy}`;
    }
    used.add(distinct);
    return distinct;
  });
}

function lazy(compute: () => boolean): () => boolean {
  let result: boolean | undefined;
  return () => (result ??= compute());
}
