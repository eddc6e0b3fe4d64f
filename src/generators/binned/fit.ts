import type { TaskOptions } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { clamp, mean } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { learner } from '../../nn/objective.js';
import { muon } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { train, trapezoid } from '../../nn/train.js';
import type { FitContext, Fitted } from '../generator.js';
import { batchesOf, holdOut, takeRows } from '../shared/batches.js';
import { codesOf, cutColumn } from './columns.js';
import { optimiserFor, untrainedNetwork } from './learning.js';
import { MaskedLoss } from './loss.js';
import type { Network } from './network.js';
import { labelBinsFor, lastStep, numberBinsFor, planFor } from './plan.js';
import type { Settings } from './settings.js';
import { type State, stateOf } from './state.js';

/** The share of training rows that are masked as the sampler's first sweep masks them. */
const IN_ORDER = 0.5;
/** Any good fit knows its training rows better by about this many nats. Charging for it would weaken true relations. */
const FREE_MEMORY = 0.5;
const VALIDATION = { batch: 250, repeats: 16, mostRows: 4000 };

export async function fitBinned(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { random, task } = context;
  const numberBins = settings.bins ?? numberBinsFor(data.rows, data.domains.length);
  const labelBins = labelBinsFor(data.rows, data.domains);
  const columns = data.domains.map((domain) => cutColumn(domain, numberBins, labelBins));
  const plan = planFor(data.rows, columns, settings, context.effort);
  const codes = codesOf(columns, data);
  const { kept, heldOut } = holdOut(data, random);

  const network = await untrainedNetwork(columns, plan, random.fork(), task);
  const loss = new MaskedLoss(network, plan.batch, IN_ORDER);
  const nextRows = batchesOf(kept, plan.batch, random);
  const objective = {
    inputs: loss.inputs,
    loss: loss.perRow.mean(),
    parameters: network.parameters,
    optimiser: optimiserFor(network, plan, muon({ rate: 2 * plan.rate, decay: plan.decay })),
    batch: () => loss.batch(takeRows(codes, columns.length, nextRows()), random),
  };
  const { lossOn, release } = await scorerFor(network, codes, task);
  const score = () => lossOn(heldOut.length > 0 ? heldOut : kept);
  const penalty = plan.memoryCost > 0 ? await memoryPenalty(plan.memoryCost, score, () => lossOn(kept)) : undefined;
  const curve = await train(
    {
      weights: network.weights,
      learners: [await learner(objective, task)],
      steps: plan.steps,
      maxSeconds: context.maxSeconds,
      schedule: trapezoid(30, 0.3),
      averaging: { every: 4, rate: (step) => clamp(40 / (step + 10), 0.02, 1) },
      interval: plan.interval,
      validation: { score, penalty, lastStep: (losses) => lastStep(losses, plan) },
      ...context.checkpoints,
    },
    task,
  ).finally(release);
  return { state: stateOf(network, plan.sweeps), curve };
}

/** Charges for knowing training rows better than held-out ones. Call it before training: the two sets also differ by chance. */
async function memoryPenalty(cost: number, heldOutLoss: () => Promise<number>, trainingLoss: () => Promise<number>) {
  const freeGap = (await heldOutLoss()) - (await trainingLoss()) + FREE_MEMORY;
  return async (score: number) => cost * Math.max(score - (await trainingLoss()) - freeGap, 0);
}

/** The loss on the same rows under the same masks each time, so that scores can be compared. */
async function scorerFor(network: Network, codes: Int32Array, task: TaskOptions) {
  const loss = new MaskedLoss(network, VALIDATION.batch, IN_ORDER);
  const program = await compile({ inputs: loss.inputs, outputs: { loss: loss.perRow.mean() } }, task);
  const lossOn = async (rows: Uint32Array) => {
    const random = new Random('validation');
    const nextRows = batchesOf(rows, VALIDATION.batch, random);
    const losses: number[] = [];
    while (losses.length * VALIDATION.batch < Math.min(VALIDATION.repeats * rows.length, VALIDATION.mostRows)) {
      losses.push((await program.run(loss.batch(takeRows(codes, network.columns.length, nextRows()), random))).loss[0]);
    }
    return mean(losses);
  };
  return { lossOn, release: program.release };
}
