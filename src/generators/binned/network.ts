import { z } from 'zod';
import { affine, normalise } from '../../nn/layers.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor, zeros } from '../../nn/tensor.js';
import { filled, normal, uniform, type Variable, type Weights } from '../../nn/weights.js';
import { Softmaxes } from '../shared/softmaxes.js';
import type { TokenColumn } from './columns.js';

export const architectureShape = z.object({
  width: z.int().min(1).max(4096),
  innerWidth: z.int().min(1).max(4096),
  blocks: z.int().min(0).max(32),
});
export type Architecture = z.infer<typeof architectureShape>;

/** What the network reads for each column besides its token: the cell's score, twice over to match a one-hot's size. */
export const SCORE_GAIN = 2;
/** Outputs are halved, which slows their learning against the rest. */
export const OUTPUT_GAIN = 0.5;
/** No score lies this far out, and a centre that did would push every logit out of range. */
const SCORE_BOUND = 6;

/** What the network says of an ordered column, each [rows, ordered columns]. */
export interface GaussianHead {
  /** Where the cell's score is likely to lie. */
  readonly centre: Tensor;
  /** How tightly tokens gather round it. */
  readonly precision: Tensor;
  /** How tightly the steps inside a token do. */
  readonly stepPrecision: Tensor;
}

/** A residual perceptron with gated blocks (SwiGLU) that reads the revealed cells and gives every column's distribution. */
export class Network {
  readonly softmaxes: Softmaxes;
  /** The indices of the ordered columns. */
  readonly ordered: readonly number[];
  /** Inputs are each revealed token, then a flag for each masked column, then each ordered column's score. */
  readonly inputWidth: number;
  readonly embedding: Variable;
  readonly embeddingBias: Variable;
  readonly tokenHead: { readonly weight: Variable; readonly bias: Variable };
  /** Three outputs for each ordered column: all centres, then all precisions, then all step precisions. */
  readonly bellHead: { readonly weight: Variable; readonly bias: Variable };

  constructor(
    readonly weights: Weights,
    readonly columns: readonly TokenColumn[],
    readonly architecture: Architecture,
  ) {
    const { width } = architecture;
    this.softmaxes = new Softmaxes(columns.map(({ size }) => size));
    this.ordered = columns.flatMap(({ ordered }, index) => (ordered ? [index] : []));
    this.inputWidth = this.softmaxes.width + columns.length + this.ordered.length;
    this.embedding = weights.parameter(
      'input.weight',
      [this.inputWidth, width],
      normal(0.5 / Math.sqrt(columns.length)),
    );
    this.embeddingBias = weights.parameter('input.bias', [width], filled(0));
    const head = (name: string, outputs: number) => ({
      weight: weights.parameter(`${name}.weight`, [width, outputs], filled(0)),
      bias: weights.parameter(`${name}.bias`, [outputs], filled(0)),
    });
    this.tokenHead = head('tokens', this.softmaxes.width);
    this.bellHead = head('bells', 3 * this.ordered.length);
  }

  /** Once `predict` has made them all. A table without numbers has no bells to learn. */
  get parameters(): Variable[] {
    return this.weights.parameters.filter(({ value }) => value.length > 0);
  }

  /** From the first layer's sum to the last hidden layer, both [rows, width]. */
  trunk(embedded: Tensor): Tensor {
    const { width, innerWidth, blocks } = this.architecture;
    const start = { weight: uniform(1 / Math.sqrt(width)), bias: filled(0) };
    let h = embedded;
    for (let block = 0; block < blocks; block++) {
      const scope = this.weights.scope('blocks').scope(block);
      const x = normalise(h);
      const [inner, gate] = ['inner', 'gate'].map((name) => affine(scope.scope(name), x, innerWidth, start));
      h = matmul(inner.silu().mul(gate), scope.parameter('outer.weight', [innerWidth, width], start.weight), {
        plus: h,
      });
    }
    return normalise(h);
  }

