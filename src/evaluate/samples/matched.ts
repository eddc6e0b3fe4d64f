import { clamp, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { drawRows, sharedPeople, shuffleByPerson } from '../compared-tables.js';
import type { Cloud, Clouds } from '../geometry/cloud.js';
import { K, NeighbourIndex } from '../geometry/neighbours.js';
import { ballOf, centreOf, distancesFrom, type Points, storedPoints } from '../geometry/points.js';
import { meanOf, shareWhere } from '../intervals.js';
import type { MeasureOptions } from '../metric.js';
import { betaRecall } from './curves.js';

/** Some rows in random order, indexed, each with the distance to its `K`-th neighbour among other people's rows. */
export interface Sample {
  readonly points: Points;
  readonly index: NeighbourIndex;
  readonly radii: Float64Array;
}

/** Three samples of one size. `fresh` holds held-out rows, topped up with real rows that are not in `real`. */
export type Matched = Readonly<Record<'real' | 'synthetic' | 'fresh', Sample>>;

export const FEWEST_MATCHED = 2 * K;

const PRODUCT_BUDGET = 2.5e9;
const JITTER = 1e-4;

/** `pool` lists the real rows that may be used, shuffled by person. */
export async function drawMatched(
  { real, synthetic, holdout }: Clouds,
  pool: Uint32Array,
  options: MeasureOptions,
): Promise<Matched | undefined> {
  const random = new Random(options.seed, 'matched');
  const { width } = real.points;
  const size = Math.min(
    options.sampleLimit ?? Infinity,
    clamp(Math.floor(Math.sqrt(PRODUCT_BUDGET / width)), 1500, 4000),
    synthetic.points.count,
    pool.length,
    Math.floor((pool.length + (holdout?.points.count ?? 0)) / 2),
  );
  if (size < FEWEST_MATCHED) return undefined;

  const realRows = pool.subarray(0, size);
  const spread = typicalSpread(storedPoints(real.points.read(realRows), width));
  const sample = async (...parts: [Cloud, Uint32Array][]): Promise<Sample> => {
    // A tiny jitter breaks ties at random. Without it, tables with repeated rows have radii of zero and stepped curves.
    const coordinates = random.uniforms(size * width, -JITTER * spread, JITTER * spread);
    const people = new Float64Array(size);
    let first = 0;
    for (const [part, [cloud, rows]] of parts.entries()) {
      const block = cloud.points.read(rows);
      for (let i = 0; i < block.length; i++) coordinates[first * width + i] += block[i];
      people.set(
        Array.from(take(cloud.people.ids, rows), (person) => person * parts.length + part),
        first,
      );
      first += rows.length;
    }
    const points = storedPoints(coordinates, width);
    const index = new NeighbourIndex(points, options);
    return {
      points,
      index,
      radii: (await index.kthDistances(points, K, (query, row) => people[query] === people[row])).kth,
    };
  };
  const heldOut = holdout ? shuffleByPerson(holdout.people, random).subarray(0, size) : new Uint32Array();
  return {
    real: await sample([real, realRows]),
    synthetic: await sample([
      synthetic,
      drawRows(synthetic.points.count, sharedPeople(synthetic.people), size, random),
    ]),
    fresh: await sample([holdout ?? real, heldOut], [real, pool.subarray(size, 2 * size - heldOut.length)]),
  };
}

/** The median distance from the centre, for each axis. */
function typicalSpread(points: Points): number {
  const distances = distancesFrom(centreOf(points), points).sort();
  return distances[distances.length >> 1] / Math.sqrt(points.width) || 1;
}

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
