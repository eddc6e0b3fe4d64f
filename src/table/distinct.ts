import { take } from '../math/arrays.js';
import { mix32 } from '../math/random.js';
import type { Column } from './column.js';
import { type Entries, entriesOf, scanEntries } from './entries.js';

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
  scanEntries(entries, hashes, hashSpan);
  let hasRepeats = false;
  const first = firstEqual(hashes, (a, b) => {
    const isSame = entries.at(a) === entries.at(b);
    hasRepeats ||= isSame;
    return isSame;
  });
  const index = { hashes, first, hasRepeats };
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
  const mask = (2 ** Math.ceil(Math.log2(2 * hashes.length + 1)) - 1) | 0;
  // A slot has its item plus one in the low bits and the rest of the hash above, so most probes need no second look-up.
  const slots = new Int32Array(mask + 1);
  const first = new Uint32Array(hashes.length);
  for (let item = 0; item < hashes.length; item++) {
    const hash = hashes[item] | 0;
    let slot = hash & mask;
    for (let held = slots[slot]; held !== 0; held = slots[slot]) {
      const other = (held & mask) - 1;
      if (((held ^ hash) & ~mask) === 0 && hashes[other] === hashes[item] && equal(other, item)) break;
      slot = (slot + 1) & mask;
    }
    slots[slot] ||= (hash & ~mask) | (item + 1);
    first[item] = (slots[slot] & mask) - 1;
  }
  return first;
}

/** FNV-1a, with its weak low bits mixed. */
function hashSpan(text: string, start: number, end: number): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = start; i < end; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  // A signed number is returned without being boxed.
  return mix32(hash) | 0;
}
