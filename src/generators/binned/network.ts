import { z } from 'zod';
import { int32Shape } from '../../base/array-shapes.js';
import { Bins, edgesShape } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import { cumulative } from '../../math/arrays.js';
import { isPermutation } from '../../math/sorting.js';
import { affine, normalise } from '../../nn/layers.js';
import { matmul } from '../../nn/products.js';
import { concat, constant, type Tensor, zeros } from '../../nn/tensor.js';
import { filled, normal, savedWeightsShape, uniform, type Variable, Weights } from '../../nn/weights.js';
import { MASKED } from '../shared/masking.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { drawingOrder, TokenColumn, tokenOf } from './columns.js';
import { atOwnTurn, hiddenAtEachTurn, type Shown } from './in-order.js';
import { GATES } from './recall.js';
import { tiltsShape } from './tilts.js';

const architectureShape = z.object({
  width: z.int().min(1).max(4096),
  innerWidth: z.int().min(1).max(4096),
  blocks: z.int().min(0).max(32),
  /** Whether it has gates for the tokens of a history's earlier rows. */
  recalls: z.boolean().optional(),
  /** Whether it knows each column only given the context and the columns before it in the first sweep. */
  inOrder: z.boolean().optional(),
  /** Whether it is told which column it is asked for, and predicts that one alone. */
  queried: z.boolean().optional(),
  /** For each ordered column, those others whose scores move its Gaussian directly. All lists have one length. */
  regressors: z.array(z.array(z.int().min(0))).optional(),
});
export type Architecture = z.infer<typeof architectureShape>;

export const stateShape = z.object({
  architecture: architectureShape,
  edges: z.array(edgesShape),
  /** Absent without context features. */
  contextEdges: z.array(edgesShape).optional(),
  /** For each column and then each context feature, the `labelOrder` of its bins. Absent if none has one. */
  labelOrders: z.array(int32Shape.nullable()).optional(),
  /** The columns in the order of the first sweep. Absent where that is the order of entropy. */
  order: int32Shape.optional(),
  /** Balancing never draws a token that has under this share of its usual chance. */
  ruledOut: z.number().min(0).max(0.5).optional(),
  /** Corrections that give effects their real size. */
  tilts: tiltsShape.optional(),
  weights: savedWeightsShape,
  sweeps: z.int().min(0).max(20),
});
export type State = z.infer<typeof stateShape>;

/** Scales a cell's score as an input, so that it counts about as much as its one-hot token. */
const SCORE_GAIN = 2;
/** Outputs are halved, which slows their learning against the rest. */
export const OUTPUT_GAIN = 0.5;
/** Scales a score as a regressor. Its slope has to be far steadier than the centre, since it multiplies the score. */
const REGRESSOR_GAIN = 0.25;
/** No score lies this far out, and a centre that did would push every logit out of range. */
const SCORE_BOUND = 6;

/** A Gaussian over each ordered column's score. Each field is [rows, ordered columns]. */
export interface GaussianHead {
  /** The mean. */
  readonly centre: Tensor;
  /** One over the variance, in choosing a token. */
  readonly precision: Tensor;
  /** The same in choosing a step inside the token. */
  readonly stepPrecision: Tensor;
}

/** What a queried network sees at each turn of a batch. */
export interface View extends Shown {
  /** [rows, regressors · ordered columns]: all first regressors, then all second ones, and so on. */
  readonly regressors: Tensor;
}

/** A residual perceptron with gated blocks (SwiGLU) that reads the revealed cells and gives every column's distribution. */
export class Network {
  readonly softmaxes: Softmaxes;
  /** The indices of the ordered columns. */
  readonly ordered: readonly number[];
  readonly layout: InputLayout;
  readonly embedding: Variable;
  readonly embeddingBias: Variable;
  /** [columns, width]: what asking for a column adds to the first layer's sum. */
  readonly queries?: Variable;
  /** How many regressors each ordered column has. */
  readonly regressorCount: number;
  readonly tokenHead: { readonly weight: Variable; readonly bias: Variable };
  /** For the ordered columns: all centres, all precisions, all step precisions, and then all slopes on each regressor. */
  readonly gaussianHead: { readonly weight: Variable; readonly bias: Variable };

  /** `GATES` outputs for each column: all first gates, then all second ones, and so on. */
  readonly gateHead?: { readonly weight: Variable; readonly bias: Variable };

