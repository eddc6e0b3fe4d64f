import { indices, take } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import type { ComparedTables, FeatureTable } from '../compared-tables.js';
import type { Clouds } from '../geometry/cloud.js';
import { NeighbourIndex } from '../geometry/neighbours.js';
import { centreOf, distancesFrom, type Points, type SquaredDistance, takePoints } from '../geometry/points.js';
import { fitSpace } from '../geometry/space.js';
import { beside, type Measured, type MeasureOptions } from '../metric.js';
import { closerToTraining } from '../privacy/distances.js';
import type { Evaluation } from '../result.js';
import { alphaPrecision, naiveBetaRecall } from './curves.js';
import { probe } from './probe.js';
import { curvesOf } from './supports.js';

const MOST_ROWS = 65_000;

const squaredManhattan: SquaredDistance = (a, i, b, j, width) => {
  let total = 0;
  for (let axis = 0; axis < width; axis++) total += Math.abs(a[i + axis] - b[j + axis]);
  return total * total;
};

/** The "naive" α-Precision and β-Recall, and the L1 closest-record share, as the TabSyn and TabDiff papers report them. */
export async function measureAsPublished(
  sides: ComparedTables,
  plain: Clouds,
  options: MeasureOptions,
): Promise<Measured<'alphaPrecision' | 'betaRecall' | 'dcrShare'> & Pick<Evaluation, 'curves'>> {
  const numbersFirst = (side: FeatureTable) =>
    side.toSorted((a, b) => Number(b.kind === 'number') - Number(a.kind === 'number'));
  const space = fitSpace(numbersFirst(sides.real), 'paper');
  const clouds = {
    real: { ...plain.real, points: space(numbersFirst(sides.real)) },
    synthetic: { ...plain.synthetic, points: space(numbersFirst(sides.synthetic)) },
    holdout: plain.holdout && sides.holdout && { ...plain.holdout, points: space(numbersFirst(sides.holdout)) },
  };
  const random = new Random(options.seed, 'paper');
  const compare = (real: Points, candidate: Points) => {
    const size = Math.min(real.count, candidate.count, MOST_ROWS);
    const [x, y] = [real, candidate].map((points) =>
      withoutLastAxis(takePoints(points, random.choose(points.count, size))),
    );
    return naiveCurves(x, y, options);
  };
  const order = random.choose(plain.real.points.count);
  const halves = [order.subarray(0, order.length >> 1), order.subarray(order.length >> 1)];
  const [first, second] = halves.map((rows) => takePoints(clouds.real.points, rows));
  const synthetic = await compare(clouds.real.points, clouds.synthetic.points);
  const fresh = await (clouds.holdout ? compare(clouds.real.points, clouds.holdout.points) : compare(first, second));
  return {
    metrics: {
      alphaPrecision: beside(synthetic.alphaPrecision, fresh.alphaPrecision),
      betaRecall: beside(synthetic.betaRecall, fresh.betaRecall),
      dcrShare: await closerToTraining(
        clouds,
        await probe(clouds, options, squaredManhattan),
        options,
        squaredManhattan,
      ),
    },
    curves: curvesOf(synthetic, fresh),
    notes: [
      'Under the papers’ protocol a perfect table has a β-Recall near 0.5, and a higher one is a sign of copying.',
    ],
  };
}

async function naiveCurves(real: Points, candidate: Points, options: MeasureOptions) {
  const centre = centreOf(real);
  const own = await new NeighbourIndex(real, options).closest(real, { skip: (query, row) => query === row });
  const nearest = await new NeighbourIndex(candidate, options).closest(real);
  const matchRadii = take(distancesFrom(centreOf(candidate), candidate), nearest.rows);
  return {
    alphaPrecision: alphaPrecision(distancesFrom(centre, real), distancesFrom(centre, candidate)),
    betaRecall: naiveBetaRecall(
      matchRadii,
      indices(real.count).map((row) => Number(nearest.distances[row] <= own.distances[row])),
    ),
  };
}

/** The published code takes the last one-hot indicator for a label, and drops it. */
function withoutLastAxis(points: Points): Points {
  const { width } = points;
  if (width === 1) return points;
  return {
    ...points,
    read(rows) {
      const block = points.read(rows);
      for (let last = width - 1; last < block.length; last += width) block[last] = 0;
      return block;
    },
  };
}
