import { indices } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import type { Feature } from '../schema/feature.js';
import type { People } from '../schema/people/people.js';
import type { Domain, Positions } from './domain.js';
import { locate } from './positions.js';

/** Some features of a table, placed in their domains. */
export interface EncodedFeatures {
  readonly domains: readonly Domain[];
  /** One array for each domain, with no NaN. */
  readonly positions: readonly Positions[];
  /** For each domain, the rows whose real cell is withheld, and was replaced by a draw from the domain. */
  readonly madeUp: readonly Uint32Array[];
}

/** A table as generators learn it. */
export interface TrainingData extends EncodedFeatures {
  readonly rows: number;
  /** Held-out rows are split off by person. */
  readonly people: People;
  /** Features of the same rows that are read and never drawn. Only for a generator that `takesContext`. */
  readonly context?: EncodedFeatures;
  /** Rows will only be drawn whole and in one sweep, so no other order of cells need be learned. It needs `context`. */
  readonly inOrder?: boolean;
  /** For each row, the one before it in its history, or −1. It goes with `context`. */
  readonly previous?: Int32Array;
  /** So many features are drawn before all others, in their order. */
  readonly leading?: number;
  /** So many of the last features are drawn after all others. */
  readonly trailing?: number;
  /** For each feature, the rows in which it follows from the leading ones. It is read there, but not learned. */
  readonly following?: readonly Uint32Array[];
}

/** How many of a history's rows a generator looks back on. */
export const REMEMBERED_ROWS = 32;

export function trainingData(
  features: readonly Feature[],
  domains: readonly Domain[],
  people: People,
  random: Random,
): TrainingData {
  return { rows: people.ids.length, ...encodeFeatures(features, domains, random), people };
}

export function encodeFeatures(
  features: readonly Feature[],
  domains: readonly Domain[],
  random: Random,
): EncodedFeatures {
  const positions = domains.map((domain, index) => locate(domain, features[index], random));
  return fillWithheld(domains, positions, random);
}

/** Replaces each NaN, in place, by a draw from its domain. */
export function fillWithheld(domains: readonly Domain[], positions: Positions[], random: Random): EncodedFeatures {
  const madeUp = positions.map((cells) => indices(cells.length).filter((row) => Number.isNaN(cells[row])));
  for (const [index, domain] of domains.entries()) {
    for (const row of madeUp[index]) positions[index][row] = domain.positionAt(random.uniform() * domain.totalMass);
  }
  return { domains, positions, madeUp };
}
