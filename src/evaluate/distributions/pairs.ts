import { once } from '../../base/once.js';
import { mean } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { Feature, NumberFeature } from '../../schema/feature.js';
import { MISSING, NUMBER, rowCount, statesOf, statesOnce } from '../compared-tables.js';
import { BATCHES, batchBounds } from '../intervals.js';
import { type Contrast, type Errors, PARTS, tabulate } from './errors.js';

export interface Levels {
  readonly codes: Int32Array;
  readonly count: number;
}

export type Pair = readonly [first: number, second: number];
type Span = readonly [start: number, end: number];

const BINS = 10;
const DENSE_CELLS = 2 ** 18;

export function allPairs(columns: number): Pair[] {
  const pairs: Pair[] = [];
  for (let first = 0; first < columns; first++) {
    for (let second = first + 1; second < columns; second++) pairs.push([first, second]);
  }
  return pairs;
}

/**
 * The error of each pair: half the change in correlation for two numbers, else the total variation of their joint table.
 * With `ownBins` each table is binned over its own range, as in the benchmarks, and not over the real one.
 */
export function pairErrors([real, other]: Contrast, pairs: readonly Pair[], ownBins = false): Errors {
  const [x, y] = [real, other].map((features) =>
    features.map((feature, column) => ({
      levels: ownBins ? benchmarkLevels(feature) : levelsOf(feature, real[column]),
      numbers: feature.kind === 'number' ? centred(feature.values) : undefined,
    })),
  );
  const [xSpans, ySpans] = [real, other].map((table) => PARTS.map((batch) => batchBounds(rowCount(table), batch)));
  const [xCounts, yCounts, xTotals, yTotals] = Array.from({ length: 4 }, () => new Int32Array(DENSE_CELLS));

  return tabulate(pairs.length, (pair) => {
    const [first, second] = pairs[pair];
    const [xa, xb, ya, yb] = [x[first].numbers, x[second].numbers, y[first].numbers, y[second].numbers];
    if (xa && xb && ya && yb) {
      const [inReal, inOther] = [correlations(xa, xb, xSpans), correlations(ya, yb, ySpans)];
      return inReal.map((value, part) => Math.abs(value - inOther[part]) / 2);
    }
    const cells = x[first].levels.count * x[second].levels.count;
    return PARTS.map((batch, part) => {
      const [xSpan, ySpan] = [xSpans[part], ySpans[part]];
      const [n, m] = [xSpan[1] - xSpan[0], ySpan[1] - ySpan[0]];
      if (cells > DENSE_CELLS) {
        return sparseVariation(
          keysOf(x[first].levels, x[second].levels, xSpan),
          keysOf(y[first].levels, y[second].levels, ySpan),
        );
      }
      // The batches add up to the whole, so the rows are counted once.
      if (batch === undefined) return drainVariation(xTotals, n, yTotals, m, cells);
      countCells(xCounts, x[first].levels, x[second].levels, xSpan);
      countCells(yCounts, y[first].levels, y[second].levels, ySpan);
      for (let cell = 0; cell < cells; cell++) {
        xTotals[cell] += xCounts[cell];
        yTotals[cell] += yCounts[cell];
      }
      return drainVariation(xCounts, n, yCounts, m, cells);
    });
  });
}

/** A feature's states, with numbers in ten equal bins over the range of `real` and a bin beyond each end. */
export function levelsOf(feature: Feature, real: Feature): Levels {
  return feature.kind === 'category' ? statesOnce(feature) : binnerOf(real)(feature);
}

// Each column is in several comparisons.
const binnerOf = once((real: Feature) => {
  const edges = edgesOf((real as NumberFeature).values);
  return once((feature: NumberFeature): Levels => {
    const { codes, count } = statesOf(feature);
    const { values } = feature;
    for (let row = 0; row < codes.length; row++) {
      if (codes[row] === NUMBER) codes[row] = count + countAtMost(edges, values[row]);
    }
    return { codes, count: count + BINS + 2 };
  });
});

