import type { TaskOptions } from '../../base/task.js';
import type { Domain, Positions } from '../../encode/domain.js';
import { type MixedRows, MixedView } from '../../encode/mixed.js';
import { Weights } from '../../nn/weights.js';
import { blockRowsFor } from '../diffusion/recipe.js';
import type { Constraint, DrawRequest, Sampler } from '../generator.js';
import { guide } from '../shared/guidance.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { bestGuess, GUESS_STEPS } from './best-guess.js';
import { conditioner } from './conditions.js';
import { denoiser } from './network.js';
import { type Predictor, predictor } from './predictor.js';
import { type Predict, reverse } from './sampler.js';
import { Schedules } from './schedules.js';
import type { Settings, State } from './settings.js';
import { stepsOf } from './steps.js';

/** Makes a saved model ready to sample, condition and impute. */
export async function openSampler(
  state: State,
  domains: readonly Domain[],
  settings: Settings,
  task: TaskOptions,
): Promise<Sampler> {
  const view = new MixedView(domains, state.view);
  const softmaxes = new Softmaxes(view.categorySizes);
  const weights = new Weights(state.weights);
  const schedules = new Schedules(weights.scope('denoiser'), view, state.learned);
  const stochastic = (settings.sampler ?? state.sampler) === 'stochastic';
  const drawSteps = await stepsOf(schedules, settings.steps ?? state.steps, stochastic, task);
  const guessSteps = await stepsOf(schedules, settings.steps ?? GUESS_STEPS, false, task);
  const network = denoiser(weights.scope('denoiser'), view, state.sizes);
  const main = await predictor(network, view, state.readsKnown ? 'known' : undefined, task);
  const conditions = conditioner(state.conditioner, domains, task);
  let unconditional: Predictor | undefined;

  const guided = async (known: MixedRows, weight: number): Promise<Predict> => {
    unconditional ??= await predictor(denoiser(weights.scope('guide'), view, state.guideSizes), view, 'hidden', task);
    const [withKnown, without] = [main.given(known), unconditional.given(known)];
    return async (...noisy) => {
      const [prediction, base] = [await withKnown(...noisy), await without(...noisy)];
      guide(prediction.denoised, base.denoised, weight);
      guide(prediction.logits, base.logits, weight);
      return prediction;
    };
  };

  const draw = async (request: DrawRequest): Promise<Positions[]> => {
    const { random, constraints, guidance } = request;
    const fixed = await conditions.fixedCells(request);
    const known = view.encode(fixed, random);
    const reversal = {
      steps: request.bestGuess ? guessSteps : drawSteps,
      predict: constraints && guidance > 0 ? await guided(known, guidance) : main.given(known),
      softmaxes,
      known,
      knownStayClean: state.readsKnown,
      allowed: allowedShares(view, softmaxes, constraints),
    };
    const from = (noise: Float32Array) => reverse(reversal, noise, random, task);
    const drawn = request.bestGuess
      ? await bestGuess(view, softmaxes, known.rows, from, random)
      : view.decode(await from(random.normals(known.numbers.length)), random);
    return fixed.map((cells, feature) => cells.map((cell, row) => (Number.isNaN(cell) ? drawn[feature][row] : cell)));
  };

  return {
    blockRows: blockRowsFor(view, state.sizes),
    draw,
    async release() {
      await main.release();
      await conditions.release();
      await unconditional?.release();
    },
  };
}

function allowedShares(view: MixedView, softmaxes: Softmaxes, constraints?: readonly Constraint[]): Float64Array {
  const shares = new Float64Array(softmaxes.width).fill(1);
  for (const [feature, { bins, category }] of view.parts.entries()) {
    const allowance = constraints?.[feature].allowance;
    if (allowance && category !== undefined) shares.set(bins.allowedShares(allowance), softmaxes.offsets[category]);
  }
  return shares;
}
