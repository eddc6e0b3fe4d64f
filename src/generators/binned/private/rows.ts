import { take } from '../../../math/arrays.js';
import { multiply } from '../../../math/long-vectors.js';
import type { Curve } from './curves.js';

/** A curve of an earlier column, or the product of two less its mean. */
export interface Predictor {
  readonly factors: readonly Curve[];
  readonly centre: number;
  readonly variance: number;
}

/** Some rows' codes, column by column, and the values that predictors take on them. */
export class Rows {
  private readonly values = new Map<Predictor, Float64Array>();

  constructor(
    readonly count: number,
    readonly codes: Int32Array[] = [],
  ) {}

  valuesOf(predictor: Predictor): Float64Array {
    return this.values.getOrInsertComputed(predictor, ({ factors, centre }) =>
      factors
        .map(({ perCode, column }) => take(perCode, this.codes[column]))
        .reduce((a, b) => multiply(a, b, a))
        .map((value) => value - centre),
    );
  }
}
