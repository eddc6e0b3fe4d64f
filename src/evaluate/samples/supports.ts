import { reportProgress } from '../../base/task.js';
import type { Clouds } from '../geometry/cloud.js';
import { ballOf, distancesFrom } from '../geometry/points.js';
import { beside, type Measured, type MeasureOptions, unmeasuredAll } from '../metric.js';
import type { Evaluation } from '../result.js';
import { alphaPrecision, LEVELS, type Scored } from './curves.js';
import { FRECHET_AXES, frechetDistances } from './frechet.js';
import { compareNeighbourhoods, drawMatched, FEWEST_MATCHED, type Sample } from './matched.js';
import { compareTransport, TRANSPORT_ROWS } from './transport.js';

const KEYS = [
  'alphaPrecision',
  'betaRecall',
  'precision',
  'recall',
  'density',
  'coverage',
  'wassersteinDistance',
  'parzenLogLikelihood',
  'frechetDistance',
] as const;

/** Where the real supports lie in some embedding. */
export interface Supports {
  /** The real rows that the embedding was not trained on, shuffled by person. */
  readonly pool: Uint32Array;
  /** By default, their mean. */
  readonly centre?: Float32Array;
}

/** α-Precision, β-Recall and the measures that they are compared with, all on samples of one size. */
export async function measureSupports(
  clouds: Clouds,
  { pool, centre }: Supports,
  options: MeasureOptions,
): Promise<Measured<(typeof KEYS)[number]> & Pick<Evaluation, 'curves'>> {
  const step = (done: number) =>
    reportProgress(options, { id: 'evaluating', stage: 'Comparing whole rows', done, total: 3 });
  await step(0);
  const matched = await drawMatched(clouds, pool, options);
  if (!matched) {
    const reason = `It needs ${FEWEST_MATCHED} synthetic rows and ${2 * FEWEST_MATCHED} real ones.`;
    return { metrics: unmeasuredAll(KEYS, reason), curves: null, notes: [] };
  }
  const { real } = matched;
  const ball = ballOf(real.points, centre);
  const compare = async (candidate: Sample) => ({
    alphaPrecision: alphaPrecision(ball.radii, distancesFrom(ball.centre, candidate.points)),
    ...(await compareNeighbourhoods(real, candidate)),
    ...compareTransport(real.points, candidate.points),
  });
  const frechet = await frechetDistances(real.points, matched.synthetic.points, matched.fresh.points, options);
  await step(1);
  const synthetic = { ...(await compare(matched.synthetic)), frechetDistance: frechet[0] };
  await step(2);
  const fresh = { ...(await compare(matched.fresh)), frechetDistance: frechet[1] };
  await step(3);

  const { count, width } = real.points;
  const notes = [
    count < Math.max(clouds.real.points.count, clouds.synthetic.points.count) &&
      `Whole rows were compared on ${count.toLocaleString('en')} random rows of each table` +
        `${count > TRANSPORT_ROWS ? `, and on ${TRANSPORT_ROWS} for the Wasserstein distance and the Parzen likelihood` : ''}.`,
    width > FRECHET_AXES &&
      `The Fréchet distance is that of a random projection from ${width} axes to ${FRECHET_AXES}.`,
  ];
  return {
    metrics: Object.fromEntries(KEYS.map((key) => [key, beside(synthetic[key], fresh[key])])) as Measured<
      (typeof KEYS)[number]
    >['metrics'],
    curves: curvesOf(synthetic, fresh),
    notes: notes.filter((note) => note !== false),
  };
}

type Curves = Record<'alphaPrecision' | 'betaRecall', Scored>;

export function curvesOf(synthetic: Curves, fresh: Curves): Evaluation['curves'] {
  const curve = (key: keyof Curves) => ({ levels: LEVELS, values: synthetic[key].curve, reference: fresh[key].curve });
  return { alphaPrecision: curve('alphaPrecision'), betaRecall: curve('betaRecall') };
}
