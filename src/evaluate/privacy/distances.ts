import { reportProgress } from '../../base/task.js';
import { clamp, mean } from '../../math/arrays.js';
import { auc } from '../../math/auc.js';
import type { Cloud, Clouds } from '../geometry/cloud.js';
import { IndexedCloud } from '../geometry/cloud.js';
import type { Closest } from '../geometry/neighbours.js';
import { type SquaredDistance, takePoints } from '../geometry/points.js';
import { around, mapEstimate, shareByPerson, Z_95 } from '../intervals.js';
import { beside, type Estimate, type MeasureOptions, type Metric, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { Probe } from '../samples/probe.js';

const FEWEST_PEOPLE = 5;
const TOO_FEW = `It needs held-out rows of at least ${FEWEST_PEOPLE} people.`;

/** The share of all synthetic rows that equal a real row. The reference is how often honest rows do so by chance. */
export function exactCopies({ real, synthetic, holdout }: Clouds, { distinct }: IndexedCloud): Metric {
  const matching = ({ hashes, people }: Cloud) => shareByPerson(people.ids, (row) => distinct.find(hashes[row]) >= 0);
  const shared = () => shareByPerson(real.people.ids, (row) => distinct.peopleCounts[distinct.ofRow[row]] > 1);
  return beside(matching(synthetic), holdout ? matching(holdout) : shared());
}

/** An attacker who holds the synthetic table guesses that people near one of its rows were in the training data. */
export async function membershipAttack(
  { real, synthetic, holdout }: Clouds,
  probe: Probe,
  options: MeasureOptions,
): Promise<Metric> {
  if (!holdout || !probe.holdout) return unmeasured(NO_HOLDOUT);
  if (probe.holdout.rows.length < FEWEST_PEOPLE) return unmeasured(TOO_FEW);
  await reportProgress(options, { id: 'evaluating', stage: 'Attacking membership', done: 0, total: 1 });
  const [members, outsiders] = [takePoints(real.points, probe.members), takePoints(holdout.points, probe.holdout.rows)];
  const released = new IndexedCloud(synthetic, options);
  const attack = auc((await released.closest(outsiders)).distances, (await released.closest(members)).distances);
  await reportProgress(options, { id: 'evaluating', stage: 'Attacking membership', done: 1, total: 1 });
  // Rows that were made without the training data say nothing of who is in it.
  return beside(attack, { value: 0.5 });
}

/** The distance-to-closest-record share, rescaled so that 0.5 is ideal and 1 is a copy whatever the holdout's size. */
export async function closerToTraining(
  { real, synthetic, holdout }: Clouds,
  probe: Probe,
  options: MeasureOptions,
  measure?: SquaredDistance,
): Promise<Metric> {
  if (!holdout || !probe.holdout) return unmeasured(NO_HOLDOUT);
  if (probe.holdout.rows.length < FEWEST_PEOPLE) return unmeasured(TOO_FEW);
  const control = new IndexedCloud(holdout, options, { measure });
  const ideal = real.points.count / (real.points.count + holdout.points.count);

  const score = (toReal: Closest, toControl: Closest): Estimate => {
    const credits = new Map<string, number>();
    const wins = toReal.distances.map((distance, query) => {
      const [a, b] = [toReal.ties[query], toControl.ties[query]];
      const tied = distance === toControl.distances[query];
      const win = tied ? a / (a + b) : Number(distance < toControl.distances[query]);
      const owner =
        win > 0 ? `real ${probe.index.owners[toReal.rows[query]]}` : `control ${control.owners[toControl.rows[query]]}`;
      // A tie is shared among several people, so it adds less variance to each.
      credits.set(owner, (credits.get(owner) ?? 0) + 1 / Math.sqrt((win > 0 ? a : 0) + (win < 1 ? b : 0)));
      return win;
    });
    // The error if people had been dealt to the two tables at random. Rows that share a nearest person vary together.
    const clustered = Math.max(
      wins.length,
      [...credits.values()].reduce((total, credit) => total + credit ** 2, 0),
    );
    const margin = (Z_95 * Math.sqrt(ideal * (1 - ideal) * clustered)) / wins.length;
    return mapEstimate(around(mean(wins), margin, [0, 1]), (share) =>
      clamp(0.5 + (share - ideal) / (2 * (share > ideal ? 1 - ideal : ideal)), 0, 1),
    );
  };
  return beside(
    score(probe.synthetic.near, await control.closest(takePoints(synthetic.points, probe.synthetic.rows))),
    score(probe.holdout.near, await control.closestOther(probe.holdout.rows)),
  );
}
