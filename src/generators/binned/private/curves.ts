import { clamp, cumulative, indices, sum } from '../../../math/arrays.js';
import { addScaled, dot } from '../../../math/lbfgs.js';
import { multiply } from '../../../math/long-vectors.js';
import { normalQuantile } from '../../../math/normal.js';
import { STEPS, type TokenColumn, tokenOf } from '../columns.js';

/** A function of one column's cell. It is scaled by how large an effect it is likely to have, against a normal score's. */
export interface Curve {
  readonly column: number;
  /** As a predictor, with mean zero. */
  readonly perCode: Float64Array;
  /** As what is predicted. A label's flag is not centred here, so that it touches only its own token. */
  readonly perToken: Float64Array;
  readonly variance: number;
}

/** Against a normal score. A label that half of the rows hold counts as much, and a wave's size is divided by its number. */
const SIZES = { label: 2, heap: 2, square: 0.35, wave: 1.5, value: 0.5 };
const MOST_FLAGS = 32;
/** An exact value gets a flag from this share of the numbers, or among so few values. At either end, `apart` of all rows makes it a label. */
const HEAPS = { share: 0.04, values: 20, apart: 0.3 };
/**
 * Half periods of the cosines of a number's rank, from the `first` on: its score and the square of that stand for those
 * before. There is one for every two bins, up to between `least` and `most`.
 */
const WAVES = { first: 3, least: 6, most: 12 };
/** In deviations. A row that lay further out would lose most of its vector to clipping. */
const FURTHEST = { score: 3, value: 4 };

/** The functions through which a column predicts and is predicted, largest first. They follow from its domain alone. */
export function curvesOf(column: TokenColumn, index: number): Curve[] {
  const { size, frequencies, ordered, bins } = column;
  const weights = Float64Array.from(indices(size * STEPS), (code) => frequencies[tokenOf(code)] / STEPS);
  const curveOf = (values: Float64Array): Curve => {
    const centre = dot(values, weights);
    const perCode = values.map((value) => value - centre);
    const perToken = frequencies.map((_, token) => column.meanOf(values, token));
    return { column: index, perCode, perToken, variance: dot(multiply(perCode, perCode), weights) };
  };
  const flagOf = (token: number, height: number) => weights.map((_, code) => (tokenOf(code) === token ? height : 0));

  const tokens = [...indices(size)].sort((a, b) => frequencies[b] - frequencies[a]);
  const isExact = (token: number) => !column.hasSteps(token);
  const isEnd = (token: number) => token === 0 || token === bins.numberCount - 1;
  const isLabel = (token: number) =>
    !ordered || token >= bins.numberCount || (isExact(token) && isEnd(token) && frequencies[token] >= HEAPS.apart);
  // Of two tokens, one flag says all.
  const labels = tokens.filter(isLabel).slice(0, size === 2 ? 1 : MOST_FLAGS);
  const numbers = tokens.filter((token) => !isLabel(token));

  const inside = weights.map((weight, code) => (isLabel(tokenOf(code)) ? 0 : weight));
  const leastHeap = HEAPS.share * sum(inside);
  const isHeap = (token: number) =>
    isExact(token) && (bins.domain.numberPieces <= HEAPS.values || frequencies[token] >= leastHeap);
  const shapes = numbers.length === 0 ? [] : smoothShapes(column, inside);
  const heaps = numbers.filter(isHeap).map((token) => flagOf(token, SIZES.heap));
  return [...labels.map((token) => flagOf(token, SIZES.label)), ...orthogonalise([...shapes, ...heaps], inside)]
    .map(curveOf)
    .sort((a, b) => b.variance - a.variance);
}

/** A number's normal score among the codes with a weight, its square, the number itself, and ever shorter waves. */
function smoothShapes(column: TokenColumn, weights: Float64Array): Float64Array[] {
  const masses = cumulative(weights);
  const total = masses[weights.length];
  const ranks = weights.map((weight, code) => {
    if (weight === 0) return 0.5;
    const token = tokenOf(code);
    const [first, end] = column.hasSteps(token) ? [code, code + 1] : [token * STEPS, (token + 1) * STEPS];
    return (masses[first] + masses[end]) / 2 / total;
  });
  const scores = ranks.map((rank) => clamp(normalQuantile(rank), -FURTHEST.score, FURTHEST.score));
  const centre = dot(column.values, weights) / total;
  const deviation = Math.sqrt(sum(column.values.map((value, code) => weights[code] * (value - centre) ** 2)) / total);
  const shortest = clamp(Math.floor(column.bins.numberCount / 2), WAVES.least, WAVES.most);
  const waves = [...indices(shortest + 1).subarray(WAVES.first)];
  return [
    scores,
    scores.map((score) => SIZES.square * score ** 2),
    ...waves.map((wave) => ranks.map((rank) => (SIZES.wave * Math.cos(wave * Math.PI * rank)) / wave)),
    column.values.map(
      (value) => SIZES.value * clamp((value - centre) / (deviation || 1), -FURTHEST.value, FURTHEST.value),
    ),
  ];
}

/** Takes out of each function, in place, a constant and the earlier ones, and drops it if nothing is left. It is 0 where `weights` are. */
function orthogonalise(functions: readonly Float64Array[], weights: Float64Array): Float64Array[] {
  const product = (a: Float64Array, b: Float64Array) => dot(multiply(a, b), weights);
  const support = weights.map((weight) => Number(weight > 0));
  const kept: Float64Array[] = [support];
  for (const values of functions) {
    multiply(values, support, values);
    for (const earlier of kept) addScaled(values, earlier, -product(values, earlier) / product(earlier, earlier));
    if (product(values, values) > 1e-6) kept.push(values);
  }
  return kept.slice(1);
}
