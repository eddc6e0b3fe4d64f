import { indices } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import { type People, peoplePerCode } from '../../table/people.js';
import { rowCount, type Side, statesOf } from '../sides.js';

/** A 53-bit hash of each row. Equal rows have equal hashes, on any side. */
export function hashRows(side: Side): Float64Array {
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
  return new Float64Array(low).map((lane, row) => (high[row] >>> 11) * 2 ** 32 + lane);
}

/** The distinct hashes of some rows, numbered in ascending order. */
export class Distinct {
  /** Each row's hash, as its number. */
  readonly ofRow: Uint32Array;
  /** These three have one entry for each distinct hash. */
  readonly firstRows: Uint32Array;
  readonly rowCounts: Uint32Array;
  readonly peopleCounts: Float64Array;
  private readonly sorted: Float64Array;

  constructor(hashes: Float64Array, people: People) {
    this.sorted = hashes.toSorted().filter((hash, i, sorted) => i === 0 || hash !== sorted[i - 1]);
    this.ofRow = indices(hashes.length).map((row) => this.find(hashes[row]));
    this.firstRows = new Uint32Array(this.sorted.length);
    this.rowCounts = new Uint32Array(this.sorted.length);
    for (let row = 0; row < hashes.length; row++) {
      if (this.rowCounts[this.ofRow[row]]++ === 0) this.firstRows[this.ofRow[row]] = row;
    }
    this.peopleCounts = peoplePerCode(this.ofRow, this.sorted.length, people);
  }

  /** The hash's number, or −1. */
  find(hash: number): number {
    const position = countAtMost(this.sorted, hash) - 1;
    return this.sorted[position] === hash ? position : -1;
  }
}
