import { mean, variance } from './arrays.js';
import { wilsonInterval } from './binomial.js';
import { normalQuantile } from './normal.js';
import { countAtMost } from './sorting.js';

type Numbers = ArrayLike<number>;

export interface Auc {
  /** P(positive > negative) + ½·P(tie). NaN if either side is empty. */
  readonly value: number;
  /** 95%. */
  readonly interval: readonly [low: number, high: number];
}

/** The area under the ROC curve of scores that should be higher for `positives`. */
export function auc(positives: Numbers, negatives: Numbers): Auc {
  const wins = placements(positives, negatives);
  const value = mean(wins);
  // DeLong et al. (1988). Wilson's interval for as many trials as give that variance stays within 0 to 1.
  const spread = variance(wins) / wins.length + variance(placements(negatives, positives)) / negatives.length;
  const trials = spread > 0 ? (value * (1 - value)) / spread : Math.min(positives.length, negatives.length);
  return { value, interval: wilsonInterval(value, trials, normalQuantile(0.975)) };
}

/** For each of `scores`, the share of `others` that it beats, ties counting half. */
export function placements(scores: Numbers, others: Numbers): Float64Array {
  const ascending = new Float64Array(others).sort();
  const { length } = ascending;
  const negated = new Float64Array(length);
  for (let i = 0; i < length; i++) negated[i] = -ascending[length - 1 - i];
  const shares = new Float64Array(scores);
  for (let i = 0; i < shares.length; i++)
    shares[i] = 0.5 + (countAtMost(ascending, shares[i]) - countAtMost(negated, -shares[i])) / (2 * length);
  return shares;
}
