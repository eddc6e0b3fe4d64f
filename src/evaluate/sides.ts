import { type Feature, featureLength, takeFeature } from '../table/feature.js';

/** One table as the metrics see it: a feature for each learned column. */
export type Side = readonly Feature[];

/**
 * The tables under comparison. Every side has the same features in the same order, of the same kind and with the same
 * `labels`. A number feature has `words` on every side or on none. There is at least one feature.
 */
export interface Sides {
  /** The rows that the generator learned from. */
  readonly real: Side;
  readonly synthetic: Side;
  /** Real rows that the generator never saw. */
  readonly holdout?: Side;
  /** Where rows share a person: each real row's person, numbered from 0. */
  readonly people?: Uint32Array;
}

export function rowCount(side: Side): number {
  return featureLength(side[0]);
}

export function takeRows(side: Side, rows: ArrayLike<number>): Side {
  return side.map((feature) => takeFeature(feature, rows));
}
