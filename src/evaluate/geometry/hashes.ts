import { countCodes } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { type People, peoplePerCode } from '../../schema/people/people.js';
import { type FeatureTable, rowCount, statesOf } from '../compared-tables.js';

/** A 53-bit hash of each row. Equal rows have equal hashes, on any side. */
export function hashRows(side: FeatureTable): Float64Array {
  const rows = rowCount(side);
  const [high, low] = [new Uint32Array(rows), new Uint32Array(rows)];
  const number = new Float64Array(1);
  const bits = new Int32Array(number.buffer);
  for (const feature of side) {
    const { codes } = statesOf(feature);
    const numbers = feature.kind === 'number' ? feature.values : undefined;
    for (let row = 0; row < rows; row++) {
      // `|| 0` gives −0 and every NaN one bit pattern.
      number[0] = numbers?.[row] || 0;
      high[row] = mix32(mix32(mix32(high[row] + codes[row] + 1) ^ bits[0]) + bits[1]);
      low[row] = mix32(mix32(mix32(low[row] - codes[row] - 1) ^ bits[1]) + bits[0]);
    }
  }
  const hashes = new Float64Array(rows);
  for (let row = 0; row < rows; row++) hashes[row] = (high[row] >>> 11) * 2 ** 32 + low[row];
  return hashes;
}

/** The hash of one hash followed by another. */
export function chainHashes(first: number, second: number): number {
  const lane = (shift: number) => mix32(mix32((first / shift) >>> 0) + ((second / shift) >>> 0));
  return (lane(2 ** 21) >>> 11) * 2 ** 32 + lane(1);
}

/** The distinct hashes of some rows, numbered in order of first appearance. */
export class Distinct {
  /** Each row's hash, as its number. */
  readonly ofRow: Uint32Array;
  /** These three have one entry for each distinct hash. */
  readonly firstRows: Uint32Array;
  readonly rowCounts: Float64Array;
  readonly peopleCounts: Float64Array;
  /** An open-addressing table of each hash's first row. */
  private readonly slots: Int32Array;

  constructor(
    private readonly hashes: Float64Array,
    people: People,
  ) {
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * hashes.length + 1))).fill(-1);
    this.ofRow = new Uint32Array(hashes.length);
    const firstRows: number[] = [];
    for (let row = 0; row < hashes.length; row++) {
      const slot = this.slotOf(hashes[row]);
      if (this.slots[slot] < 0) this.slots[slot] = row;
      this.ofRow[row] = this.slots[slot] === row ? firstRows.push(row) - 1 : this.ofRow[this.slots[slot]];
    }
    this.firstRows = new Uint32Array(firstRows);
    this.rowCounts = countCodes(this.ofRow, firstRows.length);
    this.peopleCounts = peoplePerCode(this.ofRow, firstRows.length, people);
  }

  /** The hash's number, or −1. */
  find(hash: number): number {
    const row = this.slots[this.slotOf(hash)];
    return row < 0 ? -1 : this.ofRow[row];
  }

  private slotOf(hash: number): number {
    const mask = this.slots.length - 1;
    let slot = hash & mask;
    while (this.slots[slot] >= 0 && this.hashes[this.slots[slot]] !== hash) slot = (slot + 1) & mask;
    return slot;
  }
}
