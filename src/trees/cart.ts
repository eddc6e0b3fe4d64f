import { mean, variance } from '../math/arrays.js';
import type { BinnedColumn } from './bins.js';
import { Grower, type GrownTree } from './grower.js';

/** Numbers without NaN for squared error, or with `classCount`, class codes below it for Gini impurity. */
export interface Response {
  readonly values: ArrayLike<number>;
  /** Time and memory grow with it, so merge rare classes beyond a few hundred. */
  readonly classCount?: number;
}

export interface CartLimits {
  /** The fewest rows in a leaf. */
  readonly minLeaf: number;
  readonly maxDepth?: number;
  /** The share of the root's impurity that a split must remove. */
  readonly complexity?: number;
}

/** One deep classification or regression tree (Breiman et al. 1984). */
export function growCart(
  columns: readonly BinnedColumn[],
  { values, classCount }: Response,
  { minLeaf, maxDepth = 30, complexity = 1e-8 }: CartLimits,
): GrownTree {
  const rowCount = values.length;
  const weights = new Float64Array(rowCount).fill(1);
  const limits = { minWeight: minLeaf, maxDepth, minGain: complexity * rowCount, penalty: 0 };
  const targets =
    classCount === undefined
      ? { weights, values: standardised(values) }
      : { weights, values: weights, channels: new Int32Array(values) };
  return new Grower(columns, rowCount, limits, classCount).grow(targets);
}

function standardised(values: ArrayLike<number>): Float64Array {
  const centre = mean(values);
  const deviation = Math.sqrt(variance(values)) || 1;
  return new Float64Array(values).map((value) => (value - centre) / deviation);
}
