import { countAtMost } from '../../math/sorting.js';
import type { Proximity } from '../geometry/cloud.js';
import { ballOf, distancesFrom, type Points, takePoints } from '../geometry/points.js';
import type { RowScores } from '../result.js';
import type { Supports } from './supports.js';

const RADIUS_ROWS = 50_000;

/** Gives the function that scores rows, from their points and their proximity to the real rows. */
export function rowScorer(real: Points, { pool, centre }: Supports): (points: Points, near: Proximity) => RowScores {
  const ball = ballOf(takePoints(real, pool.subarray(0, RADIUS_ROWS)), centre);
  const radii = ball.radii.sort();
  return (points, { distances, ratios }) => ({
    alpha: Array.from(distancesFrom(ball.centre, points), (radius) => countAtMost(radii, radius) / radii.length),
    authentic: Array.from(ratios, (ratio) => ratio > 1),
    distance: Array.from(distances),
    distanceRatio: Array.from(ratios),
  });
}
