import type { TrainingData } from '../../encode/training.js';
import { clamp, sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { clippedGradients } from '../../nn/clipping.js';
import { learner } from '../../nn/objective.js';
import { compile } from '../../nn/program.js';
import { input, scalar } from '../../nn/tensor.js';
import { train, trapezoid } from '../../nn/train.js';
import { Variable } from '../../nn/weights.js';
import type { Effort, PrivateFitContext } from '../generator.js';
import { MASKED } from '../shared/masking.js';
import { codesOf, cutColumns, tokenOf } from './columns.js';
import { MaskedLoss } from './loss.js';
import { type Network, type State, stateOf } from './network.js';
import { optimiserFor, untrainedNetwork } from './optimiser.js';
import type { Settings } from './plan.js';

/** A batch has no fixed size, so it goes through the network in chunks of at most this many rows. */
const CHUNK_ROWS = 512;
/** Just under the norm of 1 that the noise is sized for, to leave room for rounding in 32-bit arithmetic. */
const CLIP = 0.999;

/**
 * Trains by DP-SGD (Abadi et al. 2016) on all that is left of the budget. Every size follows from the noisy number of
 * people. No loss is ever read, so there is no curve and no early stop.
 */
export async function fitPrivately(
  data: TrainingData,
  settings: Settings,
  { accountant, contributors, people, effort, task }: PrivateFitContext,
): Promise<State> {
  const { random } = accountant;
  const noiseOfAll = Math.sqrt(accountant.priceOf(1, 1) / accountant.left);
  const plan = privatePlan(people, noiseOfAll, data.domains.length, effort, settings);
  const { steps, batch, pairs } = plan;
  const network = await untrainedNetwork(cutColumns(data, plan.bins, plan.labelBins), plan, random, task);
  const codes = codesOf(network.layout.columns, data);

  const chunkPeople = Math.ceil(Math.min(CHUNK_ROWS / (2 * pairs), batch / 2));
  const loss = new MaskedLoss(network, chunkPeople * 2 * pairs);
  const batches = new PrivateBatches(network, loss, codes, random);
  const parameters = network.parameters;
  const totals = parameters.map(({ shape }) => new Variable(shape));
  const clipped = clippedGradients(loss.perRow, parameters, CLIP, 2 * pairs);
  const updates = totals.map((total, index) => [total, total.add(clipped[index])] as const);
  const accumulator = await compile({ inputs: loss.inputs, outputs: {}, updates }, task);

  const sizes = parameters.map(({ value }) => value.length);
  const source = accountant.gradients('training', batch / people, steps);
  const noise = input([sum(sizes)]);
  const objective = {
    inputs: { noise },
    loss: scalar(0).neg(),
    parameters,
    gradients: noise.split(sizes).map((part, index) => totals[index].add(part.reshape(...totals[index].shape))),
    updates: totals.map((total) => [total, total.sub(total)] as const),
    optimiser: optimiserFor(network, plan),
    async batch() {
      const step = source.release({ people: contributors.count, size: noise.width });
      for (let start = 0; start < step.chosen.length; start += chunkPeople) {
        const chunk = step.chosen.slice(start, start + chunkPeople);
        const rows = chunk.flatMap((person) => Array.from({ length: pairs }, () => contributors.rowOf(person)));
        await accumulator.run(batches.of(rows));
      }
      return { noise: step.noise };
    },
  };
  try {
    const learners = [await learner(objective, task)];
    const averaging = { every: 1, rate: (step: number) => clamp(8 / step, 0, 1) };
    await train({ weights: network.weights, learners, steps, schedule: trapezoid(10, 0.5), averaging }, task);
  } finally {
    await accumulator.release();
  }
  batches.fold();
  return stateOf(network, plan.sweeps);
}

/** More training reads the same rows under more noise, so effort mostly buys more masks for each row. */
const EFFORTS = {
  quick: { mostSteps: 120, mostBatch: 1024, rowPasses: 150_000 },
  standard: { mostSteps: 400, mostBatch: 2048, rowPasses: 600_000 },
  best: { mostSteps: 1000, mostBatch: 8192, rowPasses: 3_000_000 },
} as const;

/** The signal for each column from which one block, and then a second, learn more than the noise that they bring. */
const SIGNAL_FOR_BLOCKS = [700, 1500];
/** Sampling a batch hides a person well only while a step's noise stays above about this. */
const STEP_NOISE = 2;

/**
 * The sizes of a private fit, under the user's settings. `people` is their noisy number, and `noise` the deviation
 * that one count would get from all of the budget that is left.
 */
function privatePlan(people: number, noise: number, columns: number, effort: Effort, settings: Settings) {
  const { mostSteps, mostBatch, rowPasses } = EFFORTS[effort];
  const signal = people / noise / columns;
  const depth = SIGNAL_FOR_BLOCKS.filter((least) => signal >= least).length;
  const steps = settings.steps ?? Math.round(clamp(7.5 * Math.sqrt(signal), 80, mostSteps));
  const usualBatch = Math.round(clamp((STEP_NOISE * people) / noise / Math.sqrt(steps), 128, mostBatch));
  const batch = Math.min(settings.batch ?? usualBatch, people);
  return {
    steps,
    batch,
    /** How many pairs of masks a person's gradient is averaged over before it is clipped. */
    pairs: clamp(Math.round(rowPasses / (batch * steps)), 1, 4),
    width: settings.width ?? 32 + 16 * depth,
    blocks: settings.blocks ?? depth,
    bins: settings.bins ?? 12 + 4 * depth,
    labelBins: 24 * (1 + depth),
    // Noise moves the weights in a random walk, by the rate times the square root of the steps.
    rate: settings.rate ?? 0.32 / Math.sqrt(steps),
    decay: settings.decay ?? 0,
    // Re-masking compounds the errors of a noisy network.
    sweeps: settings.sweeps ?? 0,
  };
}

/** What a mask's flag and a cell's score are scaled by, against their usual size. */
const FLAG_SCALE = 0.25;
const SCORE_SCALE = 0.5;
/** The least share of cells that a mask is likely to hide, or to show. */
const LEAST_TIME = 0.1;

/**
 * Lays out rows so that a clipped gradient says as much as it can. Its norm is what the guarantee charges for, so none
 * of it should go to inputs that are much the same in every row: tokens are centred on their frequencies, and the
 * flags of masks are made small. `fold` turns the weights into those of the usual inputs.
 */
export class PrivateBatches {
  private readonly feeds: ReturnType<MaskedLoss['batch']>;
  private readonly flagScale: number;

  constructor(
    private readonly network: Network,
    loss: MaskedLoss,
    private readonly codes: Int32Array,
    /** Must be secret: with a known stream, one more row would shift the masks of all those after it. */
    private readonly random: Random,
  ) {
    this.feeds = loss.batch(new Int32Array(0), random);
    // Without a hidden block, the zeros of a masked column already say all that the network can use.
    this.flagScale = network.architecture.blocks > 0 ? FLAG_SCALE : 0;
  }

  /** Each of the rows goes in twice, under opposite masks but with the same context. The arrays are reused by the next call. */
  of(rows: readonly number[]): ReturnType<MaskedLoss['batch']> {
    const { codes, random } = this;
    const { columns, softmaxes, layout } = this.network;
    const { revealed, targets, weights } = this.feeds;
    for (const array of [revealed, targets, weights]) array.fill(0);
    for (const [pair, row] of rows.entries()) {
      const time = LEAST_TIME + (0.5 - LEAST_TIME) * random.uniform();
      for (let index = 0; index < layout.columns.length; index++) {
        const code = codes[row * layout.columns.length + index];
        if (code === MASKED) continue;
        if (index >= columns.length) {
          for (const twin of [2 * pair, 2 * pair + 1]) this.revealCentred(twin, index, code);
          continue;
        }
        const hidden = 2 * pair + Number(random.uniform() < time);
        this.revealCentred(hidden ^ 1, index, code);
        layout.mask(revealed, hidden, index, this.flagScale);
        weights[hidden * columns.length + index] = 1;
        targets[hidden * softmaxes.width + softmaxes.offsets[index] + tokenOf(code)] = 1;
      }
    }
    return this.feeds;
  }

  /** Changes the first layer so that the usual inputs give the sums that these gave. */
  fold(): void {
    const { layout, embedding } = this.network;
    const { width } = embedding;
    const scales = new Float64Array(layout.width).fill(1);
    for (const place of layout.flags) scales[place] = this.flagScale;
    for (const place of layout.scores) if (place >= 0) scales[place] = SCORE_SCALE;
    const folded = embedding.value.map((weight, i) => weight * scales[Math.floor(i / width)]);
    for (const [index, { frequencies }] of layout.columns.entries()) {
      for (let unit = 0; unit < width; unit++) {
        const at = (token: number) => (layout.tokens[index] + token) * width + unit;
        const centre = frequencies.reduce((total, frequency, token) => total + frequency * folded[at(token)], 0);
        for (const token of frequencies.keys()) folded[at(token)] -= centre;
      }
    }
    embedding.value = folded;
  }

  private revealCentred(row: number, column: number, code: number): void {
    const { layout } = this.network;
    const { revealed } = this.feeds;
    const { frequencies } = layout.columns[column];
    const first = row * layout.width + layout.tokens[column];
    for (let token = 0; token < frequencies.length; token++) revealed[first + token] = -frequencies[token];
    layout.reveal(revealed, row, column, code, SCORE_SCALE);
  }
}
