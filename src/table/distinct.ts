import { take } from '../math/arrays.js';
import { mix32 } from '../math/random.js';
import { type Entries, entriesOf } from './entries.js';
import type { Cell, Column } from './table.js';

/** Which entries of a column spell the same text. */
export interface EntryIndex {
  /** For each entry, the first entry with its text. */
  readonly first: Uint32Array;
  /** For each entry, a hash of its text. */
  readonly hashes: Uint32Array;
  readonly hasRepeats: boolean;
}

// Tables taken from one table share their entries, so the index is built once for all of them.
const indexes = new WeakMap<Entries, EntryIndex>();

export function indexEntries(entries: Entries): EntryIndex {
  const known = indexes.get(entries);
  if (known?.first.length === entries.length) return known;
  const hashes = new Uint32Array(entries.length);
  for (let entry = 0; entry < entries.length; entry++) hashes[entry] = hashCell(entries.at(entry) ?? null);
  const first = firstEqual(hashes, (a, b) => entries.at(a) === entries.at(b));
  const index = { hashes, first, hasRepeats: first.some((same, entry) => same !== entry) };
  indexes.set(entries, index);
  return index;
}

/** The column's codes, changed so that rows have the same code exactly when they have the same text. */
export function distinctCodes(column: Column): Uint32Array {
  const { first, hasRepeats } = indexEntries(entriesOf(column));
  return hasRepeats ? take(first, column.codes) : column.codes;
}

/** For each item, the first item equal to it. On a million items this is several times quicker than a `Map`. */
export function firstEqual(hashes: Uint32Array, equal: (a: number, b: number) => boolean): Uint32Array {
  const mask = 2 ** Math.ceil(Math.log2(2 * hashes.length + 1)) - 1;
  const slots = new Int32Array(mask + 1).fill(-1);
  const first = new Uint32Array(hashes.length);
  for (let item = 0; item < hashes.length; item++) {
    let slot = hashes[item] & mask;
    while (slots[slot] >= 0 && !(hashes[slots[slot]] === hashes[item] && equal(slots[slot], item))) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] < 0) slots[slot] = item;
    first[item] = slots[slot];
  }
  return first;
}

/** FNV-1a, with its weak low bits mixed. */
function hashCell(cell: Cell): number {
  if (cell === null) return 0;
  let hash = 0x811c9dc5;
  for (let i = 0; i < cell.length; i++) hash = Math.imul(hash ^ cell.charCodeAt(i), 0x01000193);
  return mix32(hash);
}
