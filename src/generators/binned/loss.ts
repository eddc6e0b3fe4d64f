import type { Random } from '../../math/random.js';
import { argsort } from '../../math/sorting.js';
import type { DataFor } from '../../nn/program.js';
import { input, type Tensor } from '../../nn/tensor.js';
import { MASKED, maskCells } from '../shared/masking.js';
import { LOGIT_BOUND } from '../shared/softmaxes.js';
import { drawingOrder, STEPS, tokenOf } from './columns.js';
import { type Network, SCORE_GAIN, stepOddsOf } from './network.js';

const ANCHOR = 1e-3;
/** In a row masked in drawing order, the weight of the column that the sampler would draw next. */
const NEXT_WEIGHT = 4;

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
    private readonly network: Network,
    readonly rows: number,
    /** The share of rows that are masked as the sampler's first sweep masks them. */
    private readonly inOrder = 0,
  ) {
    this.turns = argsort(drawingOrder(network.columns));
    this.inputs = placeholders(network, rows);
    const { revealed, targets, weights, stepScores, trueScores, stepWeights } = this.inputs;
    const { logits, bell } = network.predict(revealed);
    const bounded = logits.guard(-2 * LOGIT_BOUND, LOGIT_BOUND);
    // A tight bell between two tokens can sink them all. The floor under the sum then leaves only the pull on the true
    // token, where equal, bounded odds would tighten the bell further.
    const normalisers = network.softmaxes.totals(bounded.exp()).add(Math.exp(-LOGIT_BOUND)).log();
    // A softmax ignores a shift of all its logits, so without this anchor they drift until the bound cuts them off.
    const anchored = normalisers.add(normalisers.square().mul(ANCHOR));
    this.perRow = anchored.mul(weights).sum(-1).sub(bounded.mul(targets).sum(-1));
    if (bell) {
      const chance = stepOddsOf(bell, trueScores).div(stepOddsOf(bell, stepScores).mean(1));
      this.perRow = this.perRow.sub(chance.log().reshape(rows, -1).mul(stepWeights).sum(-1));
    }
    const arrays = Object.entries(this.inputs).map(([name, { shape }]) => [
      name,
      new Float32Array(shape.reduce((a, b) => a * b)),
    ]);
    this.feeds = Object.fromEntries(arrays);
  }

  /**
   * Masks the rows of `codes` at random and lays them out. Cells that are masked already carry no loss, and rows
   * beyond the given ones none at all. The arrays are reused by the next call.
   */
  batch(codes: Int32Array, random: Random): DataFor<Inputs> {
    const { columns, softmaxes, ordered, inputWidth } = this.network;
    const { revealed, targets, weights, stepScores, trueScores, stepWeights } = this.feeds;
    const rows = codes.length / columns.length;
    // Most rows have few masks, as they do when a cell is imputed or masked again.
    const times = random.uniforms(rows).map((u) => 0.05 + 0.95 * u * u);
    const nextTurn = times.map(() => (random.uniform() < this.inOrder ? random.integer(columns.length) : -1));
    const chance = (row: number, index: number) =>
      nextTurn[row] < 0 ? times[row] : Number(this.turns[index] >= nextTurn[row]);
    const seen = maskCells(codes, columns.length, chance, random);
    for (const array of [revealed, targets, weights, stepWeights]) array.fill(0);

    for (let row = 0, cell = 0; row < rows; row++) {
      const rowWeight = nextTurn[row] < 0 ? 1 / Math.max(times[row], 0.3) : 1;
      const flags = row * inputWidth + softmaxes.width;
      for (let index = 0, place = -1; index < columns.length; index++, cell++) {
        const column = columns[index];
        const code = codes[cell];
        const token = tokenOf(code);
        if (column.ordered) place++;
        if (seen[cell] !== MASKED) {
          revealed[row * inputWidth + softmaxes.offsets[index] + token] = 1;
          if (column.ordered) revealed[flags + columns.length + place] = SCORE_GAIN * column.scores[code];
          continue;
        }
        revealed[flags + index] = 1;
        if (code === MASKED) continue;
        const weight = this.turns[index] === nextTurn[row] ? NEXT_WEIGHT : rowWeight;
        weights[cell] = weight;
        targets[row * softmaxes.width + softmaxes.offsets[index] + token] = weight;
        if (!column.hasSteps(token)) continue;
        stepWeights[row * ordered.length + place] = weight;
        trueScores[row * ordered.length + place] = column.scores[code];
        for (let step = 0; step < STEPS; step++) {
          stepScores[(row * STEPS + step) * ordered.length + place] = column.scores[token * STEPS + step];
        }
      }
    }
    return this.feeds;
  }
}

function placeholders({ inputWidth, softmaxes, columns, ordered }: Network, rows: number) {
  return {
    revealed: input([rows, inputWidth]),
    /** One-hot, times the cell's weight. */
    targets: input([rows, softmaxes.width]),
    weights: input([rows, columns.length]),
    stepScores: input([rows, STEPS, ordered.length]),
    trueScores: input([rows, 1, ordered.length]),
    stepWeights: input([rows, ordered.length]),
  };
}