  constructor(
    readonly weights: Weights,
    readonly columns: readonly TokenColumn[],
    readonly architecture: Architecture,
    /** Columns that it reads but does not predict. */
    readonly context: readonly TokenColumn[] = [],
    /** The order of the first sweep. */
    readonly order: Uint32Array = drawingOrder(columns),
  ) {
    const { width, queried, regressors } = architecture;
    this.softmaxes = new Softmaxes(columns.map(({ size }) => size));
    this.ordered = columns.flatMap(({ ordered }, index) => (ordered ? [index] : []));
    this.layout = new InputLayout([...columns, ...context]);
    this.regressorCount = regressors?.[0]?.length ?? 0;
    const fits = (list: number[]) => list.length === this.regressorCount && list.every((at) => columns[at]?.ordered);
    if (regressors && (regressors.length !== this.ordered.length || !regressors.every(fits)))
      throw new RangeError('its regressors do not match its features');
    this.embedding = weights.parameter(
      'input.weight',
      [this.layout.width, width],
      normal(0.5 / Math.sqrt(this.layout.columns.length)),
    );
    this.embeddingBias = weights.parameter('input.bias', [width], filled(0));
    if (queried) this.queries = weights.parameter('queries', [columns.length, width], normal(0.3));
    const head = (name: string, outputs: number) => ({
      weight: weights.parameter(`${name}.weight`, [width, outputs], filled(0)),
      bias: weights.parameter(`${name}.bias`, [outputs], filled(0)),
    });
    this.tokenHead = head('tokens', this.softmaxes.width);
    // Model files hold these weights under this name.
    this.gaussianHead = head('bells', (3 + this.regressorCount) * this.ordered.length);
    if (architecture.recalls) this.gateHead = head('gates', GATES * columns.length);
  }

  /** Complete once `predict` has been called. The Gaussian head of a table without numbers is empty and left out. */
  get parameters(): Variable[] {
    return this.weights.parameters.filter(({ value }) => value.length > 0);
  }

  /** Whether training shows it whole rows, of which it predicts one cell at each turn. */
  get takesTurns(): boolean {
    return Boolean(this.architecture.inOrder || this.architecture.queried);
  }

  /** Empty for a column without order. */
  regressorsOf(column: number): readonly number[] {
    return this.architecture.regressors?.[this.ordered.indexOf(column)] ?? [];
  }

