import type { Random } from '../../math/random.js';
import { argsort } from '../../math/sorting.js';
import type { DataFor } from '../../nn/program.js';
import { input, type Tensor } from '../../nn/tensor.js';
import { MASKED, maskCells } from '../shared/masking.js';
import { LOGIT_BOUND } from '../shared/softmaxes.js';
import { STEPS, tokenOf } from './columns.js';
import { type Network, stepOddsOf } from './network.js';
import { GATES } from './recall.js';
import { writeViews } from './views.js';

/** The weight of the z-loss, the square of each softmax's log-normaliser. */
const Z_LOSS = 1e-3;
/** A row's chance of masking each cell is at least this, and grows with the square of a uniform number. */
const LEAST_TIME = 0.05;
/** Masked diffusion weighs a row by 1/time. Times below this count as this, since their weights would add much noise. */
const LEAST_WEIGHTED_TIME = 0.3;
/**
 * A token that has under `share` of its usual chance is impossible, and its logit is raised by `margin` in the loss.
 * Cross-entropy alone pushes ever more weakly as a probability falls, and would leave a stray row in every hundred.
 */
const IMPOSSIBLE = { share: 0.002, margin: 5 };

/** How rows are masked, and what their masked cells weigh. */
export interface Masking {
  /** The share of rows that are masked as the sampler's first sweep masks them. */
  readonly inOrder: number;
  /** In such a row, the weight of the column that the sampler would draw next, against 1 for those after it. */
  readonly nextWeight: number;
  /** The weight of the other rows, which are masked at random. */
  readonly randomWeight: number;
  /** Whether batches come with `chances`. */
  readonly isTaught?: boolean;
}

const AT_RANDOM: Masking = { inOrder: 0, nextWeight: 1, randomWeight: 1 };

/** What else is known of a batch's rows. */
export interface RowFacts {
  readonly chances?: readonly Float32Array[];
  /** [rows, columns] */
  readonly isFollowing?: Int32Array;
  writeEvidence?(into: readonly Float32Array[]): void;
}

type Inputs = ReturnType<typeof placeholders>;

/** The masked-diffusion loss on a batch of fixed size, and the data that it needs. */
export class MaskedLoss {
  readonly inputs: Inputs;
  /** [rows, 1]: each row's weighted cross-entropy, summed over its masked columns. */
  readonly perRow: Tensor;
  /** Each column's place in the first sweep. */
  private readonly turns: Uint32Array;
  private readonly feeds: DataFor<Inputs>;

  constructor(
    readonly network: Network,
    readonly rows: number,
    readonly masking = AT_RANDOM,
  ) {
    this.turns = argsort(network.order);
    this.inputs = placeholders(network, rows, masking);
    const { revealed, targets, margins, weights, stepScores, trueScores, stepWeights } = this.inputs;
    const evidence = network.gateHead && this.inputs.evidence.split(Array(GATES).fill(rows), 0);
    const { logits, gaussian } = network.predict(revealed, evidence, network.queries && this.inputs);
    const bounded = (masking.isTaught ? logits.add(margins) : logits).guard(-2 * LOGIT_BOUND, LOGIT_BOUND);
    // A narrow Gaussian centred between two tokens can push all of a column's logits below the bound. The constant then
    // dominates the sum, so the only gradient raises the true token's logit, which widens the Gaussian again.
    const normalisers = network.softmaxes.totals(bounded.exp()).add(Math.exp(-LOGIT_BOUND)).log();
    // A softmax ignores a shift of all its logits, so without the z-loss they drift until the bound cuts them off.
    const penalised = normalisers.add(normalisers.square().mul(Z_LOSS));
    this.perRow = penalised.mul(weights).sum(-1).sub(bounded.mul(targets).sum(-1));
    if (gaussian) {
      const chance = stepOddsOf(gaussian, trueScores).div(stepOddsOf(gaussian, stepScores).mean(0));
      this.perRow = this.perRow.sub(chance.log().reshape(rows, -1).mul(stepWeights).sum(-1));
    }
    const arrays = Object.entries(this.inputs).map(([name, { shape }]) => [
      name,
      new Float32Array(shape.reduce((a, b) => a * b)),
    ]);
    this.feeds = Object.fromEntries(arrays);
  }

