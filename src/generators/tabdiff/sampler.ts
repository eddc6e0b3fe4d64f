import type { TaskOptions } from '../../base/task.js';
import type { Domain, Positions } from '../../encode/domain.js';
import { type MixedRows, MixedView } from '../../encode/mixed.js';
import { argmax, countCodes } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { Weights } from '../../nn/weights.js';
import { blockRowsFor } from '../diffusion/recipe.js';
import type { Constraint, DrawRequest, Sampler } from '../generator.js';
import { guide } from '../shared/masking.js';
import { Softmaxes } from '../shared/softmaxes.js';
import { conditioner } from './conditions.js';
import { denoiser, Schedules } from './network.js';
import { type Predict, type Predictor, predictor, type Reversed, reverse, stepsOf } from './reverse.js';
import type { Settings, State } from './settings.js';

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
    const region = constraints?.[feature].allowedRegion;
    if (region && category !== undefined) shares.set(bins.allowedShares(region), softmaxes.offsets[category]);
  }
  return shares;
}

/** The errors of coarse draws average out, so a guess takes many draws of few steps. */
const GUESS_STEPS = 15;
const DRAWS = 12;

/** Each cell's likeliest category or mean number, over several draws. */
async function bestGuess(
  view: MixedView,
  softmaxes: Softmaxes,
  rows: number,
  draw: (noise: Float32Array) => Promise<Reversed>,
  random: Random,
): Promise<Positions[]> {
  const draws: Reversed[] = [];
  while (draws.length < DRAWS) {
    // Under the deterministic sampler, opposite starts give errors that nearly cancel.
    const noise = random.normals(rows * view.numberCount);
    draws.push(await draw(noise), await draw(noise.map((value) => -value)));
  }
  // Adding up the probabilities is less noisy than counting the categories drawn with them.
  const chances = draws[0].chances.map((_, i) => draws.reduce((total, one) => total + one.chances[i], 0));

  return view.parts.map(({ bins, number, category }) => {
    const { domain } = bins;
    const { mayBeCodes } = domain;
    return Float64Array.from({ length: rows }, (_, row) => {
      const token =
        category === undefined ? 0 : argmax(chances, row * softmaxes.width + softmaxes.offsets[category], bins.count);
      if (number === undefined || token > 0) return bins.positionIn(token, random.uniform());
      const valueIn = ({ numbers }: Reversed) =>
        domain.valueAt(view.unscaled(domain, numbers[row * view.numberCount + number]));
      if (mayBeCodes) {
        const pieces = draws.map((one) => Math.floor(domain.positionOf(valueIn(one), 0.5)));
        return argmax(countCodes(pieces, domain.pieces)) + 0.5;
      }
      return domain.positionOf(draws.reduce((total, one) => total + valueIn(one), 0) / DRAWS, 0.5);
    });
  });
}
