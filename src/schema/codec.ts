import type { Column } from '../table/table.js';
import type { Allowed, Feature } from './feature.js';

/** A condition on one column, with values spelled as the user typed them. */
export type Condition = { readonly column: string } & (
  | { readonly test: 'in' | 'notIn'; readonly values: readonly string[] }
  | { readonly test: '<' | '<=' | '>' | '>='; readonly value: string }
  | { readonly test: 'missing' | 'present' }
);

/** Which rows of the whole output are being written. The same block always gives the same cells. */
export interface Block {
  readonly seed: number;
  /** May exceed 2³². */
  readonly firstRow: number;
  readonly rows: number;
  /** The same rows of another column, for stand-ins that have to agree with it. */
  featureNamed?(column: string): Feature | undefined;
}

/** Turns one column into plain values and back. It is built from the column's schema alone. */
export interface Codec {
  /** True where real cells are never learned: the column's feature then says at most whether a cell is missing. */
  readonly replaced: boolean;
  /** The column as one feature (a date is a number), or nothing if there is nothing to learn. */
  parse(column: Column): Feature | undefined;
  /** Spells a feature as the real column was spelled, or makes up stand-ins. */
  format(feature: Feature | undefined, block: Block): Column;
  /** The cells of the parsed feature that meet all the conditions. */
  allow(conditions: readonly Condition[]): Allowed;
  /** The spacing of the values that `format` can spell, where it is coarser than the feature's precision says. */
  readonly grain?: number;
  /** For kinds that are learned better in several parts, such as a date's day, weekday and time. */
  readonly parts?: Parts;
}

export interface Parts {
  split(whole: Feature): Feature[];
  /** Sets for the parts that together cover `allowed`. */
  allow(allowed: Allowed): (Allowed | undefined)[];
  /** Puts drawn parts together, staying within `allowed`. */
  join(parts: readonly Feature[], allowed?: Allowed): Feature;
}
