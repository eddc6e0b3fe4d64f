import type { MixedView } from '../../encode/mixed.js';
import { cumulative, sum } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { ANY } from '../../nn/shape.js';
import { concat, constant, type Tensor, zeros } from '../../nn/tensor.js';
import { type Initialiser, uniform, type Weights } from '../../nn/weights.js';

export type Columns = Pick<MixedView, 'numberCount' | 'categorySizes'>;

export interface TokenLayout extends Columns {
  readonly tokenWidth: number;
  /** Whether each categorical column has a MASK value after its own. */
  readonly masks: boolean;
}

export interface Cells {
  /** [rows, numberCount] */
  readonly numbers: Tensor;
  /** Every column's one-hot code side by side: [rows, categories in all]. */
  readonly categories: Tensor;
  /** 1 for a masked category: [rows, categorical columns]. The gradient reaches it. */
  readonly masked?: Tensor;
  /** Further inputs for each number, each with a direction of its own in the token: [rows, numberCount]. */
  readonly extras?: Readonly<Record<string, Tensor>>;
}

export interface Predictions {
  /** [rows, numberCount] */
  readonly numbers: Tensor;
  /** [rows, categories in all] */
  readonly logits: Tensor;
}

/** Columns in one block-diagonal product. One product for all would grow with the square of their number. */
const GROUP = 16;

/** One token for each cell, numbers first: [tokenWidth, columns, rows]. */
export function columnTokens(weights: Weights, layout: TokenLayout, cells: Cells): Tensor {
  const { numberCount, categorySizes, tokenWidth } = layout;
  const vectors = (name: string, count: number) => weights.parameter(name, [tokenWidth, count, 1], uniform(0.5));
  const parts: Tensor[] = [];
  if (numberCount > 0) {
    const terms = Object.entries({ numbers: cells.numbers, ...cells.extras });
    parts.push(terms.map(([name, x]) => vectors(name, numberCount).mul(x.transpose())).reduce((a, b) => a.add(b)));
  }
  if (categorySizes.length > 0) {
    const table = weights.parameter('categories', [tokenWidth, 1, sum(categorySizes)], uniform(0.5));
    const blocks = diagonalBlocks(table, categorySizes);
    const codes = cells.categories.split(blocks.map((block) => block.width));
    const groups = blocks.map((block, group) => {
      const flat = matmul(block, codes[group], { transposeB: true });
      return flat.reshape(tokenWidth, block.shape[0] / tokenWidth, ANY);
    });
    const plain = concat(groups, 1);
    const masked = cells.masked?.transpose();
    parts.push(masked ? plain.add(vectors('masks', categorySizes.length).sub(plain).mul(masked)) : plain);
  }
  return concat(parts, 1).add(vectors('bias', numberCount + categorySizes.length));
}

/** Each column's own linear read-out of its token. A table without numbers or categories gets an empty tensor. */
export function columnHeads(weights: Weights, layout: TokenLayout, tokens: Tensor): Predictions {
  const { numberCount, categorySizes, tokenWidth, masks } = layout;
  const [numeric, categorical] = tokens.split([numberCount, categorySizes.length], 1);
  const directions = uniform(Math.sqrt(3 / (numberCount + tokenWidth)));
  const numbers =
    numberCount === 0
      ? zeros([0])
      : numeric
          .mul(weights.parameter('numbers', [tokenWidth, numberCount, 1], directions))
          .sum(0)
          .reshape(numberCount, ANY)
          .transpose();
  if (categorySizes.length === 0) return { numbers, logits: zeros([0]) };

  // The published heads also give MASK a logit, which is discarded.
  const total = sum(categorySizes);
  const outputs = total + (masks ? categorySizes.length : 0);
  const table = weights.parameter('categories', [tokenWidth, 1, outputs], headWeights(layout, outputs));
  const bias = weights.parameter('bias', [outputs], uniform(1 / Math.sqrt(tokenWidth)));
  const blocks = diagonalBlocks(table.slice(0, total), categorySizes);
  const columns = blocks.map((block) => block.shape[0] / tokenWidth);
  const logits = categorical
    .split(columns, 1)
    .map((group, index) => matmul(group.reshape(blocks[index].shape[0], ANY), blocks[index], { transposeA: true }));
  return { numbers, logits: concat(logits).add(bias.slice(0, total)) };
}

/** For each group of columns, a [tokenWidth · columns, categories] matrix that links each column to its own categories. */
function diagonalBlocks(table: Tensor, sizes: readonly number[]): Tensor[] {
  const groups = Array.from({ length: Math.ceil(sizes.length / GROUP) }, (_, group) =>
    sizes.slice(group * GROUP, (group + 1) * GROUP),
  );
  return table.split(groups.map(sum)).map((part, index) => {
    const starts = cumulative(groups[index]);
    const columns = groups[index].length;
    const owned = new Float32Array(columns * part.width);
    for (let j = 0; j < columns; j++) owned.fill(1, j * part.width + starts[j], j * part.width + starts[j + 1]);
    return part.mul(constant(owned, [columns, part.width])).reshape(ANY, part.width);
  });
}

/** Xavier's bound at a gain of 1/√2, for each column's own head. */
function headWeights({ categorySizes, tokenWidth, masks }: TokenLayout, outputs: number): Initialiser {
  const bounds = categorySizes.flatMap((size) => Array(size).fill(Math.sqrt(3 / (size + Number(masks) + tokenWidth))));
  return (size, random) => random.uniforms(size, -1, 1).map((value, i) => value * (bounds[i % outputs] ?? 0));
}
