import { indices } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';
import type { TokenColumn } from './columns.js';

/** What this needs of a `Network`. */
interface Body {
  readonly columns: readonly TokenColumn[];
  readonly ordered: readonly number[];
  readonly order: Uint32Array;
  readonly layout: { readonly columns: readonly TokenColumn[]; readonly tokens: Int32Array; readonly width: number };
  readonly embedding: Tensor;
  readonly embeddingBias: Tensor;
  trunk(embedded: Tensor): Tensor;
}

/**
 * The last hidden layer at each column's turn, [columns · rows, width], from rows in which every cell is revealed.
 * A turn sees the context and the cells before it, as the sampler does. So one pass teaches every column, and the
 * context, which is most of the first layer's work, is read once for all of them.
 */
export function hiddenAtEachTurn(network: Body, revealed: Tensor): Tensor {
  const { columns, layout, embedding, embeddingBias, order } = network;
  const all = layout.columns.length;
  const own = columns.length;
  const scored = network.ordered.length;
  // The layout's three stretches, each cut into the columns' own parts and then the context's.
  const sizes = [
    ...columns.map(({ size }) => size),
    layout.tokens[all] - layout.tokens[own],
    ...Array<number>(own).fill(1),
    all - own,
    ...Array<number>(scored).fill(1),
    layout.width - layout.tokens[all] - all - scored,
  ];
  const used = [...indices(sizes.length)].filter((part) => sizes[part] > 0);
  const cut = (matrix: Tensor, axis: number) => {
    const parts = matrix.split(
      used.map((part) => sizes[part]),
      axis,
    );
    return (part: number) => parts[used.indexOf(part)];
  };
  const [inputs, weights] = [cut(revealed, 1), cut(embedding, 0)];
  const flagOf = (index: number) => own + 1 + index;

  let sumSoFar = columns.reduce((total: Tensor, _, index) => total.add(weights(flagOf(index))), embeddingBias);
  for (const part of [own, 2 * own + 1, sizes.length - 1].filter((one) => sizes[one] > 0))
    sumSoFar = matmul(inputs(part), weights(part)).add(sumSoFar);
  const sums: Tensor[] = [];
  for (const index of order) {
    sums[index] = sumSoFar;
    const score = columns[index].ordered ? [2 * own + 2 + network.ordered.indexOf(index)] : [];
    // Revealing a cell takes its flag away, unless the cell is withheld.
    const cell = concat([inputs(index), inputs(flagOf(index)).sub(1), ...score.map(inputs)]);
    sumSoFar = matmul(cell, concat([index, flagOf(index), ...score].map(weights), 0), { plus: sumSoFar });
  }
  return network.trunk(concat(sums, 0));
}

/** From [columns · rows, outputs] to [rows, outputs], where each output is taken at the turn of its column. */
export function atOwnTurn(outputs: Tensor, columns: number, columnOf: (output: number) => number): Tensor {
  const { width } = outputs;
  const chosen = Array.from({ length: columns * width }, (_, i) =>
    Number(columnOf(i % width) === Math.floor(i / width)),
  );
  return outputs
    .reshape(columns, -1, width)
    .mul(constant(chosen, [columns, 1, width]))
    .sum(0)
    .reshape(-1, width);
}
