import { z } from 'zod';
import { reportProgress, type TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { compile, compute } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { constant, input } from '../../nn/tensor.js';
import { savedWeightsShape, Weights } from '../../nn/weights.js';
import {
  churn,
  fallingTimes,
  karrasStep,
  levelsOf,
  noiseCode,
  preconditioning,
  SIGMA_MAX,
  sigmaAt,
  stepsShape,
} from '../diffusion/gaussian.js';
import {
  blockRowsFor,
  budgetSettings,
  cellCost,
  checkBatchFits,
  cpuRecipe,
  transformerCost,
  transformerSettings,
  transformerSizes,
  trunkWidth,
  viewOf,
} from '../diffusion/recipe.js';
import { type Batch, type Loss, stageOf, trainNetwork } from '../diffusion/training.js';
import { transformerSizesShape } from '../diffusion/transformer.js';
import { bulgingTrunk, type TrunkSizes, trunk, trunkCost, trunkSizesShape } from '../diffusion/trunk.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { Autoencoder, latentsOf, SIGMA_DATA, unscaleLatents } from './autoencoder.js';

const settingsShape = z.strictObject({ ...budgetSettings, ...transformerSettings, steps: stepsShape.optional() });
const stateShape = z.object({
  view: mixedViewShape,
  autoencoder: transformerSizesShape,
  denoiser: trunkSizesShape,
  steps: stepsShape,
  weights: savedWeightsShape,
});
type Settings = z.infer<typeof settingsShape>;
type State = z.infer<typeof stateShape>;

/** Multiplications at standard effort, for the two stages. */
const AUTOENCODER_WORK = 1.6e11;
const DIFFUSION_WORK = 5e11;
const TRANSFORMER = { tokenWidth: 4, layers: 2, feedForward: 16 };
const AUTOENCODER_BATCH = 160;
const STEPS = 25;

/** TabSyn (Zhang et al. 2024): Gaussian diffusion in the latent space of an autoencoder. */
export const tabsyn: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  samplingSettings: ['steps'],
  state: stateShape,
  takesConstraints: false,
  fit,
  load,
};

/** The loss of Karras et al. (2022), with ln σ ~ N(−1.2, 1.2²). */
function diffusionLoss(weights: Weights, sizes: TrunkSizes, { rows, numbers: z, noise }: Batch): Loss {
  const sigma = noise.normal([rows, 1]).mul(1.2).sub(1.2).exp();
  const epsilon = noise.normal(z.shape);
  const scaling = preconditioning(sigma, SIGMA_DATA);
  const output = trunk(weights, scaling.input(z.add(sigma.mul(epsilon))), noiseCode(sigma), sizes);
  return { loss: output.sub(scaling.target(z, epsilon)).square().mean() };
}

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const view = viewOf(data, 'normal');
  const rows = view.encode(data.positions, context.random);
  const weights = new Weights(context.random.fork());
  const sizes = transformerSizes(view, settings, TRANSFORMER);
  const autoencoder = new Autoencoder(weights.scope('autoencoder'), view, sizes);
  const budget = {
    rowCost: 2 * cellCost(view) + 3 * transformerCost(view, sizes),
    work: AUTOENCODER_WORK,
    mostRows: AUTOENCODER_BATCH,
  };
  // The autoencoder's few weights gain more from many large updates than from exact ones.
  const faster = { ...settings, rateScale: 2 * (settings.rateScale ?? 1) };
  const recipe = cpuRecipe(data, budget, faster, context);
  checkBatchFits(view, sizes, recipe.batch);
  const first = { columns: view, data: rows, recipe, loss: (batch: Batch) => autoencoder.loss(batch) };
  // A resumed run trains the autoencoder again and needs the same one, which a time limit would not give.
  const firstStage = stageOf(context.checkpoints ? { ...context, maxSeconds: undefined } : context, 0.25, 'side');
  await trainNetwork(
    { ...first, stage: 'Training the autoencoder', weights: weights.scope('autoencoder') },
    firstStage,
  );

  const denoiser = bulgingTrunk(trunkWidth(data.rows, settings));
  const columns = { numberCount: autoencoder.latentWidth, categorySizes: [] };
  const rowCost = 200 * autoencoder.latentWidth + trunkCost(autoencoder.latentWidth, denoiser);
  const second = {
    stage: 'Training',
    weights: weights.scope('denoiser'),
    columns,
    data: await latentsOf(weights, autoencoder, view, rows, blockRowsFor(view, sizes), context.task),
    recipe: cpuRecipe(data, { rowCost, work: DIFFUSION_WORK }, settings, context),
    loss: (batch: Batch) => diffusionLoss(weights.scope('denoiser'), denoiser, batch),
  };
  const curve = await trainNetwork(second, stageOf(context, 0.7, 'main'));
  const { steps = STEPS } = settings;
  return { state: { view: view.saved, autoencoder: sizes, denoiser, steps, weights: weights.save() }, curve };
}

async function load(state: State, domains: readonly Domain[], settings: Settings, task: TaskOptions): Promise<Sampler> {
  const view = new MixedView(domains, state.view);
  const softmaxes = new Softmaxes(view.categorySizes);
  const weights = new Weights(state.weights);
  const autoencoder = new Autoencoder(weights.scope('autoencoder'), view, state.autoencoder);
  const [z, sigma] = [input([ANY, autoencoder.latentWidth]), input([1, 1])];
  const scaling = preconditioning(sigma, SIGMA_DATA);
  const output = trunk(weights.scope('denoiser'), scaling.input(z), noiseCode(sigma), state.denoiser);
  const decoded = autoencoder.decode(unscaleLatents(weights, z));
  const outputs = { denoised: scaling.denoised(z, output) };
  const denoiser = await compile({ inputs: { z, sigma }, outputs, frozen: true }, task);
  const decoder = await compile({ inputs: { z }, outputs: { ...decoded }, frozen: true }, task);
  const steps = settings.steps ?? state.steps;
  const levels = sigmaAt(constant(fallingTimes(steps)));
  const table = await compute({ start: levels, raised: levels.mul(1 + churn(steps)) }, task);

  return {
    blockRows: blockRowsFor(view, state.autoencoder),
    async draw({ rows, random }) {
      let x = random.normals(rows * z.width, SIGMA_MAX);
      for (const step of levelsOf(table.start, table.raised, steps)) {
        x = await karrasStep(
          x,
          step,
          async (z, level) => (await denoiser.run({ z, sigma: step[level] })).denoised,
          random,
        );
        await reportProgress(task);
      }
      const { numbers, logits } = await decoder.run({ z: x });
      return view.decode({ rows, numbers, categories: softmaxes.largest(logits) }, random);
    },
    async release() {
      await denoiser.release();
      await decoder.release();
    },
  };
}
