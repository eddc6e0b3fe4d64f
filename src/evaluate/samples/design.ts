import { collisionChance, countCodes, mean } from '../../math/arrays.js';
import { sortedNumbers } from '../../math/sorting.js';
import type { Feature } from '../../schema/feature.js';
import { firstEqualRows } from '../../schema/people/people.js';
import { type FeatureTable, rowCount } from '../compared-tables.js';
import { K } from '../geometry/neighbours.js';

/** In standard errors. A column that is wrongly taken for designed costs only some of a test's power. */
const SIGNIFICANT = 3;
/** Enough for a further column, once the table is known to follow a design. */
const SUGGESTIVE = 1.5;
/** Adjacent pairs of gaps share one, which widens the error of their mean by this much. */
const OVERLAP_EFFECT = 1.2;

/**
 * The positions of the columns in which rows are spread more evenly than independent draws are: evenly spaced dates or
 * doses, or the factors of an experiment. Real rows keep apart there by design, and honest synthetic rows do not.
 */
export function designedColumns(real: FeatureTable): Set<number> {
  const [spacings, factors] = [real.map(evenness), crossedFactors(real)];
  if (factors.length === 0 && !spacings.some((z) => z > SIGNIFICANT)) return new Set();
  return new Set([...factors, ...spacings.flatMap((z, column) => (z > SUGGESTIVE ? column : []))]);
}

/** A z-score. Among independent draws from any smooth density, a value is equally likely anywhere between its neighbours. */
function evenness(feature: Feature): number {
  if (feature.kind !== 'number') return 0;
  const sorted = sortedNumbers(feature.values);
  const centredness = sorted
    .subarray(2)
    .map((high, i) => (2 * Math.min(high - sorted[i + 1], sorted[i + 1] - sorted[i])) / (high - sorted[i]) || 0);
  return ((mean(centredness) - 0.5) * Math.sqrt(12 * centredness.length)) / OVERLAP_EFFECT;
}

/**
 * Columns in all of which fewer pairs of rows agree than if they were unrelated. A link between columns makes more agree,
 * and a design fewer: each row takes a place from the others. Columns are tried greedily, the best balanced first.
 */
function crossedFactors(real: FeatureTable): number[] {
  const rows = rowCount(real);
  const pairs = (rows * (rows - 1)) / 2;
  const factors = real.map((feature, column) => {
    const codes = codesOf(feature);
    const counts = countCodes(codes, rows).filter((count) => count > 0);
    const observed = collisionChance(counts);
    // Independent draws agree at least this often, if every value is known.
    const least = counts.includes(1) ? 0 : 1 / counts.length;
    const imbalance = (rows * (observed * counts.length - 1)) / (counts.length - 1);
    return { column, codes, chance: Math.max(observed, least), imbalance };
  });

  let best = {
    columns: [] as number[],
    cells: new Uint32Array(rows) as Uint32Array,
    expected: pairs,
    deficit: -Infinity,
  };
  for (const { column, codes, chance } of factors
    .filter(({ chance }) => chance > 0 && chance < 1)
    .sort((a, b) => a.imbalance - b.imbalance)) {
    const cells = firstEqualRows([best.cells, codes]);
    const [observed, expected] = [pairs * collisionChance(countCodes(cells, rows)), best.expected * chance];
    const deficit = (expected - observed) / Math.sqrt(expected);
    if (deficit > best.deficit) best = { columns: [...best.columns, column], cells, expected, deficit };
  }
  // One row fewer in a cell is lost among the others where a cell holds more than a neighbourhood.
  return best.deficit > SIGNIFICANT && best.expected <= K * rows ? best.columns : [];
}

/** One code for each distinct value, so all are below the number of rows. */
function codesOf(feature: Feature): Int32Array {
  const cells = feature.kind === 'category' ? feature.codes : feature.values;
  const codes = new Map<number, number>();
  return Int32Array.from(cells, (value) => codes.getOrInsert(value, codes.size));
}
