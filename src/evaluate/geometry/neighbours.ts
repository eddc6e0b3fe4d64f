import { reportProgress, type TaskOptions } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { input } from '../../nn/tensor.js';
import { buildKdTree, groupRows, type KdNode, type KdTree, leafOf, within } from './kd-tree.js';
import { blocksOf, type Points, type SquaredDistance, squaredEuclidean, squaredNorm, storedPoints } from './points.js';

/** Rules a row out as a neighbour of a query, such as the query itself. */
export type Skip = (query: number, row: number) => boolean;

/** One entry for each query. A query with no neighbour has an infinite distance. */
export interface Closest {
  readonly rows: Uint32Array;
  readonly distances: Float64Array;
  /** The total weight of all the rows at that distance. */
  readonly ties: Float64Array;
}

export interface Radii {
  readonly first: Float64Array;
  readonly kth: Float64Array;
}

/** How many neighbours make a neighbourhood. */
export const K = 5;

const TILE = 512;
const CACHED_VALUES = 2 ** 24;
// Covers the rounding of a float32 product, as a share of the two squared norms.
const ROUNDING_TOLERANCE = 2e-5;

/**
 * Exact neighbour search. A k-d tree rules out distant leaves; within a leaf, one matrix product screens all pairs,
 * and those that pass are measured directly. So no result depends on rounding in the product, or on the device.
 */
export class NeighbourIndex {
  private readonly tree: KdTree;
  /** Tiles' coordinates by their first row, for as many tiles as fit. */
  private readonly cache = new Map<number, Float32Array>();
  private cachedValues = 0;

  /** `measure` must never be less than the Euclidean distance, which does the screening. */
  constructor(
    readonly points: Points,
    private readonly task: TaskOptions,
    private readonly measure: SquaredDistance = squaredEuclidean,
  ) {
    this.tree = buildKdTree(points);
  }

  async closest(
    queries: Points,
    { skip, weights }: { skip?: Skip; weights?: ArrayLike<number> } = {},
  ): Promise<Closest> {
    const rows = new Uint32Array(queries.count);
    const ties = new Float64Array(queries.count);
    const squaredRadius = new Float64Array(queries.count).fill(Infinity);
    await this.search(queries, squaredRadius, (query, row, squared) => {
      if (skip?.(query, row)) return;
      if (squared < squaredRadius[query]) {
        squaredRadius[query] = squared;
        rows[query] = row;
        ties[query] = 0;
      }
      ties[query] += weights?.[row] ?? 1;
    });
    return { rows, ties, distances: squaredRadius.map(Math.sqrt) };
  }

  /** The distance from each query to its nearest row, and to its `k`-th nearest. */
  async kthDistances(queries: Points, k: number, skip?: Skip): Promise<Radii> {
    const best = new Float64Array(queries.count * k).fill(Infinity);
    const squaredRadius = new Float64Array(queries.count).fill(Infinity);
    await this.search(queries, squaredRadius, (query, row, squared) => {
      if (skip?.(query, row)) return;
      let slot = (query + 1) * k - 1;
      for (; slot > query * k && best[slot - 1] > squared; slot--) best[slot] = best[slot - 1];
      best[slot] = squared;
      squaredRadius[query] = best[(query + 1) * k - 1];
    });
    return { first: squaredRadius.map((_, query) => Math.sqrt(best[query * k])), kth: squaredRadius.map(Math.sqrt) };
  }

  /** Visits every row within the squared distance `squaredRadius[query]` of each query. `visit` may shrink that radius. */
  async search(
    queries: Points,
    squaredRadius: Float64Array,
    visit: (query: number, row: number, squared: number) => void,
  ): Promise<void> {
    const { measure } = this;
    const { width } = this.points;
    const { root, leaves, squaredNorms } = this.tree;
    const inputs = { queries: input([ANY, width]), leafPoints: input([ANY, width]) };
    const outputs = { products: matmul(inputs.queries, inputs.leafPoints, { transposeB: true }) };
    const program = await compile({ inputs, outputs }, this.task);
    const halves = new Float64Array(TILE);
    try {
      for (const { first, count, block } of blocksOf(queries)) {
        const stored = storedPoints(block, width);
        const norms = new Float64Array(count).map((_, i) => squaredNorm(block, i * width, width));
        const leafIds = indices(count).map((i) => leafOf(root, block, i * width).id);

        const screen = (tile: Uint32Array, rows: Uint32Array, leafPoints: Float32Array, products: Float32Array) => {
          for (let j = 0; j < rows.length; j++) halves[j] = ((1 - ROUNDING_TOLERANCE) * squaredNorms[rows[j]]) / 2;
          for (let i = 0; i < tile.length; i++) {
            const query = first + tile[i];
            const norm = (1 - ROUNDING_TOLERANCE) * norms[tile[i]];
            const offset = i * rows.length;
            // |q − x|² ≤ squaredRadius exactly when q·x − |x|²/2 ≥ (|q|² − squaredRadius)/2.
            let threshold = (norm - squaredRadius[query]) / 2;
            for (let j = 0; ; j++) {
              j = nextAbove(products, offset, halves, j, rows.length, threshold);
              if (j === rows.length) break;
              const squared = measure(block, tile[i] * width, leafPoints, j * width, width);
              if (squared > squaredRadius[query]) continue;
              visit(query, rows[j], squared);
              threshold = (norm - squaredRadius[query]) / 2;
            }
          }
        };
        const scan = async (leaf: KdNode, members: Uint32Array) => {
          for (const rows of members.length > 0 ? tiles(leaf.rows) : []) {
            const leafPoints = this.coordinatesOf(rows);
            for (const tile of tiles(members)) {
              screen(tile, rows, leafPoints, (await program.run({ queries: stored.read(tile), leafPoints })).products);
              await reportProgress(this.task);
            }
          }
        };
        const descend = async (node: KdNode, candidates: Uint32Array): Promise<void> => {
          const near = within(node, block, width, candidates, squaredRadius.subarray(first));
          if (near.length === 0) return;
          if (node.below && node.above) for (const child of [node.below, node.above]) await descend(child, near);
          else
            await scan(
              node,
              near.filter((i) => leafIds[i] !== node.id),
            );
        };

        // A query's own leaf goes first, because it shrinks the search radius most.
        for (const [id, members] of groupRows(leafIds, leaves.length).entries()) await scan(leaves[id], members);
        await descend(root, indices(count));
      }
    } finally {
      await program.release();
    }
  }

  private coordinatesOf(tile: Uint32Array): Float32Array {
    const known = this.cache.get(tile[0]);
    if (known) return known;
    const coordinates = this.points.read(tile);
    if (this.cachedValues < CACHED_VALUES) this.cache.set(tile[0], coordinates);
    this.cachedValues += coordinates.length;
    return coordinates;
  }
}

/** The first `j` from `start` that passes the screen, or `end`. It is a function of its own because it is the hottest loop. */
function nextAbove(
  products: Float32Array,
  offset: number,
  halves: Float64Array,
  start: number,
  end: number,
  threshold: number,
): number {
  let j = start;
  while (j < end && products[offset + j] - halves[j] < threshold) j++;
  return j;
}

function* tiles(rows: Uint32Array): Generator<Uint32Array> {
  for (let start = 0; start < rows.length; start += TILE) yield rows.subarray(start, start + TILE);
}
