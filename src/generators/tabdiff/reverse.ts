import { reportProgress, type TaskOptions } from '../../base/task.js';
import { UNKNOWN } from '../../encode/bins.js';
import type { MixedRows } from '../../encode/mixed.js';
import type { Random } from '../../math/random.js';
import { compile, compute } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { constant, input } from '../../nn/tensor.js';
import {
  churn,
  fallingTimes,
  karrasStep,
  levelsOf,
  type NoiseLevels,
  preconditioning,
  SIGMA_MAX,
  sigmaAt,
  timeAt,
} from '../diffusion/gaussian.js';
import type { Columns } from '../diffusion/tokens.js';
import { MASKED, maskCells } from '../shared/masking.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { type Apart, setApart } from './loss.js';
import type { Network, Schedules } from './network.js';

export type NoisyRows = Pick<MixedRows, 'numbers' | 'categories'>;

/** D and the logits, for noisy rows at one level and time. */
export type Predict = (
  rows: NoisyRows,
  sigma: Float32Array,
  t: number,
) => Promise<{ denoised: Float32Array; logits: Float32Array }>;

export interface Reversal {
  readonly steps: readonly Step[];
  readonly predict: Predict;
  readonly softmaxes: Softmaxes;
  /** The cells that are fixed. */
  readonly known: MixedRows;
  /** Whether `predict` shows the network the known cells clean. If not, they are corrupted afresh at every step. */
  readonly knownStayClean: boolean;
  /** How much of each category may be drawn, from 0 to 1. */
  readonly allowed: Float64Array;
}

export interface Reversed extends MixedRows {
  /** The probabilities that each category was last drawn with: [rows, categories in all]. */
  readonly chances: Float32Array;
}

/**
 * The sampler of Shi et al. (2025): numbers take second-order steps while categories are revealed.
 * It starts from `noise`, which holds one standard normal value for each number.
 */
export async function reverse(
  reversal: Reversal,
  noise: Float32Array,
  random: Random,
  task: TaskOptions,
): Promise<Reversed> {
  const { steps, predict, softmaxes, known } = reversal;
  const columns = softmaxes.sizes.length;
  const chances = new Float32Array(known.rows * softmaxes.width);
  const hasOpenNumbers = known.numbers.some(Number.isNaN);
  let numbers: Float32Array = noise.map((value) => value * SIGMA_MAX);
  let categories: Int32Array = new Int32Array(known.categories.length).fill(MASKED);

  for (const step of steps) {
    const { sigma, masked, time } = step;
    if (!reversal.knownStayClean) corruptKnown(known, { numbers, categories }, step, random);
    const survives = masked.raised.map((raised, j) => (1 - raised) / (1 - masked.start[j]));
    const remasked = maskCells(categories, columns, (_, j) => 1 - survives[j], random);

    let logits: Float32Array = new Float32Array();
    const denoise = async (x: Float32Array, level: 'raised' | 'next') => {
      // The correction only serves numbers that are being drawn.
      if (level === 'next' && !hasOpenNumbers) return x;
      const prediction = await predict({ numbers: x, categories: remasked }, sigma[level], time[level]);
      if (level === 'raised') logits = prediction.logits;
      return prediction.denoised;
    };
    numbers = await karrasStep(numbers, sigma, denoise, random);

    categories = remasked;
    for (let cell = 0; cell < categories.length; cell++) {
      const j = cell % columns;
      if (categories[cell] !== MASKED || random.uniform() < masked.next[j] / masked.raised[j]) continue;
      const start = ((cell - j) / columns) * softmaxes.width + softmaxes.offsets[j];
      softmaxInto(chances, logits, start, reversal.allowed.subarray(softmaxes.offsets[j], softmaxes.offsets[j + 1]));
      categories[cell] = random.weighted(chances, start, softmaxes.sizes[j]);
    }
    await reportProgress(task);
  }
  return { rows: known.rows, numbers, categories, chances };
}

/** Overwrites known cells with a fresh corruption of their values, at the level where the step starts. */
function corruptKnown(known: MixedRows, rows: NoisyRows, { sigma, masked }: Step, random: Random): void {
  for (let i = 0; i < rows.numbers.length; i++) {
    if (Number.isNaN(known.numbers[i])) continue;
    rows.numbers[i] = known.numbers[i] + sigma.start[i % sigma.start.length] * random.normal();
  }
  const corrupted = maskCells(known.categories, masked.start.length, (_, j) => masked.start[j], random);
  for (let i = 0; i < corrupted.length; i++) if (known.categories[i] !== UNKNOWN) rows.categories[i] = corrupted[i];
}