  /**
   * Masks the rows of `codes` at random and lays them out. Context cells are not masked. They carry no loss, nor do cells
   * that are masked already, nor rows beyond the given ones. The arrays are reused by the next call.
   *
   * `chances` gives, for each row, every token's probability given the columns before it in the drawing order. Where no
   * later column is revealed they replace the drawn token as the target, which has the same mean and far less noise.
   * A cell with 1 in `isFollowing` carries no loss either.
   */
  batch(codes: Int32Array, random: Random, { chances, isFollowing, writeEvidence }: RowFacts = {}): DataFor<Inputs> {
    const { columns, softmaxes, ordered, layout, order } = this.network;
    const { revealed, targets, margins, weights, stepScores, trueScores, stepWeights, evidence } = this.feeds;
    const { inOrder, nextWeight, randomWeight } = this.masking;
    const cellsPerRow = layout.columns.length;
    const rows = codes.length / cellsPerRow;
    // Most rows have few masks, as they do when a cell is imputed or masked again.
    const times = random.uniforms(rows).map((u) => LEAST_TIME + (1 - LEAST_TIME) * u * u);
    const nextTurn = times.map(() => (random.uniform() < inOrder ? random.integer(columns.length) : -1));
    const chance = (row: number, index: number) => {
      if (index >= columns.length) return 0;
      return nextTurn[row] < 0 ? times[row] : Number(this.turns[index] >= nextTurn[row]);
    };
    // A network that reads each turn apart is shown whole rows, and every cell is then the next.
    const isWhole = this.network.takesTurns;
    if (this.network.queries) writeViews(this.network, codes, random, this.feeds);
    const seen = isWhole ? codes : maskCells(codes, cellsPerRow, chance, random);
    for (const array of [revealed, targets, margins, weights, stepWeights, evidence]) array.fill(0);
    const perGate = evidence.length / GATES;
    writeEvidence?.(Array.from({ length: GATES }, (_, gate) => evidence.subarray(gate * perGate)));

    for (let row = 0, cell = 0; row < rows; row++) {
      const rowWeight = nextTurn[row] < 0 ? randomWeight / Math.max(times[row], LEAST_WEIGHTED_TIME) : 1;
      let lastRevealed = columns.length - 1;
      while (chances && lastRevealed >= 0 && seen[cell + order[lastRevealed]] === MASKED) lastRevealed--;
      for (let index = 0, place = -1; index < cellsPerRow; index++, cell++) {
        const column = layout.columns[index];
        const code = codes[cell];
        if (column.ordered) place++;
        if (seen[cell] === MASKED) layout.mask(revealed, row, index);
        else layout.reveal(revealed, row, index, code);
        if (isWhole ? index >= columns.length : seen[cell] !== MASKED) continue;
        if (code === MASKED || isFollowing?.[row * columns.length + index]) continue;
        const token = tokenOf(code);
        const weight = isWhole ? 1 : this.turns[index] === nextTurn[row] ? nextWeight : rowWeight;
        weights[row * columns.length + index] = weight;
        const start = row * softmaxes.width;
        const first = softmaxes.offsets[index];
        if (chances && (isWhole || this.turns[index] > lastRevealed)) {
          const ofRow = chances[row];
          const isNext = isWhole || (this.turns[index] === lastRevealed + 1 && nextTurn[row] >= 0);
          const end = softmaxes.offsets[index + 1];
          for (let at = first; at < end; at++) targets[start + at] = weight * ofRow[at];
          for (let at = first; isNext && at < end; at++) {
            if (ofRow[at] < IMPOSSIBLE.share * column.frequencies[at - first]) margins[start + at] = IMPOSSIBLE.margin;
          }
        } else targets[start + first + token] = weight;
        if (!column.hasSteps(token)) continue;
        stepWeights[row * ordered.length + place] = weight;
        trueScores[row * ordered.length + place] = column.scores[code];
        for (let step = 0; step < STEPS; step++) {
          stepScores[(step * this.rows + row) * ordered.length + place] = column.scores[token * STEPS + step];
        }
      }
    }
    return this.feeds;
  }
}

function placeholders(network: Network, rows: number, { isTaught }: Masking) {
  const { layout, softmaxes, columns, ordered, gateHead, queries, regressorCount } = network;
  return {
    revealed: input([rows, layout.width]),
    /** One-hot, times the cell's weight. */
    targets: input([rows, softmaxes.width]),
    margins: input([isTaught ? rows : 0, softmaxes.width]),
    evidence: input([gateHead ? GATES * rows : 0, softmaxes.width]),
    weights: input([rows, columns.length]),
    toLater: input([queries ? columns.length : 0, rows, 1]),
    toEarlier: input([queries ? columns.length : 0, rows, 1]),
    regressors: input([rows, regressorCount * ordered.length]),
    /** With the steps first, the runtime repeats the Gaussians over them in a few long passes. */
    stepScores: input([STEPS, rows, ordered.length]),
    trueScores: input([1, rows, ordered.length]),
    stepWeights: input([rows, ordered.length]),
  };
}
