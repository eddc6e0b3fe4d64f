import { sweep } from '../../math/sweep.js';
import type { FeatureTable } from '../compared-tables.js';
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
export function covariances(moments: Moments, chosen: readonly number[], units?: readonly number[]): Float64Array {
  const size = Math.sqrt(moments.length);
  const meanOf = (i: number, j: number) => moments[Math.max(i, j) * size + Math.min(i, j)] / moments[0];
  return new Float64Array(chosen.length ** 2).map((_, entry) => {
    const [i, j] = [chosen[Math.floor(entry / chosen.length)], chosen[entry % chosen.length]];
    return (meanOf(i + 1, j + 1) - meanOf(i + 1, 0) * meanOf(j + 1, 0)) / (units ? units[i] * units[j] : 1);
  });
}

/** The variables that the others do not all but determine, taking the least determined one each time. */
export function freeVariables(correlations: Float64Array): number[] {
  const [left, size] = [correlations.slice(), Math.sqrt(correlations.length)];
  const free: number[] = [];
  for (;;) {
    // A swept variable's entry is negative. Rounding must not decide between equals, so the earlier one wins.
    let pivot = 0;
    for (let i = 1; i < size; i++) if (left[i * size + i] > left[pivot * size + pivot] + RIDGE) pivot = i;
    if (!(left[pivot * size + pivot] > LEAST_FREE ** 2)) return free.sort((a, b) => a - b);
    free.push(pivot);
    sweep(left, size, pivot);
  }
}

/** `columns` gives each variable's column. All are swept in, and then each column's own are swept out again in turn. */
export function regress(covariance: Float64Array, columns: readonly number[], rows: number): Regressions {
  const size = columns.length;
  const swept = covariance.slice();
  for (let i = 0; i < size; i++) swept[i * size + i] += RIDGE;
  for (let i = 0; i < size; i++) sweep(swept, size, i);
  const [slopes, errors] = [new Float64Array(size * size), new Float64Array(size * size)];
  const residuals = new Float64Array(size);
  const others = new Float64Array(size * size);
  for (const column of new Set(columns)) {
    const own = [...columns.keys()].filter((i) => columns[i] === column);
    others.set(swept);
    for (const i of own) sweep(others, size, i);
    const degrees = Math.max(1, rows - (size - own.length) - 1);
    for (const i of own) {
      residuals[i] = others[i * size + i];
      for (let j = 0; j < size; j++) {
        if (columns[j] === column) continue;
        // Sweeping a variable a second time takes it out, but negates its row.
        slopes[i * size + j] = -others[i * size + j];
        errors[i * size + j] = Math.sqrt(Math.abs(others[j * size + j] * residuals[i]) / degrees);
      }
    }
  }
  return { slopes, errors, residuals };
}
