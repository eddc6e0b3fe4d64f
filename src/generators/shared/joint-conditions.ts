import { InputError } from '../../base/errors.js';
import type { Domain } from '../../encode/domain.js';

/** Whether conditions with this joint chance hold in two real rows, or not far less often than unrelated ones would. */
export function holdTogether(domains: readonly Domain[], chance: number, chanceIfUnrelated: number): boolean {
  return chance * domains[0].totalMass >= 2 || chance >= 0.03 * chanceIfUnrelated;
}

export function conditionsApart(domains: readonly Domain[]): InputError {
  const names = domains.map(({ data }) => `"${data.name}"`).join(', ');
  return new InputError(
    'option',
    `The conditions on ${names} hardly ever hold together in the real table. Loosen one of them.`,
  );
}
