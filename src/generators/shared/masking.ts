import type { Random } from '../../math/random.js';

/** The code of a cell that the masking process has hidden. */
export const MASKED = -1;

/** The forward process of masked diffusion: each cell of [rows, columns] is hidden independently. */
export function maskCells(
  codes: Int32Array,
  columns: number,
  probability: (row: number, column: number) => number,
  random: Random,
): Int32Array {
  const masked = new Int32Array(codes.length);
  for (let cell = 0, row = 0; cell < codes.length; row++) {
    for (let column = 0; column < columns; column++, cell++) {
      masked[cell] = random.uniform() < probability(row, column) ? MASKED : codes[cell];
    }
  }
  return masked;
}

/**
 * Classifier-free guidance (Ho and Salimans 2022), in place: moves logits or denoised values away from what a model
 * says without the known cells.
 */
export function guide(conditional: Float32Array, unconditional: Float32Array, weight: number): void {
  for (let i = 0; i < conditional.length; i++) conditional[i] += weight * (conditional[i] - unconditional[i]);
}
