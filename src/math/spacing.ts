/** Floats end before this power of ten, on either side. */
const EXTENT = 400;
const POWERS = Float64Array.from({ length: 2 * EXTENT + 1 }, (_, place) => Number(`1e${place - EXTENT}`));
const LOG10_2 = Math.log10(2);

const float = new Float64Array(1);
const words = new Int32Array(float.buffer);

/** The distance between neighbouring numbers near a value, when they are rounded to both limits; 0 without limits. */
export function unitAt(value: number, limits: { decimals?: number; significantDigits?: number }): number {
  const { decimals, significantDigits } = limits;
  const byDigits = significantDigits && Number.isFinite(value) && value !== 0;
  const digitUnit = byDigits ? powerOfTen(decadeOf(value) + 1 - significantDigits) : 0;
  return Math.max(decimals === undefined ? 0 : powerOfTen(-decimals), digitUnit);
}

/** `10 ** exponent` for a whole exponent, which is many times quicker to look up than to compute. */
export function powerOfTen(exponent: number): number {
  return Math.abs(exponent) <= EXTENT ? POWERS[(exponent + EXTENT) | 0] : 10 ** exponent;
}

/** ⌊log₁₀ |value|⌋. The float's binary exponent leaves only two candidates. */
export function decadeOf(value: number): number {
  float[0] = value;
  const exponent = (words[1] >>> 20) & 0x7ff;
  if (exponent === 0 || exponent === 0x7ff) return Math.floor(Math.log10(Math.abs(value)));
  const low = Math.floor((exponent - 1023) * LOG10_2) | 0;
  return low + Number(Math.abs(value) >= POWERS[low + 1 + EXTENT]);
}
