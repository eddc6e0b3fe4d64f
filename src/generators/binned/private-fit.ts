import type { Contributors } from '../../encode/private/people.js';
import type { PrivateSummary } from '../../encode/private/schema.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, sum } from '../../math/arrays.js';
import { clippedGradients } from '../../nn/clipping.js';
import { learner } from '../../nn/objective.js';
import { compile } from '../../nn/program.js';
import { input, scalar } from '../../nn/tensor.js';
import { train, trapezoid } from '../../nn/train.js';
import { Variable } from '../../nn/weights.js';
import type { Effort } from '../generator.js';
import { codesOf, cutColumn } from './columns.js';
import { optimiserFor, untrainedNetwork } from './learning.js';
import { MaskedLoss } from './loss.js';
import { PrivateBatches } from './private-batch.js';
import { privatePlan } from './private-plan.js';
import type { Settings } from './settings.js';
import { type State, stateOf } from './state.js';

export interface PrivateContext extends PrivateSummary {
  readonly contributors: Contributors;
  readonly effort: Effort;
}

/** A batch has no fixed size, so it goes through the network in chunks of at most this many rows. */
const CHUNK_ROWS = 512;
/** Just under the norm of 1 that the noise is sized for, to leave room for rounding in 32-bit arithmetic. */
const CLIP = 0.999;

/**
 * Trains by DP-SGD (Abadi et al. 2016) on all that is left of the budget. Every size follows from the noisy number of
 * people. No loss is ever read, so there is no curve and no early stop.
 */
export async function fitBinnedPrivately(
  data: TrainingData,
  settings: Settings,
  { accountant, contributors, people, effort, task }: PrivateContext,
): Promise<State> {
  const { random } = accountant;
  const noiseOfAll = Math.sqrt(accountant.priceOf(1, 1) / accountant.left);
  const plan = privatePlan(people, noiseOfAll, data.domains.length, effort, settings);
  const { steps, batch, pairs } = plan;
  const columns = data.domains.map((domain) => cutColumn(domain, plan.bins, plan.labelBins));
  const codes = codesOf(columns, data);

  const network = await untrainedNetwork(columns, plan, random, task);
  const chunkPeople = Math.ceil(Math.min(CHUNK_ROWS / (2 * pairs), batch / 2));
  const loss = new MaskedLoss(network, chunkPeople * 2 * pairs);
  const batches = new PrivateBatches(network, loss, codes, random);
  const parameters = network.parameters;
  const totals = parameters.map(({ shape }) => new Variable(shape));
  const clipped = clippedGradients(loss.perRow, parameters, CLIP, 2 * pairs);
  const updates = totals.map((total, index) => [total, total.add(clipped[index])] as const);
  const adder = await compile({ inputs: loss.inputs, outputs: {}, updates }, task);

  const sizes = parameters.map(({ value }) => value.length);
  const source = accountant.gradients('training', batch / people, steps);
  const noise = input([sum(sizes)]);
  const objective = {
    inputs: { noise },
    loss: scalar(0).neg(),
    parameters,
    gradients: noise.split(sizes).map((part, index) => totals[index].add(part.reshape(...totals[index].shape))),
    updates: totals.map((total) => [total, total.sub(total)] as const),
    optimiser: optimiserFor(network, plan),
    async batch() {
      const step = source.release({ people: contributors.count, size: noise.width });
      for (let start = 0; start < step.chosen.length; start += chunkPeople) {
        const chunk = step.chosen.slice(start, start + chunkPeople);
        const rows = chunk.flatMap((person) => Array.from({ length: pairs }, () => contributors.rowOf(person)));
        await adder.run(batches.of(rows));
      }
      return { noise: step.noise };
    },
  };
  try {
    const learners = [await learner(objective, task)];
    const averaging = { every: 1, rate: (step: number) => clamp(8 / step, 0, 1) };
    await train({ weights: network.weights, learners, steps, schedule: trapezoid(10, 0.5), averaging }, task);
  } finally {
    await adder.release();
  }
  batches.fold();
  return stateOf(network, plan.sweeps);
}
