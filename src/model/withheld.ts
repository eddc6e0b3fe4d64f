import type { DomainData } from '../encode/domain.js';
import { COMMON_PEOPLE } from '../schema/feature.js';

const NAMED_COLUMNS = 4;

/** A feature of which some values are not released, with the share of rows that hold them. */
export interface Withheld {
  readonly feature: string;
  readonly kind: 'number' | 'category';
  readonly share: number;
}

export function withheldIn(domains: readonly DomainData[]): Withheld[] {
  return domains.flatMap(({ name, kind, withheld }) =>
    withheld > 0 ? [{ feature: name, kind, share: withheld }] : [],
  );
}

/** Tells the user how much a model does not release. */
export function withheldNotes(domains: readonly DomainData[]): string[] {
  const categories = listWithheld(domains, 'category');
  const numbers = listWithheld(domains, 'number');
  return [
    categories && `Categories that under ${COMMON_PEOPLE} people hold are withheld: ${categories}.`,
    numbers && `Extremes are withheld, and numbers that under ${COMMON_PEOPLE} people hold are smoothed: ${numbers}.`,
  ].filter((note) => note !== '');
}

function listWithheld(domains: readonly DomainData[], kind: DomainData['kind']): string {
  const affected = domains.filter((domain) => domain.kind === kind && domain.withheld > 0);
  affected.sort((a, b) => b.withheld - a.withheld);
  const named = affected.slice(0, NAMED_COLUMNS).map(({ name, withheld }) => `${name} (${percentOfRows(withheld)})`);
  const more = affected.length - named.length;
  return named.join(', ') + (more > 0 ? ` and ${more} more` : '');
}

export function percentOfRows(share: number): string {
  return `${Number((100 * share).toPrecision(2))}% of rows`;
}
