import { indices } from '../../math/arrays.js';
import { permuted, sumsBefore } from '../../nn/indexing.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';
import type { TokenColumn } from './columns.js';

/** What this needs of a `Network`. */
interface Body {
  readonly order: Uint32Array;
  readonly layout: Record<'tokens' | 'flags' | 'scores', Int32Array> & {
    readonly columns: readonly TokenColumn[];
    readonly width: number;
  };
  readonly embedding: Tensor;
  readonly embeddingBias: Tensor;
  readonly queries?: Tensor;
  trunk(embedded: Tensor): Tensor;
}

/** 1 where a turn's cell is shown to the turns after it, or to those before it. Each is [turns, rows, 1]. */
export interface Shown {
  readonly toLater: Tensor;
  readonly toEarlier: Tensor;
}

/**
 * For each column, the last hidden layer at its turn, [rows, width], from rows in which every cell is revealed.
 * A turn sees the context and the cells before it, as the sampler does, or else those that are `shown` to it.
 * So one pass teaches every column, and each cell goes through the first layer once for all of them.
 */
export function hiddenAtEachTurn(network: Body, revealed: Tensor, shown?: Shown): Tensor[] {
  const { layout, embedding, embeddingBias, order, queries } = network;
  const [rows, width] = [revealed.shape[0], embedding.width];
  const placesOf = (index: number) => [
    ...indices(layout.columns[index].size).map((token) => layout.tokens[index] + token),
    ...[layout.flags[index], layout.scores[index]].filter((place) => place >= 0),
  ];
  const context = [...indices(layout.columns.length).subarray(order.length)].flatMap(placesOf);
  const groups = [...Array.from(order, placesOf), context].filter(({ length }) => length > 0);
  const sizes = groups.map(({ length }) => length);
  const cut = (matrix: Tensor, axis: number) => permuted(matrix, groups.flat(), axis).split(sizes, axis);

  // Revealing a cell takes its flag away, unless the cell is withheld.
  const flags = new Float32Array(layout.width);
  for (const index of order) flags[layout.flags[index]] = 1;
  const allMasked = constant(flags, [1, layout.width]);
  const weights = cut(embedding, 0);
  const changes = cut(revealed.sub(allMasked), 1).map((inputs, turn) => matmul(inputs, weights[turn]));
  const cells = concat(changes.slice(0, order.length), 0).reshape(order.length, rows, width);

  let start = matmul(allMasked, embedding, { plus: embeddingBias });
  if (context.length > 0) start = start.add(changes[order.length]);
  if (queries) start = start.add(permuted(queries, order, 0).reshape(order.length, 1, width));
  const seen = shown
    ? sumsBefore(cells.mul(shown.toLater)).add(sumsBefore(cells.mul(shown.toEarlier), 'reverse'))
    : sumsBefore(cells);
  const turns = network.trunk(seen.add(start).reshape(-1, width)).split(Array(order.length).fill(rows), 0);
  return turns.map((_, index) => turns[order.indexOf(index)]);
}

/** A head's outputs, [rows, outputs], of which each reads the hidden layer of one column. The columns take turns. */
export function atOwnTurn(hidden: readonly Tensor[], { weight, bias }: { weight: Tensor; bias: Tensor }): Tensor {
  const [rows, width] = hidden[0].shape;
  const byColumn = weight.reshape(width, -1, hidden.length).transpose([2, 0, 1]);
  return matmul(concat(hidden, 0).reshape(hidden.length, rows, width), byColumn)
    .transpose([1, 2, 0])
    .reshape(rows, weight.width)
    .add(bias);
}
