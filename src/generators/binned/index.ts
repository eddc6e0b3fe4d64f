import type { TaskOptions } from '../../base/task.js';
import type { TrainingData } from '../../encode/training.js';
import { mean } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { type BatchKey, learner } from '../../nn/objective.js';
import { muon } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { recentAverage, train, trapezoid } from '../../nn/train.js';
import type { FitContext, Fitted, Generator } from '../generator.js';
import { batchesOf, holdOut, takeRows } from '../shared/batches.js';
import { codesOf, cutColumns } from './columns.js';
import { MaskedLoss } from './loss.js';
import { type Network, networkOf, type State, stateOf, stateShape } from './network.js';
import { optimiserFor, untrainedNetwork } from './optimiser.js';
import { labelBinsFor, lastStep, numberBinsFor, planFor, type Settings, settingsShape } from './plan.js';
import { samplerOf } from './sampler.js';

/** The share of training rows that are masked as the sampler's first sweep masks them. */
const IN_ORDER = 0.5;
/** Any good fit has a training loss about this many nats below the held-out one. A penalty on that would weaken true relations. */
const ALLOWED_GAP = 0.5;
const VALIDATION = { batch: 250, repeats: 16, mostRows: 4000 };

/** TabDiff's masked diffusion and re-masking sampler (Shi et al. 2025), on every column, with numbers cut into bins. */
export const binned: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  samplingSettings: ['sweeps'],
  state: stateShape,
  takesConstraints: true,
  takesContext: true,
  fit,
  fitPrivately: async (...parts) => (await import('./private-fit.js')).fitPrivately(...parts),
  load: (state, domains, { sweeps = state.sweeps }, task, contextDomains) =>
    samplerOf(networkOf(state, domains, contextDomains), sweeps, task),
};

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { random, task } = context;
  const domains = [...data.domains, ...(data.context?.domains ?? [])];
  const numberBins = settings.bins ?? numberBinsFor(data.rows, domains.length);
  const columns = cutColumns(data, numberBins, labelBinsFor(data.rows, domains));
  const plan = planFor(data.rows, columns, settings, context.effort);
  const { kept, heldOut } = holdOut(data, random);

  const network = await untrainedNetwork(columns, plan, random.fork(), task);
  const codes = codesOf(network.layout.columns, data);
  const loss = new MaskedLoss(network, plan.batch, IN_ORDER);
  const batch = maskedBatches(loss, codes, kept, random);
  const objective = {
    inputs: loss.inputs,
    loss: loss.perRow.mean(),
    parameters: network.parameters,
    optimiser: optimiserFor(network, plan, muon({ rate: 2 * plan.rate, decay: plan.decay })),
    batch,
  };
  const { lossOn, release } = await scorerFor(network, codes, task);
  const score = () => lossOn(heldOut.length > 0 ? heldOut : kept);
  const penalty =
    plan.overfitPenalty > 0 ? await gapPenalty(plan.overfitPenalty, score, () => lossOn(kept)) : undefined;
  const curve = await train(
    {
      weights: network.weights,
      learners: [await learner(objective, task)],
      steps: plan.steps,
      maxSeconds: context.maxSeconds,
      schedule: trapezoid(30, 0.3),
      averaging: recentAverage(4, 10, 0.02),
      interval: plan.interval,
      validation: { score, penalty, lastStep: (losses) => lastStep(losses, plan) },
      ...context.checkpoints,
    },
    task,
  ).finally(release);
  return { state: stateOf(network, plan.sweeps), curve };
}

function maskedBatches(loss: MaskedLoss, codes: Int32Array, from: Uint32Array, random: Random) {
  const batchAt = batchesOf(from, loss.rows, random);
  return (key: BatchKey) => {
    const batch = batchAt(key);
    return loss.batch(takeRows(codes, loss.network.layout.columns.length, batch.rows), batch.random);
  };
}

/** Penalises a training loss far below the held-out one. Call it before training: the two sets also differ by chance. */
async function gapPenalty(cost: number, heldOutLoss: () => Promise<number>, trainingLoss: () => Promise<number>) {
  const allowedGap = (await heldOutLoss()) - (await trainingLoss()) + ALLOWED_GAP;
  return async (score: number) => cost * Math.max(score - (await trainingLoss()) - allowedGap, 0);
}

/** The loss on the same rows under the same masks each time, so that scores can be compared. */
async function scorerFor(network: Network, codes: Int32Array, task: TaskOptions) {
  const loss = new MaskedLoss(network, VALIDATION.batch, IN_ORDER);
  const program = await compile({ inputs: loss.inputs, outputs: { loss: loss.perRow.mean() } }, task);
  const lossOn = async (rows: Uint32Array) => {
    const batchAt = maskedBatches(loss, codes, rows, new Random('validation'));
    const losses: number[] = [];
    while (losses.length * VALIDATION.batch < Math.min(VALIDATION.repeats * rows.length, VALIDATION.mostRows)) {
      losses.push((await program.run(batchAt({ update: losses.length }))).loss[0]);
    }
    return mean(losses);
  };
  return { lossOn, release: program.release };
}
