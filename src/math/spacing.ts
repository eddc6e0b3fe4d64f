/** The distance between neighbouring numbers near a value, when they are rounded to both limits; 0 without limits. */
export function unitAt(value: number, limits: { decimals?: number; significantDigits?: number }): number {
  const { decimals, significantDigits } = limits;
  const byDigits = significantDigits && Number.isFinite(value) && value !== 0;
  const digitUnit = byDigits ? 10 ** (Math.floor(Math.log10(Math.abs(value))) + 1 - significantDigits) : 0;
  return Math.max(decimals === undefined ? 0 : 10 ** -decimals, digitUnit);
}
