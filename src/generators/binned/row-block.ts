import { cumulative } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { MASKED } from '../shared/masking.js';
import { tokenOf } from './columns.js';
import type { Network } from './network.js';

const NONE = -1;
const SEVERAL = -2;

/** Rows that look the same to the network, so that it need run only once for them. */
interface Groups {
  /** One row of each group. */
  readonly representatives: Uint32Array;
  /** The group of each row that was asked about, in the order asked. */
  readonly groupOf: Uint32Array;
}

/** A block of partly revealed rows, with the first layer's sum for each kept up to date as cells change. */
export class RowBlock {
  /** [columns, rows], since most loops read a few columns of every row. Change it through `set`. */
  readonly codes: Int32Array;
  private readonly columnCount: number;
  /** In pairs of numbers, as are all places in `sums`. */
  private readonly width: number;
  /** Two 32-bit hashes of each row's cells. At 64 bits, equal hashes mean equal rows. */
  private readonly hashes: Int32Array;
  private readonly sums: BigInt64Array;
  /** The codes that `sums` reflect. Only rows that represent a group are brought up to date. */
  private readonly summed: Int32Array;
  /** For each row, the one column in which `summed` is out of date, or else `NONE` or `SEVERAL`. */
  private readonly changed: Int32Array;
  private readonly started: Uint8Array;
  /** For each row, the last other row that stood for it. */
  private readonly twins: Int32Array;
  private readonly slots: Int32Array;
  private readonly added: Int32Array;
  private scratch = new Float32Array();

  constructor(
    private readonly embedding: Embedding,
    readonly rows: number,
  ) {
    this.columnCount = embedding.starts.length - 1;
    this.width = embedding.allMasked.length;
    this.codes = new Int32Array(rows * this.columnCount).fill(MASKED);
    this.summed = this.codes.slice();
    this.hashes = new Int32Array(2 * rows);
    this.sums = new BigInt64Array(rows * this.width);
    this.changed = new Int32Array(rows).fill(SEVERAL);
    this.started = new Uint8Array(rows);
    this.twins = new Int32Array(rows).fill(NONE);
    this.added = new Int32Array(this.columnCount);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * rows)));
  }

  /** Masks every cell again. Fresh memory is slow to map, and sets off garbage collections. */
  clear(): this {
    this.codes.fill(MASKED);
    this.summed.fill(MASKED);
    this.hashes.fill(0);
    this.changed.fill(SEVERAL);
    this.twins.fill(NONE);
    this.started.fill(0);
    return this;
  }

  /** Memory for a prediction, which the next one gets too. */
  room(length: number): Float32Array {
    if (this.scratch.length < length) this.scratch = new Float32Array(length);
    return this.scratch.subarray(0, length);
  }

  get(row: number, column: number): number {
    return this.codes[column * this.rows + row];
  }

  set(row: number, column: number, code: number): void {
    const cell = column * this.rows + row;
    const salt = Math.imul(column + 1, 0x9e3779b1);
    const before = mix32(salt + this.codes[cell]);
    const after = mix32(salt + code);
    this.hashes[2 * row] ^= before ^ after;
    this.hashes[2 * row + 1] += mix32(after + column) - mix32(before + column);
    this.codes[cell] = code;
    this.changed[row] = this.changed[row] === NONE ? column : SEVERAL;
  }

  /** A view, which changes with the block. */
  column(column: number): Int32Array {
    return this.codes.subarray(column * this.rows, (column + 1) * this.rows);
  }

  setAll(rows: Uint32Array, column: number, codes: Int32Array): void {
    for (let i = 0; i < rows.length; i++) this.set(rows[i], column, codes[i]);
  }

  mask(rows: Uint32Array, column: number): void {
    for (let i = 0; i < rows.length; i++) if (this.get(rows[i], column) !== MASKED) this.set(rows[i], column, MASKED);
  }

  group(rows: Uint32Array): Groups {
    const { hashes, slots, twins } = this;
    const representatives = new Uint32Array(rows.length);
    const groupOf = new Uint32Array(rows.length);
    const mask = slots.length - 1;
    let count = 0;
    slots.fill(-1);
    for (let i = 0; i < rows.length; i++) {
      const first = hashes[2 * rows[i]];
      const second = hashes[2 * rows[i] + 1];
      let slot = first & mask;
      for (; slots[slot] >= 0; slot = (slot + 1) & mask) {
        const representative = representatives[slots[slot]];
        if (hashes[2 * representative] === first && hashes[2 * representative + 1] === second) break;
      }
      if (slots[slot] < 0) {
        slots[slot] = count;
        representatives[count++] = rows[i];
      } else twins[rows[i]] = representatives[slots[slot]];
      groupOf[i] = slots[slot];
    }
    return { representatives: representatives.subarray(0, count), groupOf };
  }

  /** The first layer's sum for each of the `rows`, in the embedding's units. It may be put into `buffer`. */
  embed(rows: Uint32Array, buffer: BigInt64Array): Int32Array {
    const { sums, width } = this;
    let areAdjacent = true;
    for (let i = 0; i < rows.length; i++) {
      this.update(rows[i]);
      areAdjacent &&= rows[i] === rows[0] + i;
    }
    if (areAdjacent) return new Int32Array(sums.buffer, 8 * rows[0] * width, 2 * rows.length * width);
    for (let i = 0; i < rows.length; i++) buffer.set(sums.subarray(rows[i] * width, (rows[i] + 1) * width), i * width);
    return new Int32Array(buffer.buffer, 0, 2 * rows.length * width);
  }

  private update(row: number): void {
    const { codes, summed, sums, width, columnCount, rows, added } = this;
    const { changes, starts } = this.embedding;
    if (!this.started[row]) this.start(row);
    let count = 0;
    const first = Math.max(this.changed[row], 0);
    const end = this.changed[row] === SEVERAL ? columnCount : this.changed[row] + 1;
    this.changed[row] = NONE;
    for (let column = first, cell = first * rows + row; column < end; column++, cell += rows) {
      if (codes[cell] === summed[cell]) continue;
      if (summed[cell] !== MASKED)
        subtractRow(sums, row * width, changes, starts[column] + summed[cell] * width, width);
      if (codes[cell] !== MASKED) added[count++] = starts[column] + codes[cell] * width;
      summed[cell] = codes[cell];
    }
    addRows(sums, row * width, changes, added, count, width);
  }

  /** A row that has just left a group is a cell or two away from the row that stood for it. */
  private start(row: number): void {
    const { sums, summed, width, rows } = this;
    const twin = this.twins[row];
    if (twin !== NONE && this.started[twin]) {
      sums.copyWithin(row * width, twin * width, (twin + 1) * width);
      for (let first = 0; first < summed.length; first += rows) summed[first + row] = summed[first + twin];
    } else sums.set(this.embedding.allMasked, row * width);
    this.started[row] = 1;
  }
}

