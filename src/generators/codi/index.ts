import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { sum } from '../../math/arrays.js';
import { adamW } from '../../nn/optimisers.js';
import { savedWeightsShape, Weights } from '../../nn/weights.js';
import { ancestralSampler } from '../diffusion/ancestral.js';
import {
  corrupt,
  cosineSchedule,
  denoisingLoss,
  randomRates,
  type Schedule,
  scheduleOf,
  timestepsShape,
} from '../diffusion/discrete.js';
import {
  type Design,
  designShape,
  longWarmUp,
  type PublishedTraining,
  publishedRecipe,
  recipeSetting,
} from '../diffusion/published.js';
import { budgetSettings, cellCost, cpuRecipe, trunkWidth, viewOf } from '../diffusion/recipe.js';
import { type Batch, type Loss, trainNetwork } from '../diffusion/training.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { contrastiveLoss, negativeConditions } from './contrast.js';
import { denoise, type Network, networkCost, networkOf, networkShape } from './network.js';

const settingsShape = z.strictObject({
  ...budgetSettings,
  recipe: recipeSetting,
  design: designShape.default('adapted'),
  timesteps: timestepsShape.default(50),
  /** The weight of the contrastive loss. */
  contrast: z.number().min(0).max(100).default(0.2),
});
const stateShape = z.object({
  view: mixedViewShape,
  network: networkShape,
  timesteps: timestepsShape,
  weights: savedWeightsShape,
});
type Settings = z.infer<typeof settingsShape>;
type State = z.infer<typeof stateShape>;

/** Multiplications at standard effort. */
const WORK = 5e11;

const PUBLISHED_TRAINING: PublishedTraining = {
  epochs: 20_000,
  batch: 4096,
  optimiser: (scale) => adamW({ rate: 2e-3 * scale }),
  clipNorm: 1,
  schedule: longWarmUp,
};

/** CoDi (Lee et al. 2023): one diffusion for numbers and one for categories, each conditioned on the other. */
export const codi: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  presets: { paper: { recipe: 'published', design: 'published', width: 512, contrast: 0.2 } },
  state: stateShape,
  takesConstraints: false,
  fit,
  load,
};

/** The published β leaves ᾱ at 0.6 after 50 steps, so training never sees the pure noise that sampling starts from. */
function scheduleFor(design: Design, steps: number): Schedule {
  if (design === 'adapted') return cosineSchedule(steps);
  return scheduleOf(steps, (t) => 1e-5 + ((0.02 - 1e-5) * (t - 1)) / (steps - 1));
}

function lossOf(weights: Weights, network: Network, schedule: Schedule, contrast: number, batch: Batch): Loss {
  const rates = randomRates(schedule, batch);
  const noisy = corrupt(batch, rates);
  const positive = denoise(weights, network, noisy, rates);
  const loss = denoisingLoss(batch, noisy, positive, rates, schedule.length);
  if (contrast === 0) return { loss };
  const negative = denoise(weights, network, noisy, rates, negativeConditions(batch, rates));
  return { loss, minimised: loss.add(contrastiveLoss(batch, noisy, rates, positive, negative).mul(contrast)) };
}

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { design, timesteps } = settings;
  const view = viewOf(data, design === 'published' ? 'signed' : 'normal');
  const network = networkOf(design, settings.width ?? trunkWidth(data.rows, {}) / 2);
  const networks = Number(view.numberCount > 0) + Number(view.categorySizes.length > 0);
  const contrast = networks === 2 ? settings.contrast : 0;
  const passCost = 2 * cellCost(view) + networks * networkCost(view.numberCount + sum(view.categorySizes), network);
  const weights = new Weights(context.random.fork());
  const job = {
    stage: 'Training',
    weights,
    columns: view,
    data: view.encode(data.positions, context.random),
    recipe:
      settings.recipe === 'published'
        ? publishedRecipe(data.rows, PUBLISHED_TRAINING, settings, context)
        : cpuRecipe(data, { rowCost: (contrast > 0 ? 2 : 1) * passCost, work: WORK }, settings, context),
    loss: (batch: Batch) => lossOf(weights, network, scheduleFor(design, timesteps), contrast, batch),
  };
  const curve = await trainNetwork(job, context);
  return { state: { view: view.saved, network, timesteps, weights: weights.save() }, curve };
}

function load(state: State, domains: readonly Domain[], _: Settings, task: TaskOptions): Promise<Sampler> {
  const { network, timesteps } = state;
  const weights = new Weights(state.weights);
  return ancestralSampler(
    new MixedView(domains, state.view),
    {
      schedule: scheduleFor(network.design, timesteps),
      denoise: (noisy, rates) => denoise(weights, network, noisy, rates),
      ...(network.design === 'published' && { posteriorVariance: true, bound: 1 }),
    },
    task,
  );
}
