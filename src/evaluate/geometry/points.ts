import { reportProgress, type TaskOptions } from '../../base/task.js';
import { indices, take } from '../../math/arrays.js';

/** Rows as points in a Euclidean space. Coordinates are made on demand, so a large table is never expanded whole. */
export interface Points {
  readonly count: number;
  readonly width: number;
  /** The coordinates of `rows`, row by row, in a new array. */
  read(rows: Uint32Array): Float32Array;
}

/** Visits the rows within the squared distance `squaredRadius[query]` of each query. `visit` may shrink that radius. */
export type Search = (
  queries: Points,
  squaredRadius: Float64Array,
  visit: (query: number, row: number, squared: number) => void,
) => Promise<void>;

const BLOCK_VALUES = 2 ** 22;

export function storedPoints(coordinates: Float32Array, width: number): Points {
  return {
    count: coordinates.length / width,
    width,
    read(rows) {
      const block = new Float32Array(rows.length * width);
      for (let i = 0; i < rows.length; i++) {
        block.set(coordinates.subarray(rows[i] * width, (rows[i] + 1) * width), i * width);
      }
      return block;
    },
  };
}

export function takePoints(points: Points, rows: Uint32Array): Points {
  return { count: rows.length, width: points.width, read: (inner) => points.read(take(rows, inner)) };
}

export function readAll(points: Points): Float32Array {
  return points.read(indices(points.count));
}

/** All the points, in consecutive blocks of bounded size. */
export function* blocksOf(
  points: Points,
  size = Math.ceil(BLOCK_VALUES / points.width),
): Generator<{ first: number; count: number; block: Float32Array }> {
  for (let first = 0; first < points.count; first += size) {
    const count = Math.min(size, points.count - first);
    yield { first, count, block: points.read(indices(count).map((row) => first + row)) };
  }
}

export function centreOf(points: Points): Float32Array {
  const { width } = points;
  const totals = new Float64Array(width);
  for (const { count, block } of blocksOf(points)) {
    for (let row = 0; row < count; row++)
      for (let axis = 0; axis < width; axis++) totals[axis] += block[row * width + axis];
  }
  return Float32Array.from(totals, (total) => total / points.count);
}

export function distancesFrom(centre: Float32Array, points: Points): Float64Array {
  const { width } = points;
  const distances = new Float64Array(points.count);
  for (const { first, count, block } of blocksOf(points)) {
    for (let i = 0; i < count; i++)
      distances[first + i] = Math.sqrt(squaredEuclidean(block, i * width, centre, 0, width));
  }
  return distances;
}

/**
 * The points' centre, and their distances from it, scaled up to what new points would have. A point pulls the mean
 * towards itself, which in many dimensions is enough to put every fresh point outside all the radii.
 */
export function ballOf(points: Points, fixedCentre?: Float32Array): { centre: Float32Array; radii: Float64Array } {
  if (fixedCentre) return { centre: fixedCentre, radii: distancesFrom(fixedCentre, points) };
  const centre = centreOf(points);
  const stretch = Math.sqrt((points.count + 1) / Math.max(1, points.count - 1));
  return { centre, radii: distancesFrom(centre, points).map((radius) => radius * stretch) };
}

/** The squared distance between the points that start at `a[i]` and `b[j]`. */
export type SquaredDistance = (a: Float32Array, i: number, b: Float32Array, j: number, width: number) => number;

export const squaredEuclidean: SquaredDistance = (a, i, b, j, width) => {
  let total = 0;
  for (let axis = 0; axis < width; axis++) {
    const difference = a[i + axis] - b[j + axis];
    total += difference * difference;
  }
  return total;
};

/** From a value to a range. It has no branch, since the side that a value falls on cannot be predicted. */
export function squaredGap(value: number, low: number, high: number): number {
  const twice = low - value + Math.abs(low - value) + (value - high + Math.abs(value - high));
  return (twice * twice) / 4;
}

export function squaredNorm(coordinates: Float32Array, offset: number, width: number): number {
  let total = 0;
  for (let i = offset; i < offset + width; i++) total += coordinates[i] * coordinates[i];
  return total;
}

/** Passes all the points through a network, `blockRows` at a time, and stores what comes out. */
export async function mapPoints(
  points: Points,
  blockRows: number,
  network: (block: Float32Array, rows: number) => Promise<Float32Array>,
  task: TaskOptions,
): Promise<Points> {
  let stored = new Float32Array();
  let width = 1;
  for (const { first, count, block } of blocksOf(points, blockRows)) {
    const features = await network(block, count);
    if (first === 0) {
      width = features.length / count;
      stored = new Float32Array(points.count * width);
    }
    stored.set(features, first * width);
    await reportProgress(task, { id: 'evaluating', stage: 'Embedding', done: first + count, total: points.count });
  }
  return storedPoints(stored, width);
}
