import type { Storage } from './storage.js';

/** A cell as it is spelled. `null` is the missing value of typed formats; an empty CSV cell is `''`. */
export type Cell = string | null;

/** `entries[codes[row]]` is the row's cell. Entries may repeat or be unused, so count by text, not by code. */
export interface Column {
  readonly name: string;
  readonly storage: Storage;
  readonly entries: readonly Cell[];
  readonly codes: Uint32Array;
  /**
   * The entries of a column with very many. `entries` then unpacks them on first use and is not enumerable, so a
   * spread, `structuredClone` or `postMessage` copies only this field. `new Table` gives such a copy its `entries` back.
   */
  readonly packed?: PackedCells;
  readonly provenance?: Provenance;
}

/** Cells joined into a few long strings, which the garbage collector need not trace one by one. */
export interface PackedCells {
  /** Each holds the same number of cells. */
  readonly pages: string[];
  /** For each page, twice the offset at which each of its cells ends, plus one for `null`. */
  readonly ends: Uint32Array[];
  /** The last cells, which do not fill a page. */
  readonly rest: Cell[];
}

/** What a reader decided from several rows at once. `rowIndependent` undoes it, or refuses the table. */
export interface Provenance {
  /** The source has a type for each cell, and the column's times were given one spelling if its types allowed it. */
  readonly times?: 'objects' | 'excel';
  /** The column's name is a key of the rows: `uniform` if all rows have the same keys in the same order. */
  readonly keys?: 'uniform' | 'varying';
  /** A guess about the file that one row could have changed, and how to avoid it, as sentences for the user. */
  readonly guess?: string;
}
