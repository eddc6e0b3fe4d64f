import { cumulative, indices, sum } from '../../math/arrays.js';
import { dot } from '../../math/lbfgs.js';
import { addCombination, dots, multiply } from '../../math/long-vectors.js';
import { sweep } from '../../math/sweep.js';
import type { Summer } from '../../privacy/accountant.js';
import { Domain, nearestPiece } from '../domain.js';

/** A feature's domain, and each person's number or NaN. */
export interface Numbers {
  readonly domain: Domain;
  readonly values: Float64Array;
}

/** A step is the sum of the odd waves, each divided by its number. Shorter ones than these move the totals too little. */
const ODD_WAVES = [1, 3, 5, 7, 9, 11];
/**
 * How far the histograms' weights may be off, as variances in units of one release's: that of an `exact` number, and that
 * of a range for each deviation's worth of people in it, or for each of so many `cells` where those hold more.
 */
const DOUBT = { exact: 0.5, range: 0.2, cells: 128 };
/** A piece keeps at least this share of its weight. */
const LEAST_KEPT = 0.1;

/**
 * Corrects how many people lie below each number. In a histogram the noise of all lower cells adds up. Here each person
 * gives waves of their number's rank, in one release for all features, which fixes those totals about twice as closely
 * for the same budget. `deviation` is that of the histograms.
 */
export function reweigh(features: readonly Numbers[], deviation: number, summer: Summer): Domain[] {
  const doubts = features.map(({ domain }) => doubtsOf(domain, deviation));
  const waves = doubts.map((doubt) => wavesOver(doubt, 1 / features.length));
  const width = 2 * ODD_WAVES.length;
  const sums = summer.release({
    people: features[0].values.length,
    size: width * features.length,
    *vectorsOf(chosen) {
      const vector = new Float64Array(width * features.length);
      for (const person of chosen) {
        vector.fill(0);
        for (const [index, { domain, values }] of features.entries()) {
          if (Number.isNaN(values[person])) continue;
          const piece = nearestPiece(domain.data, values[person]);
          for (let i = 0; i < width; i++) vector[index * width + i] = waves[index][i][piece];
        }
        yield vector;
      }
    },
  });
  return features.map(({ domain: { data, numberPieces } }, index) => {
    const weights = data.weights.slice();
    const measured = sums.subarray(index * width, (index + 1) * width);
    update(weights.subarray(0, numberPieces), doubts[index], waves[index], measured, summer.deviation);
    return new Domain({ ...data, weights });
  });
}

/** The variance of the error in each number piece's weight. */
function doubtsOf({ data: { lows, highs, weights }, numberMass }: Domain, deviation: number): Float64Array {
  const cell = Math.max(deviation, numberMass / DOUBT.cells);
  return lows.map((low, piece) => {
    const asRange = (DOUBT.range * weights[piece]) / cell;
    return deviation ** 2 * (low === highs[piece] ? Math.min(asRange, DOUBT.exact) : asRange);
  });
}

/**
 * Each wave's sine and cosine at each piece. Their squares add up to `share` at every piece, so nobody is clipped.
 * Pieces are ranked by their doubts, so that a large heap does not crowd the others together.
 */
function wavesOver(doubts: Float64Array, share: number): Float64Array[] {
  const before = cumulative(doubts);
  const ranks = doubts.map((doubt, piece) => (before[piece] + doubt / 2) / before[doubts.length]);
  const total = sum(ODD_WAVES.map((wave) => 1 / wave));
  return ODD_WAVES.flatMap((wave) => {
    const height = Math.sqrt(share / wave / total);
    return [Math.sin, Math.cos].map((shape) => ranks.map((rank) => height * shape(wave * Math.PI * rank)));
  });
}

/** Moves `weights`, in place, to what is expected once their sums over the `waves` have been `measured` with `noise`. */
function update(
  weights: Float64Array,
  doubts: Float64Array,
  waves: readonly Float64Array[],
  measured: Float64Array,
  noise: number,
): void {
  const size = waves.length;
  const moves = waves.map((wave) => multiply(wave, doubts));
  const covariance = Float64Array.from(moves.flatMap((move) => [...dots(move, waves)]));
  for (const i of indices(size)) covariance[i * size + i] += noise ** 2;
  // This leaves minus its inverse.
  for (const i of indices(size)) sweep(covariance, size, i);
  const excess = dots(weights, waves).map((expected, i) => expected - measured[i]);
  const least = weights.map((weight) => LEAST_KEPT * weight);
  addCombination(
    weights,
    moves,
    excess.map((_, i) => dot(covariance.subarray(i * size, (i + 1) * size), excess)),
  );
  for (const piece of weights.keys()) weights[piece] = Math.max(weights[piece], least[piece]);
}
