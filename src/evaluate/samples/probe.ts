import { reportProgress } from '../../base/task.js';
import { clamp, sum } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { asPeople, shuffleByPerson } from '../compared-tables.js';
import { type Cloud, type Clouds, IndexedCloud, onePerPerson, type Proximity, takeCloud } from '../geometry/cloud.js';
import { Distinct } from '../geometry/hashes.js';
import type { SquaredDistance } from '../geometry/points.js';
import type { MeasureOptions } from '../metric.js';
import { repeatsAreChance } from '../privacy/repeats.js';

/** Some rows of one table, and how near each lies to the real rows. */
export interface Probed {
  readonly rows: Uint32Array;
  readonly near: Proximity;
}

/** Samples of every table, each searched against all the real rows, so that sampling hides no copy's original. */
export interface Probe {
  readonly index: IndexedCloud;
  readonly synthetic: Probed;
  readonly holdout?: Probed;
  /** One real row for each of some people. */
  readonly members: Uint32Array;
  /** What honest rows score: the holdout's, or if it is small, the members', each against the other people's rows. */
  readonly honest: Proximity;
}

const PRODUCT_BUDGET = 1.5e10;

/** How many rows of each table are searched for. */
export function probeSize({ real }: Clouds, { sampleLimit = Infinity }: MeasureOptions): number {
  const affordable = Math.floor(PRODUCT_BUDGET / (real.points.count * real.points.width));
  return Math.min(sampleLimit, clamp(affordable, 1000, 4000));
}

export async function probe(given: Clouds, options: MeasureOptions, measure?: SquaredDistance): Promise<Probe> {
  const clouds = withChanceRepeats(given);
  const random = new Random(options.seed, 'probe');
  const size = probeSize(clouds, options);
  const draw = (cloud: Cloud) => onePerPerson(cloud, shuffleByPerson(cloud.people, random), size);
  const index = new IndexedCloud(clouds.real, options, { measure });
  let done = 0;
  const step = () =>
    reportProgress(options, {
      id: 'evaluating',
      stage: 'Looking for copies',
      done: done++,
      total: clouds.holdout ? 3 : 2,
    });
  const search = async (cloud: Cloud): Promise<Probed> => {
    await step();
    const rows = draw(cloud);
    return { rows, near: await index.proximity(takeCloud(cloud, rows)) };
  };
  const synthetic = await search(clouds.synthetic);
  const holdout = clouds.holdout && (await search(clouds.holdout));
  await step();
  const members = draw(clouds.real);
  const honest = holdout && 2 * holdout.rows.length >= members.length ? holdout.near : await index.leaveOneOut(members);
  await step();
  return { index, synthetic, holdout, members, honest };
}

/** Makes each row a person of its own, where people were only told apart by identical rows and those are chance. */
function withChanceRepeats(clouds: Clouds): Clouds {
  const { people, hashes } = clouds.real;
  if (people.count === hashes.length) return clouds;
  const { rowCounts, peopleCounts } = new Distinct(hashes, people);
  const hasVariedPeople = sum(peopleCounts) > people.count;
  if (hasVariedPeople || !repeatsAreChance(rowCounts)) return clouds;
  const apart = (cloud: Cloud) => ({ ...cloud, people: asPeople(cloud.points.count) });
  return { ...clouds, real: apart(clouds.real), holdout: clouds.holdout && apart(clouds.holdout) };
}
