import { indices as range } from '../math/arrays.js';
import { matmul } from './products.js';
import { ANY } from './shape.js';
import { cast, constant, integers, type Node, operation, Tensor } from './tensor.js';

/** Adds an axis of length `count`, with 1 at each index. An index outside it gives all zeros. */
export function oneHot(indices: Tensor<'int32'>, count: number): Tensor {
  return cast(indices, 'float32')
    .reshape(...indices.shape, 1)
    .equal(constant(range(count)));
}

/** The rows of a matrix at `indices`: an embedding look-up. */
export function rowsAt(matrix: Tensor, indices: Tensor<'int32'>): Tensor {
  const [count, width] = matrix.shape;
  // A one-hot product beats the runtime's scatter, which adds one element at a time.
  return operation('Gather', [matrix, indices], [...indices.shape, width], (g) => [
    matmul(oneHot(indices.reshape(ANY), count), g.reshape(ANY, width), { transposeA: true }),
  ]);
}

/** The `count` largest or smallest values along the last axis, best first, with their indices. No gradient. */
export function topK(
  x: Tensor,
  count: number,
  end: 'largest' | 'smallest',
): { values: Tensor; indices: Tensor<'int32'> } {
  const attributes = { largest: Number(end === 'largest') };
  const node: Node = { operator: 'TopK', inputs: [x, integers([count])], attributes, outputCount: 2 };
  const shape = x.shape.with(-1, count);
  return { values: new Tensor(node, shape), indices: cast(new Tensor(node, shape, 'int64', 1), 'int32') };
}
