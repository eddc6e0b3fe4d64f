import { sum } from '../../../math/arrays.js';
import type { Term } from './conditional.js';
import type { Link } from './links.js';

/** A term to be measured, and what its value is multiplied by in each person's vector. */
export interface Allotted<Measured = Term> {
  readonly term: Measured;
  readonly weight: number;
}

/**
 * A term's worth grows with this power of its `variance`: at 0 rare labels would take most of the length, and at 1 next
 * to none. It falls with the number of `terms` in its link, so that flags, which are often outcomes, are not outnumbered.
 */
const WORTH = { variance: 0.35, terms: 0.3 };
/** Vectors are cut at their usual length times 1 + this / columns, since with few columns their lengths vary most. */
const HEADROOM = 3;
/** A term is left out if its true size would make up less than this share of the variance of what is measured. */
const LEAST_CLARITY = 0.1;
const HALVINGS = 20;

/**
 * Shares out the length of a person's vector, which is what the guarantee charges for, among at most `most` terms.
 * Those that are likely to be lost in the noise get none. `noise` is the deviation of a mean that had all of the length.
 */
export function allot(links: readonly Link[], columns: number, noise: number, most: number): Allotted[] {
  const headroom = 1 + HEADROOM / columns;
  const candidates = links
    .flatMap((link) =>
      link.conditional.curves.flatMap((response) =>
        link.predictors.map((predictor) => {
          const information = link.conditional.informationOf({ response, predictor });
          const terms = link.conditional.curves.length * link.predictors.length;
          const worth = (response.variance * predictor.variance) ** WORTH.variance / terms ** WORTH.terms;
          return { link, response, predictor, information, worth, signal: link.scale * information * worth };
        }),
      ),
    )
    .sort((a, b) => b.signal - a.signal)
    .slice(0, most);

  // The more terms share the length, the more noise each gets, so their total is found as a fixed point.
  const partsUnder = (total: number) =>
    Float64Array.from(candidates, ({ signal, worth }) => {
      const clarity = signal / (signal + (headroom * noise) ** 2 * total);
      return clarity < LEAST_CLARITY ? 0 : clarity * worth;
    });
  let [low, high] = [0, sum(partsUnder(0))];
  for (let halving = 0; halving < HALVINGS; halving++) {
    const middle = (low + high) / 2;
    [low, high] = sum(partsUnder(middle)) > middle ? [middle, high] : [low, middle];
  }
  const parts = partsUnder(low);
  const total = sum(parts);
  return candidates.flatMap(({ link, response, predictor, information }, i) =>
    parts[i] > 0
      ? [{ term: link.termOf(response, predictor), weight: Math.sqrt(parts[i] / total / information) / headroom }]
      : [],
  );
}
