import { K } from '../geometry/neighbours.js';
import { ballOf, distancesFrom } from '../geometry/points.js';
import { meanOf, shareWhere } from '../intervals.js';
import { betaRecall } from './curves.js';
import type { Sample } from './matched.js';

/** The measures that ask which rows fall within which others' neighbourhoods. */
export async function compareNeighbourhoods(real: Sample, candidate: Sample) {
  const size = real.points.count;
  const squaredRadii = ({ radii }: Sample) => radii.map((radius) => radius ** 2);

  const covered = new Uint32Array(size);
  const ballsHolding = new Float64Array(size);
  await candidate.index.search(real.points, squaredRadii(real), (query, row) => {
    covered[query] = 1;
    ballsHolding[row]++;
  });
  const recalled = new Uint8Array(size);
  await real.index.search(candidate.points, squaredRadii(candidate), (_, row) => {
    recalled[row] = 1;
  });
  const { centre, radii } = ballOf(candidate.points);

  return {
    // The β-support is the ball that holds a share β of the candidates, less its empty parts.
    betaRecall: betaRecall(radii, distancesFrom(centre, real.points), covered),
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
