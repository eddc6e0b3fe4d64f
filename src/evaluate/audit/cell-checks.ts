import { rowsWhere, variance } from '../../math/arrays.js';
import { sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE, type NumberFeature } from '../../schema/feature.js';
import { type Identifiers, RareTexts } from '../privacy/identifiers.js';
import type { Reading } from '../reader.js';
import { COARSE } from './calibrated-rule.js';

export interface CellFinding<Reason = 'identifier' | 'text' | 'outlier'> {
  readonly reason: Reason;
  readonly column: string;
}

/** Gives, for a table, what is wrong with a single cell of each row, if anything. */
export type CellCheck = (table: Reading) => (row: number) => CellFinding | undefined;

/** Finds rare real identifiers, names and texts, in the columns where a made-up value seldom equals one. */
export function identifierCheck(real: Identifiers) {
  const guarded = real.replaced
    .map((column, position) => ({ position, column: column.name, rare: new RareTexts(column, real.people) }))
    .filter(({ rare }) => rare.chance.value < COARSE);
  return ({ replaced }: Identifiers) => {
    const tests = guarded.map(({ position, column, rare }) => ({ column, holds: rare.heldIn(replaced[position]) }));
    return (row: number): CellFinding<'identifier'> | undefined => {
      const hit = tests.find(({ holds }) => holds(row));
      return hit && { reason: 'identifier', column: hit.column };
    };
  };
}

/** Finds numbers far from every real one, beyond the range or in a gap. Such a cell may hardly move a wide row. */
export function numberCheck(real: Reading): CellCheck {
  // With few rows and many columns, an honest row often has a cell beyond the real range, so the margins grow.
  const marginScale = 1 + Math.log(Math.max(1, (20 * real.side.length) / real.table.rowCount));
  const tests = real.side.flatMap((feature, position) => {
    const sorted = feature.kind === 'number' ? sortedNumbers(feature.values) : [];
    return sorted.length < 2 * COMMON_PEOPLE
      ? []
      : [{ position, column: feature.name, isOutlier: outlierTest(sorted, marginScale) }];
  });
  return ({ side }) =>
    (row) => {
      const hit = tests.find(({ position, isOutlier }) => isOutlier((side[position] as NumberFeature).values[row]));
      return hit && { reason: 'outlier', column: hit.column };
    };
}

function outlierTest(sorted: ArrayLike<number>, marginScale: number): (value: number) => boolean {
  const [low, high] = [sorted[0], sorted[sorted.length - 1]];
  const least = (high - low) / 10;
  // A long tail earns a wider margin: twice the span of its last five values.
  const below = marginScale * Math.max(least, 2 * (sorted[COMMON_PEOPLE - 1] - low));
  const above = marginScale * Math.max(least, 2 * (high - sorted[sorted.length - COMMON_PEOPLE]));
  const within = marginScale * Math.max(least, 2 * Math.sqrt(variance(sorted)));
  const gaps = rowsWhere(sorted.length - 1, (i) => sorted[i + 1] - sorted[i] > within);
  return (value) => {
    for (const i of gaps) if (Math.min(value - sorted[i], sorted[i + 1] - value) > within) return true;
    return value < low - below || value > high + above;
  };
}
