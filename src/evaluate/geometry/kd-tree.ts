import { argmax, countCodes, cumulative, indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { argsort, sortByKey } from '../../math/sorting.js';
import { blocksOf, type Points, squaredGap, squaredNorm } from './points.js';

/** A node of a k-d tree, with the tightest box around its points. Leaves and branches share one shape, for speed. */
export class KdNode {
  readonly low: Float32Array;
  readonly high: Float32Array;
  /** A branch sends a point to `below` if it is at most `cut` along `axis`. */
  axis = 0;
  cut = Number.NaN;
  below: KdNode | undefined;
  above: KdNode | undefined;
  /** A leaf's number and rows. */
  id = -1;
  rows: Uint32Array = new Uint32Array();

  /** The box has only `axes`, along which the points vary most. Leaving the others out only loosens it. */
  constructor(readonly axes: Uint32Array) {
    this.low = new Float32Array(axes.length).fill(Infinity);
    this.high = new Float32Array(axes.length).fill(-Infinity);
  }
}

export interface KdTree {
  readonly root: KdNode;
  readonly leaves: readonly KdNode[];
  readonly squaredNorms: Float64Array;
}

// Leaves are large, so that comparing queries with one is a matrix product worth calling.
const LEAF_ROWS = 384;
const SAMPLED_PER_LEAF = 24;
const MAX_DEPTH = 48;
const BOX_AXES = 40;
const CACHE_ROWS = 512;

/** Splits are chosen on a sample, and every point is then assigned to its leaf. */
export function buildKdTree(points: Points): KdTree {
  const { count, width } = points;
  const sampled = new Random('cells').choose(count, Math.ceil((count * SAMPLED_PER_LEAF) / LEAF_ROWS));
  const sample = points.read(sampled);
  const leaves: KdNode[] = [];
  const { variances } = momentsOf(sample, indices(sampled.length), width);
  const axes = argsort(variances.map((variance) => -variance)).slice(0, BOX_AXES);

  const grow = (members: Uint32Array, depth: number): KdNode => {
    const node = new KdNode(axes);
    if (members.length > SAMPLED_PER_LEAF && depth < MAX_DEPTH) {
      const moments = momentsOf(sample, members, width);
      const axis = axes[argmax(take(moments.variances, axes))];
      const cut = moments.means[axis];
      const below = members.filter((row) => sample[row * width + axis] <= cut);
      const above = members.filter((row) => sample[row * width + axis] > cut);
      if (below.length > 0 && above.length > 0) {
        return Object.assign(node, { axis, cut, below: grow(below, depth + 1), above: grow(above, depth + 1) });
      }
    }
    node.id = leaves.push(node) - 1;
    return node;
  };
  const root = grow(indices(sampled.length), 0);

  const leafIds = new Uint32Array(count);
  const squaredNorms = new Float64Array(count);
  for (const { first, count: size, block } of blocksOf(points, CACHE_ROWS)) {
    for (let i = 0; i < size; i++) {
      const { id, low, high } = leafOf(root, block, i * width);
      for (let k = 0; k < axes.length; k++) {
        const value = block[i * width + axes[k]];
        if (value < low[k]) low[k] = value;
        if (value > high[k]) high[k] = value;
      }
      leafIds[first + i] = id;
      squaredNorms[first + i] = squaredNorm(block, i * width, width);
    }
  }
  for (const [id, rows] of groupRows(leafIds, leaves.length).entries()) leaves[id].rows = rows;
  enclose(root);
  return { root, leaves, squaredNorms };
}

export function leafOf(root: KdNode, coordinates: Float32Array, offset: number): KdNode {
  let node = root;
  while (node.below && node.above) node = coordinates[offset + node.axis] <= node.cut ? node.below : node.above;
  return node;
}

/** Those of the `candidates`, which are points in `block`, whose squared search radius reaches the node's box. */
export function within(
  { axes, low, high }: KdNode,
  block: Float32Array,
  width: number,
  candidates: Uint32Array,
  squaredRadii: Float64Array,
): Uint32Array {
  const near = new Uint32Array(candidates.length);
  let count = 0;
  for (let i = 0; i < candidates.length; i++) {
    const offset = candidates[i] * width;
    const limit = squaredRadii[candidates[i]];
    let total = 0;
    for (let k = 0; k < axes.length && total <= limit; k++)
      total += squaredGap(block[offset + axes[k]], low[k], high[k]);
    if (total <= limit) near[count++] = candidates[i];
  }
  return near.subarray(0, count);
}

/** For each key, the rows that have it. */
export function groupRows(keys: Uint32Array, keyCount: number): Uint32Array[] {
  const sorted = sortByKey(indices(keys.length), keys, keyCount);
  const starts = cumulative(countCodes(keys, keyCount));
  return Array.from({ length: keyCount }, (_, key) => sorted.subarray(starts[key], starts[key + 1]));
}

function momentsOf(sample: Float32Array, members: Uint32Array, width: number) {
  const sums = new Float64Array(width);
  const squares = new Float64Array(width);
  for (const row of members) {
    for (let axis = 0; axis < width; axis++) {
      const value = sample[row * width + axis];
      sums[axis] += value;
      squares[axis] += value * value;
    }
  }
  const means = sums.map((total) => total / members.length);
  return { means, variances: squares.map((total, axis) => total / members.length - means[axis] ** 2) };
}

function enclose(node: KdNode): void {
  const { below: left, above: right } = node;
  if (!left || !right) return;
  enclose(left);
  enclose(right);
  for (let axis = 0; axis < node.low.length; axis++) {
    node.low[axis] = Math.min(left.low[axis], right.low[axis]);
    node.high[axis] = Math.max(left.high[axis], right.high[axis]);
  }
}