function softmaxInto(chances: Float32Array, logits: Float32Array, start: number, allowed: Float64Array): void {
  let [largest, total] = [Number.NEGATIVE_INFINITY, 0];
  for (let c = 0; c < allowed.length; c++) if (allowed[c] > 0) largest = Math.max(largest, logits[start + c]);
  for (let c = 0; c < allowed.length; c++) {
    chances[start + c] = allowed[c] > 0 ? allowed[c] * Math.exp(logits[start + c] - largest) : 0;
    total += chances[start + c];
  }
  for (let c = 0; c < allowed.length; c++) chances[start + c] /= total;
}

/** One step of the sampler. Each array has one entry for each numeric, or each categorical, column. */
export interface Step {
  readonly sigma: NoiseLevels;
  /** t̂, and the time that the step ends at. */
  readonly time: { readonly raised: number; readonly next: number };
  /** m, m̂ and m⁻: the share of masked cells at the start, after re-masking and at the end. */
  readonly masked: NoiseLevels;
}

/** The levels that the sampler passes through, from t = 1 down to the data. */
export async function stepsOf(schedules: Schedules, count: number, stochastic: boolean, task: TaskOptions) {
  const times = fallingTimes(count);
  const t = constant(times, [count, 1]);
  const sigma = sigmaAt(t, schedules.rho);
  let [raised, raisedTime] = [sigma, t];
  if (stochastic && sigma.width > 0) {
    const wanted = timeAt(sigma.mul(1 + churn(count)), schedules.rho).min(-1);
    const possible = wanted.greater(1).complement();
    raised = sigma.mul(possible.mul(churn(count)).add(1));
    raisedTime = t.add(wanted.sub(t).mul(possible));
  }
  const [masked, remasked] = [t, raisedTime].map((time) => schedules.maskRate(time));
  const table = await compute({ sigma, raised, raisedTime, masked, remasked }, task);
  const masks = levelsOf(table.masked, table.remasked, count);
  return levelsOf(table.sigma, table.raised, count).map(
    (sigma, i): Step => ({
      sigma,
      time: { raised: table.raisedTime[i], next: times[i + 1] },
      masked: masks[i],
    }),
  );
}

export interface Predictor {
  /** The network's predictions for a block of rows with these known cells. */
  given(known: MixedRows): Predict;
  release(): Promise<void>;
}

/** Compiles a trained network. It gets known cells in the way that its training set cells `apart`, if it did. */
export async function predictor(
  network: Network,
  columns: Columns,
  apart: Apart['as'] | undefined,
  task: TaskOptions,
): Promise<Predictor> {
  const softmaxes = new Softmaxes(columns.categorySizes);
  const [numeric, categorical] = [columns.numberCount, columns.categorySizes.length];
  const inputs = {
    x: input([ANY, numeric]),
    categories: input([ANY, softmaxes.width]),
    masked: input([ANY, categorical]),
    sigma: input([1, numeric]),
    t: input([1, 1]),
    clean: input([ANY, numeric]),
    openNumbers: input([ANY, numeric]),
    openCategories: input([ANY, categorical]),
  };
  const scaling = preconditioning(inputs.sigma);
  const cells = { numbers: scaling.input(inputs.x), categories: inputs.categories, masked: inputs.masked };
  const open = { numbers: inputs.openNumbers, categories: inputs.openCategories };
  const shown = apart ? setApart(cells, open, apart === 'known' ? inputs.clean : undefined) : cells;
  const { numbers, logits } = network(shown, inputs.t);
  const denoised = numeric > 0 ? scaling.denoised(inputs.x, numbers) : numbers;
  const program = await compile({ inputs, outputs: { denoised, logits }, frozen: true }, task);

  return {
    given(known) {
      const fixed = {
        clean: known.numbers.map((value) => value || 0),
        openNumbers: known.numbers.map((value) => Number(Number.isNaN(value))),
        openCategories: Float32Array.from(known.categories, (code) => Number(code === UNKNOWN)),
      };
      const hot = new Float32Array(known.rows * softmaxes.width);
      const codes = new Int32Array(known.categories.length);
      const masked = new Float32Array(codes.length);
      return (rows, sigma, t) => {
        for (let i = 0; i < codes.length; i++) {
          codes[i] = apart && known.categories[i] !== UNKNOWN ? known.categories[i] : rows.categories[i];
          masked[i] = codes[i] === MASKED ? 1 : 0;
        }
        const categories = softmaxes.oneHot(codes, hot);
        return program.run({ ...fixed, x: rows.numbers, categories, masked, sigma, t: Float32Array.of(t) });
      };
    },
    release: program.release,
  };
}
