import type { Script } from '../language/decoder.js';
import type { SavedWeights } from '../nn/weights.js';
import type { Piece } from './pieces.js';

/**
 * Corrections to the logit of each token, under the index of a context bin or under `EVERY_TEXT`. A text gets the sum
 * of those of its bins.
 */
export type Tilts = SavedWeights;

export const EVERY_TEXT = 'all';

/** The keys of the tilts that apply to a text with this context vector. */
export function tiltKeys(condition: Float32Array): string[] {
  return [...condition.keys().flatMap((bin) => (condition[bin] ? [String(bin)] : [])), EVERY_TEXT];
}

/** Makes the function that gives a text's factor for each token's probability. It is 0 where there is nothing to write. */
export function tiltFactors(pieces: readonly Piece[], tilts: Tilts): (condition: Float32Array) => Float32Array {
  const possible = Float32Array.from(pieces, (piece) => Number(!('standIns' in piece) || piece.standIns.length > 0));
  const factors = new Map(Object.entries(tilts).map(([key, logs]) => [key, logs.map(Math.exp)]));
  return (condition) => {
    const product = possible.slice();
    for (const key of tiltKeys(condition)) {
      const own = factors.get(key) ?? [];
      for (let token = 0; token < own.length; token++) product[token] *= own[token];
    }
    return product;
  };
}

/** The script with its probabilities multiplied by `factors`. `onStep` sees each product before the script does. */
export function* tilted<Result>(
  script: Script<Result>,
  factors: Float32Array,
  onStep?: (weights: Float32Array) => void,
): Script<Result> {
  for (let next = script.next(); ;) {
    if (next.done) return next.value;
    const weights = yield next.value;
    for (let token = 0; token < weights.length; token++) weights[token] *= factors[token];
    onStep?.(weights);
    next = script.next(weights);
  }
}
