import { indices } from '../math/arrays.js';
import type { BinnedColumn } from './bins.js';
import { Histograms, type Targets } from './histograms.js';
import { SplitFinder, type SplitLimits } from './splits.js';
import { LEAF, partition, type Tree } from './tree.js';

export interface TreeLimits extends SplitLimits {
  readonly maxDepth: number;
}

export interface GrownTree {
  readonly tree: Tree;
  /** The leaf of each training row. */
  readonly leaves: Int32Array;
  /** The gain of each column's splits. */
  readonly gains: Float64Array;
}

/** Grows any number of trees over the same rows. */
export class Grower {
  private readonly histograms: Histograms;
  private readonly finder: SplitFinder;
  private readonly allRows: Uint32Array;
  private readonly rows: Uint32Array;
  private readonly spare: Uint32Array;

  constructor(
    private readonly columns: readonly BinnedColumn[],
    rowCount: number,
    private readonly limits: TreeLimits,
    channelCount = 1,
  ) {
    this.histograms = new Histograms(columns, rowCount, channelCount);
    this.finder = new SplitFinder(columns, this.histograms.starts, this.histograms.width, limits);
    this.allRows = indices(rowCount);
    this.rows = new Uint32Array(rowCount);
    this.spare = new Uint32Array(rowCount);
  }

  grow(targets: Targets): GrownTree {
    const { columns, histograms, limits, rows } = this;
    const nodes: number[] = [];
    const sets: number[] = [];
    const leaves = new Int32Array(rows.length);
    const gains = new Float64Array(columns.length);
    let leaf = 0;

    const visit = (start: number, end: number, depth: number, sums: Float64Array | undefined): void => {
      const split = sums && sums[0] >= 2 * limits.minWeight ? this.finder.find(sums) : undefined;
      if (!sums || !split) {
        if (sums) histograms.release(sums);
        nodes.push(LEAF);
        label(leaves, rows, start, end, leaf++);
        return;
      }
      nodes.push(split.column);
      for (let i = 0; i < split.set.length; i++) sets.push(split.set[i]);
      gains[split.column] += split.gain;
      const middle = partition(rows, start, end, columns[split.column].bins, split.set, 0, this.spare);
      let first: Float64Array | undefined;
      let second: Float64Array | undefined;
      // Only the child with fewer rows is counted; its sibling is the parent less that.
      if (depth + 1 >= limits.maxDepth) histograms.release(sums);
      else if (middle - start <= end - middle) {
        first = histograms.build(rows, start, middle, targets);
        second = histograms.subtract(sums, first);
      } else {
        second = histograms.build(rows, middle, end, targets);
        first = histograms.subtract(sums, second);
      }
      visit(start, middle, depth + 1, first);
      visit(middle, end, depth + 1, second);
    };

    rows.set(this.allRows);
    visit(0, rows.length, 0, histograms.build(rows, 0, rows.length, targets));
    return { tree: { nodes: new Int32Array(nodes), sets: new Int32Array(sets) }, leaves, gains };
  }
}

function label(leaves: Int32Array, rows: Uint32Array, start: number, end: number, leaf: number): void {
  for (let i = start; i < end; i++) leaves[rows[i]] = leaf;
}
