import { argmax, cumulative } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor } from '../../nn/tensor.js';

/** Logits are kept within this bound, so that no sum overflows and no probability is denormal. */
export const LOGIT_BOUND = 30;
/** Columns are taken in blocks of about this many tokens, so that wide tables do not cost columns². */
const BLOCK_TOKENS = 256;

/** One softmax for each column, over logits that stand side by side: one `exp` and one product for all of them. */
export class Softmaxes {
  /** Where each column's tokens start, and then their total number. */
  readonly offsets: Int32Array;
  readonly width: number;
  /** The columns of each block. */
  readonly blocks: readonly (readonly number[])[];
  /** For each block, [tokens, columns] with 1 where a token belongs to a column. */
  private readonly memberships: readonly Tensor[];

  constructor(readonly sizes: readonly number[]) {
    this.offsets = Int32Array.from(cumulative(sizes));
    this.width = this.offsets[sizes.length];
    const blockWidth = this.width / Math.max(Math.round(this.width / BLOCK_TOKENS), 1);
    const blocks: number[][] = [];
    for (const column of sizes.keys()) {
      if (this.offsets[column] >= blocks.length * blockWidth) blocks.push([]);
      blocks[blocks.length - 1].push(column);
    }
    this.blocks = blocks;
    this.memberships = blocks.map((block) => {
      const owners = block.flatMap((column, place) => Array<number>(sizes[column]).fill(place));
      const membership = new Float32Array(owners.length * block.length);
      for (const [token, place] of owners.entries()) membership[token * block.length + place] = 1;
      return constant(membership, [owners.length, block.length]);
    });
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

  /** Codes [rows, columns], drawn from probabilities [rows, tokens]. */
  draw(probabilities: Float32Array, random: Random): Int32Array {
    return this.choose(probabilities, (start, size) => random.weighted(probabilities, start, size));
  }

  /** The codes [rows, columns] of each column's largest value in [rows, tokens]. */
  largest(values: Float32Array): Int32Array {
    return this.choose(values, (start, size) => argmax(values, start, size));
  }

  private choose(values: Float32Array, codeAt: (start: number, size: number) => number): Int32Array {
    const { sizes, offsets, width } = this;
    const codes = new Int32Array(width && (values.length / width) * sizes.length);
    for (let cell = 0, start = 0; cell < codes.length; start += width) {
      for (let column = 0; column < sizes.length; column++)
        codes[cell++] = codeAt(start + offsets[column], sizes[column]);
    }
    return codes;
  }

  private blockwise(x: Tensor, transposeB: boolean): Tensor {
    const parts = x.split(this.memberships.map(({ shape }) => shape[Number(transposeB)]));
    return concat(parts.map((part, block) => matmul(part, this.memberships[block], { transposeB })));
  }
}
