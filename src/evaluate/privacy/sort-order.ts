import { take } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { argsort } from '../../math/sorting.js';
import type { RankedCells, RankScale } from './ranked-cells.js';

/** How many people on each side of a row's place in a sort order are compared with it. */
const WINDOW = 2;
export const NEIGHBOURS = 2 * WINDOW;
/** Bounds the walk past the rows of one person. */
const LONGEST_WALK = 64;
/** A sort key takes one digit of each number at a time, of so many bits, so that slight noise seldom changes it. */
const DIGIT_BITS = 2;
const BASE = 2 ** DIGIT_BITS;
const MOST_DIGITS = 6;
/** With about so many keys for each row, few different rows share one. */
const KEYS_PER_ROW = 2 ** 12;

/** The real rows, sorted by their columns in a random order, so that similar rows are often adjacent. */
export class SortOrder {
  private readonly columns: Uint32Array;
  /** Moves the edges of each number's digits, so that no two orders part the same close values. */
  private readonly shifts: Float32Array;
  /** Room for the shifted ranks of one row's numbers, as shares. */
  private readonly positions: Float64Array;
  private readonly keys: Float64Array;
  private readonly rows: Uint32Array;
  /** The person of each of `rows`. */
  private readonly people: Int32Array;
  private readonly realPlaces: Uint32Array;
  /** Keys are whole numbers up to this. */
  private readonly keyCount: number;

  constructor(
    private readonly scale: RankScale,
    private readonly real: RankedCells,
    ids: Int32Array,
    random: Random,
  ) {
    const width = scale.totals.length;
    this.columns = random.choose(width);
    this.shifts = random.uniforms(width);
    this.positions = new Float64Array(width);
    this.keyCount = KEYS_PER_ROW * 2 ** Math.ceil(Math.log2(ids.length + 1));
    const keys = this.keysOf(real);
    this.rows = argsort(keys);
    this.keys = take(keys, this.rows);
    this.people = take(ids, this.rows);
    this.realPlaces = this.merge(keys, this.rows);
  }

  /** Where each row would be sorted: how many real keys are at most its own. */
  placesOf(cells: RankedCells): Uint32Array {
    if (cells === this.real) return this.realPlaces;
    const keys = this.keysOf(cells);
    return this.merge(keys, argsort(keys));
  }

  /**
   * Writes the nearest rows on both sides of a place, but for those of the person `self`, from `out[start]` on. Gives the
   * end of what it wrote.
   */
  addNeighbours(place: number, self: number, out: Uint32Array, start: number): number {
    const { rows, people } = this;
    let end = start;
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

  private merge(keys: Float64Array, ascending: Uint32Array): Uint32Array {
    const places = new Uint32Array(keys.length);
    for (let i = 0, place = 0; i < ascending.length; i++) {
      const key = keys[ascending[i]];
      while (place < this.keys.length && this.keys[place] <= key) place++;
      places[ascending[i]] = place;
    }
    return places;
  }

  private keysOf(cells: RankedCells): Float64Array {
    const keys = new Float64Array(cells.length / (2 * this.columns.length));
    for (let row = 0; row < keys.length; row++) keys[row] = this.keyOf(cells, row);
    return keys;
  }

  /** Arithmetic coding: each cell narrows the key by its share of the rows, so that a near-constant column costs little. */
  private keyOf(cells: RankedCells, row: number): number {
    const { columns, shifts, positions } = this;
    const { totals, numbers } = this.scale;
    let key = 0;
    let range = this.keyCount;
    let count = 0;
    for (let i = 0; i < columns.length && range > 1; i++) {
      const column = columns[i];
      const at = 2 * (row * columns.length + column);
      const start = cells[at] / totals[column];
      const share = (cells[at + 1] - cells[at]) / totals[column];
      if (numbers[column] > 0 && cells[at + 1] <= numbers[column] && share < 1 / BASE) {
        positions[count] = start + share / 2 + shifts[column];
        range /= BASE;
        key += range * digitOf(positions[count++], 0);
      } else {
        key += range * start;
        range *= share;
      }
    }
    for (let digit = 1; digit < MOST_DIGITS; digit++) {
      for (let i = 0; i < count && range > 1; i++) {
        range /= BASE;
        key += range * digitOf(positions[i], digit);
      }
    }
    return Math.floor(key);
  }
}

/** One digit after the point, counted from 0. */
function digitOf(position: number, digit: number): number {
  return (position * (BASE << (DIGIT_BITS * digit))) & (BASE - 1);
}
