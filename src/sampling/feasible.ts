import { InputError } from '../base/errors.js';
import { AllowedRegion } from '../encode/allowed-region.js';
import type { Plan } from '../rules/feature-map.js';
import type { Condition } from '../schema/codec.js';
import type { FeatureSampler } from './feature-sampler.js';

/** A model's features, with a domain for each. */
type Features = Pick<FeatureSampler, 'map' | 'domains'>;

/** The plan for rows that meet the conditions, or an error where the model holds no such value. */
export function feasiblePlan(
  sampler: Features,
  conditions: readonly Condition[],
  independent = true,
  description = 'the condition',
): Plan {
  const plan = sampler.map.sampling(conditions, { independent });
  const infeasible = plan.constraints.findIndex(
    ({ allowed }, index) => allowed && new AllowedRegion(sampler.domains[index], allowed).isEmpty,
  );
  if (infeasible < 0) return plan;
  throw new InputError(
    'option',
    `No value of "${sampler.domains[infeasible].data.name}" that the model holds meets ${description}. ` +
      'Check the spelling; rare categories and extreme numbers are withheld unless it was fitted with `keepRare`.',
  );
}

/** One misspelt value in a list would otherwise go unnoticed. */
export function checkListedValues(sampler: Features, conditions: readonly Condition[]): void {
  for (const condition of conditions) {
    if (condition.test !== 'in') continue;
    for (const value of condition.values)
      feasiblePlan(sampler, [{ ...condition, values: [value] }], true, `"${value}"`);
  }
}
