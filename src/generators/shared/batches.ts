import type { TrainingData } from '../../encode/training.js';
import type { Random } from '../../math/random.js';
import { splitByPerson } from '../../schema/people/people.js';

/** Holds out a tenth of the rows, at most 2,000, by person. */
export function holdOut({ rows, people }: TrainingData, random: Random): { kept: Uint32Array; heldOut: Uint32Array } {
  return splitByPerson(people, Math.min(2000, Math.ceil(rows / 10)), random);
}

/** Gives the next `size` of `rows` at each call, reshuffling after every pass. The array is reused. */
export function batchesOf(rows: Uint32Array, size: number, random: Random): () => Uint32Array {
  const order = rows.slice();
  const batch = new Uint32Array(size);
  let next = order.length;
  return () => {
    for (let i = 0; i < size; i++) {
      if (next === order.length) {
        random.shuffle(order);
        next = 0;
      }
      batch[i] = order[next++];
    }
    return batch;
  };
}

/** The given rows of a flat matrix with `width` values in each. */
export function takeRows<Matrix extends Float32Array | Int32Array>(
  matrix: Matrix,
  width: number,
  rows: ArrayLike<number>,
): Matrix {
  const taken = new (matrix.constructor as new (length: number) => Matrix)(rows.length * width);
  for (let row = 0, to = 0; row < rows.length; row++) {
    for (let from = rows[row] * width, end = from + width; from < end; ) taken[to++] = matrix[from++];
  }
  return taken;
}
