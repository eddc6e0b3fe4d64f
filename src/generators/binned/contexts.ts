import { mix32 } from '../../math/random.js';
import { MASKED } from '../shared/masking.js';
import { tokenOf } from './columns.js';
import { type Network, SCORE_GAIN } from './network.js';

/** Rows that look the same to the network, so that it need run only once for them. */
export interface Groups {
  /** One row of each group. */
  readonly leaders: Uint32Array;
  /** The group of each row that was asked about, in the order asked. */
  readonly groupOf: Uint32Array;
}

/** A block of partly revealed rows, with the first layer's sum for each kept up to date as cells change. */
export class Contexts {
  /** [rows, columns]. Change it through `set`. */
  readonly codes: Int32Array;
  private readonly columnCount: number;
  private readonly width: number;
  /** Two 32-bit hashes of each row's cells. At 64 bits, equal hashes mean equal rows. */
  private readonly hashes: Int32Array;
  private readonly sums: Float32Array;
  /** The codes that `sums` reflect. Only rows that lead a group are brought up to date. */
  private readonly summed: Int32Array;
  private readonly started: Uint8Array;
  private readonly slots: Int32Array;

  constructor(
    private readonly embedding: Embedding,
    readonly rows: number,
  ) {
    this.columnCount = embedding.changes.length;
    this.width = embedding.allMasked.length;
    this.codes = new Int32Array(rows * this.columnCount).fill(MASKED);
    this.summed = this.codes.slice();
    this.hashes = new Int32Array(2 * rows);
    this.sums = new Float32Array(rows * this.width);
    this.started = new Uint8Array(rows);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * rows)));
  }

  get(row: number, column: number): number {
    return this.codes[row * this.columnCount + column];
  }

  set(row: number, column: number, code: number): void {
    const cell = row * this.columnCount + column;
    const salt = Math.imul(column + 1, 0x9e3779b1);
    const before = mix32(salt + this.codes[cell]);
    const after = mix32(salt + code);
    this.hashes[2 * row] ^= before ^ after;
    this.hashes[2 * row + 1] += mix32(after + column) - mix32(before + column);
    this.codes[cell] = code;
  }

  group(rows: Uint32Array): Groups {
    const { hashes, slots } = this;
    const leaders = new Uint32Array(rows.length);
    const groupOf = new Uint32Array(rows.length);
    const mask = slots.length - 1;
    let count = 0;
    slots.fill(-1);
    for (let i = 0; i < rows.length; i++) {
      const first = hashes[2 * rows[i]];
      const second = hashes[2 * rows[i] + 1];
      let slot = first & mask;
      for (; slots[slot] >= 0; slot = (slot + 1) & mask) {
        const leader = leaders[slots[slot]];
        if (hashes[2 * leader] === first && hashes[2 * leader + 1] === second) break;
      }
      if (slots[slot] < 0) {
        slots[slot] = count;
        leaders[count++] = rows[i];
      }
      groupOf[i] = slots[slot];
    }
    return { leaders: leaders.subarray(0, count), groupOf };
  }

  /** Writes the first layer's sum for each of the rows. */
  embed(rows: Uint32Array, into: Float32Array): void {
    const { codes, summed, sums, width, columnCount } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (!this.started[row]) sums.set(this.embedding.allMasked, row * width);
      this.started[row] = 1;
      for (let column = 0, cell = row * columnCount; column < columnCount; column++, cell++) {
        if (codes[cell] === summed[cell]) continue;
        const changes = this.embedding.changes[column];
        if (summed[cell] !== MASKED) addRow(sums, row * width, changes, summed[cell] * width, width, -1);
        if (codes[cell] !== MASKED) addRow(sums, row * width, changes, codes[cell] * width, width, 1);
        summed[cell] = codes[cell];
      }
      into.set(sums.subarray(row * width, (row + 1) * width), i * width);
    }
  }
}

/** The first layer as look-up tables. */
export interface Embedding {
  readonly allMasked: Float32Array;
  /** For each column, [codes, width]: what revealing that code adds. */
  readonly changes: readonly Float32Array[];
}

export function embeddingOf({ columns, softmaxes, ordered, embedding, embeddingBias }: Network): Embedding {
  const width = embeddingBias.value.length;
  const allMasked = embeddingBias.value.slice();
  const changes = columns.map((column, index) => {
    const flag = (softmaxes.width + index) * width;
    const score = (softmaxes.width + columns.length + ordered.indexOf(index)) * width;
    addRow(allMasked, 0, embedding.value, flag, width, 1);
    const table = new Float32Array(column.scores.length * width);
    for (let code = 0; code < column.scores.length; code++) {
      addRow(table, code * width, embedding.value, (softmaxes.offsets[index] + tokenOf(code)) * width, width, 1);
      addRow(table, code * width, embedding.value, flag, width, -1);
      if (column.ordered) addRow(table, code * width, embedding.value, score, width, SCORE_GAIN * column.scores[code]);
    }
    return table;
  });
  return { allMasked, changes };
}

function addRow(
  target: Float32Array,
  to: number,
  source: Float32Array,
  from: number,
  width: number,
  factor: number,
): void {
  for (let i = 0; i < width; i++) target[to + i] += factor * source[from + i];
}
