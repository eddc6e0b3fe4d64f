import { withRoom } from '../math/arrays.js';
import type { Cell } from './column.js';

/** Longer cells go into a `Map`, which needs no copy of them. */
export const LONGEST_SPAN = 64;

/** A record is these numbers, then its cell's UTF-16 units in pairs. */
const CODE = 0;
const LENGTH = 1;
const PAIRS = 2;
const GOLDEN_RATIO = 0x9e3779b1 | 0;

const scratch = new DataView(new ArrayBuffer(2 * LONGEST_SPAN + 2));
/** The cell that was hashed last. */
const pairs = new Int32Array(LONGEST_SPAN / 2);

/**
 * The codes of a column's cells. It finds a cell by its place in a longer text, several times as fast as a `Map` finds
 * a string cut from there.
 */
export class Dictionary {
  /** A slot is two numbers: where a record starts, or 0, and its hash. At most half are taken. */
  private slots = new Int32Array(64);
  private records = new Int32Array(64);
  private end = 1;
  private size = 0;
  private readonly others = new Map<Cell, number>();

  find(cell: Cell): number | undefined {
    return isShort(cell) ? this.findSpan(inScratch(cell), 0, cell.length) : this.others.get(cell);
  }

  /** For a cell of at most `LONGEST_SPAN` units. */
  findSpan(units: DataView, start: number, length: number): number | undefined {
    const { slots, records } = this;
    const hash = hashPairs(units, start, length);
    const count = (length + 1) >> 1;
    const mask = slots.length - 2;
    for (let slot = hash & mask; slots[slot] !== 0; slot = (slot + 2) & mask) {
      const record = slots[slot];
      if (slots[slot + 1] !== hash || records[record + LENGTH] !== length) continue;
      let differing = 0;
      for (let i = 0; i < count; i++) differing |= records[record + PAIRS + i] ^ pairs[i];
      if (differing === 0) return records[record + CODE];
    }
    return undefined;
  }

  /** For a cell that it does not have yet. */
  add(cell: Cell, code: number): void {
    if (!isShort(cell)) {
      this.others.set(cell, code);
      return;
    }
    const hash = hashPairs(inScratch(cell), 0, cell.length);
    const count = (cell.length + 1) >> 1;
    const record = this.end;
    this.end += PAIRS + count;
    this.records = withRoom(this.records, this.end);
    this.records[record + CODE] = code;
    this.records[record + LENGTH] = cell.length;
    for (let i = 0; i < count; i++) this.records[record + PAIRS + i] = pairs[i];
    this.place(record, hash);
    const { slots } = this;
    if (4 * ++this.size < slots.length) return;
    this.slots = new Int32Array(2 * slots.length);
    for (let slot = 0; slot < slots.length; slot += 2) if (slots[slot] !== 0) this.place(slots[slot], slots[slot + 1]);
  }

  private place(record: number, hash: number): void {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = hash & mask;
    while (slots[slot] !== 0) slot = (slot + 2) & mask;
    slots[slot] = record;
    slots[slot + 1] = hash;
  }
}

function isShort(cell: Cell): cell is string {
  return cell !== null && cell.length <= LONGEST_SPAN;
}

function inScratch(cell: string): DataView {
  for (let i = 0; i < cell.length; i++) scratch.setUint16(2 * i, cell.charCodeAt(i), true);
  return scratch;
}

/** Copies a cell into `pairs`, and gives its hash. */
function hashPairs(units: DataView, start: number, length: number): number {
  let hash = length;
  for (let at = 0; at < length; at += 2) {
    // The mask takes off what follows a cell of odd length.
    const pair = units.getInt32(2 * (start + at), true) & (0xffff | ((at + 1 - length) >> 31));
    pairs[at >> 1] = pair;
    hash = Math.imul(hash ^ pair, GOLDEN_RATIO) ^ (hash >>> 13);
  }
  hash = Math.imul(hash ^ (hash >>> 16), GOLDEN_RATIO);
  return hash ^ (hash >>> 16);
}
