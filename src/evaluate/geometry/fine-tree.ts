import { argmax, indices } from '../../math/arrays.js';
import { coordinateOf, type SparsePoints } from './sparse-points.js';

/** A k-d tree with leaves of a few rows, in flat arrays. The root is 0. */
export interface FineTree {
  /** The rows, leaf by leaf. */
  readonly rows: Uint32Array;
  /** `NODE_SIZE` numbers for each node, by the offsets in `NODE`. */
  readonly nodes: Int32Array;
  /**
   * For each face of a node's box that lies inside its parent's: the axis, then both boxes' faces. A low face counts as a
   * high one of the negated coordinates, whose axes are numbered from `width` on. The face of the parent's cut comes first.
   */
  readonly narrowings: Float32Array;
  /** For each node, the most that its first child takes along its `axis`. */
  readonly cuts: Float64Array;
}

/** A branch's children are `child` and the next node. A leaf has no `child`, and holds `rows` from `start` to `end`. */
export const NODE = { child: 0, axis: 1, start: 2, end: 3, firstNarrowing: 4, endNarrowing: 5 } as const;
export const NODE_SIZE = 6;
export const NARROWING_SIZE = 3;

const LEAF_ROWS = 16;
const SAMPLED_ROWS = 64;
const MAX_DEPTH = 96;
/** Where a box narrows on more axes than this, only those that keep under `share` of their range are worth their time. */
const NARROWED = { axes: 16, share: 0.5 };

export function buildFineTree(points: SparsePoints): FineTree {
  const { width } = points;
  const rows = indices(points.starts.length - 1);
  const nodes = new Array<number>(NODE_SIZE).fill(0);
  const cuts = [0];
  const narrowings: number[] = [];

  const addNarrowings = (node: number, own: readonly number[], outer: readonly number[], splitAxis: number) => {
    const kept = (axis: number) => (own[width + axis] - own[axis]) / (outer[width + axis] - outer[axis]);
    let axes: number[] = [];
    for (let axis = 0; axis < width; axis++) if (axis !== splitAxis && kept(axis) < 1) axes.push(axis);
    if (axes.length >= NARROWED.axes) axes = axes.filter((axis) => kept(axis) < NARROWED.share);
    nodes[node + NODE.firstNarrowing] = narrowings.length;
    for (const axis of [splitAxis, ...axes]) {
      if (own[width + axis] < outer[width + axis]) narrowings.push(axis, own[width + axis], outer[width + axis]);
      if (own[axis] > outer[axis]) narrowings.push(width + axis, -own[axis], -outer[axis]);
    }
    nodes[node + NODE.endNarrowing] = narrowings.length;
  };

  /** Gives the tightest box around the node's rows: the low ends, then the high ones. */
  const grow = (node: number, start: number, end: number, depth: number): number[] => {
    const members = rows.subarray(start, end);
    nodes[node + NODE.start] = start;
    nodes[node + NODE.end] = end;
    const split = members.length > LEAF_ROWS && depth < MAX_DEPTH && partition(points, members);
    if (!split || split.below === 0 || split.below === members.length) return boxOf(points, members);

    const child = nodes.length;
    nodes[node + NODE.child] = child;
    nodes[node + NODE.axis] = split.axis;
    cuts[node / NODE_SIZE] = split.cut;
    for (let i = 0; i < 2 * NODE_SIZE; i++) nodes.push(0);
    cuts.push(0, 0);
    const below = grow(child, start, start + split.below, depth + 1);
    const above = grow(child + NODE_SIZE, start + split.below, end, depth + 1);
    const box = below.slice();
    for (let low = 0, high = width; low < width; low++, high++) {
      if (above[low] < box[low]) box[low] = above[low];
      if (above[high] > box[high]) box[high] = above[high];
    }
    addNarrowings(child, below, box, split.axis);
    addNarrowings(child + NODE_SIZE, above, box, split.axis);
    return box;
  };
  grow(0, 0, rows.length, 0);
  return { rows, nodes: new Int32Array(nodes), cuts: new Float64Array(cuts), narrowings: new Float32Array(narrowings) };
}

/** Where in the tree's `rows` the leaf starts that the point at `block[offset]` falls in. */
export function placeOf({ nodes, cuts }: FineTree, block: Float32Array, offset: number): number {
  let node = 0;
  while (nodes[node + NODE.child] > 0) {
    const isAbove = block[offset + nodes[node + NODE.axis]] > cuts[node / NODE_SIZE];
    node = nodes[node + NODE.child] + (isAbove ? NODE_SIZE : 0);
  }
  return nodes[node + NODE.start];
}

/** Cuts at the mean of the axis that varies most, and moves the rows below it to the front. */
function partition(points: SparsePoints, rows: Uint32Array): { axis: number; cut: number; below: number } {
  const { width, starts, axes, values } = points;
  const [means, variances] = [new Array<number>(width).fill(0), new Array<number>(width).fill(0)];
  const sampled = Math.min(SAMPLED_ROWS, rows.length);
  for (let i = 0; i < sampled; i++) {
    const row = rows[Math.floor((i * rows.length) / sampled)];
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      means[axes[at]] += values[at] / sampled;
      variances[axes[at]] += values[at] ** 2 / sampled;
    }
  }
  for (let axis = 0; axis < width; axis++) variances[axis] -= means[axis] ** 2;
  const axis = argmax(variances);
  let below = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (coordinateOf(points, row, axis) > means[axis]) continue;
    rows[i] = rows[below];
    rows[below++] = row;
  }
  return { axis, cut: means[axis], below };
}

function boxOf({ width, starts, axes, values }: SparsePoints, rows: Uint32Array): number[] {
  const box = new Array<number>(2 * width).fill(Infinity, 0, width).fill(-Infinity, width);
  const holders = new Array<number>(width).fill(0);
  const include = (axis: number, value: number) => {
    box[axis] = Math.min(box[axis], value);
    box[width + axis] = Math.max(box[width + axis], value);
  };
  for (const row of rows) {
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      include(axes[at], values[at]);
      holders[axes[at]]++;
    }
  }
  for (let axis = 0; axis < width; axis++) if (holders[axis] < rows.length) include(axis, 0);
  return box;
}