  /** What a cell counts as where its column is a regressor. */
  regressorInput(column: number, code: number): number {
    return code === MASKED ? 0 : REGRESSOR_GAIN * this.columns[column].scores[code];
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

  /** All columns at once, for training. `logits` is [rows, tokens], as is the `evidence` for each gate. */
  predict(inputs: Tensor, evidence: readonly Tensor[] = [], view?: View): { logits: Tensor; gaussian?: GaussianHead } {
    const { columns, ordered, tokenHead, gaussianHead, gateHead } = this;
    const hidden = this.takesTurns
      ? hiddenAtEachTurn(this, inputs, view)
      : this.trunk(matmul(inputs, this.embedding, { plus: this.embeddingBias }));
    const outputs = (head: typeof tokenHead, of: Iterable<number>) =>
      Array.isArray(hidden)
        ? atOwnTurn(
            Array.from(of, (index) => hidden[index]),
            head,
          )
        : matmul(hidden, head.weight, { plus: head.bias });
    const prior = constant(columns.flatMap(({ frequencies }) => Array.from(frequencies, Math.log)));
    const plus = tokenHead.bias.mul(OUTPUT_GAIN).add(prior);
    let free = Array.isArray(hidden)
      ? this.tokensAtEachTurn(hidden).add(plus)
      : matmul(hidden, tokenHead.weight, { scale: OUTPUT_GAIN, plus });
    if (gateHead) {
      const gates = outputs(gateHead, columns.keys());
      for (const [gate, ofColumns] of gates.split(Array(GATES).fill(columns.length)).entries())
        free = free.add(this.softmaxes.spread(ofColumns).mul(evidence[gate]));
    }
    if (ordered.length === 0) return { logits: free };

    const gaussian = gaussianOf(outputs(gaussianHead, ordered), view?.regressors);
    return { logits: free.add(this.gaussianLogits(gaussian)), gaussian };
  }

  private tokensAtEachTurn(hidden: readonly Tensor[]): Tensor {
    const weights = this.tokenHead.weight.split(this.softmaxes.sizes);
    return concat(weights.map((weight, index) => matmul(hidden[index], weight, { scale: OUTPUT_GAIN })));
  }

  private gaussianLogits(gaussian: GaussianHead): Tensor {
    const { blocks, offsets } = this.softmaxes;
    const factors = gaussianFactors(gaussian);
    let first = 0;
    const parts = blocks.map((block) => {
      const start = offsets[block[0]];
      const tokens = offsets[block[block.length - 1] + 1] - start;
      const ordered = block.filter((index) => this.columns[index].ordered);
      if (ordered.length === 0) return zeros([gaussian.centre.shape[0], tokens]);
      const basis = new Float32Array(3 * ordered.length * tokens);
      for (const [place, index] of ordered.entries()) {
        for (const [power, terms] of gaussianBasis(this.columns[index]).entries()) {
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

/** Where cells go in a row of inputs: all one-hot tokens, then a mask flag for each column, then the ordered ones' scores. */
export class InputLayout {
  readonly width: number;
  /** For each column, the places of its first token, its flag and its score. A column without order has no score: −1. */
  readonly tokens: Int32Array;
  readonly flags: Int32Array;
  readonly scores: Int32Array;

  constructor(readonly columns: readonly TokenColumn[]) {
    this.tokens = Int32Array.from(cumulative(columns.map(({ size }) => size)));
    let next = this.tokens[columns.length];
    this.flags = Int32Array.from(columns, () => next++);
    this.scores = Int32Array.from(columns, ({ ordered }) => (ordered ? next++ : -1));
    this.width = next;
  }

  /** Adds a revealed cell to a row of `inputs`, which is [rows, width]. */
  reveal(inputs: Float32Array, row: number, column: number, code: number): void {
    const start = row * this.width;
    inputs[start + this.tokens[column] + tokenOf(code)]++;
    if (this.scores[column] >= 0) inputs[start + this.scores[column]] = this.scoreInput(column, code);
  }

  mask(inputs: Float32Array, row: number, column: number): void {
    inputs[row * this.width + this.flags[column]] = 1;
  }

  scoreInput(column: number, code: number): number {
    return SCORE_GAIN * this.columns[column].scores[code];
  }
}

export function stateOf({ architecture, columns, context, layout, order, weights }: Network, sweeps: number): State {
  const edgesOf = ({ bins }: TokenColumn) => bins.edges;
  const labelOrders = layout.columns.map(({ bins }) => bins.labelOrder ?? null);
  const isByEntropy = drawingOrder(columns).every((index, turn) => index === order[turn]);
  return {
    architecture,
    edges: columns.map(edgesOf),
    weights: weights.save(),
    sweeps,
    ...(context.length > 0 && { contextEdges: context.map(edgesOf) }),
    ...(labelOrders.some(Boolean) && { labelOrders }),
    ...(!isByEntropy && { order: Int32Array.from(order) }),
  };
}

export function networkOf(state: State, domains: readonly Domain[], contextDomains: readonly Domain[] = []): Network {
  const columnsOf = (of: readonly Domain[], first: number, edges: State['edges'] = []) => {
    if (edges.length !== of.length) throw new RangeError('its bins do not match its features');
    return of.map(
      (domain, i) => new TokenColumn(new Bins(domain, edges[i], state.labelOrders?.[first + i] ?? undefined)),
    );
  };
  const columns = columnsOf(domains, 0, state.edges);
  const context = columnsOf(contextDomains, domains.length, state.contextEdges);
  const order = state.order && Uint32Array.from(state.order);
  if (order && !isPermutation(order, columns.length)) throw new RangeError('its order does not match its features');
  return new Network(new Weights(state.weights), columns, state.architecture, context, order);
}

/** `regressors` has the scores that the slopes among the `outputs` multiply, in the same layout. */
export function gaussianOf(outputs: Tensor, regressors?: Tensor): GaussianHead {
  const columns = (outputs.width - (regressors?.width ?? 0)) / 3;
  const parts = outputs.mul(OUTPUT_GAIN).split([columns, columns, columns, regressors?.width ?? 0].filter(Boolean));
  const [centre, precision, stepPrecision, slopes] = parts;
  const bounded = centre.div(SCORE_BOUND).tanh().mul(SCORE_BOUND);
  const terms = regressors?.width ? slopes.mul(regressors).split(Array(slopes.width / columns).fill(columns)) : [];
  return {
    centre: terms.reduce((total, term) => total.add(term), bounded),
    precision: precision.sub(1).minimum(6).exp(),
    stepPrecision: precision.add(stepPrecision).sub(1).minimum(10).exp(),
  };
}

/** The Gaussian head's biases for one column that give it this precision and these slopes on its regressors' scores. */
export function gaussianBiases(precision: number, slopes: readonly number[]): number[] {
  const outputs = [0, Math.log(precision) + 1, 0, ...slopes.map((slope) => slope / REGRESSOR_GAIN)];
  return outputs.map((output) => output / OUTPUT_GAIN);
}

/** A number's logit gains −½·p·(score − μ)². Multiplied out, that is the product of p, p·μ and p·μ² with `gaussianBasis`. */
export function gaussianFactors({ centre, precision }: GaussianHead): Tensor[] {
  const pull = precision.mul(centre);
  return [precision, pull, pull.mul(centre)];
}

/** For each of a column's tokens, the factors of p, p·μ and p·μ² in −½·p·(score − μ)². Labels have none. */
export function gaussianBasis(column: TokenColumn): Float32Array[] {
  const terms = [(score: number) => -(score ** 2) / 2, (score: number) => score, () => -1 / 2];
  return terms.map((term) =>
    Float32Array.from({ length: column.size }, (_, token) =>
      column.ordered && token < column.bins.numberCount ? term(column.meanOf(column.scores, token)) : 0,
    ),
  );
}

/**
 * The odds of each step inside a token: a heavy-tailed curve round the centre, so that it is nearly flat in a far token.
 * `scores` is [rows, ordered columns], or a stack of those. `stepOdds` is the same formula for one cell.
 */
export function stepOddsOf({ centre, stepPrecision }: GaussianHead, scores: Tensor): Tensor {
  return constant([1], []).div(scores.sub(centre).square().mul(stepPrecision).add(1).square());
}

export function stepOdds(centre: number, stepPrecision: number, score: number): number {
  const spread = 1 + stepPrecision * (score - centre) * (score - centre);
  return 1 / (spread * spread);
}
