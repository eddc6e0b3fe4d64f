import FlatQueue from 'flatqueue';
import { reportProgress, type TaskOptions } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import { sortByKey } from '../../math/sorting.js';
import { buildFineTree, NARROWING_SIZE, NODE, NODE_SIZE, placeOf } from './fine-tree.js';
import { blocksOf, type Points, type Search } from './points.js';
import { takeSparse, toSparse } from './sparse-points.js';

/** A query ends after this many steps, each one axis of a row or one face of a box, or after so many rows if that is more. */
const EFFORT = { steps: 24_000, fewestRows: 100 };
/** Covers the rounding in a sum of many gaps. */
const TOLERANCE = 1 + 1e-9;
/** The more queries are sorted together, the more of the tree each finds in the processor's cache. */
const BLOCK_VALUES = 2 ** 23;
const PROGRESS_ROWS = 1024;

/**
 * Visits the leaves of a k-d tree nearest first, up to a fixed effort (Beis and Lowe 1997), so time grows with the queries
 * and hardly with the rows. A row that is much nearer than the rest is found early. Only a query with very many rows about
 * equally near runs out of effort, and may then end with one that is slightly further than the nearest.
 */
export function boundedSearch(points: Points, task: TaskOptions): Search {
  const { width } = points;
  const sparse = toSparse(points);
  const tree = buildFineTree(sparse);
  const { rows, nodes, narrowings } = tree;
  const { starts, axes, values } = takeSparse(sparse, rows);
  const mostSteps = Math.max(EFFORT.steps, (EFFORT.fewestRows * values.length) / rows.length);
  const frontier = new FlatQueue<number>();

  /** The query's coordinates, and then the same negated. */
  const point = new Float64Array(2 * width);

  /** How much further, squared, one face of a box is from the point than that of the box's parent. */
  const furtherBy = (face: number) => {
    const value = point[narrowings[face] | 0];
    const beyondOwn = value - narrowings[face + 1];
    const beyondOuter = value - narrowings[face + 2];
    // x·(x + |x|) is 2x² beyond a face and 0 inside it, with no branch to mispredict.
    return (beyondOwn * (beyondOwn + Math.abs(beyondOwn)) - beyondOuter * (beyondOuter + Math.abs(beyondOuter))) / 2;
  };

  const searchOne = (query: number, radii: Float64Array, visit: Parameters<Search>[2]) => {
    let norm = 0;
    for (let axis = 0; axis < width; axis++) {
      norm += point[axis] * point[axis];
      point[width + axis] = -point[axis];
    }
    frontier.clear();
    frontier.push(0, 0);
    for (let steps = 0; frontier.length > 0 && steps < mostSteps;) {
      const limit = TOLERANCE * radii[query];
      let gap = frontier.peekValue() as number;
      let node = frontier.pop() as number;
      if (gap > limit) return;
      // A node is queued by the face of its parent's cut alone, since most are never taken out again.
      for (;;) {
        const end = nodes[node + NODE.endNarrowing];
        for (let face = nodes[node + NODE.firstNarrowing] + NARROWING_SIZE; face < end; face += NARROWING_SIZE) {
          gap += furtherBy(face);
          steps++;
        }
        const child = nodes[node + NODE.child];
        if (child === 0 || gap > limit) break;
        const first = gap + furtherBy(nodes[child + NODE.firstNarrowing]);
        const second = gap + furtherBy(nodes[child + NODE_SIZE + NODE.firstNarrowing]);
        steps += 2;
        const further = Math.max(first, second);
        if (further <= limit) frontier.push(first <= second ? child + NODE_SIZE : child, further);
        node = first <= second ? child : child + NODE_SIZE;
        gap = Math.min(first, second);
      }
      if (gap > limit) continue;
      // The effort counts from the first neighbour on, since one person's many rows may all be passed over before it.
      if (limit === Infinity) steps = 0;
      for (let place = nodes[node + NODE.start], last = nodes[node + NODE.end]; place < last; place++) {
        steps += starts[place + 1] - starts[place];
        // The query's other axes add what is left of its norm, which for an equal row is exactly 0.
        let squared = 0;
        let covered = 0;
        for (let at = starts[place], end = starts[place + 1]; at < end; at++) {
          const own = point[axes[at]];
          const difference = own - values[at];
          squared += difference * difference;
          covered += own * own;
        }
        squared += norm - covered;
        if (squared <= radii[query]) visit(query, rows[place], squared);
      }
    }
  };

  return async (queries, squaredRadius, visit) => {
    for (const { first, count, block } of blocksOf(queries, Math.ceil(BLOCK_VALUES / width))) {
      const places = indices(count).map((i) => placeOf(tree, block, i * width));
      for (const [done, i] of sortByKey(indices(count), places, rows.length).entries()) {
        if (done % PROGRESS_ROWS === 0) await reportProgress(task);
        for (let axis = 0; axis < width; axis++) point[axis] = block[i * width + axis];
        searchOne(first + i, squaredRadius, visit);
      }
    }
  };
}
