import type { TrainingData } from '../../encode/training.js';
import { Weights } from '../../nn/weights.js';
import { publishedRecipe } from '../diffusion/published.js';
import {
  cellCost,
  checkBatchFits,
  cpuRecipe,
  tokenCount,
  transformerCost,
  transformerSizes,
  trunkWidth,
  viewOf,
  WITHOUT_ATTENTION,
} from '../diffusion/recipe.js';
import type { Columns } from '../diffusion/tokens.js';
import { type Batch, stageOf, trainNetwork } from '../diffusion/training.js';
import { bulgingTrunk, trunkCost } from '../diffusion/trunk.js';
import type { FitContext, Fitted, Generator } from '../generator.js';
import { fitConditioner } from './conditions.js';
import { diffusionLoss } from './loss.js';
import { denoiser, Schedules, type Sizes } from './network.js';
import { PUBLISHED_TRAINING } from './published.js';
import { openSampler } from './sampler.js';
import { PAPER, type Settings, type State, settingsShape, stateShape } from './settings.js';

/** Multiplications at standard effort, for the denoiser and for the guidance model. */
const WORK = 7.5e11;
const GUIDE_WORK = 2e10;
const GUIDE_WIDTH = 64;
/** In the same CPU time, one layer over wider tokens learns more than the paper's two layers. */
const TRANSFORMER = { tokenWidth: 8, layers: 1, feedForward: 16 };
const STEPS = 25;

/** TabDiff (Shi et al. 2025): Gaussian diffusion for numbers and masked diffusion for categories, in one time. */
export const tabdiff: Generator<Settings, State> = {
  // Its model for conditions is a binned one, and shares that generator's versions.
  version: 2,
  migrations: { 1: (state) => state },
  settings: settingsShape,
  samplingSettings: ['steps', 'sampler'],
  presets: { paper: PAPER },
  state: stateShape,
  takesConstraints: true,
  fit,
  load: openSampler,
};

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const view = viewOf(data, settings.ties === 'spread' ? 'normal' : 'normal-tied');
  const rows = { columns: view, data: view.encode(data.positions, context.random) };
  const weights = new Weights(context.random.fork());
  const [main, guide] = [weights.scope('denoiser'), weights.scope('guide')];
  const learned = settings.schedules === 'learned';
  const schedules = new Schedules(main, view, learned);

  const sizes = { ...transformerSizes(view, settings, TRANSFORMER), ...bulgingTrunk(trunkWidth(data.rows, settings)) };
  const published = settings.recipe === 'published';
  const recipe = published
    ? publishedRecipe(data.rows, PUBLISHED_TRAINING, settings, context)
    : cpuRecipe(data, { rowCost: rowCost(view, sizes), work: WORK }, settings, context);
  checkBatchFits(view, sizes, recipe.batch);
  const known = { apart: { as: 'known', share: settings.knownShare }, published } as const;
  const loss = (batch: Batch) => diffusionLoss(denoiser(main, view, sizes), schedules, batch, known);
  const curve = await trainNetwork(
    { ...rows, stage: 'Training', weights: main, recipe, loss },
    stageOf(context, 0.88, 'main'),
  );

  // The paper trains one guidance model for each set of missing columns. Hiding columns at random lets one serve all.
  const guideSizes = { ...WITHOUT_ATTENTION, width: GUIDE_WIDTH, hidden: [GUIDE_WIDTH] };
  const guideBudget = { rowCost: rowCost(view, guideSizes), work: GUIDE_WORK, share: 0.15 };
  const hidden = { apart: { as: 'hidden', share: 1 }, published: false } as const;
  await trainNetwork(
    {
      ...rows,
      stage: 'Training the guidance model',
      weights: guide,
      recipe: cpuRecipe(data, guideBudget, {}, context),
      loss: (batch) => diffusionLoss(denoiser(guide, view, guideSizes), schedules, batch, hidden),
    },
    stageOf(context, 0.04, 'side'),
  );

  const { steps = STEPS, sampler = 'stochastic' } = settings;
  const state = {
    view: view.saved,
    sizes,
    guideSizes,
    learned,
    readsKnown: settings.knownShare > 0,
    steps,
    sampler,
    conditioner: await fitConditioner(data, stageOf(context, 0.03, 'side')),
    weights: weights.save(),
  };
  return { state, curve };
}

function rowCost(columns: Columns, sizes: Sizes): number {
  const trunk = trunkCost(tokenCount(columns) * sizes.tokenWidth, sizes);
  return cellCost(columns) + 2 * transformerCost(columns, sizes) + trunk;
}
