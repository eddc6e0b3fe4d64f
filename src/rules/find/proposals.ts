import { evidenceNats } from './evidence.js';
import type { RowSet } from './row-sets.js';

/** Regions of two columns that the sample leaves empty, or nearly so. */
export interface Regions {
  readonly regions: readonly (readonly [RowSet, RowSet])[];
  /** Whether one row's cell in the first column and another's in the second lie in a region. */
  contains(row: number, other: number): boolean;
  /** How many rows unrelated columns would put there. */
  readonly expected: number;
}

/** Regions whose edges are fitted to the rows. */
export interface Proposal extends Regions {
  /** How unlikely so few rows would be between unrelated columns, over the sort's `doubt`. */
  readonly nats: number;
  /** How many rows another real table of this size is expected to have there. */
  readonly risk: number;
}

/** Typing errors may put this share of the expected rows into a region. */
export const EXCEPTION_SHARE = 0.01;

/** Without this cap, a handful of rows that all fall into one small class would pass for strong evidence. */
export const MOST_NATS_PER_ROW = 1.6;

/** A sort of region: its `risk`, and how many times the usual evidence it needs. */
export interface RegionSort {
  readonly risk: number;
  readonly doubt: number;
}

/**
 * Related columns leave a thinly filled region empty far more often than unrelated ones would, and the more so the
 * finer its edge can be fitted to the rows. An edge at the last of many continuous values is often passed by a
 * further row.
 */
export const SORTS = {
  table: { risk: 0.5, doubt: 2 },
  labelCell: { risk: 0.1, doubt: 1.25 },
  numberCell: { risk: 0.15, doubt: 1.6 },
  valueEdge: { risk: 0.1, doubt: 1.4 },
  thinValueEdge: { risk: 0.3, doubt: 2 },
  sharpEdge: { risk: 0.4, doubt: 2.5 },
} satisfies Record<string, RegionSort>;

/** One region with `observed` rows in it, unless those are more than typing errors. */
export function proposalOf(a: RowSet, b: RowSet, observed: number, { risk, doubt }: RegionSort): Proposal[] {
  const rows = a.column.codes.length;
  const expected = (a.size * b.size) / rows;
  if (expected === 0 || observed > EXCEPTION_SHARE * expected) return [];
  const from = (own: RowSet, other: RowSet) =>
    evidenceNats({ rows: own.size, breaches: observed, chance: other.size / (rows + 1) });
  const nats = Math.min(Math.max(from(a, b), from(b, a)), MOST_NATS_PER_ROW * expected) / doubt;
  const contains = (row: number, other: number) => a.has(row) && b.has(other);
  return [{ regions: [[a, b]], contains, expected, nats, risk: risk + observed }];
}
