import { indices, sum } from '../../math/arrays.js';
import { addScaled, dot } from '../../math/lbfgs.js';

/** The true counts that are considered, in deviations of the noise: 0, then from 1/8 to 16 in equal ratios. */
const LEVELS = Float64Array.of(0, ...Array.from(indices(29), (i) => 2 ** (i / 4 - 3)));
/** From this many deviations on, a count is taken as it is. */
const CLEAR = 6;
/** Before any count is seen, all levels are alike, with the weight of this many counts. */
const PRIOR_COUNTS = 3;
const ROUNDS = 30;

/**
 * Gives the function from a noisy count to the true one that is expected, by empirical Bayes: how often true counts are
 * nothing, small or large is first estimated from all of the `counts` together.
 */
export function denoiser(counts: readonly number[], deviation: number): (count: number) => number {
  const posterior = (count: number, prior: Float64Array) => {
    const seen = Math.max(count / deviation, -CLEAR);
    const odds = prior.map((chance, i) => chance * Math.exp(-((seen - LEVELS[i]) ** 2) / 2));
    const total = sum(odds);
    return odds.map((odd) => odd / total);
  };
  const unclear = counts.filter((count) => count < CLEAR * deviation);
  let prior = LEVELS.map(() => 1);
  for (let round = 0; round < ROUNDS; round++) {
    const next = LEVELS.map(() => PRIOR_COUNTS / LEVELS.length);
    for (const count of unclear) addScaled(next, posterior(count, prior), 1);
    prior = next;
  }
  return (count) => (count < CLEAR * deviation ? deviation * dot(posterior(count, prior), LEVELS) : count);
}
