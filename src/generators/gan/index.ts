import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import type { Domain } from '../../encode/domain.js';
import { MixedView, mixedViewShape } from '../../encode/mixed.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, indices } from '../../math/arrays.js';
import { batchesOf, Noise } from '../../nn/batches.js';
import { perceptron } from '../../nn/layers.js';
import { type BatchKey, learner } from '../../nn/objective.js';
import { adamW } from '../../nn/optimisers.js';
import { ANY } from '../../nn/shape.js';
import { concat, input, type Tensor } from '../../nn/tensor.js';
import { train } from '../../nn/train.js';
import { type SavedWeights, savedWeightsShape, Weights } from '../../nn/weights.js';
import type { DrawRequest, FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { type Game, logisticGame, wassersteinGame } from '../shared/adversarial.js';
import { epochPlan, epochSettings, layerWidth } from '../shared/budget.js';
import { codesPerColumn, OneHotRows, zLoss } from '../shared/one-hot-rows.js';
import { fromRealRows } from './real-rows.js';

const plainSettings = z.strictObject({
  ...epochSettings,
  /** Updates of the critic for each of the generator. */
  criticSteps: z.int().min(1).max(100).optional(),
});
const adsSettings = plainSettings.extend({
  /** How hard each output is pushed away from the real row that it starts from. */
  lambda: z.number().min(0).max(1000).default(0.1),
});
type Settings = z.infer<typeof plainSettings> & { readonly lambda?: number };

interface Sizes {
  readonly width: number;
  readonly latent: number;
}

interface State extends Sizes {
  readonly view: MixedView['saved'];
  /** The generator's alone. */
  readonly weights: SavedWeights;
}

interface Variant {
  readonly game: Game;
  readonly criticSteps: number;
  /** The deviation of noise on all that the critic sees. */
  readonly blur: number;
  readonly needsRealRows?: boolean;
}

/** The generator's learning rate as a share of the critic's. A critic that keeps up steadies it (Heusel et al. 2017). */
const GENERATOR_RATE_SHARE = 0.4;
const WASSERSTEIN: Variant = { game: wassersteinGame, criticSteps: 3, blur: 0 };

/** The original GAN (Goodfellow et al. 2014). Unblurred, its critic wins outright on one-hot codes. */
export const gan = generatorOf({ game: logisticGame, criticSteps: 2, blur: 0.3 });

/** The Wasserstein GAN with a gradient penalty (Gulrajani et al. 2017). */
export const wganGp = generatorOf(WASSERSTEIN);

/** ADS-GAN (Yoon et al. 2020): a WGAN-GP that turns a real row into one that is unlike it. */
export const adsgan = generatorOf({ ...WASSERSTEIN, needsRealRows: true });

function generatorOf(variant: Variant): Generator<Settings, State> {
  const { needsRealRows } = variant;
  return {
    version: 1,
    settings: needsRealRows ? adsSettings : plainSettings,
    state: z.object({ view: mixedViewShape, width: layerWidth, latent: layerWidth, weights: savedWeightsShape }),
    takesConstraints: false,
    needsRealRows,
    fit: (data, settings, context) => fit(variant, data, settings, context),
    load: (state, domains, _, task) => load(variant, state, domains, task),
  };
}

/** G(z), or ADS-GAN's G(x, z). */
function generate(weights: Weights, layout: OneHotRows, { width }: Sizes, z: Tensor, x?: Tensor) {
  const widths = [width, width, width, layout.width];
  const output = perceptron(weights.scope('generator'), x ? concat([x, z]) : z, widths, (h) => h.relu());
  return layout.read(output, (numbers) => numbers.sigmoid());
}

async function fit(
  variant: Variant,
  data: TrainingData,
  settings: Settings,
  context: FitContext,
): Promise<Fitted<State>> {
  const { random, task } = context;
  const view = MixedView.of(data.domains, 'unit', codesPerColumn(data.domains));
  const layout = new OneHotRows(view);
  const encoded = view.encode(data.positions, random);
  const {
    width = 96,
    latent = clamp(data.domains.length, 10, 128),
    batch = Math.round(clamp(data.rows / 16, 64, 128)),
    rate = 3e-3,
    criticSteps = variant.criticSteps,
    lambda = 0,
  } = settings;

  const weights = new Weights(random.fork());
  const noise = new Noise(random.fork());
  const real = input([batch, layout.width]);
  const z = noise.normal([batch, latent]);
  const source = variant.needsRealRows ? real : undefined;
  const generated = generate(weights, layout, { width, latent }, z, source);
  const fake = layout.relaxedDraw(generated, noise);
  const blurred = (rows: Tensor) => (variant.blur > 0 ? rows.add(noise.normal(rows.shape).mul(variant.blur)) : rows);
  const critic = (rows: Tensor) =>
    perceptron(weights.scope('critic'), blurred(rows), [width, width, 1], (h) => h.relu());
  const criticLoss = variant.game.criticLoss(critic, real, fake, noise);
  const adversarialLoss = variant.game.generatorLoss(critic, fake).add(zLoss(generated));
  const generatorLoss = source
    ? adversarialLoss.sub(source.sub(fake).square().mean().sqrt().mul(lambda))
    : adversarialLoss;

  const player = (name: string, itsRate: number) => {
    const batchAt = batchesOf(indices(data.rows), batch, random);
    return {
      inputs: { real, ...noise.inputs },
      parameters: weights.scope(name).parameters,
      optimiser: adamW({ rate: itsRate, betas: [0, 0.9] }),
      batch(key: BatchKey) {
        const chosen = batchAt(key);
        return { real: layout.take(encoded, chosen.rows), ...noise.draw(chosen.random) };
      },
    };
  };
  const learners = [
    await learner({ ...player('critic', rate), loss: criticLoss, repeats: criticSteps }, task),
    await learner({ ...player('generator', rate * GENERATOR_RATE_SHARE), loss: generatorLoss }, task),
  ];
  const work = 1.1e4 * batch * clamp(data.rows, 7000, 50_000);
  const budget = { rows: data.rows, batch, epochs: settings.epochs, usualEpochs: 300, work };
  const curve = await train({ ...epochPlan(weights, budget, context), learners }, task);
  return { state: { view: view.saved, width, latent, weights: weights.scope('generator').save() }, curve };
}

async function load(variant: Variant, state: State, domains: readonly Domain[], task: TaskOptions): Promise<Sampler> {
  const view = new MixedView(domains, state.view);
  const layout = new OneHotRows(view);
  const inputs = { z: input([ANY, state.latent]), x: input([ANY, layout.width]) };
  const source = variant.needsRealRows ? inputs.x : undefined;
  const generated = generate(new Weights(state.weights), layout, state, inputs.z, source);
  const feed = ({ rows, random, real }: DrawRequest) => ({
    z: random.normals(rows * state.latent),
    x: real ? layout.take(view.encode(real, random), indices(rows)) : new Float32Array(),
  });
  const sampler = await layout.sampler(inputs, generated, feed, task);
  return source ? fromRealRows(sampler, domains) : sampler;
}
