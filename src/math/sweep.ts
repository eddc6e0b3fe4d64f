/**
 * The sweep operator (Goodnight 1979), in place on a symmetric matrix of covariances. Once some variables are swept, their
 * block is minus its inverse, their rows hold their slopes for the others, and the others' block is what is left unexplained.
 */
export function sweep(matrix: Float64Array, size: number, k: number): void {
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
