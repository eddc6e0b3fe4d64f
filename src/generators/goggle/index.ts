import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp } from '../../math/arrays.js';
import { adamW } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { ANY } from '../../nn/shape.js';
import { concat, input, scalar, type Tensor } from '../../nn/tensor.js';
import { filled, savedWeightsShape, Weights } from '../../nn/weights.js';
import { designShape, type PublishedTraining, publishedRecipe, recipeSetting } from '../diffusion/published.js';
import { budgetSettings, cellCost, checkBatch, cpuRecipe, mostBatchRows, viewOf } from '../diffusion/recipe.js';
import { type Batch, type Loss, type Recipe, trainNetwork } from '../diffusion/training.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { OneHotRows } from '../shared/one-hot-rows.js';
import { gaussianMisfit, latentDraw } from '../shared/variational.js';
import { adjacency, isGraph } from './graph.js';
import { decode, encode, type Network, networkCost, networkOf, networkShape } from './network.js';

const settingsShape = z.strictObject({
  ...budgetSettings,
  recipe: recipeSetting,
  design: designShape.default('adapted'),
  /** The weight of the KL term against reconstruction. */
  divergence: z.number().positive().max(100).default(1),
  /** The weight of the graph's mean edge against one row's loss. */
  sparsity: z.number().min(0).max(1000).default(1),
});
const stateShape = z.object({
  view: mixedViewShape,
  network: networkShape,
  /** The decoder's and the graph's. */
  weights: savedWeightsShape,
});
type Settings = z.infer<typeof settingsShape>;
type State = z.infer<typeof stateShape>;

/** Multiplications at standard effort. */
const WORK = 5e11;
const WIDTH = 32;
/** Training holds a few dozen tensors with a value for each pair of nodes. */
const MOST_NODES = 4000;
/** High enough for a needless edge to fall from 0.5 to the threshold early in a short run. */
const GRAPH_RATE = 0.03;
/** Weak edges are cut after this share of the run: 50 epochs of the published 1,000. */
const PRUNED_FROM = { published: 0.05, cpu: 0.2 };

/** The published loss is a sum over this many rows and ours is a mean, so its penalties are divided to match. */
const PUBLISHED_BATCH = 1024;
const PUBLISHED_TRAINING: PublishedTraining = {
  epochs: 1000,
  batch: PUBLISHED_BATCH,
  optimiser: (scale) => (parameter, gradient, clock) =>
    adamW({ rate: 0.01 * scale, l2: isGraph(parameter) ? 0 : 1e-3 / PUBLISHED_BATCH })(parameter, gradient, clock),
  schedule: () => 1,
  scoredFrom: PRUNED_FROM.published,
  scoredBatches: 4,
};

/** GOGGLE (Liu et al. 2023): a variational autoencoder whose decoder passes messages along a learned graph. */
export const goggle: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  presets: {
    paper: { recipe: 'published', design: 'published', width: 2048, divergence: 0.1, sparsity: 1 / PUBLISHED_BATCH },
  },
  state: stateShape,
  takesConstraints: false,
  fit,
  load,
};

/** Of the Gaussian around each decoded number. The floor keeps the likelihood finite. */
function logDeviation(decoder: Weights, { view }: OneHotRows): Tensor {
  return decoder.parameter('logDeviation', [view.numberCount], filled(Math.log(0.3))).clip(Math.log(0.01), 0);
}

/** −log p(x | z), summed over the batch: a Gaussian for each number, and a softmax for each category. */
function misfit(decoder: Weights, layout: OneHotRows, { numbers, categories, softmaxes }: Batch, decoded: Tensor) {
  const [means, logits] = layout.parts(decoded);
  const ofNumbers = means.width > 0 ? gaussianMisfit(numbers, means, logDeviation(decoder, layout)) : scalar(0);
  return logits.width > 0 ? ofNumbers.add(softmaxes.crossEntropies(logits, categories).sum()) : ofNumbers;
}

