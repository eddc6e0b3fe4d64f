import { reportProgress, type TaskOptions } from '../../base/task.js';
import { blocksOf, type Points, storedPoints } from '../geometry/points.js';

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
