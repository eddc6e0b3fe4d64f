import { indices } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { ANY } from '../../nn/shape.js';
import { constant, scalar, type Tensor } from '../../nn/tensor.js';
import { filled, type Variable, type Weights } from '../../nn/weights.js';

/** Edges that are no stronger are cut. */
const THRESHOLD = 0.1;

/**
 * The learned graph A = sigmoid(Θ), with 1 on its diagonal. A[j, i] weighs the message from node j to node i.
 * `pruning` is 1 once weak edges are cut, and 0 before.
 */
export function adjacency(weights: Weights, nodes: number, pruning = scalar(1)): Tensor {
  const strengths = weights.parameter('graph', [nodes, nodes], filled(0)).sigmoid();
  const surviving = strengths.mul(strengths.greater(pruning.mul(THRESHOLD)));
  const places = constant(indices(nodes));
  return surviving.maximum(places.equal(places.reshape(nodes, 1)));
}

export function isGraph({ name }: Variable): boolean {
  return name.endsWith('.graph');
}

/** A[j, i] / √(deg j · deg i), where a degree adds up the `counted` edges out of j or into i. */
export function normalised(graph: Tensor, counted: Tensor): Tensor {
  return graph.div(counted.sum(1).mul(counted.sum(0)).sqrt());
}

/** For each node of [nodes, rows, width], the weighted sum of the messages that reach it. */
export function gather(graph: Tensor, messages: Tensor): Tensor {
  const [nodes] = graph.shape;
  return matmul(graph, messages.reshape(nodes, ANY), { transposeA: true }).reshape(...messages.shape);
}
