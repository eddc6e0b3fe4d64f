import { z } from 'zod';
import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { sum } from '../../math/arrays.js';
import { rowsAt } from '../../nn/indexing.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { cast, concat, constant, input, scalar, type Tensor } from '../../nn/tensor.js';
import { savedWeightsShape, Weights } from '../../nn/weights.js';
import { blockRowsFor, budgetSettings, cellCost, cpuRecipe, trunkWidth, viewOf } from '../diffusion/recipe.js';
import { type Batch, type Loss, trainNetwork } from '../diffusion/training.js';
import { bulgingTrunk, type TrunkSizes, trunk, trunkCost, trunkSizesShape } from '../diffusion/trunk.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { cosineSchedule, posterior, type Rates, ratesIn, uniformCategories } from './process.js';

const timestepsShape = z.int().min(2).max(10_000);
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

/** Estimates the numbers' noise ε, and the logits of the clean categories. */
function denoise(weights: Weights, sizes: TrunkSizes, numbers: Tensor, categories: Tensor, { t, kept }: Rates) {
  const output = trunk(weights, concat([numbers, categories]), t, sizes, (h) => h.relu());
  const [correction, logits] = output.split([numbers.width, categories.width]);
  // Without this skip a narrow network cannot pass many columns' noise through, and the first reverse step blows up.
  return { epsilon: numbers.mul(kept.complement().sqrt()).add(correction.mul(kept.sqrt())), logits };
}

function lossOf(weights: Weights, sizes: TrunkSizes, timesteps: number, batch: Batch): Loss {
  const { rows, numbers, categories, softmaxes, noise } = batch;
  const step = cast(
    noise
      .uniform([rows])
      .mul(timesteps)
      .minimum(timesteps - 1),
    'int32',
  );
  const rates = ratesIn(rowsAt(constant(cosineSchedule(timesteps).flat(), [timesteps, 4]), step));
  const epsilon = noise.normal(numbers.shape);
  const noisy = numbers.mul(rates.kept.sqrt()).add(epsilon.mul(rates.kept.complement().sqrt()));
  const columns = [rows, softmaxes.sizes.length];
  let blurred = categories;
  if (softmaxes.width > 0) {
    const replaced = softmaxes.spread(noise.uniform(columns).greater(rates.kept));
    blurred = categories.add(uniformCategories(softmaxes, noise.uniform(columns)).sub(categories).mul(replaced));
  }

  const estimate = denoise(weights, sizes, noisy, blurred, rates);
  const numberLoss = numbers.width === 0 ? scalar(0) : estimate.epsilon.sub(epsilon).square().mean();
  if (softmaxes.width === 0) return { loss: numberLoss };
  // At t = 1 the true posterior is x_0 itself, so this divergence is then the negative log-likelihood.
  const truth = posterior(softmaxes, blurred, categories, rates);
  const model = posterior(softmaxes, blurred, softmaxes.probabilities(estimate.logits), rates);
  const divergence = truth.mul(truth.add(1e-12).div(model.add(1e-12)).log()).sum();
  return { loss: numberLoss.add(divergence.mul(timesteps / rows / softmaxes.sizes.length)) };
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

async function load(state: State, domains: readonly Domain[], _: Settings, task: TaskOptions): Promise<Sampler> {
  const view = new MixedView(domains, state.view);
  const softmaxes = new Softmaxes(view.categorySizes);
  const { sizes, offsets, width } = softmaxes;
  const inputs = { x: input([ANY, view.numberCount]), hot: input([ANY, width]), rates: input([1, 4]) };
  const rates = ratesIn(inputs.rates);
  const { epsilon, logits } = denoise(new Weights(state.weights), state.sizes, inputs.x, inputs.hot, rates);
  const drift = epsilon.mul(rates.beta.div(rates.kept.complement().sqrt()));
  const outputs = {
    mean: view.numberCount > 0 ? inputs.x.sub(drift).div(rates.beta.complement().sqrt()) : constant([]),
    chances: width > 0 ? posterior(softmaxes, inputs.hot, softmaxes.probabilities(logits), rates) : constant([]),
  };
  const program = await compile({ inputs, outputs, frozen: true }, task);
  const falling = cosineSchedule(state.timesteps).reverse();

  return {
    blockRows: blockRowsFor(view),
    async draw({ rows, random }) {
      const x = random.normals(rows * view.numberCount);
      const categories = new Int32Array(rows * sizes.length).map((_, i) => random.integer(sizes[i % sizes.length]));
      const hot = new Float32Array(rows * width);
      for (const step of falling) {
        const [t, beta] = step;
        softmaxes.oneHot(categories, hot);
        const { mean, chances } = await program.run({ x, hot, rates: Float32Array.from(step) });
        for (let i = 0; i < x.length; i++) x[i] = mean[i] + (t > 1 ? Math.sqrt(beta) * random.normal() : 0);
        for (let cell = 0, start = 0; cell < categories.length; start += width) {
          for (let j = 0; j < sizes.length; j++)
            categories[cell++] = random.weighted(chances, start + offsets[j], sizes[j]);
        }
        await reportProgress(task);
      }
      return view.decode({ rows, numbers: x, categories }, random);
    },
    release: program.release,
  };
}