/** The benchmarks put missing numbers in the bin of the maximum. */
function benchmarkLevels(feature: Feature): Levels {
  const { codes, count } = levelsOf(feature, feature);
  return {
    codes:
      feature.kind === 'number' && codes.includes(MISSING)
        ? codes.map((code) => (code === MISSING ? count - 1 : code))
        : codes,
    count,
  };
}

function edgesOf(values: Float64Array): Float64Array {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < values.length; row++) {
    if (values[row] < low) low = values[row];
    if (values[row] > high) high = values[row];
  }
  if (low === high) [low, high] = [low - 0.5, high + 0.5];
  return Float64Array.from({ length: BINS + 1 }, (_, edge) =>
    edge === BINS ? high : low + edge * ((high - low) / BINS),
  );
}

const centred = once((values: Float64Array): Float64Array => {
  const centre = mean(values.subarray(0, 1000).filter(Number.isFinite)) || 0;
  const moved = new Float64Array(values.length);
  for (let row = 0; row < moved.length; row++) moved[row] = values[row] - centre;
  return moved;
});

/** Pearson's, on rows where both are present, in each batch and then in all. NaN if either is constant. */
function correlations(a: Float64Array, b: Float64Array, spans: readonly Span[]): number[] {
  const batches = spans.slice(0, BATCHES).map((span) => sumsOf(a, b, span));
  const whole = batches.reduce((totals, sums) => totals.map((total, i) => total + sums[i]));
  return [...batches, whole].map(([n, sa, sb, saa, sbb, sab]) => {
    const [spreadA, spreadB] = [saa - (sa * sa) / n, sbb - (sb * sb) / n];
    // Rounding leaves a constant column a spread that is tiny but not zero.
    if (!(spreadA > 1e-10 * saa && spreadB > 1e-10 * sbb)) return Number.NaN;
    return (sab - (sa * sb) / n) / Math.sqrt(spreadA * spreadB);
  });
}

function sumsOf(a: Float64Array, b: Float64Array, [start, end]: Span): number[] {
  let n = 0;
  let sa = 0;
  let sb = 0;
  let saa = 0;
  let sbb = 0;
  let sab = 0;
  for (let row = start; row < end; row++) {
    const u = a[row];
    const v = b[row];
    if (Number.isNaN(u + v)) continue;
    n++;
    sa += u;
    sb += v;
    saa += u * u;
    sbb += v * v;
    sab += u * v;
  }
  return [n, sa, sb, saa, sbb, sab];
}

function countCells(counts: Int32Array, a: Levels, b: Levels, [start, end]: Span): void {
  const [first, second, width] = [a.codes, b.codes, b.count];
  for (let row = start; row < end; row++) counts[first[row] * width + second[row]]++;
}

/** The total variation of two tables of `n` and `m` rows, which it empties. NaN if one has no rows. */
function drainVariation(x: Int32Array, n: number, y: Int32Array, m: number, cells: number): number {
  let total = 0;
  for (let cell = 0; cell < cells; cell++) {
    total += Math.abs(x[cell] * m - y[cell] * n);
    x[cell] = 0;
    y[cell] = 0;
  }
  return total / (2 * n * m);
}

function keysOf(a: Levels, b: Levels, [start, end]: Span): Float64Array {
  return new Float64Array(end - start).map((_, i) => a.codes[start + i] * b.count + b.codes[start + i]).sort();
}

/** The total variation of two sorted lists of keys. */
function sparseVariation(x: Float64Array, y: Float64Array): number {
  if (x.length === 0 || y.length === 0) return Number.NaN;
  let [i, j, overlap] = [0, 0, 0];
  while (i < x.length && j < y.length) {
    const key = Math.min(x[i], y[j]);
    const [fromX, fromY] = [i, j];
    while (i < x.length && x[i] === key) i++;
    while (j < y.length && y[j] === key) j++;
    overlap += Math.min((i - fromX) / x.length, (j - fromY) / y.length);
  }
  return Math.max(0, 1 - overlap);
}
