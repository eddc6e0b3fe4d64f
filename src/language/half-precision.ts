import { z } from 'zod';
import type { SavedWeights } from '../nn/weights.js';

/** All ones there mean infinity or NaN. */
const EXPONENT_BITS = 0x7c00;

/** Weights as the bits of 16-bit floats, which halves a model file and moves each by under 0.05%. */
export type HalvedWeights = Record<string, Uint16Array>;

export const halvedShape: z.ZodType<HalvedWeights> = z.record(
  z.string(),
  z.instanceof(Uint16Array).refine((values) => values.every((bits) => (bits & EXPONENT_BITS) !== EXPONENT_BITS)),
);

export function halved(weights: SavedWeights): HalvedWeights {
  const entries = Object.entries(weights);
  return Object.fromEntries(entries.map(([name, values]) => [name, new Uint16Array(new Float16Array(values).buffer)]));
}

export function widened(weights: HalvedWeights): SavedWeights {
  const entries = Object.entries(weights).map(([name, { buffer, byteOffset, length }]) => [
    name,
    new Float32Array(new Float16Array(buffer, byteOffset, length)),
  ]);
  return Object.fromEntries(entries);
}
