import quantile from '@stdlib/stats-base-dists-t-quantile';

/** The quantile function of Student's t distribution. The degrees of freedom need not be whole. */
export function tQuantile(probability: number, degreesOfFreedom: number): number {
  return quantile(probability, degreesOfFreedom);
}
