import type { Storage } from './storage.js';
import type { Cell, Column } from './table.js';

/** A column's entries, one at a time. An array is one. */
export interface Entries {
  readonly length: number;
  at(code: number): Cell | undefined;
  every(test: (cell: Cell, code: number) => unknown): boolean;
}

const packedColumns = new WeakMap<Column, PackedEntries>();

/**
 * Use this for a pass over a whole column. A million distinct cells are stored packed, and `column.entries`
 * (or spreading the column) makes a string of each for good, which takes twice the memory and much of the time.
 */
export function entriesOf(column: Column): Entries {
  return packedColumns.get(column) ?? column.entries;
}

/** `{ ...column, ...changes }` that leaves packed entries packed. */
export function changeColumn(column: Column, changes: Partial<Omit<Column, 'entries'>>): Column {
  const { name = column.name, storage = column.storage, codes = column.codes } = changes;
  return makeColumn(name, storage, packedColumns.get(column) ?? column.entries, codes);
}

export function makeColumn(
  name: string,
  storage: Storage,
  entries: readonly Cell[] | PackedEntries,
  codes: Uint32Array,
): Column {
  if (!(entries instanceof PackedEntries)) return { name, storage, entries, codes };
  const column = {
    name,
    storage,
    codes,
    get entries() {
      return entries.unpack();
    },
  };
  packedColumns.set(column, entries);
  return column;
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

const PAGE_BITS = 8;
const PAGE_SIZE = 1 << PAGE_BITS;

/** Cells joined into a few long strings, which the garbage collector need not trace one by one. */
export class PackedEntries implements Entries {
  length = 0;
  private readonly pages: string[] = [];
  /** Twice the offset in its page at which each cell ends, plus one for `null`. */
  private readonly ends: Uint32Array[] = [];
  private readonly open = new Array<Cell>(PAGE_SIZE).fill(null);
  private unpacked: Cell[] = [];

  /** Returns the new length. */
  push(cell: Cell): number {
    const { open } = this;
    open[this.length++ % PAGE_SIZE] = cell;
    if (this.length % PAGE_SIZE === 0) {
      const ends = new Uint32Array(PAGE_SIZE);
      for (let index = 0, end = 0; index < PAGE_SIZE; index++) {
        end += open[index]?.length ?? 0;
        ends[index] = 2 * end + Number(open[index] === null);
      }
      this.pages.push(open.join(''));
      this.ends.push(ends);
    }
    return this.length;
  }

  at(code: number): Cell {
    const page = code >>> PAGE_BITS;
    const index = code & (PAGE_SIZE - 1);
    if (page === this.pages.length) return this.open[index];
    const ends = this.ends[page];
    return ends[index] & 1 ? null : this.pages[page].slice(index === 0 ? 0 : ends[index - 1] >>> 1, ends[index] >>> 1);
  }

  every(test: (cell: Cell, code: number) => unknown): boolean {
    for (let code = 0; code < this.length; code++) if (!test(this.at(code), code)) return false;
    return true;
  }

  /** Returns how many entries it has read, which is all but the last few. */
  scanPages(numbers: Float64Array | Uint32Array, read: SpanReader): number {
    let code = 0;
    for (const [page, text] of this.pages.entries()) {
      const ends = this.ends[page];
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
