import { indices, mean } from '../../math/arrays.js';
import { cheapestAssignment } from '../../math/assignment.js';
import { type Points, squaredEuclidean } from '../geometry/points.js';
import { batchBounds, batched, meanOf } from '../intervals.js';
import type { Estimate } from '../metric.js';

// Both measures need every pair of rows, and the assignment takes cubic time.
export const TRANSPORT_ROWS = 500;

/** The joint Wasserstein distance and the Parzen likelihood, from the first rows of two samples of one size. */
export function compareTransport(
  real: Points,
  candidate: Points,
): Record<'wassersteinDistance' | 'parzenLogLikelihood', Estimate> {
  const { width } = real;
  const size = Math.min(real.count, TRANSPORT_ROWS);
  const [x, y] = [real, candidate].map((points) => points.read(indices(size)));
  const squared = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j < size; j++) squared[i * size + j] = squaredEuclidean(x, i * width, y, j * width, width);
  }
  const wasserstein = (batch?: number) => {
    const [start, end] = batchBounds(size, batch);
    const count = end - start;
    const costs = new Float64Array(count * count).map((_, cell) =>
      Math.sqrt(squared[(start + Math.floor(cell / count)) * size + start + (cell % count)]),
    );
    return cheapestAssignment(costs, count) / count;
  };
  const rows = Array.from({ length: size }, (_, row) => squared.subarray(row * size, (row + 1) * size));
  return {
    wassersteinDistance: batched(wasserstein(), wasserstein, [0, Infinity]),
    parzenLogLikelihood: parzen(rows, width),
  };
}

/** `rows` hold each real row's squared distances to the candidates. The first fifth choose the bandwidth; the rest score. */
function parzen(rows: readonly Float64Array[], width: number): Estimate {
  const nearest = new Map(rows.map((squared) => [squared, Math.min(...squared)]));
  const logDensity = (squared: Float64Array, variance: number) => {
    const least = nearest.get(squared) ?? 0;
    let total = 0;
    for (let j = 0; j < squared.length; j++) total += Math.exp((least - squared[j]) / (2 * variance));
    return Math.log(total / squared.length) - least / (2 * variance) - (width / 2) * Math.log(2 * Math.PI * variance);
  };
  const cut = Math.ceil(rows.length / 5);
  const tuning = rows.slice(0, cut);
  // Were each row explained by its nearest candidate alone, this variance would be best. The true one is larger.
  const least = mean(tuning.map((squared) => nearest.get(squared) ?? 0)) / width;
  const trials = Array.from({ length: 10 }, (_, step) => {
    const variance = least * 2 ** (step ** 2 / 8);
    return { variance, score: mean(tuning.map((squared) => logDensity(squared, variance))) };
  });
  const { variance } = trials.reduce((a, b) => (b.score > a.score ? b : a));
  return meanOf(rows.slice(cut).map((squared) => logDensity(squared, variance)));
}
