import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { ModeView, modeViewShape } from '../../encode/modes.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp } from '../../math/arrays.js';
import { batchesOf, Noise } from '../../nn/batches.js';
import { perceptron } from '../../nn/layers.js';
import { type BatchKey, learner } from '../../nn/objective.js';
import { adamW } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { constant, input, type Tensor } from '../../nn/tensor.js';
import { train } from '../../nn/train.js';
import { filled, type SavedWeights, savedWeightsShape, Weights } from '../../nn/weights.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { epochPlan, epochSettings, layerWidth } from '../shared/budget.js';
import { holdOut } from '../shared/hold-out.js';
import { modeRows, modesSetting, OneHotRows } from '../shared/one-hot-rows.js';
import { gaussianMisfit, latentDraw } from '../shared/variational.js';

const settingsShape = z.strictObject({
  ...epochSettings,
  modes: modesSetting,
  /** The weight of reconstruction against the KL term. */
  lossFactor: z.number().positive().default(3),
});
type Settings = z.infer<typeof settingsShape>;

interface Sizes {
  readonly width: number;
  readonly latent: number;
}

interface State extends Sizes {
  readonly view: ModeView['saved'];
  /** The decoder's alone. */
  readonly weights: SavedWeights;
}

/** TVAE (Xu et al. 2019): a variational autoencoder of rows under mode-specific normalisation. */
export const tvae: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  presets: { paper: { width: 128, latent: 128, batch: 500, epochs: 300, rate: 1e-3, lossFactor: 2 } },
  state: z.object({ view: modeViewShape, width: layerWidth, latent: layerWidth, weights: savedWeightsShape }),
  takesConstraints: false,
  fit,
  load,
};

/** p(x | z): a Gaussian for each scalar, and a softmax for each mode and category. */
function decode(weights: Weights, layout: OneHotRows, { width }: Sizes, z: Tensor) {
  const decoder = weights.scope('decoder');
  const output = perceptron(decoder, z, [width, width, layout.width], (h) => h.relu());
  const { numberCount } = layout.view;
  const logDeviation =
    numberCount > 0 ? decoder.parameter('logDeviation', [numberCount], filled(Math.log(0.1))) : constant([]);
  return { ...layout.read(output, (x) => x.tanh()), logDeviation: logDeviation.clip(Math.log(0.01), 0) };
}

/** The negative evidence lower bound per row, with reconstruction weighted by `lossFactor`. */
function negativeElbo(
  weights: Weights,
  layout: OneHotRows,
  sizes: Sizes,
  lossFactor: number,
  x: Tensor,
  epsilon: Tensor,
) {
  const { width, latent } = sizes;
  const encoded = perceptron(weights.scope('encoder'), x, [width, width, 2 * latent], (h) => h.relu());
  const { z, divergence } = latentDraw(encoded, epsilon);
  const { numbers, logDeviation, logProbabilities } = decode(weights, layout, sizes, z);
  const [scalars, codes] = layout.parts(x);
  const reconstruction = gaussianMisfit(scalars, numbers, logDeviation).sub(codes.mul(logProbabilities).sum());
  return reconstruction.mul(lossFactor).add(divergence).div(x.shape[0]);
}

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { random, task } = context;
  const { view, layout, encoded } = await modeRows(data, settings.modes, context);
  const { kept, heldOut } = holdOut(data, random);
  const {
    width = 128,
    latent = clamp(2 * data.domains.length, 16, 128),
    batch = Math.round(clamp(kept.length / 16, 16, 256)),
    rate = 3e-3,
  } = settings;
  const weights = new Weights(random.fork());
  const lossOf = (x: Tensor, epsilon: Tensor) =>
    negativeElbo(weights, layout, { width, latent }, settings.lossFactor, x, epsilon);

  const noise = new Noise(random.fork());
  const x = input([batch, layout.width]);
  const loss = lossOf(x, noise.normal([batch, latent]));
  const batchAt = batchesOf(kept, batch, random);
  const optimiser = adamW({ rate, l2: 1e-5 });
  const objective = {
    inputs: { x, ...noise.inputs },
    loss,
    parameters: weights.parameters,
    optimiser,
    batch(key: BatchKey) {
      const chosen = batchAt(key);
      return { x: layout.take(encoded, chosen.rows), ...noise.draw(chosen.random) };
    },
  };
  const autoencoder = await learner(objective, task);

  // The weights that suit unseen rows best are kept, or a small table would be learned by heart.
  const unseen = batchesOf(heldOut, Math.max(heldOut.length, 200), random)({ update: 0 }).rows;
  const heldOutLoss = lossOf(
    constant(layout.take(encoded, unseen), [unseen.length, layout.width]),
    constant(random.normals(unseen.length * latent), [unseen.length, latent]),
  );
  const check = await compile({ inputs: {}, outputs: { heldOutLoss } }, task);
  const validation = heldOut.length > 0 ? { score: async () => (await check.run({})).heldOutLoss[0] } : undefined;

  const budget = { rows: kept.length, batch, epochs: settings.epochs, usualEpochs: 100, work: 2e11 };
  const plan = { ...epochPlan(weights, budget, context), learners: [autoencoder], validation };
  const curve = await train(plan, task).finally(check.release);
  return { state: { view: view.saved, width, latent, weights: weights.scope('decoder').save() }, curve };
}

function load(state: State, domains: readonly Domain[], _: Settings, task: TaskOptions): Promise<Sampler> {
  const layout = new OneHotRows(new ModeView(domains, state.view));
  const { numberCount } = layout.view;
  const inputs = { z: input([ANY, state.latent]), epsilon: input([ANY, numberCount]) };
  const { numbers, logDeviation, logProbabilities } = decode(new Weights(state.weights), layout, state, inputs.z);
  return layout.sampler(
    inputs,
    { numbers: numberCount > 0 ? numbers.add(inputs.epsilon.mul(logDeviation.exp())) : numbers, logProbabilities },
    ({ rows, random }) => ({ z: random.normals(rows * state.latent), epsilon: random.normals(rows * numberCount) }),
    task,
  );
}
