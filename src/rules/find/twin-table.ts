import { mix32 } from '../../math/random.js';
import { hasTooManyBreaches } from './evidence.js';
import { BLANK, type SampleColumn } from './search-sample.js';

const SLOTS = 1 << 15;
/** Pairs of rows that a screen wants, in all and for one key. */
const TWINS = { wanted: 48, each: 12 };

/** Finds twins: rows that agree in some columns. It is one hash table, which counting up its stamp empties. */
export class TwinTable {
  private readonly stamps = new Int32Array(SLOTS);
  private readonly lastRows = new Int32Array(SLOTS);
  private readonly uses = new Uint8Array(SLOTS);
  private stamp = 0;
  private slot = 0;

  /** A few twins, one after the other, and how many rows were read. Two rows agree with the chance `collision`. */
  twinsOf(key: readonly SampleColumn[], collision: number): { twins: number[]; rows: number } {
    const columns = this.start(key);
    // By the birthday problem, this is enough rows for four times as many as are wanted.
    const most = Math.min(columns[0].length, 150 + 2 * Math.sqrt((2 * TWINS.wanted) / collision));
    const twins: number[] = [];
    let row = 0;
    for (; row < most && twins.length < 2 * TWINS.wanted; row++) {
      const twin = this.twinOf(columns, row);
      if (twin < 0 || this.uses[this.slot] >= TWINS.each) continue;
      this.uses[this.slot]++;
      twins.push(twin, row);
    }
    return { twins, rows: row };
  }

  /** How many rows have an earlier twin, and how many of those differ from it in a column. */
  disagreement(key: readonly SampleColumn[], { codes }: SampleColumn, stopsEarly: boolean) {
    const columns = this.start(key);
    let [rows, breaches] = [0, 0];
    for (let row = 0; row < codes.length; row++) {
      const twin = codes[row] === BLANK ? -1 : this.twinOf(columns, row);
      if (twin < 0) continue;
      rows++;
      if (codes[twin] !== codes[row] && hasTooManyBreaches(rows, ++breaches / 2) && stopsEarly) break;
    }
    return { rows, breaches };
  }

  private start(key: readonly SampleColumn[]): Int32Array[] {
    this.stamp++;
    return key.map(({ codes }) => codes);
  }

  /** The last row so far with the same key, or −1. Keys that share a slot hide some twins, which a screen can afford. */
  private twinOf(columns: readonly Int32Array[], row: number): number {
    let hash = 0;
    for (let i = 0; i < columns.length; i++) {
      if (columns[i][row] === BLANK) return -1;
      hash = Math.imul(hash, 10_007) + columns[i][row];
    }
    const slot = mix32(hash) & (SLOTS - 1);
    const other = this.lastRows[slot];
    this.lastRows[slot] = row;
    this.slot = slot;
    if (this.stamps[slot] !== this.stamp) {
      this.stamps[slot] = this.stamp;
      this.uses[slot] = 0;
      return -1;
    }
    for (let i = 0; i < columns.length; i++) if (columns[i][other] !== columns[i][row]) return -1;
    return other;
  }
}
