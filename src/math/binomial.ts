/** Wilson's score interval for a proportion, `z` standard errors wide. `trials` need not be whole. */
export function wilsonInterval(share: number, trials: number, z: number): [low: number, high: number] {
  const [hits, z2] = [share * trials, z * z];
  const centre = (hits + z2 / 2) / (trials + z2);
  const margin = Math.sqrt(z2 * (hits * (1 - share) + z2 / 4)) / (trials + z2);
  return [share === 0 ? 0 : centre - margin, share === 1 ? 1 : centre + margin];
}

/** The chance of `successes` or more before failure number `failures`: the upper tail of the negative binomial. */
export function negativeBinomialTail(successes: number, failures: number, probability: number): number {
  if (successes === 0) return 1;
  let logTerm = successes * Math.log(probability);
  let tail = 0;
  for (let failed = 0; failed < failures; failed++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log(((successes + failed) / (failed + 1)) * (1 - probability));
  }
  return Math.min(1, tail);
}