  /** All columns at once, for training. `logits` is [rows, tokens]. */
  predict(inputs: Tensor): { logits: Tensor; bell?: GaussianHead } {
    const hidden = this.trunk(matmul(inputs, this.embedding, { plus: this.embeddingBias }));
    const prior = constant(this.columns.flatMap(({ frequencies }) => Array.from(frequencies, Math.log)));
    const plus = this.tokenHead.bias.mul(OUTPUT_GAIN).add(prior);
    const free = matmul(hidden, this.tokenHead.weight, { scale: OUTPUT_GAIN, plus });
    if (this.ordered.length === 0) return { logits: free };

    const bell = bellOf(matmul(hidden, this.bellHead.weight, { plus: this.bellHead.bias }));
    return { logits: free.add(this.bellLogits(bell)), bell };
  }

  private bellLogits(bell: GaussianHead): Tensor {
    const { blocks, offsets } = this.softmaxes;
    const factors = bellFactors(bell);
    let first = 0;
    const parts = blocks.map((block) => {
      const start = offsets[block[0]];
      const tokens = offsets[block[block.length - 1] + 1] - start;
      const ordered = block.filter((index) => this.columns[index].ordered);
      if (ordered.length === 0) return zeros([bell.centre.shape[0], tokens]);
      const basis = new Float32Array(3 * ordered.length * tokens);
      for (const [place, index] of ordered.entries()) {
        for (const [power, terms] of bellBasis(this.columns[index]).entries()) {
          basis.set(terms, (power * ordered.length + place) * tokens + offsets[index] - start);
        }
      }
      const own = factors.map((factor) => factor.slice(first, first + ordered.length));
      first += ordered.length;
      return matmul(concat(own), constant(basis, [3 * ordered.length, tokens]));
    });
    return concat(parts);
  }
}

export function bellOf(outputs: Tensor): GaussianHead {
  const [centre, precision, stepPrecision] = outputs.mul(OUTPUT_GAIN).split(Array(3).fill(outputs.width / 3));
  return {
    centre: centre.div(SCORE_BOUND).tanh().mul(SCORE_BOUND),
    precision: precision.sub(1).minimum(6).exp(),
    stepPrecision: precision.add(stepPrecision).sub(1).minimum(10).exp(),
  };
}

/** A number's logit gains −½·p·(score − μ)². Multiplied out, that is the product of p, p·μ and p·μ² with `bellBasis`. */
export function bellFactors({ centre, precision }: GaussianHead): Tensor[] {
  const pull = precision.mul(centre);
  return [precision, pull, pull.mul(centre)];
}

/** For each of a column's tokens, the factors of p, p·μ and p·μ² in −½·p·(score − μ)². Labels have none. */
export function bellBasis(column: TokenColumn): Float32Array[] {
  const terms = [(score: number) => -(score ** 2) / 2, (score: number) => score, () => -1 / 2];
  return terms.map((term) =>
    Float32Array.from({ length: column.size }, (_, token) =>
      column.ordered && token < column.bins.numberCount ? term(column.meanOf(column.scores, token)) : 0,
    ),
  );
}

/**
 * The odds of each step inside a token: a bell with heavy tails, so that it leaves tokens far from its centre alone.
 * `scores` is [rows, STEPS, ordered columns]. `stepOdds` is the same formula for one cell.
 */
export function stepOddsOf({ centre, stepPrecision }: GaussianHead, scores: Tensor): Tensor {
  const perRow = (x: Tensor) => x.reshape(x.shape[0], 1, x.width);
  return constant([1], []).div(scores.sub(perRow(centre)).square().mul(perRow(stepPrecision)).add(1).square());
}

export function stepOdds(centre: number, stepPrecision: number, score: number): number {
  const spread = 1 + stepPrecision * (score - centre) * (score - centre);
  return 1 / (spread * spread);
}
