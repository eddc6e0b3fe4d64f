import { indices, take } from '../../math/arrays.js';
import { centreOf, distancesFrom } from '../geometry/points.js';
import { meanOf, shareWhere } from '../intervals.js';
import { betaRecall } from './curves.js';
import { K, type Sample } from './matched.js';

/** The measures that ask which rows fall within which others' neighbourhoods. */
export async function compareNeighbourhoods(real: Sample, candidate: Sample) {
  const size = real.points.count;

  // One search finds each real row's nearest candidate, and every candidate within its radius.
  const nearest = new Uint32Array(size);
  const best = new Float64Array(size).fill(Infinity);
  const reach = best.slice();
  const ballsHolding = new Float64Array(size);
  await candidate.index.search(real.points, reach, (query, row, squared) => {
    const bound = real.radii[query] ** 2;
    if (squared < bound) ballsHolding[row]++;
    if (squared < best[query]) [best[query], nearest[query]] = [squared, row];
    reach[query] = Math.max(bound, best[query]);
  });
  const covered = indices(size).map((row) => Number(best[row] < real.radii[row] ** 2));

  const recalled = new Uint8Array(size);
  await real.index.search(
    candidate.points,
    candidate.radii.map((radius) => radius ** 2),
    (_, row) => {
      recalled[row] = 1;
    },
  );

  return {
    betaRecall: betaRecall(take(distancesFrom(centreOf(candidate.points), candidate.points), nearest), covered),
    // Kynkäänniemi et al. (2019).
    precision: shareWhere(size, (row) => ballsHolding[row] > 0),
    recall: shareWhere(size, (row) => recalled[row] === 1),
    // Naeem et al. (2020).
    density: meanOf(
      ballsHolding.map((balls) => balls / K),
      [0, Infinity],
    ),
    coverage: shareWhere(size, (row) => covered[row] === 1),
  };
}
