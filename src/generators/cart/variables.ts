import { Bins } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import { indices } from '../../math/arrays.js';
import { argsort } from '../../math/sorting.js';
import { type BinnedColumn, type BinShape, MAX_BINS } from '../../trees/bins.js';

/** What one tree predicts. A numeric feature with gaps or words is two variables: which it is, then the number. */
export interface Variable extends BinShape {
  readonly feature: number;
  /** The bin that each of the feature's tokens has. Bin 0 means that the variable does not apply. */
  readonly binOfToken: Uint8Array;
  /** The inverse. Every number has the same bin among labels, which gives the first of them. */
  readonly tokenOfBin: Int32Array;
}

const LABEL_BINS = 100;

/** Cuts a feature into few enough tokens for a tree's bins. */
export function cutBins(domain: Domain, numberBins: number): Bins {
  for (let share = 1; ; share /= 2) {
    const bins = Bins.cut(domain, Math.ceil(numberBins * share), Math.ceil(LABEL_BINS * share));
    if (bins.count < MAX_BINS) return bins;
  }
}

/** The variables in the order in which they are drawn. A constant has none. */
export function variablesOf(features: readonly Bins[]): Variable[] {
  return features.flatMap(({ count, numberCount }, feature) => {
    const variable = (ordered: boolean, binOf: (token: number) => number): Variable => {
      const binOfToken = Uint8Array.from({ length: count }, (_, token) => binOf(token));
      const size = Math.max(...binOfToken) + 1;
      const tokenOfBin = Int32Array.from({ length: size }, (_, bin) => binOfToken.indexOf(bin));
      return { feature, ordered, size, binOfToken, tokenOfBin };
    };
    return [
      variable(false, (token) => (token < numberCount ? 1 : token - Math.max(numberCount - 1, 0) + 1)),
      variable(true, (token) => (token < numberCount ? token + 1 : 0)),
    ].filter(({ size }) => size > 2);
  });
}

/** Ordered bins are joined into this many groups, which a small sample can fill. */
const GROUPS = 4;

/** The `count` columns that say most about a response in the given rows, so that a wide table's cost stays in bounds. */
export function bestPredictors(
  columns: readonly BinnedColumn[],
  response: BinnedColumn,
  rows: Uint32Array,
  count: number,
): Int32Array {
  if (columns.length <= count) return Int32Array.from(indices(columns.length));
  const weakness = columns.map((column) => -association(column, response, rows));
  return Int32Array.from(argsort(weakness).subarray(0, count)).sort();
}

/** Pearson's χ² in standard deviations above what unrelated columns give. */
function association(a: BinnedColumn, b: BinnedColumn, rows: Uint32Array): number {
  const [groupOfA, groupOfB] = [groupsOf(a), groupsOf(b)];
  const inA = new Int32Array(groupOfA[a.size - 1] + 1);
  const inB = new Int32Array(groupOfB[b.size - 1] + 1);
  const inBoth = new Int32Array(inA.length * inB.length);
  for (let i = 0; i < rows.length; i++) inBoth[groupOfA[a.bins[rows[i]]] * inB.length + groupOfB[b.bins[rows[i]]]]++;
  for (let cell = 0; cell < inBoth.length; cell++) {
    inA[Math.floor(cell / inB.length)] += inBoth[cell];
    inB[cell % inB.length] += inBoth[cell];
  }
  let total = 0;
  for (let cell = 0; cell < inBoth.length; cell++) {
    if (inBoth[cell] > 0) total += inBoth[cell] ** 2 / (inA[Math.floor(cell / inB.length)] * inB[cell % inB.length]);
  }
  const freedom = (inA.filter(Boolean).length - 1) * (inB.filter(Boolean).length - 1);
  return freedom > 0 ? (rows.length * (total - 1) - freedom) / Math.sqrt(2 * freedom) : Number.NEGATIVE_INFINITY;
}

function groupsOf({ ordered, size }: BinnedColumn): Uint32Array {
  const bins = indices(size);
  return ordered && size > GROUPS ? bins.map((bin) => Math.ceil((bin * GROUPS) / (size - 1))) : bins;
}
