import { argmax, countCodes, cumulative } from '../math/arrays.js';
import type { BinnedColumn } from './bins.js';

/**
 * What a tree is fitted to. Each row adds its weight to a node's first sum and its value to one of the others.
 * Boosting has one channel: Hessians and negative gradients. Gini impurity is the squared error of one-hot codes,
 * so it has one channel for each class.
 */
export interface Targets {
  readonly weights: Float64Array;
  readonly values: Float64Array;
  /** Needed with more than one channel. */
  readonly channels?: Int32Array;
}

/**
 * Sums of targets for every bin of every column, in one array: `width` numbers for the whole node, then as many for
 * each bin.
 */
export class Histograms {
  readonly width: number;
  /** Where each column's bins begin in a histogram. */
  readonly starts: Int32Array;
  /** Each column's commonest bin is never visited: its sums are what the other bins leave of the node's. */
  private readonly commonest: Int32Array;
  /** From `rowStarts[row]`, the histogram positions of the row's other cells. */
  private readonly cells: Int32Array;
  private readonly rowStarts: Int32Array;
  private readonly unused: Float64Array[] = [];

  constructor(columns: readonly BinnedColumn[], rowCount: number, channelCount: number) {
    const width = channelCount + 1;
    this.width = width;
    this.starts = Int32Array.from(cumulative(columns.map(({ size }) => size)), (slot) => (slot + 1) * width);
    this.commonest = Int32Array.from(columns, ({ bins, size }) => argmax(countCodes(bins, size)));
    const lengths = new Int32Array(rowCount);
    columns.forEach(({ bins }, column) => {
      const skipped = this.commonest[column];
      for (let row = 0; row < rowCount; row++) lengths[row] += Number(bins[row] !== skipped);
    });
    this.rowStarts = new Int32Array(cumulative(lengths));
    const cells = new Int32Array(this.rowStarts[rowCount]);
    const next = this.rowStarts.slice();
    columns.forEach(({ bins }, column) => {
      const skipped = this.commonest[column];
      const start = this.starts[column];
      for (let row = 0; row < rowCount; row++)
        if (bins[row] !== skipped) cells[next[row]++] = start + bins[row] * width;
    });
    this.cells = cells;
  }

  /** The histogram of `rows[start]` to `rows[end − 1]`. Hand it to `release` afterwards. */
  build(rows: Uint32Array, start: number, end: number, { weights, values, channels }: Targets): Float64Array {
    const { cells, rowStarts } = this;
    const sums = this.unused.pop() ?? new Float64Array(this.starts[this.starts.length - 1]);
    for (let i = start; i < end; i++) {
      const row = rows[i];
      const weight = weights[row];
      const value = values[row];
      const channel = channels === undefined ? 1 : channels[row] + 1;
      sums[0] += weight;
      sums[channel] += value;
      for (let cell = rowStarts[row], last = rowStarts[row + 1]; cell < last; cell = (cell + 1) | 0) {
        const at = cells[cell];
        sums[at] += weight;
        sums[(at + channel) | 0] += value;
      }
    }
    this.fillCommonest(sums);
    return sums;
  }

  /** Turns a parent's histogram into that of the sibling of `child`. */
  subtract(parent: Float64Array, child: Float64Array): Float64Array {
    const { width } = this;
    if (width === 2) for (let at = 0; at < child.length; at++) parent[at] -= child[at];
    else {
      for (let at = 0; at < child.length; at += width) {
        if (child[at] !== 0) for (let k = at; k < at + width; k++) parent[k] -= child[k];
      }
    }
    return parent;
  }

  release(sums: Float64Array): void {
    const { width } = this;
    // With many classes most bins of a small node are empty, and skipping them is far quicker than one fill.
    if (width <= 8) sums.fill(0);
    else for (let at = 0; at < sums.length; at += width) if (sums[at] !== 0) sums.fill(0, at, at + width);
    this.unused.push(sums);
  }

  private fillCommonest(sums: Float64Array): void {
    const { width, starts, commonest } = this;
    for (let column = 0; column < commonest.length; column++) {
      const start = starts[column];
      const end = starts[column + 1];
      for (let k = 0; k < width; k++) {
        if (sums[k] === 0 && width > 2) continue;
        let rest = sums[k];
        for (let at = start + k; at < end; at += width) rest -= sums[at];
        sums[start + commonest[column] * width + k] = rest;
      }
    }
  }
}
