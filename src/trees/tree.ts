import { indices } from '../math/arrays.js';
import type { BinnedColumn, BinShape } from './bins.js';

export const LEAF = -1;

/** A binary tree in preorder, so that it needs no pointers. Leaves are numbered in the same order. */
export interface Tree {
  /** The column that each node tests, or `LEAF`. */
  readonly nodes: Int32Array;
  /** For each test in turn, one bit for each bin of its column: set where the bin goes to the first child. */
  readonly sets: Int32Array;
}

/** The number of the leaf that each row reaches. */
export function leavesOf(tree: Tree, columns: readonly BinnedColumn[], rowCount: number): Int32Array {
  const leaves = new Int32Array(rowCount);
  const rows = indices(rowCount);
  const spare = new Uint32Array(rowCount);
  const ends = [rowCount];
  let start = 0;
  let offset = 0;
  let leaf = 0;
  for (const column of tree.nodes) {
    const end = ends[ends.length - 1];
    if (column === LEAF) {
      for (; start < end; start++) leaves[rows[start]] = leaf;
      leaf++;
      ends.pop();
    } else {
      ends.push(partition(rows, start, end, columns[column].bins, tree.sets, offset, spare));
      offset += setLength(columns[column]);
    }
  }
  return leaves;
}

export function leafCount(tree: Tree): number {
  return (tree.nodes.length + 1) / 2;
}

/** Whether arrays read from a file are one whole tree over these columns. */
export function isTree({ nodes, sets }: Tree, columns: readonly BinShape[]): boolean {
  let open = 1;
  let length = 0;
  for (const column of nodes) {
    if (open === 0 || column < LEAF || column >= columns.length) return false;
    open += column === LEAF ? -1 : 1;
    if (column !== LEAF) length += setLength(columns[column]);
  }
  return open === 0 && length === sets.length;
}

/** How many 32-bit words a set of the column's bins takes. */
export function setLength({ size }: BinShape): number {
  return (size + 31) >> 5;
}

/** Moves the rows whose bin is in the set to the front of the range, keeping their order, and returns where they end. */
export function partition(
  rows: Uint32Array,
  start: number,
  end: number,
  bins: Uint8Array,
  sets: Int32Array,
  offset: number,
  spare: Uint32Array,
): number {
  let first = start;
  let second = 0;
  // Writing to both sides avoids a branch that the processor cannot predict.
  for (let i = start; i < end; i++) {
    const row = rows[i];
    const bin = bins[row];
    const inside = (sets[offset + (bin >> 5)] >> bin) & 1;
    rows[first] = row;
    spare[second] = row;
    first += inside;
    second += 1 - inside;
  }
  for (let i = 0; i < second; i++) rows[first + i] = spare[i];
  return first;
}
