import { inverse, Matrix } from 'ml-matrix';
import type { FeatureTable } from '../sides.js';
import type { Regressor } from './terms.js';

/** Sums of products over some rows, with a constant 1 as variable 0. Only the lower triangle is filled. */
export type Moments = Float64Array;

/** The regression of each variable on all those of the other columns. Entry `i * size + j` is the effect of j on i. */
export interface Regressions {
  readonly slopes: Float64Array;
  /** Ordinary standard errors. */
  readonly errors: Float64Array;
  /** For each variable, the variance that is left unexplained. */
  readonly residuals: Float64Array;
}

/** Keeps a variable that is constant or repeated in one table from making its covariances singular. */
const RIDGE = 1e-9;
/** A variable with less of its deviation left, given the others, has no coefficient worth comparing. */
const LEAST_FREE = 0.3;

export function momentsOf(table: FeatureTable, regressors: readonly Regressor[], rows: Uint32Array): Moments {
  const size = regressors.length + 1;
  const values = new Float64Array(rows.length * size).fill(1);
  for (const [i, { column, fill }] of regressors.entries()) fill(table[column], rows, values.subarray(i + 1), size);
  const moments = new Float64Array(size * size);
  const present = new Int32Array(size);
  for (let start = 0; start < values.length; start += size) {
    // Most flags are 0 in any one row.
    for (let i = 0, count = 0; i < size; i++) {
      const value = values[start + i];
      if (value === 0) continue;
      present[count++] = i;
      for (let k = 0; k < count; k++) moments[i * size + present[k]] += value * values[start + present[k]];
    }
  }
  return moments;
}

/** The covariances of the variables `chosen`, each divided by its entry of `units`. */
export function covariances(moments: Moments, chosen: readonly number[], units?: readonly number[]): number[][] {
  const size = Math.sqrt(moments.length);
  const meanOf = (i: number, j: number) => moments[Math.max(i, j) * size + Math.min(i, j)] / moments[0];
  return chosen.map((i) =>
    chosen.map((j) => (meanOf(i + 1, j + 1) - meanOf(i + 1, 0) * meanOf(j + 1, 0)) / (units ? units[i] * units[j] : 1)),
  );
}

/** The variables that the others do not all but determine, by Cholesky's method with pivoting. */
export function freeVariables(correlations: readonly number[][]): number[] {
  const left = correlations.map((row) => [...row]);
  const free: number[] = [];
  for (;;) {
    // Rounding must not decide between equals, so the earlier one wins.
    const pivot = left.reduce((best, row, i) => (row[i] > left[best][best] + RIDGE ? i : best), 0);
    const line = [...(left[pivot] ?? [])];
    if (!(line[pivot] > LEAST_FREE ** 2)) return free.sort((a, b) => a - b);
    free.push(pivot);
    for (const [i, row] of left.entries()) for (const j of row.keys()) row[j] -= (line[i] * line[j]) / line[pivot];
  }
}

/** All the regressions from one inverse: with Ω the precision matrix, block B's slopes on the rest are −Ω_BB⁻¹·Ω_B. */
export function regress(covariance: readonly number[][], columns: readonly number[], rows: number): Regressions {
  const size = columns.length;
  const precision = inverse(new Matrix(covariance as number[][]).add(Matrix.eye(size, size, RIDGE)));
  const [slopes, errors] = [new Float64Array(size * size), new Float64Array(size * size)];
  const residuals = new Float64Array(size);
  for (const column of new Set(columns)) {
    const block = [...columns.keys()].filter((i) => columns[i] === column);
    const residual = inverse(precision.selection(block, block));
    const lines = precision.subMatrixRow(block);
    const negated = residual.mmul(lines);
    const degrees = Math.max(1, rows - (size - block.length) - 1);
    for (const [k, i] of block.entries()) residuals[i] = residual.get(k, k);
    for (let j = 0; j < size; j++) {
      if (columns[j] === column) continue;
      const inflation = block.reduce((rest, _, k) => rest - lines.get(k, j) * negated.get(k, j), precision.get(j, j));
      for (const [k, i] of block.entries()) {
        slopes[i * size + j] = -negated.get(k, j);
        errors[i * size + j] = Math.sqrt((Math.max(RIDGE, inflation) * residuals[i]) / degrees);
      }
    }
  }
  return { slopes, errors, residuals };
}
