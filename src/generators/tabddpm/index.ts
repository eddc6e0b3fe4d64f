import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { sum } from '../../math/arrays.js';
import { concat } from '../../nn/tensor.js';
import { savedWeightsShape, Weights } from '../../nn/weights.js';
import { ancestralSampler } from '../diffusion/ancestral.js';
import {
  correctedNoise,
  corrupt,
  cosineSchedule,
  denoisingLoss,
  type Estimate,
  type Rates,
  type Rows,
  randomRates,
  timestepsShape,
} from '../diffusion/discrete.js';
import { budgetSettings, cellCost, cpuRecipe, trunkWidth, viewOf } from '../diffusion/recipe.js';
import { type Batch, type Loss, trainNetwork } from '../diffusion/training.js';
import { bulgingTrunk, type TrunkSizes, trunk, trunkCost, trunkSizesShape } from '../diffusion/trunk.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';

const settingsShape = z.strictObject({ ...budgetSettings, timesteps: timestepsShape.default(100) });
const stateShape = z.object({
  view: mixedViewShape,
  sizes: trunkSizesShape,
  timesteps: timestepsShape,
  weights: savedWeightsShape,
});
type Settings = z.infer<typeof settingsShape>;
type State = z.infer<typeof stateShape>;

/** Multiplications at standard effort. */
const WORK = 5e11;

/** TabDDPM (Kotelnikov et al. 2023): Gaussian diffusion for numbers and multinomial diffusion for categories. */
export const tabddpm: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  state: stateShape,
  takesConstraints: false,
  fit,
  load,
};

function denoise(weights: Weights, sizes: TrunkSizes, { numbers, categories }: Rows, rates: Rates): Estimate {
  const output = trunk(weights, concat([numbers, categories]), rates.t, sizes, (h) => h.relu());
  const [correction, logits] = output.split([numbers.width, categories.width]);
  return { epsilon: correctedNoise(numbers, correction, rates), logits };
}

function lossOf(weights: Weights, sizes: TrunkSizes, timesteps: number, batch: Batch): Loss {
  const rates = randomRates(cosineSchedule(timesteps), batch);
  const noisy = corrupt(batch, rates);
  return { loss: denoisingLoss(batch, noisy, denoise(weights, sizes, noisy, rates), rates, timesteps) };
}

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const view = viewOf(data, 'normal');
  const sizes = bulgingTrunk(trunkWidth(data.rows, settings));
  const rowCost = 2 * cellCost(view) + trunkCost(view.numberCount + sum(view.categorySizes), sizes);
  const weights = new Weights(context.random.fork());
  const { timesteps } = settings;
  const job = {
    stage: 'Training',
    weights,
    columns: view,
    data: view.encode(data.positions, context.random),
    recipe: cpuRecipe(data, { rowCost, work: WORK }, settings, context),
    loss: (batch: Batch) => lossOf(weights, sizes, timesteps, batch),
  };
  const curve = await trainNetwork(job, context);
  return { state: { view: view.saved, sizes, timesteps, weights: weights.save() }, curve };
}

function load(state: State, domains: readonly Domain[], _: Settings, task: TaskOptions): Promise<Sampler> {
  const weights = new Weights(state.weights);
  return ancestralSampler(
    new MixedView(domains, state.view),
    {
      schedule: cosineSchedule(state.timesteps),
      denoise: (noisy, rates) => denoise(weights, state.sizes, noisy, rates),
    },
    task,
  );
}
