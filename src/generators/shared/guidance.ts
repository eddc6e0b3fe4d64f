/**
 * Classifier-free guidance (Ho and Salimans 2022), in place: moves logits or denoised values away from what a model
 * says without the known cells.
 */
export function guide(conditional: Float32Array, unconditional: Float32Array, weight: number): void {
  for (let i = 0; i < conditional.length; i++) conditional[i] += weight * (conditional[i] - unconditional[i]);
}
