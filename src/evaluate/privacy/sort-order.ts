import { take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { countAtMost } from '../../math/sorting.js';
import type { RankedCells, RankScale } from './ranked-cells.js';

/** How many people on each side of a row's place in a sort order are compared with it. */
const WINDOW = 2;
export const NEIGHBOURS = 2 * WINDOW;
/** Bounds the walk past the rows of one person. */
const LONGEST_WALK = 64;
/** A sort key takes one digit of each number at a time, in this base, so that slight noise seldom changes it. */
const BASE = 4;
const MOST_DIGITS = 6;

/** The real rows, sorted by their columns in a random order, so that similar rows are often adjacent. */
export class SortOrder {
  private readonly columns: Uint32Array;
  /** Moves the edges of each number's digits, so that no two orders part the same close values. */
  private readonly shifts: Float32Array;
  private readonly keys: Float64Array;
  private readonly rows: Uint32Array;
  /** Where each bucket of keys starts. Keys are about evenly spread, so this spares most of a binary search. */
  private readonly starts: Uint32Array;
  private readonly bucketWidth: number;
  /** For each real row, how many keys are at most its own. */
  private readonly places: Uint32Array;
  /** The person of each of `rows`. */
  private readonly people: Int32Array;
  /** Keys are whole numbers below this, which leaves room in a double for the row's number while sorting. */
  private readonly keyCount: number;

  constructor(
    private readonly scale: RankScale,
    private readonly real: RankedCells,
    ids: Int32Array,
    random: Random,
  ) {
    const width = scale.totals.length;
    const count = real.length / (2 * width);
    const slots = 2 ** Math.ceil(Math.log2(count + 1));
    this.columns = random.choose(width);
    this.shifts = random.uniforms(width);
    this.keyCount = Math.min(2 ** 52 / slots, 2 ** 12 * slots);
    const packed = new Float64Array(count);
    for (let row = 0; row < count; row++) packed[row] = this.keyOf(real, row) * slots + row;
    this.keys = packed.sort();
    this.rows = new Uint32Array(count);
    for (let place = 0; place < count; place++) {
      const key = Math.floor(packed[place] / slots);
      this.rows[place] = packed[place] - key * slots;
      this.keys[place] = key;
    }
    this.people = take(ids, this.rows);
    this.bucketWidth = this.keyCount / slots;
    this.starts = new Uint32Array(slots + 2).fill(count);
    for (let place = 0, bucket = 0; place < count; place++)
      while (bucket * this.bucketWidth <= this.keys[place]) this.starts[bucket++] = place;
    this.places = new Uint32Array(count);
    for (let place = count - 1, end = count; place >= 0; place--) {
      if (this.keys[place] !== this.keys[end - 1]) end = place + 1;
      this.places[this.rows[place]] = end;
    }
  }

  /**
   * Writes the nearest rows on both sides of where a row would be sorted, but for those of the person `self`, from
   * `out[start]` on. Gives the end of what it wrote.
   */
  addNeighbours(cells: RankedCells, row: number, self: number, out: Uint32Array, start: number): number {
    const { rows, people } = this;
    let end = start;
    const place = cells === this.real ? this.places[row] : this.placeOf(this.keyOf(cells, row));
    for (let step = -1; step <= 1; step += 2) {
      let at = step < 0 ? place - 1 : place;
      for (let walked = 0, found = 0, last = self; walked < LONGEST_WALK && found < WINDOW; walked++, at += step) {
        if (at < 0 || at >= rows.length) break;
        const person = people[at];
        if (person === self || person === last) continue;
        out[end++] = rows[at];
        last = person;
        found++;
      }
    }
    return end;
  }

  private placeOf(key: number): number {
    const bucket = Math.floor(key / this.bucketWidth);
    return countAtMost(this.keys, key, this.starts[bucket], this.starts[bucket + 1]);
  }

  /** Arithmetic coding: each cell narrows the key by its share of the rows, so that a near-constant column costs little. */
  private keyOf(cells: RankedCells, row: number): number {
    const { columns, shifts } = this;
    const { totals, numbers } = this.scale;
    let key = 0;
    let range = this.keyCount;
    for (let digit = 0, bins = BASE; digit < MOST_DIGITS && range > 1; digit++, bins *= BASE) {
      for (let i = 0; i < columns.length && range > 1; i++) {
        const column = columns[i];
        const at = 2 * (row * columns.length + column);
        const start = cells[at] / totals[column];
        const share = (cells[at + 1] - cells[at]) / totals[column];
        if (numbers[column] > 0 && cells[at + 1] <= numbers[column] && share < 1 / BASE) {
          range /= BASE;
          key += range * (Math.floor((start + share / 2 + shifts[column]) * bins) % BASE);
        } else if (digit === 0) {
          key += range * start;
          range *= share;
        }
      }
    }
    return Math.floor(key);
  }
}
