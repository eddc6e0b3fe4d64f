import { indices as range } from '../math/arrays.js';
import { argsort } from '../math/sorting.js';
import { matmul } from './products.js';
import { ANY } from './shape.js';
import { cast, constant, indexConstant, integers, type Node, operation, scalar, Tensor } from './tensor.js';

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

/** `rowsAt` for a matrix with thousands of rows, where a one-hot product costs more than the scatter. */
export function rowsOfTall(matrix: Tensor, indices: Tensor<'int32'>): Tensor {
  return operation('Gather', [matrix, indices], [...indices.shape, matrix.width], (g) => {
    const rows = g.reshape(ANY, matrix.width);
    const places = cast(cast(indices, 'float32').reshape(ANY, 1).expand(rows.shape), 'int32');
    return [addAt(scalar(0).expand(matrix.shape), places, rows, 0)];
  });
}

/** Rearranges an axis. `order` holds each of its places once. */
export function permuted(x: Tensor, order: readonly number[] | Uint32Array, axis: number): Tensor {
  return operation('Gather', [x, indexConstant(order)], x.shape, (g) => [permuted(g, argsort(order), axis)], { axis });
}

/** At each place along the first axis, the sum of all that come before it, or in `reverse` of all that come after. */
export function sumsBefore(x: Tensor, direction?: 'reverse'): Tensor {
  const backward = (g: Tensor) => [sumsBefore(g, direction ? undefined : 'reverse')];
  const attributes = { exclusive: 1, reverse: direction ? 1 : 0 };
  return operation('CumSum', [x, indexConstant([0], [])], x.shape, backward, attributes);
}

/** −log softmax(logits) at each row's target, as [rows, 1]. It builds no one-hot matrix. */
export function crossEntropy(logits: Tensor, targets: Tensor<'int32'>): Tensor {
  const places = targets.reshape(ANY, 1);
  // The gradient with respect to the log-shares is never formed: both steps pass on that of the logits.
  const logShares = operation('LogSoftmax', [logits], logits.shape, (g) => [g]);
  const backward = (g: Tensor) => [addAt(logShares.exp().mul(g.neg()), places, g, 1)];
  return operation('GatherElements', [logShares, places], places.shape, backward, { axis: 1 }).neg();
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

/** Adds each value into `target`, at its own place along `axis`. No gradient. */
function addAt(target: Tensor, places: Tensor<'int32'>, values: Tensor, axis: number): Tensor {
  return operation('ScatterElements', [target, places, values], target.shape, undefined, { axis, reduction: 'add' });
}
