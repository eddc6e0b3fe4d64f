import type { MixedRows } from '../../encode/mixed.js';
import { countCodes, cumulative, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';

/** A condition names one category of one column. It is an index among all the categories of all columns. */
export class Conditions {
  readonly count: number;
  private readonly offsets: Float64Array;

  constructor(private readonly sizes: readonly number[]) {
    this.offsets = cumulative(sizes);
    this.count = this.offsets[sizes.length];
  }

  /** For each row a uniformly chosen column, and one of its categories in proportion to `weights`. */
  draw(rows: number, weights: ArrayLike<number>, random: Random): Uint32Array {
    if (this.count === 0) return new Uint32Array();
    return indices(rows).map(() => {
      const column = random.integer(this.sizes.length);
      return this.offsets[column] + random.weighted(weights, this.offsets[column], this.sizes[column]);
    });
  }

  oneHot(conditions: Uint32Array): Float32Array {
    const vectors = new Float32Array(conditions.length * this.count);
    for (let row = 0; row < conditions.length; row++) vectors[row * this.count + conditions[row]] = 1;
    return vectors;
  }

  /** The rows that meet each condition. The conditions' columns are the last of the encoded categories. */
  holders({ rows, categories }: MixedRows): Uint32Array[] {
    const width = categories.length / rows;
    return this.sizes.flatMap((size, column) => {
      const codes = indices(rows).map((row) => categories[(row + 1) * width - this.sizes.length + column]);
      const sorted = sortByKey(indices(rows), codes, size);
      const starts = cumulative(countCodes(codes, size));
      return Array.from({ length: size }, (_, code) => sorted.subarray(starts[code], starts[code + 1]));
    });
  }
}
