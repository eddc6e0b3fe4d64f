import digamma from '@stdlib/math-base-special-digamma';
import { argmax, mean, sum, variance } from './arrays.js';
import { quantile } from './sorting.js';

export interface Gaussian {
  readonly weight: number;
  readonly mean: number;
  readonly deviation: number;
}

/** The posterior of one component: Normal-Gamma for its mean and precision, with `count` observations. */
interface Posterior extends Gaussian {
  readonly count: number;
}

/** Of the Dirichlet process. So small a value leaves unneeded components empty. */
const CONCENTRATION = 0.001;
const ROUNDS = 60;

/**
 * A variational Gaussian mixture with a stick-breaking prior (Blei and Jordan 2006).
 * The ascending `points`, which are not all equal, stand for `observations` values in all.
 */
export function fitMixture(points: Float64Array, observations: number, components: number): Gaussian[] {
  const prior = { mean: mean(points), scatter: variance(points) };
  let shares = firstShares(points, components);
  for (let round = 1; ; round++) {
    const posteriors = shares.map((share) => posterior(points, share, observations, prior));
    if (round === ROUNDS) return posteriors.map(({ weight, mean, deviation }) => ({ weight, mean, deviation }));
    shares = responsibilities(points, posteriors);
  }
}

/** Gives each point to its nearest centre. Centres are spread half by rank and half by range, to reach long tails. */
function firstShares(points: Float64Array, components: number): Float64Array[] {
  const centres = Array.from({ length: components }, (_, k) => {
    const level = (k + 0.5) / components;
    return (quantile(points, level) + points[0] + level * (points[points.length - 1] - points[0])) / 2;
  });
  const nearest = points.map((x) => argmax(centres.map((centre) => -Math.abs(x - centre))));
  return centres.map((_, k) => nearest.map((owner) => Number(owner === k))).sort((a, b) => sum(b) - sum(a));
}

/** The prior is worth one observation. */
function posterior(
  points: Float64Array,
  share: Float64Array,
  observations: number,
  prior: { mean: number; scatter: number },
): Posterior {
  const each = observations / points.length;
  const count = each * sum(share);
  let total = prior.mean;
  for (let i = 0; i < points.length; i++) total += each * share[i] * points[i];
  const centre = total / (count + 1);
  let scatter = prior.scatter + (centre - prior.mean) ** 2;
  for (let i = 0; i < points.length; i++) scatter += each * share[i] * (points[i] - centre) ** 2;
  return { count, weight: count / observations, mean: centre, deviation: Math.sqrt(scatter / (count + 1)) };
}

function responsibilities(points: Float64Array, posteriors: readonly Posterior[]): Float64Array[] {
  let later = sum(posteriors.map(({ count }) => count));
  let logStickLeft = 0;
  const heights = posteriors.map(({ count, deviation }) => {
    later = Math.max(later - count, 0);
    const whole = digamma(1 + count + CONCENTRATION + later);
    const logWeight = logStickLeft + digamma(1 + count) - whole;
    logStickLeft += digamma(CONCENTRATION + later) - whole;
    const logPrecision = digamma((count + 1) / 2) - Math.log(((count + 1) / 2) * deviation ** 2);
    return logWeight + (logPrecision - 1 / (count + 1)) / 2;
  });

  const shares = posteriors.map(() => new Float64Array(points.length));
  const odds = new Float64Array(posteriors.length);
  for (let i = 0; i < points.length; i++) {
    for (let k = 0; k < odds.length; k++) {
      odds[k] = heights[k] - ((points[i] - posteriors[k].mean) / posteriors[k].deviation) ** 2 / 2;
    }
    const total = exponentiate(odds);
    for (let k = 0; k < odds.length; k++) shares[k][i] = odds[k] / total;
  }
  return shares;
}

/** Turns logarithms into weights, in place and with the largest at 1, and gives their sum. */
export function exponentiate(logs: Float64Array): number {
  const top = logs[argmax(logs)];
  for (let k = 0; k < logs.length; k++) logs[k] = logs[k] < top - 30 ? 0 : Math.exp(logs[k] - top);
  return sum(logs);
}
