import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { adamW } from '../../nn/optimisers.js';
import { concat, type Tensor } from '../../nn/tensor.js';
import { recentAverage } from '../../nn/train.js';
import { savedWeightsShape, Weights } from '../../nn/weights.js';
import {
  designShape,
  longWarmUp,
  type PublishedTraining,
  publishedRecipe,
  recipeSetting,
} from '../diffusion/published.js';
import { blockRowsFor, budgetSettings, cellCost, cpuRecipe, trunkWidth, viewOf } from '../diffusion/recipe.js';
import { type Batch, type Loss, trainNetwork } from '../diffusion/training.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { OneHotRows } from '../shared/one-hot-rows.js';
import { probabilityFlow, sigmaAt } from './probability-flow.js';
import { networkCost, networkShape, noiseEstimate } from './score.js';
import { selfPacedWeights } from './self-paced.js';

const toleranceShape = z.number().min(1e-6).max(0.1);
const settingsShape = z.strictObject({
  ...budgetSettings,
  recipe: recipeSetting,
  design: designShape.default('adapted'),
  selfPaced: z.boolean().default(true),
  /** Of the solver. It may also be set when sampling. */
  tolerance: toleranceShape.optional(),
});
const stateShape = z.object({
  view: mixedViewShape,
  network: networkShape,
  tolerance: toleranceShape,
  weights: savedWeightsShape,
});
type Settings = z.infer<typeof settingsShape>;
type State = z.infer<typeof stateShape>;

/** Multiplications at standard effort. */
const WORK = 3.6e11;
const TOLERANCE = 1e-3;
/** Self-pacing lasts so many updates, or this share of a shorter run, which leaves time to learn the hard rows. */
const PACED_STEPS = 10_000;
const PACED_SHARE = 0.3;

const PUBLISHED_TRAINING: PublishedTraining = {
  epochs: 10_000,
  batch: 1000,
  optimiser: (scale) => adamW({ rate: 2e-3 * scale }),
  clipNorm: 1,
  schedule: longWarmUp,
  // The published 0.0001 an update, taken every tenth one.
  averaging: () => recentAverage(10, 9, 0.001),
};

/** STaSy (Kim et al. 2023): a score model of numbers and one-hot codes alike, trained on easy rows first. */
export const stasy: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  samplingSettings: ['tolerance'],
  presets: { paper: { recipe: 'published', design: 'published', width: 1024, tolerance: 1e-5 } },
  state: stateShape,
  takesConstraints: false,
  fit,
  load,
};

/** Denoising score matching. Self-pacing, if any, ends at the share `pacedUntil` of the run. */
function lossOf(estimate: (x: Tensor, sigma: Tensor) => Tensor, batch: Batch, pacedUntil?: number): Loss {
  const { rows, numbers, categories, noise, fraction } = batch;
  const clean = concat([numbers, categories]);
  const sigma = sigmaAt(noise.uniform([rows, 1]));
  const epsilon = noise.normal(clean.shape);
  const losses = estimate(clean.add(epsilon.mul(sigma)), sigma)
    .sub(epsilon)
    .square()
    .mean(-1)
    .reshape(1, rows);
  const paced = pacedUntil ? losses.mul(selfPacedWeights(losses, fraction.div(pacedUntil))).mean() : undefined;
  return { loss: losses.mean(), minimised: paced };
}

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const view = viewOf(data, 'normal');
  const layout = new OneHotRows(view);
  const network = { design: settings.design, width: settings.width ?? trunkWidth(data.rows, {}) / 2 };
  const rowCost = 2 * cellCost(view) + networkCost(layout.width, network);
  const recipe =
    settings.recipe === 'published'
      ? publishedRecipe(data.rows, PUBLISHED_TRAINING, settings, context)
      : cpuRecipe(data, { rowCost, work: WORK }, settings, context);
  const weights = new Weights(context.random.fork());
  const pacedUntil = settings.selfPaced ? Math.min(PACED_STEPS / recipe.steps, PACED_SHARE) : undefined;
  const job = {
    stage: 'Training',
    weights,
    columns: view,
    data: view.encode(data.positions, context.random),
    recipe,
    loss: (batch: Batch) => lossOf((x, sigma) => noiseEstimate(weights, network, layout, x, sigma), batch, pacedUntil),
  };
  const curve = await trainNetwork(job, context);
  const { tolerance = TOLERANCE } = settings;
  return { state: { view: view.saved, network, tolerance, weights: weights.save() }, curve };
}

async function load(state: State, domains: readonly Domain[], settings: Settings, task: TaskOptions): Promise<Sampler> {
  const view = new MixedView(domains, state.view);
  const layout = new OneHotRows(view);
  const weights = new Weights(state.weights);
  const flow = await probabilityFlow(
    {
      width: layout.width,
      noiseEstimate: (x, sigma) => noiseEstimate(weights, state.network, layout, x, sigma),
      centred: state.network.design === 'adapted',
      tolerance: settings.tolerance ?? state.tolerance,
    },
    task,
  );
  return {
    blockRows: blockRowsFor(view),
    async draw({ rows, random }) {
      return view.decode(layout.nearest(await flow.draw(rows, random)), random);
    },
    release: flow.release,
  };
}
