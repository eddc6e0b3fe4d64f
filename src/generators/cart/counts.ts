import { z } from 'zod';
import { int32Shape } from '../../base/array-shapes.js';
import { countCodes, cumulative, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import { Crowd, kindsOf, type People } from '../../schema/people/people.js';
import type { BinShape } from '../../trees/bins.js';
import type { GrownTree } from '../../trees/grower.js';
import { isTree, LEAF, leafCount, setLength, type Tree } from '../../trees/tree.js';

/** In place of a bin: the rows that a node hands to its parent. */
const HANDED_UP = 0;

/** A tree whose nodes count the bins of their rows. */
export interface CountedTree extends Tree {
  /** Node by node, children before their parent: where its entries in `bins` and `counts` end. */
  readonly ends: Int32Array;
  readonly bins: Uint8Array;
  readonly counts: Int32Array;
}

export const countedTreeShape = z.object({
  nodes: int32Shape,
  sets: int32Shape,
  ends: int32Shape,
  bins: z.instanceof(Uint8Array),
  counts: int32Shape,
});

/**
 * Counts each leaf's bins, but only those that five people share. Were the others kept, every training row would leave
 * its own trace from tree to tree, and could be followed. They are handed up until they are five, or reach the root,
 * which keeps each bin's overall share. Branches that are left with nothing of their own are pruned.
 */
export function countBins(
  { tree, leaves }: GrownTree,
  predictors: readonly BinShape[],
  response: Uint8Array,
  people: People,
): CountedTree {
  const rowsByLeaf = sortByKey(indices(leaves.length), leaves, leafCount(tree));
  const leafStarts = cumulative(countCodes(leaves, leafCount(tree)));
  const [nodes, sets, ends, bins, counts]: number[][] = [[], [], [], [], []];
  const kinds = kindsOf(people);
  const next = { node: 0, set: 0, leaf: 0 };

  const visitChildren = (column: number): number[] => {
    const lists = [nodes, sets, ends, bins, counts];
    const lengths = lists.map((list) => list.length);
    const firstRow = leafStarts[next.leaf];
    nodes.push(column);
    for (let word = setLength(predictors[column]); word > 0; word--) sets.push(tree.sets[next.set++]);
    const rows = visit().concat(visit());
    if (rows.length === leafStarts[next.leaf] - firstRow) {
      for (const [index, list] of lists.entries()) list.length = lengths[index];
      nodes.push(LEAF);
    }
    return rows;
  };
  const visitLeaf = (): number[] => {
    nodes.push(LEAF);
    return Array.from(rowsByLeaf.subarray(leafStarts[next.leaf], leafStarts[++next.leaf]));
  };
  /** Gives the rows that the node hands up. */
  const visit = (): number[] => {
    const isRoot = next.node === 0;
    const column = tree.nodes[next.node++];
    const handedUp: number[] = [];
    for (const [bin, rows] of groupByBin(column === LEAF ? visitLeaf() : visitChildren(column), response)) {
      if (isRoot || new Crowd(kinds).reaches(rows)) {
        bins.push(bin);
        counts.push(rows.length);
      } else for (const row of rows) handedUp.push(row);
    }
    if (handedUp.length > 0) {
      bins.push(HANDED_UP);
      counts.push(handedUp.length);
    }
    ends.push(bins.length);
    return handedUp;
  };

  visit();
  return {
    nodes: Int32Array.from(nodes),
    sets: Int32Array.from(sets),
    ends: Int32Array.from(ends),
    bins: Uint8Array.from(bins),
    counts: Int32Array.from(counts),
  };
}

/** Makes the function that draws a bin for a row in a given leaf. Throws if a saved tree is not sound. */
export function binDrawer(
  tree: CountedTree,
  predictors: readonly BinShape[],
  response: BinShape,
): (leaf: number, random: Random) => number {
  const { nodes, ends, bins, counts } = tree;
  const unsound = new RangeError('A tree does not match its columns');
  if (!isTree(tree, predictors) || ends.length !== nodes.length || counts.length !== bins.length) throw unsound;
  const starts = Int32Array.from(ends, (_, node) => ends[node - 1] ?? 0);
  const { parents, leafNodes } = links(nodes);
  const canDraw = (node: number) => node >= 0 && starts[node] < ends[node];
  const leadsToBin = (node: number) =>
    starts[node] <= ends[node] &&
    (canDraw(parents[node]) || !bins.subarray(starts[node], ends[node]).includes(HANDED_UP));
  const inRange = bins.every((bin, entry) => bin < response.size && counts[entry] > 0) && ends.at(-1) === bins.length;
  if (!inRange || !leafNodes.every(canDraw) || !indices(nodes.length).every(leadsToBin)) throw unsound;

  return (leaf, random) => {
    for (let node = leafNodes[leaf]; ; node = parents[node]) {
      const bin = bins[starts[node] + random.weighted(counts, starts[node], ends[node] - starts[node])];
      if (bin !== HANDED_UP) return bin;
    }
  };
}

/** Each node's parent (−1 for the root) and each leaf's node, in the numbering of `ends`. */
function links(nodes: Int32Array): { parents: Int32Array; leafNodes: number[] } {
  const parents = new Int32Array(nodes.length).fill(-1);
  const leafNodes: number[] = [];
  const waiting: number[][] = [];
  let finished = 0;
  for (const column of nodes) {
    if (column !== LEAF) {
      waiting.push([]);
      continue;
    }
    leafNodes.push(finished);
    while (waiting.at(-1)?.push(finished++) === 2) for (const child of waiting.pop() ?? []) parents[child] = finished;
  }
  return { parents, leafNodes };
}

/** In ascending order of bins, so that nothing tells the order of the rows. */
function groupByBin(rows: readonly number[], response: Uint8Array): [bin: number, rows: number[]][] {
  const groups = new Map<number, number[]>();
  for (const row of rows) {
    const group = groups.get(response[row]);
    if (group) group.push(row);
    else groups.set(response[row], [row]);
  }
  return [...groups].sort(([a], [b]) => a - b);
}
