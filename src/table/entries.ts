import { once } from '../base/once.js';
import type { Cell, Column, PackedCells, Provenance } from './column.js';

/** A column's entries, one at a time. An array is one. */
export interface Entries {
  readonly length: number;
  at(code: number): Cell | undefined;
  every(test: (cell: Cell, code: number) => unknown): boolean;
}

/**
 * Use this for a pass over a whole column. A million distinct cells are stored packed, and `column.entries` makes
 * a string of each and keeps it, which takes twice the memory and much of the time.
 */
export function entriesOf(column: Column): Entries {
  return storedEntries(column);
}

/** `{ ...column, ...changes }` that keeps the `entries` of a packed column, without unpacking them. */
export function changeColumn(column: Column, changes: Partial<Omit<Column, 'entries' | 'packed'>>): Column {
  const { name, storage, codes, provenance } = { ...column, ...changes };
  return makeColumn({ name, storage, codes, ...(provenance && { provenance }) }, storedEntries(column));
}

/** Adds to what the columns record of how they were read. Their first guess stays. */
export function withProvenance(columns: readonly Column[], added: Provenance): Column[] {
  return columns.map((column) => {
    const guess = column.provenance?.guess ?? added.guess;
    return changeColumn(column, { provenance: { ...column.provenance, ...added, guess } });
  });
}

export function makeColumn(
  fields: Omit<Column, 'entries' | 'packed'>,
  entries: readonly Cell[] | PackedEntries,
): Column {
  if (!(entries instanceof PackedEntries)) return { ...fields, entries };
  const { cells } = entries;
  const column = { ...fields, packed: cells } as Column;
  return Object.defineProperty(column, 'entries', { get: () => readerOf(cells).unpack() });
}

/** Converts the part of `text` from `start` to `end`. */
export type SpanReader = (text: string, start: number, end: number) => number;

/** Fills `numbers` with one for each entry, without making strings of packed ones. `null` is read as empty. */
export function scanEntries(entries: Entries, numbers: Float64Array | Uint32Array, read: SpanReader): void {
  const scanned = entries instanceof PackedEntries ? entries.scanPages(numbers, read) : 0;
  for (let code = scanned; code < entries.length; code++) {
    const text = entries.at(code) ?? '';
    numbers[code] = read(text, 0, text.length);
  }
}

/** Columns that share their cells share one reader, and so one unpacked copy and one index. */
const readerOf = once((cells: PackedCells) => new PackedEntries(cells));

/** In `{ ...column, entries }` the new entries count, and not the packed ones that were copied along. */
function storedEntries(column: Column): readonly Cell[] | PackedEntries {
  const { packed } = column;
  const hasOwnEntries = Object.prototype.propertyIsEnumerable.call(column, 'entries');
  return packed && !hasOwnEntries ? readerOf(packed) : column.entries;
}

const PAGE_BITS = 8;
const PAGE_SIZE = 1 << PAGE_BITS;

/** Reads and appends to packed cells. */
export class PackedEntries implements Entries {
  private unpacked: Cell[] = [];

  constructor(readonly cells: PackedCells = { pages: [], ends: [], rest: [] }) {}

  get length(): number {
    return this.cells.pages.length * PAGE_SIZE + this.cells.rest.length;
  }

  /** Returns the new length. */
  push(cell: Cell): number {
    const { pages, ends, rest } = this.cells;
    if (rest.push(cell) === PAGE_SIZE) {
      const pageEnds = new Uint32Array(PAGE_SIZE);
      for (let index = 0, end = 0; index < PAGE_SIZE; index++) {
        end += rest[index]?.length ?? 0;
        pageEnds[index] = 2 * end + Number(rest[index] === null);
      }
      pages.push(rest.join(''));
      ends.push(pageEnds);
      rest.length = 0;
    }
    return this.length;
  }

  at(code: number): Cell {
    const { pages, rest } = this.cells;
    const page = code >>> PAGE_BITS;
    const index = code & (PAGE_SIZE - 1);
    if (page === pages.length) return rest[index];
    const ends = this.cells.ends[page];
    return ends[index] & 1 ? null : pages[page].slice(index === 0 ? 0 : ends[index - 1] >>> 1, ends[index] >>> 1);
  }

  every(test: (cell: Cell, code: number) => unknown): boolean {
    for (let code = 0; code < this.length; code++) if (!test(this.at(code), code)) return false;
    return true;
  }

  /** Returns how many entries it has read, which is all but the last few. */
  scanPages(numbers: Float64Array | Uint32Array, read: SpanReader): number {
    let code = 0;
    for (const [page, text] of this.cells.pages.entries()) {
      const ends = this.cells.ends[page];
      for (let index = 0, start = 0; index < PAGE_SIZE; start = ends[index++] >>> 1) {
        numbers[code++] = read(text, start, ends[index] >>> 1);
      }
    }
    return code;
  }

  unpack(): readonly Cell[] {
    if (this.unpacked.length < this.length)
      this.unpacked = Array.from({ length: this.length }, (_, code) => this.at(code));
    return this.unpacked;
  }
}
