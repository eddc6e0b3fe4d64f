import type { AllowedRegion } from '../../encode/allowed-region.js';
import type { Bins } from '../../encode/bins.js';
import { argmax, sum, take } from '../../math/arrays.js';

/**
 * Makes the function that turns the odds of each bin into the position of the likeliest label or code or, where a
 * number is likelier than any label, of the expected number. `values` has one for each bin of numbers.
 */
export function bestGuesser(bins: Bins, values: readonly number[], region?: AllowedRegion) {
  const { mayBeCodes, data } = bins.domain;
  const firstLabel = mayBeCodes ? 0 : bins.numberCount;
  return (odds: Float32Array | Float64Array): number => {
    const ofNumbers = sum(odds.subarray(0, bins.numberCount));
    const label = firstLabel + argmax(odds.subarray(firstLabel));
    if (mayBeCodes || odds[label] > ofNumbers) {
      const pieces = bins.piecesOf(label);
      return region && pieces.length > 1
        ? bins.positionIn(label, 0.5, region)
        : pieces[argmax(take(data.weights, pieces))];
    }
    return bins.domain.positionOf(sum(values.map((value, token) => value * odds[token])) / ofNumbers, 0.5);
  };
}
