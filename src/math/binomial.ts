/** Wilson's score interval for a proportion, `z` standard errors wide. `trials` need not be whole. */
export function wilsonInterval(share: number, trials: number, z: number): [low: number, high: number] {
  const [hits, z2] = [share * trials, z * z];
  const centre = (hits + z2 / 2) / (trials + z2);
  const margin = Math.sqrt(z2 * (hits * (1 - share) + z2 / 4)) / (trials + z2);
  return [share === 0 ? 0 : centre - margin, share === 1 ? 1 : centre + margin];
}
