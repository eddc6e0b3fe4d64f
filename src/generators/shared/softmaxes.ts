import { cumulative } from '../../math/arrays.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';

/** Logits are kept within this bound, so that no sum overflows and no probability is denormal. */
export const LOGIT_BOUND = 30;
/** The membership matrix is used in blocks of this many columns, so that wide tables do not cost columns². */
const BLOCK_COLUMNS = 64;

/** One softmax for each column, over logits that stand side by side: one `exp` and one product for all of them. */
export class Softmaxes {
  /** Where each column's tokens start, and then their total number. */
  readonly offsets: Int32Array;
  readonly width: number;
  /** [tokens, columns] each, with 1 where a token belongs to a column. */
  private readonly blocks: Tensor[] = [];

  constructor(readonly sizes: readonly number[]) {
    this.offsets = Int32Array.from(cumulative(sizes));
    this.width = this.offsets[sizes.length];
    for (let first = 0; first < sizes.length; first += BLOCK_COLUMNS) {
      const part = sizes.slice(first, first + BLOCK_COLUMNS);
      const owners = part.flatMap((size, column) => Array<number>(size).fill(column));
      const membership = new Float32Array(owners.length * part.length);
      for (const [token, column] of owners.entries()) membership[token * part.length + column] = 1;
      this.blocks.push(constant(membership, [owners.length, part.length]));
    }
  }

  /** [rows, tokens] to the sum over each column's tokens, [rows, columns]. */
  totals(perToken: Tensor): Tensor {
    return this.blockwise(perToken, false);
  }

  /** [rows, columns] to [rows, tokens], repeating each value over its column's tokens. */
  spread(perColumn: Tensor): Tensor {
    return this.blockwise(perColumn, true);
  }

  probabilities(logits: Tensor): Tensor {
    const odds = logits.guard(-LOGIT_BOUND, LOGIT_BOUND).exp();
    return odds.div(this.spread(this.totals(odds)));
  }

  /** [rows, columns]. In each column `targets` is one-hot, or any distribution. */
  crossEntropies(logits: Tensor, targets: Tensor): Tensor {
    const bounded = logits.guard(-LOGIT_BOUND, LOGIT_BOUND);
    return this.totals(bounded.exp())
      .log()
      .sub(this.totals(bounded.mul(targets)));
  }

  /** Codes [rows, columns] as one-hot rows [rows, tokens]. A negative code gives zeros. */
  oneHot(
    codes: Int32Array,
    into: Float32Array = new Float32Array((codes.length / this.sizes.length) * this.width),
  ): Float32Array {
    const columns = this.sizes.length;
    into.fill(0);
    for (let cell = 0, start = 0; cell < codes.length; start += this.width) {
      for (let column = 0; column < columns; column++, cell++) {
        if (codes[cell] >= 0) into[start + this.offsets[column] + codes[cell]] = 1;
      }
    }
    return into;
  }

  private blockwise(x: Tensor, transposeB: boolean): Tensor {
    const parts = this.blocks.length === 1 ? [x] : x.split(this.blocks.map(({ shape }) => shape[Number(transposeB)]));
    return concat(parts.map((part, block) => matmul(part, this.blocks[block], { transposeB })));
  }
}
