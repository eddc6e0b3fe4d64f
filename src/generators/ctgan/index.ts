import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { ModeView, modeViewShape } from '../../encode/modes.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, indices } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { Noise, streamsOf } from '../../nn/batches.js';
import { affine, batchNorm, perceptron } from '../../nn/layers.js';
import { type BatchKey, learner } from '../../nn/objective.js';
import { adamW } from '../../nn/optimisers.js';
import type { Update } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { concat, input, type Tensor } from '../../nn/tensor.js';
import { train } from '../../nn/train.js';
import { type SavedWeights, savedWeightsShape, Weights } from '../../nn/weights.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { type Critic, wassersteinGame } from '../shared/adversarial.js';
import { epochPlan, epochSettings, layerWidth } from '../shared/budget.js';
import { modeRows, modesSetting, OneHotRows, zLoss } from '../shared/one-hot-rows.js';
import { Conditions } from './conditions.js';

const settingsShape = z.strictObject({
  ...epochSettings,
  modes: modesSetting,
  /** How many rows the critic sees at once, which shows it a lack of variety. */
  pack: z.int().min(1).max(50).default(1),
  /** In the critic. */
  dropout: z.number().min(0).max(0.9).default(0.5),
});
type Settings = z.infer<typeof settingsShape>;

interface State {
  readonly view: ModeView['saved'];
  readonly width: number;
  readonly latent: number;
  /** The generator's alone. */
  readonly weights: SavedWeights;
}

/** CTGAN (Xu et al. 2019): a WGAN-GP that is told one category of each row, so that it meets rare ones often. */
export const ctgan: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  presets: { paper: { width: 256, latent: 128, batch: 500, epochs: 300, rate: 2e-4, pack: 10 } },
  state: z.object({ view: modeViewShape, width: layerWidth, latent: layerWidth, weights: savedWeightsShape }),
  takesConstraints: false,
  fit,
  load,
};

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { random, task } = context;
  const { view, layout, encoded } = await modeRows(data, settings.modes, context);
  const { width = 128, latent = 64, rate = 1e-3, pack } = settings;
  const packs = Math.ceil((settings.batch ?? clamp(data.rows / 16, 50, 250)) / pack);
  const batch = packs * pack;

  // Training by sampling: conditions follow the logarithms of their counts, and each gets a real row that meets it.
  const conditions = new Conditions(view.categorySizes.slice(view.numberCount));
  const holders = conditions.holders(encoded);
  const logCounts = holders.map((rows) => Math.log1p(rows.length));
  const drawBatch = (stream: Random) => {
    const drawn = conditions.draw(batch, logCounts, stream);
    const shuffled = stream.shuffle(drawn.slice());
    const rows = indices(batch).map((row) => {
      const meeting = holders[shuffled[row]];
      return meeting ? meeting[stream.integer(meeting.length)] : stream.integer(data.rows);
    });
    return {
      condition: conditions.oneHot(drawn),
      realCondition: conditions.oneHot(shuffled),
      real: layout.take(encoded, rows),
    };
  };

  const weights = new Weights(random.fork());
  const noise = new Noise(random.fork());
  const updates: Update[] = [];
  const real = input([batch, layout.width]);
  const [condition, realCondition] = [input([batch, conditions.count]), input([batch, conditions.count])];
  const start = concat([noise.normal([batch, latent]), condition]);
  const generated = generate(weights.scope('generator'), layout, width, start, updates);
  const packed = (rows: Tensor, itsCondition: Tensor) => concat([rows, itsCondition]).reshape(packs, ANY);
  const fake = packed(layout.relaxedDraw(generated, noise), condition);
  const critic = criticOf(weights.scope('critic'), width, settings.dropout, noise);
  const criticLoss = wassersteinGame.criticLoss(critic, packed(real, realCondition), fake, noise);
  const adversarialLoss = wassersteinGame.generatorLoss(critic, fake).add(zLoss(generated));
  const generatorLoss =
    conditions.count > 0 ? adversarialLoss.add(conditionLoss(generated.logProbabilities, condition)) : adversarialLoss;

  const player = (name: string) => {
    const streamAt = streamsOf(random);
    return {
      inputs: { real, condition, realCondition, ...noise.inputs },
      parameters: weights.scope(name).parameters,
      optimiser: adamW({ rate, betas: [0.5, 0.9], l2: 1e-6 }),
      batch(key: BatchKey) {
        const stream = streamAt(key);
        return { ...drawBatch(stream), ...noise.draw(stream) };
      },
    };
  };
  const learners = [
    await learner({ ...player('critic'), loss: criticLoss }, task),
    await learner({ ...player('generator'), loss: generatorLoss, updates }, task),
  ];
  const budget = { rows: data.rows, batch, epochs: settings.epochs, usualEpochs: 150, work: 1.2e11 };
  const curve = await train({ ...epochPlan(weights, budget, context), learners }, task);
  return { state: { view: view.saved, width, latent, weights: weights.scope('generator').save() }, curve };
}

/** The cross-entropy of the conditioned column against its condition. */
function conditionLoss(logProbabilities: Tensor, condition: Tensor): Tensor {
  const ofCategories = logProbabilities.slice(logProbabilities.width - condition.width, logProbabilities.width);
  return ofCategories.mul(condition).sum().div(-condition.shape[0]);
}

function load(state: State, domains: readonly Domain[], _: Settings, task: TaskOptions): Promise<Sampler> {
  const view = new ModeView(domains, state.view);
  const layout = new OneHotRows(view);
  const conditions = new Conditions(view.categorySizes.slice(view.numberCount));
  // The true frequencies, since those of training would inflate rare categories.
  const frequencies = view.categoryFrequencies();
  const inputs = { z: input([ANY, state.latent]), condition: input([ANY, conditions.count]) };
  const weights = new Weights(state.weights).scope('generator');
  return layout.sampler(
    inputs,
    generate(weights, layout, state.width, concat([inputs.z, inputs.condition])),
    ({ rows, random }) => ({
      z: random.normals(rows * state.latent),
      condition: conditions.oneHot(conditions.draw(rows, frequencies, random)),
    }),
    task,
  );
}

/** Two layers, each of which adds its output to all that came before. Training passes `updates`, for `batchNorm`. */
function generate(weights: Weights, layout: OneHotRows, width: number, noiseAndCondition: Tensor, updates?: Update[]) {
  let h = noiseAndCondition;
  for (const depth of [0, 1]) {
    const layer = weights.scope(depth);
    h = concat([batchNorm(layer, affine(layer, h, width, { bias: false }), updates).relu(), h]);
  }
  return layout.read(affine(weights.scope('output'), h, layout.width), (scalars) => scalars.tanh());
}

function criticOf(weights: Weights, width: number, dropout: number, noise: Noise): Critic {
  const activate = (h: Tensor) => (dropout > 0 ? noise.dropout(h.leakyRelu(0.2), dropout) : h.leakyRelu(0.2));
  return (packs) => perceptron(weights, packs, [width, width, 1], activate);
}
