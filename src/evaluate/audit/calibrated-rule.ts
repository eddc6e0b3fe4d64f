import type { Random } from '../../math/random.js';
import { quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import type { Proximity } from '../geometry/cloud.js';
import { difference, share, shareWhere } from '../intervals.js';

/** Some rows' proximity to the real ones, with how many people hold the real row that is nearest to each. */
export interface Evidence extends Proximity {
  readonly holders: Float64Array;
}

export type DistanceReason = 'copy' | 'near-copy' | 'outlier' | null;

// The shares of honest rows that the two thresholds may drop.
const NEAR_COPY_LOSS = 0.05;
const OUTLIER_LOSS = 0.02;
/** Once honest rows equal a rare real row this often, dropping every match would leave holes that point at the real rows. */
export const COARSE = 0.05;

/** Sets its thresholds at quantiles of honest rows, so that few of them are lost and the distribution hardly shifts. */
export class CalibratedRule {
  /** How often an honest row equals a real row that under five people hold. */
  readonly chanceOfMatch: number;
  private readonly closestRatio: number;
  private readonly furthestDistance: number;
  /** Rows by their stratum: of honest rows, and of all the rows judged so far. */
  private readonly expected: Tally;
  private readonly seen = new Tally();

  constructor(
    honest: Evidence,
    private readonly random: Random,
  ) {
    this.expected = new Tally().add(honest);
    this.chanceOfMatch = shareWhere(honest.rows.length, (row) => isRareMatch(stratumOf(honest, row))).value;
    const isApart = (_: number, row: number) => honest.distances[row] > 0;
    const [ratios, distances] = [honest.ratios, honest.distances].map((all) => sortedNumbers(all.filter(isApart)));
    this.closestRatio = ratios.length > 0 ? Math.min(1, quantile(ratios, NEAR_COPY_LOSS)) : 0;
    this.furthestDistance = distances.length > 0 ? quantile(distances, 1 - OUTLIER_LOSS) : 0;
  }

  judge(block: Evidence): DistanceReason[] {
    this.seen.add(block);
    const keptShares = this.expected.counts.map((_, stratum) => this.keptShare(stratum));
    return Array.from(block.distances, (distance, row) => {
      const stratum = stratumOf(block, row);
      if (isRareMatch(stratum)) return this.random.uniform() < keptShares[stratum] ? null : 'copy';
      if (distance > this.furthestDistance) return 'outlier';
      // A row that many people share identifies none of them.
      return block.ratios[row] < this.closestRatio && block.holders[row] < COMMON_PEOPLE ? 'near-copy' : null;
    });
  }

  /** In a coarse table, matches are thinned to as many as the honest part of the rows would bring. */
  private keptShare(stratum: number): number {
    if (this.chanceOfMatch < COARSE) return 0;
    const [expected, seen] = [this.expected, this.seen];
    // Copies are never new, so the shortfall of new rows estimates their share. It must exceed sampling error.
    if (difference(expected.shareOf(NEW), seen.shareOf(NEW)).interval[0] <= 0) return 1;
    const honest = seen.shareOf(NEW).value / expected.shareOf(NEW).value;
    return (honest * expected.shareOf(stratum).value) / seen.shareOf(stratum).value;
  }
}

const NEW = 0;

/** `NEW` for a row that equals no real one, else how many people hold it, up to five. */
function stratumOf({ distances, holders }: Evidence, row: number): number {
  return distances[row] > 0 ? NEW : Math.min(holders[row], COMMON_PEOPLE);
}

function isRareMatch(stratum: number): boolean {
  return stratum !== NEW && stratum < COMMON_PEOPLE;
}

class Tally {
  readonly counts = new Float64Array(COMMON_PEOPLE + 1);
  private total = 0;

  add(evidence: Evidence): this {
    for (let row = 0; row < evidence.rows.length; row++) this.counts[stratumOf(evidence, row)]++;
    this.total += evidence.rows.length;
    return this;
  }

  shareOf(stratum: number) {
    return share(this.counts[stratum], this.total);
  }
}
