import { reportProgress, type TaskOptions } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { input } from '../../nn/tensor.js';
import { buildKdTree, groupRows, type KdNode, leafOf, within } from './kd-tree.js';
import { blocksOf, type Points, type Search, type SquaredDistance, squaredNorm, storedPoints } from './points.js';

const TILE = 512;
const CACHED_VALUES = 2 ** 24;
// Covers the rounding of a float32 product, as a share of the two squared norms.
const ROUNDING_TOLERANCE = 2e-5;

/**
 * A k-d tree rules out distant leaves; within a leaf, one matrix product screens all pairs, and those that pass are
 * measured directly. So no result depends on rounding in the product, or on the device.
 */
export function exactSearch(points: Points, task: TaskOptions, measure: SquaredDistance): Search {
  const { width } = points;
  const { root, leaves, squaredNorms } = buildKdTree(points);
  // Tiles' coordinates by their first row, for as many tiles as fit.
  const cache = new Map<number, Float32Array>();
  let cachedValues = 0;
  const coordinatesOf = (tile: Uint32Array): Float32Array => {
    const known = cache.get(tile[0]);
    if (known) return known;
    const coordinates = points.read(tile);
    if (cachedValues < CACHED_VALUES) cache.set(tile[0], coordinates);
    cachedValues += coordinates.length;
    return coordinates;
  };

  return async (queries, squaredRadius, visit) => {
    const inputs = { queries: input([ANY, width]), leafPoints: input([ANY, width]) };
    const outputs = { products: matmul(inputs.queries, inputs.leafPoints, { transposeB: true }) };
    const program = await compile({ inputs, outputs }, task);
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
            const leafPoints = coordinatesOf(rows);
            for (const tile of tiles(members)) {
              screen(tile, rows, leafPoints, (await program.run({ queries: stored.read(tile), leafPoints })).products);
              await reportProgress(task);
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
  };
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
