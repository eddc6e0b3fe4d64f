import { once } from '../../base/once.js';
import { countCodes } from '../../math/arrays.js';
import { sortedNumbers } from '../../math/sorting.js';
import type { Feature } from '../../schema/feature.js';
import { MISSING, statesOnce } from '../compared-tables.js';
import { BATCHES, inBatch } from '../intervals.js';
import type { ColumnResult } from '../result.js';
import { type Contrast, type Errors, PARTS, tabulate } from './errors.js';
import { levelsOf } from './pairs.js';

/** For each column, Kolmogorov–Smirnov if it holds numbers, else total variation. */
export function shapeErrors([real, other]: Contrast): Errors {
  return tabulate(real.length, (column) =>
    PARTS.map((batch) => {
      const [x, y] = [real[column], other[column]];
      if (x.kind === 'number' && y.kind === 'number') {
        const [a, b] = [x, y].map(({ values }) =>
          batch === undefined ? sortedOnce(values) : sortedBatches(values)[batch],
        );
        return cdfGaps(a, b).largest;
      }
      const [p, q] = [x, y].map(statesOnce).map(({ codes, count }) => shares(inBatch(codes, batch), count));
      return totalVariation(p, q);
    }),
  );
}

// Each column is in several comparisons, and sorting it is most of their cost.
const sortedOnce = once((values: Float64Array) => sortedNumbers(values));
const sortedBatches = once((values: Float64Array) =>
  Array.from({ length: BATCHES }, (_, batch) => sortedNumbers(inBatch(values, batch))),
);

type Distances = Pick<ColumnResult, 'ks' | 'totalVariation' | 'hellinger' | 'wasserstein' | 'missing'>;

/** Total variation and Hellinger see numbers in the bins of the pair error, and count missing cells as a bin. */
export function columnDistances(real: Feature, synthetic: Feature): Distances {
  const [p, q] = [real, synthetic].map((feature) => {
    const { codes, count } = levelsOf(feature, real);
    return shares(codes, count);
  });
  const overlap = p.reduce((total, share, level) => total + Math.sqrt(share * q[level]), 0);
  const common = {
    totalVariation: totalVariation(p, q),
    hellinger: Math.sqrt(Math.max(0, 1 - overlap)),
    missing: { real: p[MISSING], synthetic: q[MISSING] },
  };
  if (real.kind === 'category' || synthetic.kind === 'category') return { ks: null, wasserstein: null, ...common };
  const sorted = sortedOnce(real.values);
  const { largest, area } = cdfGaps(sorted, sortedOnce(synthetic.values));
  const wasserstein = area === 0 ? 0 : area / (sorted[sorted.length - 1] - sorted[0]);
  return { ks: finiteOrNull(largest), wasserstein: finiteOrNull(wasserstein), ...common };
}

export function finiteOrNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

export function shares(codes: ArrayLike<number>, count: number): Float64Array {
  return countCodes(codes, count).map((held) => held / codes.length);
}

function totalVariation(p: Float64Array, q: Float64Array): number {
  return p.reduce((total, share, level) => total + Math.abs(share - q[level]), 0) / 2;
}

/** The largest gap between two empirical distribution functions, and the area between them. */
function cdfGaps(x: Float64Array, y: Float64Array): { largest: number; area: number } {
  if (x.length === 0 || y.length === 0) return { largest: Number.NaN, area: Number.NaN };
  let [i, j, largest, area, gap] = [0, 0, 0, 0, 0];
  let previous = Math.min(x[0], y[0]);
  while (i < x.length || j < y.length) {
    const value = j === y.length || (i < x.length && x[i] < y[j]) ? x[i] : y[j];
    while (i < x.length && x[i] === value) i++;
    while (j < y.length && y[j] === value) j++;
    area += gap * (value - previous);
    gap = Math.abs(i / x.length - j / y.length);
    largest = Math.max(largest, gap);
    previous = value;
  }
  return { largest, area };
}