/**
 * The first layer as look-up tables of 32-bit whole numbers, which add up to the same in any order. They are held in
 * pairs, so that one addition serves two. A carry into the second adds one unit for a column at most, as rounding does.
 */
interface Embedding {
  /** What 1 stands for. */
  readonly unit: number;
  readonly allMasked: BigInt64Array;
  /** [codes, pairs] for one column after another: what revealing that code adds. */
  readonly changes: BigInt64Array;
  readonly starts: Int32Array;
}

export function embeddingOf({ layout, embedding: { value: weights }, embeddingBias }: Network): Embedding {
  const width = embeddingBias.value.length;
  const pairs = Math.ceil(width / 2);
  const allMasked = new Float32Array(2 * pairs);
  allMasked.set(embeddingBias.value);
  const starts = Int32Array.from(cumulative(layout.columns.map(({ scores }) => scores.length * pairs)));
  const changes = new Float32Array(2 * starts[layout.columns.length]);
  let largestSum = 0;
  for (const [index, { scores, ordered }] of layout.columns.entries()) {
    const [flag, score] = [layout.flags[index] * width, layout.scores[index] * width];
    for (let i = 0; i < width; i++) allMasked[i] += weights[flag + i];
    let largest = 0;
    for (let code = 0; code < scores.length; code++) {
      const token = (layout.tokens[index] + tokenOf(code)) * width;
      const input = layout.scoreInput(index, code);
      for (let i = 0, at = 2 * (starts[index] + code * pairs); i < width; i++, at++) {
        changes[at] = weights[token + i] - weights[flag + i] + (ordered ? input * weights[score + i] : 0);
        largest = Math.max(largest, Math.abs(changes[at]));
      }
    }
    largestSum += largest;
  }
  const unit = (largestSum + Math.max(...allMasked.map(Math.abs))) / 2 ** 30 || 1;
  return { unit, allMasked: inUnits(allMasked, unit), changes: inUnits(changes, unit), starts };
}

/** Reuses the memory of `values`. */
function inUnits(values: Float32Array, unit: number): BigInt64Array {
  const whole = new Int32Array(values.buffer);
  for (let i = 0; i < values.length; i++) whole[i] = Math.round(values[i] / unit);
  return new BigInt64Array(values.buffer);
}

/** Adds the rows of `source` that start at the first `count` of `starts`. Four at a time is twice as fast, as for a context. */
function addRows(
  target: BigInt64Array,
  to: number,
  source: BigInt64Array,
  starts: Int32Array,
  count: number,
  width: number,
) {
  let next = 0;
  for (; next + 4 <= count; next += 4) {
    const [a, b, c, d] = [starts[next], starts[next + 1], starts[next + 2], starts[next + 3]];
    for (let i = 0; i < width; i++) target[to + i] += source[a + i] + source[b + i] + source[c + i] + source[d + i];
  }
  for (; next < count; next++) addRow(target, to, source, starts[next], width);
}

function addRow(target: BigInt64Array, to: number, source: BigInt64Array, from: number, width: number): void {
  const end = to + width;
  for (; to + 4 <= end; to += 4, from += 4) {
    target[to] += source[from];
    target[to + 1] += source[from + 1];
    target[to + 2] += source[from + 2];
    target[to + 3] += source[from + 3];
  }
  while (to < end) target[to++] += source[from++];
}

function subtractRow(target: BigInt64Array, to: number, source: BigInt64Array, from: number, width: number): void {
  for (let i = 0; i < width; i++) target[to + i] -= source[from + i];
}