function lossOf(weights: Weights, network: Network, layout: OneHotRows, settings: Settings, batch: Batch): Loss {
  const { rows, noise, fraction } = batch;
  const decoder = weights.scope('decoder');
  const x = concat([batch.numbers, batch.categories]);
  const { z, divergence } = latentDraw(
    encode(weights.scope('encoder'), network, x),
    noise.normal([rows, network.nodes]),
  );
  const graph = adjacency(decoder, network.nodes, fraction.greater(PRUNED_FROM[settings.recipe]));
  const decoded = decode(decoder, network, layout.view, graph, z);
  const reconstruction =
    network.design === 'published' ? decoded.sub(x).square().sum() : misfit(decoder, layout, batch, decoded);
  return {
    loss: reconstruction.add(divergence.mul(settings.divergence)).div(rows).add(graph.mean().mul(settings.sparsity)),
  };
}

function recipeFor(
  data: TrainingData,
  view: MixedView,
  network: Network,
  settings: Settings,
  context: FitContext,
): Recipe {
  if (network.nodes > MOST_NODES) {
    const remedy = network.design === 'published' ? '`settings.design: adapted`' : 'fewer columns';
    throw new InputError(
      'option',
      `goggle's graph takes ${MOST_NODES} nodes, and this table needs ${network.nodes}. Use ${remedy}, or another model.`,
    );
  }
  const most = mostBatchRows(network.nodes * network.widths[0]);
  checkBatch(settings.batch ?? 1, most, 'a smaller `settings.width`');
  if (settings.recipe === 'published') {
    const training = { ...PUBLISHED_TRAINING, batch: Math.min(PUBLISHED_BATCH, most) };
    return publishedRecipe(data.rows, training, settings, context);
  }
  const rowCost = cellCost(view) + networkCost(new OneHotRows(view).width, network);
  const recipe = cpuRecipe(data, { rowCost, work: WORK, mostRows: Math.min(most, 256) }, settings, context);
  const forGraph = adamW({ rate: GRAPH_RATE * (settings.rateScale ?? 1) });
  return {
    ...recipe,
    optimiser: (parameter, ...rest) => (isGraph(parameter) ? forGraph : recipe.optimiser)(parameter, ...rest),
    // Sampling prunes the graph, so weights from before the pruning would not do.
    scoring: recipe.scoring && { ...recipe.scoring, from: PRUNED_FROM.cpu },
  };
}

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const view = viewOf(data, 'normal');
  const network = networkOf(settings.design, view, settings.width ?? WIDTH);
  const weights = new Weights(context.random.fork());
  const job = {
    stage: 'Training',
    weights,
    columns: view,
    data: view.encode(data.positions, context.random),
    recipe: recipeFor(data, view, network, settings, context),
    loss: (batch: Batch) => lossOf(weights, network, new OneHotRows(view), settings, batch),
  };
  const curve = await trainNetwork(job, context);
  return { state: { view: view.saved, network, weights: weights.scope('decoder').save() }, curve };
}

async function load(state: State, domains: readonly Domain[], _: Settings, task: TaskOptions): Promise<Sampler> {
  const { network } = state;
  const view = new MixedView(domains, state.view);
  const layout = new OneHotRows(view);
  const decoder = new Weights(state.weights).scope('decoder');
  const inputs = { z: input([ANY, network.nodes]), epsilon: input([ANY, view.numberCount]) };
  const decoded = decode(decoder, network, view, adjacency(decoder, network.nodes), inputs.z);
  const blockRows = clamp(Math.floor(2 ** 19 / (network.nodes * network.widths[0])), 8, 960);
  if (network.design === 'published') {
    const program = await compile({ inputs: { z: inputs.z }, outputs: { decoded }, frozen: true }, task);
    return {
      blockRows,
      async draw({ rows, random }) {
        const { decoded } = await program.run({ z: random.normals(rows * network.nodes) });
        return view.decode(layout.nearest(decoded), random);
      },
      release: program.release,
    };
  }
  const scatter = (means: Tensor) =>
    means.width > 0 ? means.add(inputs.epsilon.mul(logDeviation(decoder, layout).exp())) : means;
  const sampler = await layout.sampler(
    inputs,
    layout.read(decoded, scatter),
    ({ rows, random }) => ({
      z: random.normals(rows * network.nodes),
      epsilon: random.normals(rows * view.numberCount),
    }),
    task,
  );
  return { ...sampler, blockRows };
}
