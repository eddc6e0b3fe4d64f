/** Gaussian noise on a sum to which each person adds at most 1, over people who each take part with chance `rate`. */
export interface GaussianReleases {
  readonly deviation: number;
  readonly rate: number;
  readonly times: number;
}

/** The Rényi divergence of a whole order ≥ 2 (Mironov, Talwar and Zhang 2019). Those of several releases add up. */
export function divergence({ deviation, rate, times }: GaussianReleases, order: number): number {
  const perPair = 1 / (2 * deviation ** 2);
  if (rate === 1) return times * order * perPair;
  const logTerms = new Float64Array(order + 1);
  for (let i = 0, logBinomial = 0; i <= order; logBinomial += Math.log((order - i) / ++i)) {
    logTerms[i] = logBinomial + (order - i) * Math.log1p(-rate) + i * Math.log(rate) + (i * i - i) * perPair;
  }
  const largest = logTerms.reduce((a, b) => Math.max(a, b));
  const total = logTerms.reduce((sum, term) => sum + Math.exp(term - largest), 0);
  return (times * (largest + Math.log(total))) / (order - 1);
}

/** The ε that a divergence guarantees (Balle et al. 2020). */
export function epsilonOf(total: number, order: number, delta: number): number {
  return total + Math.log1p(-1 / order) - Math.log(delta * order) / (order - 1);
}

/** The least noise that keeps the divergence of some releases within a bound. */
export function deviationFor(bound: number, order: number, rate: number, times: number): number {
  // Sampling never raises the divergence, so the noise that is needed without it is enough.
  let [low, high] = [0, Math.sqrt((times * order) / (2 * bound))];
  while (rate < 1 && high - low > 1e-5 * high) {
    const deviation = (low + high) / 2;
    if (divergence({ deviation, rate, times }, order) > bound) low = deviation;
    else high = deviation;
  }
  return high;
}

const HIGHEST_ORDER = 8192;

/** The order at which a guarantee leaves room for the least Gaussian noise. */
export function bestOrder(epsilon: number, delta: number): number {
  const room = (order: number) => (epsilon - epsilonOf(0, order, delta)) / order;
  let best = 2;
  for (let order = 3; order <= HIGHEST_ORDER; order++) if (room(order) > room(best)) best = order;
  return best;
}
