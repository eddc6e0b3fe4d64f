/** A column that a few others explain almost fully: `Σ coefficient · column` is constant but for `noise`. */
export interface Dependency {
  readonly coefficients: Map<number, number>;
  /** The deviation of what is left over. */
  readonly noise: number;
}

/** Shares of a column's variance: left unexplained by a dependency at most, and by an exact one. */
const NEARLY = 0.05;
const EXACTLY = 1e-12;
/** Coefficients within this many standard errors of zero are dropped. */
const LEAST_T = 4;

/**
 * The linear dependencies among columns of equal length without NaN. Sweeping the correlation matrix (Goodnight, 1979)
 * regresses each column on those before it and, at the end, on all the others.
 */
export function dependenciesAmong(columns: readonly Float64Array[]): Dependency[] {
  const size = columns.length;
  const rows = columns[0].length;
  const { matrix, deviations } = correlations(columns);
  const swept: number[] = [];
  const found: Dependency[] = [];

  const report = (target: number, left: number, slope: (j: number) => number, inflation: (j: number) => number) => {
    if (!(left < NEARLY)) return;
    const error = Math.max(left, EXACTLY) / Math.max(1, rows - swept.length - 1);
    const coefficients = new Map([[target, -1]]);
    for (const j of swept) {
      if (j === target || slope(j) ** 2 < LEAST_T ** 2 * error * inflation(j)) continue;
      coefficients.set(j, (slope(j) * deviations[target]) / deviations[j]);
    }
    if (coefficients.size < 2) return;
    found.push({ coefficients, noise: left < EXACTLY ? 0 : Math.sqrt(error * rows) * deviations[target] });
  };

  for (let k = 0; k < size; k++) {
    if (!(deviations[k] > 0)) continue;
    const left = matrix[k * size + k];
    report(
      k,
      left,
      (j) => matrix[j * size + k],
      (j) => -matrix[j * size + j],
    );
    if (left < EXACTLY) continue;
    sweep(matrix, size, k);
    swept.push(k);
  }
  for (const k of swept) {
    const own = matrix[k * size + k];
    const slope = (j: number) => -matrix[j * size + k] / own;
    report(k, -1 / own, slope, (j) => slope(j) ** 2 * own - matrix[j * size + j]);
  }
  return found;
}

function correlations(columns: readonly Float64Array[]) {
  const size = columns.length;
  const rows = columns[0].length;
  const deviations = new Float64Array(size);
  const standard = new Float64Array(size * rows);
  columns.forEach((values, j) => {
    // Taking off the first value makes a constant column exactly zero.
    let [total, squares] = [0, 0];
    for (let row = 0; row < rows; row++) total += values[row] - values[0];
    for (let row = 0; row < rows; row++) squares += (values[row] - values[0] - total / rows) ** 2;
    deviations[j] = Math.sqrt(squares / rows);
    const norm = Math.sqrt(squares) || 1;
    for (let row = 0; row < rows; row++) standard[j * rows + row] = (values[row] - values[0] - total / rows) / norm;
  });
  const matrix = new Float64Array(size * size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let total = 0;
      for (let row = 0; row < rows; row++) total += standard[i * rows + row] * standard[j * rows + row];
      matrix[i * size + j] = total;
      matrix[j * size + i] = total;
    }
  }
  return { matrix, deviations };
}

function sweep(matrix: Float64Array, size: number, k: number): void {
  const pivot = matrix[k * size + k];
  const line = matrix.slice(k * size, (k + 1) * size);
  for (let i = 0; i < size; i++) {
    const factor = line[i] / pivot;
    for (let j = 0; j < size; j++) matrix[i * size + j] -= factor * line[j];
  }
  for (let i = 0; i < size; i++) {
    matrix[i * size + k] = line[i] / pivot;
    matrix[k * size + i] = line[i] / pivot;
  }
  matrix[k * size + k] = -1 / pivot;
}
