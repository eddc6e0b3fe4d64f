import type { Positions } from '../../encode/domain.js';
import type { MixedView } from '../../encode/mixed.js';
import { argmax } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import type { Softmaxes } from '../shared/softmaxes.js';
import type { Reversed } from './sampler.js';

/** An average forgives coarse draws, so a guess spends its time on more of them. */
export const GUESS_STEPS = 15;
const DRAWS = 12;

/** Each cell's likeliest category or mean number, over several draws. */
export async function bestGuess(
  view: MixedView,
  softmaxes: Softmaxes,
  rows: number,
  draw: (noise: Float32Array) => Promise<Reversed>,
  random: Random,
): Promise<Positions[]> {
  const draws: Reversed[] = [];
  while (draws.length < DRAWS) {
    // Under the deterministic sampler, opposite starts give errors that nearly cancel.
    const noise = random.normals(rows * view.numberCount);
    draws.push(await draw(noise), await draw(noise.map((value) => -value)));
  }
  // Adding up the probabilities is less noisy than counting the categories drawn with them.
  const chances = draws[0].chances.map((_, i) => draws.reduce((total, one) => total + one.chances[i], 0));

  return view.parts.map(({ bins, number, category }) => {
    const { domain } = bins;
    return Float64Array.from({ length: rows }, (_, row) => {
      const token =
        category === undefined ? 0 : argmax(chances, row * softmaxes.width + softmaxes.offsets[category], bins.count);
      if (number === undefined || token > 0) return bins.positionIn(token, random.uniform());
      const valueIn = ({ numbers }: Reversed) =>
        domain.valueAt(view.unscaled(domain, numbers[row * view.numberCount + number]));
      return domain.positionOf(draws.reduce((total, one) => total + valueIn(one), 0) / DRAWS, 0.5);
    });
  });
}
