/** The lower triangular factor L of a matrix L·Lᵀ, which grows by a row at a time, as forward selection needs. */
export class Cholesky {
  private readonly rows: (readonly number[])[] = [];

  /** The new row's entries, with its diagonal last. */
  append(row: readonly number[]): void {
    this.rows.push(row);
  }

  /** Replaces x by L⁻¹·x. */
  solveLower(x: Float64Array): void {
    for (const [i, row] of this.rows.entries()) {
      for (let j = 0; j < i; j++) x[i] -= row[j] * x[j];
      x[i] /= row[i];
    }
  }

  /** Replaces x by L⁻ᵀ·x. */
  solveUpper(x: Float64Array): void {
    for (let i = this.rows.length - 1; i >= 0; i--) {
      const row = this.rows[i];
      x[i] /= row[i];
      for (let j = 0; j < i; j++) x[j] -= row[j] * x[i];
    }
  }
}
