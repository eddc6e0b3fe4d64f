import { sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type NumberFeature } from '../../table/feature.js';
import { RareTexts } from '../privacy/identifiers.js';
import type { Reading } from '../reader.js';
import type { Finding } from './auditor.js';
import { COARSE } from './calibrated.js';

/** Gives, for a table, what is wrong with a single cell of each row, if anything. */
export type CellCheck = (table: Reading) => (row: number) => Finding | undefined;

/** Finds rare real identifiers, names and texts, in the columns where a made-up value seldom equals one. */
export function identifierCheck(real: Reading): CellCheck {
  const guarded = real.replaced
    .map((column, position) => ({ position, column: column.name, rare: new RareTexts(column, real.people) }))
    .filter(({ rare }) => rare.chance.value < COARSE);
  return ({ replaced }) => {
    const tests = guarded.map(({ position, column, rare }) => ({ column, holds: rare.heldIn(replaced[position]) }));
    return (row) => {
      const hit = tests.find(({ holds }) => holds(row));
      return hit && { reason: 'identifier', column: hit.column };
    };
  };
}

/** Finds numbers far beyond the real range. In a wide table, one such cell hardly moves its row. */
export function rangeCheck(real: Reading): CellCheck {
  const fences = real.side.flatMap((feature, position) => {
    const sorted = feature.kind === 'number' ? sortedNumbers(feature.values) : [];
    if (sorted.length < 2 * COMMON_PEOPLE) return [];
    const [low, high] = [sorted[0], sorted[sorted.length - 1]];
    // A long tail earns a wider margin: twice the span of its last five values.
    const margin = (tail: number) => Math.max(2 * tail, (high - low) / 10);
    return [
      {
        position,
        column: feature.name,
        low: low - margin(sorted[COMMON_PEOPLE - 1] - low),
        high: high + margin(high - sorted[sorted.length - COMMON_PEOPLE]),
      },
    ];
  });
  return ({ side }) =>
    (row) => {
      const hit = fences.find(({ position, low, high }) => {
        const value = (side[position] as NumberFeature).values[row];
        return value < low || value > high;
      });
      return hit && { reason: 'outlier', column: hit.column };
    };
}
