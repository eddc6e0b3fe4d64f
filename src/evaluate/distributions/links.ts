import { sum } from '../../math/arrays.js';
import { againstChance, criticalExcess, criticalZ, strongest } from '../chance.js';
import type { Difference } from '../result.js';
import { homogeneity, type PooledLevels, rankScores, sizesOf } from './levels.js';

/** Two columns' joint counts in each table. The cell of levels `a` and `b` is `a * width + b`. */
export interface CrossTable {
  readonly first: PooledLevels;
  readonly second: PooledLevels;
  readonly width: number;
  readonly counts: readonly Float64Array[];
  readonly designEffect: number;
}

/** Rounds of alternating conditional expectations, which find the scores of labels. */
const ROUNDS = 4;
/** A smaller level gets the mean score. A few rows that two columns both lack would otherwise be the whole correlation. */
const SCORED = { rows: 20, share: 0.01 };

export function crossTabulate(first: PooledLevels, second: PooledLevels, designEffect: number): CrossTable {
  const width = second.labels.length;
  const counts = first.codes.map((a, table) => {
    const b = second.codes[table];
    const cells = new Float64Array(first.labels.length * width);
    for (let row = 0; row < a.length; row++) cells[a[row] * width + b[row]]++;
    return cells;
  });
  return { first, second, width, counts, designEffect };
}

/**
 * How much the link between two columns has changed, whatever became of each column by itself. A change of correlation
 * is the sharper test; the other sees any change, such as a curve that is lost or a combination that cannot occur.
 */
export function linkDifference(table: CrossTable, pairs: number): Difference | null {
  const [real, synthetic] = table.counts;
  const pooled = real.map((count, cell) => count + synthetic[cell]);
  const [n, m] = sizesOf(table.first);
  const noise = table.designEffect * (1 / n + 1 / m);
  const scores = scoresOf(table, pooled);
  const both = correlate(pooled, scores);
  if (both.variance === 0) return null;
  const change = Math.abs(correlate(real, scores).value - correlate(synthetic, scores).value);
  const ofCorrelation = againstChance(change, criticalZ(2 * pairs) * Math.sqrt(both.variance * noise));

  // The χ² of the joint table beyond that of its margins. It varies more where the margins depend on each other.
  const joint = homogeneity(real, synthetic, [n, m]);
  const [a, b] = [table.first, table.second].map(({ counts }) => homogeneity(...counts, [n, m]));
  const expected = joint.cells - a.cells - b.cells + 1;
  const excess = (joint.chiSquare - a.chiSquare - b.chiSquare) / table.designEffect - expected;
  const degrees = Math.max(1, expected + 2 * contingency(table, pooled));
  // Cohen's w over √2, so that losing a near-perfect link scores about 1, as it does in correlation.
  const size = (statistic: number) => Math.sqrt((Math.max(0, statistic) * noise) / 2);
  return strongest([ofCorrelation, againstChance(size(excess), size(criticalExcess(degrees, 2 * pairs)))]);
}

type Scores = readonly [first: Float64Array, second: Float64Array];

/** Numbers are scored by rank, and labels so as to correlate best with the other column in both tables together. */
function scoresOf({ first, second, width }: CrossTable, pooled: Float64Array): Scores {
  const columns = [first, second];
  const [x, y] = columns.map((levels) =>
    levels.ranges < 2 ? levels.counts[0].map((_, level) => level) : rankScores(levels),
  );
  for (let round = 0; round < ROUNDS; round++) {
    for (const [column, scores] of [x, y].entries()) {
      if (columns[column].ranges >= 2) continue;
      const [totals, rows] = [new Float64Array(scores.length), new Float64Array(scores.length)];
      for (let cell = 0; cell < pooled.length; cell++) {
        const [a, b] = [Math.floor(cell / width), cell % width];
        totals[column === 0 ? a : b] += pooled[cell] * (column === 0 ? y[b] : x[a]);
        rows[column === 0 ? a : b] += pooled[cell];
      }
      const least = Math.max(SCORED.rows, SCORED.share * sum(rows));
      const means = totals.map((total, level) => (rows[level] >= least ? total / rows[level] : Number.NaN));
      // Unrelated columns give equal means, which must not replace scores that tell the labels apart.
      const scored = means.filter(Number.isFinite);
      const [low, high] = [Math.min(...scored), Math.max(...scored)];
      const centre = sum(totals) / sum(rows);
      if (high - low > 1e-9) scores.set(means.map((value) => (value - centre) / (high - low) || 0));
    }
  }
  return [x, y];
}

/** Pearson's correlation of the scores, and its variance for one row by the delta method. Both are 0 for a constant. */
function correlate(counts: Float64Array, [x, y]: Scores): { value: number; variance: number } {
  const meanOf = (of: (a: number, b: number) => number) => {
    let [total, rows] = [0, 0];
    for (let a = 0, cell = 0; a < x.length; a++) {
      for (let b = 0; b < y.length; b++, cell++) {
        if (counts[cell] === 0) continue;
        total += counts[cell] * of(a, b);
        rows += counts[cell];
      }
    }
    return total / rows;
  };
  const [u, v] = [x, y].map((scores, column) => {
    const centre = meanOf((a, b) => scores[column === 0 ? a : b]);
    const deviation = Math.sqrt(meanOf((a, b) => (scores[column === 0 ? a : b] - centre) ** 2));
    return deviation > 1e-12 ? scores.map((score) => (score - centre) / deviation) : undefined;
  });
  if (!u || !v) return { value: 0, variance: 0 };
  const value = meanOf((a, b) => u[a] * v[b]);
  const variance = meanOf((a, b) => (u[a] * v[b] - (value * (u[a] ** 2 + v[b] ** 2)) / 2) ** 2);
  // A perfect link has no variance, and rounding must not pass for a change in it.
  return { value, variance: Math.max(variance, 1e-6) };
}

/** Pearson's φ², the sum of the squared canonical correlations. */
function contingency({ first, second, width }: CrossTable, pooled: Float64Array): number {
  const [a, b] = [first, second].map(({ counts: [real, synthetic] }) => real.map((count, i) => count + synthetic[i]));
  return pooled.reduce(
    (total, count, cell) => total + (count ** 2 / (a[Math.floor(cell / width)] * b[cell % width]) || 0),
    -1,
  );
}
