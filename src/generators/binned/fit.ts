import type { TrainingData } from '../../encode/training.js';
import { clamp, mean } from '../../math/arrays.js';
import { Random } from '../../math/random.js';
import { learner } from '../../nn/objective.js';
import { adamW, muon, type Optimiser } from '../../nn/optimisers.js';
import { compile } from '../../nn/program.js';
import { train, trapezoid } from '../../nn/train.js';
import { Weights } from '../../nn/weights.js';
import type { FitContext, Fitted } from '../generator.js';
import { batchesOf, holdOut, takeRows } from '../shared/batches.js';
import { MASKED } from '../shared/masking.js';
import { codesOf, cutColumn } from './columns.js';
import { MaskedLoss } from './loss.js';
import { Network } from './network.js';
import type { Settings } from './settings.js';
import { type State, stateOf } from './state.js';

const VALIDATION_ROWS = 4000;

export async function fitBinned(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { random, task } = context;
  const { rows } = data;
  const bins = settings.bins ?? clamp(Math.round(rows / 30), 8, 24);
  const columns = data.domains.map((domain) => cutColumn(domain, bins, 128));
  const { width = 192, blocks = 3, rate = 0.01, decay = 0.05, sweeps = 1 } = settings;
  const batch = settings.batch ?? clamp(Math.round(rows / 16), 32, 1024);
  const steps = settings.steps ?? Math.ceil(((context.effort === 'quick' ? 10 : 32) * rows) / batch + 100);

  const codes = codesOf(columns, data.positions);
  for (const [index, madeUp] of data.madeUp.entries())
    for (const row of madeUp) codes[row * columns.length + index] = MASKED;
  const { kept, heldOut } = holdOut(data, random);

  const network = new Network(new Weights(random.fork()), columns, { width, blocks });
  const loss = new MaskedLoss(network, batch, Number(process.env.IO ?? 0.3));
  const nextRows = batchesOf(kept, batch, random);
  const forMatrices = muon({ rate: 2 * rate, decay });
  const forTheRest = adamW({ rate, betas: [0.9, 0.99], decay });
  const optimiser: Optimiser = (parameter, ...rest) =>
    (/^blocks.*weight$/.test(parameter.name) ? forMatrices : forTheRest)(parameter, ...rest);
  const objective = {
    inputs: loss.inputs,
    loss: loss.perRow.mean(),
    parameters: network.weights.parameters.filter(({ value }) => value.length > 0),
    optimiser,
    batch: () => loss.batch(takeRows(codes, columns.length, nextRows()), random),
  };

  const check = new MaskedLoss(network, 500);
  const scorer = await compile({ inputs: check.inputs, outputs: { loss: check.perRow.mean() } }, task);
  const score = async () => {
    // The same rows under the same masks each time, so that scores can be compared.
    const fixed = new Random('validation');
    const nextHeldOut = batchesOf(heldOut.length > 0 ? heldOut : kept, 500, fixed);
    const losses: number[] = [];
    while (losses.length * 500 < VALIDATION_ROWS) {
      losses.push((await scorer.run(check.batch(takeRows(codes, columns.length, nextHeldOut()), fixed))).loss[0]);
    }
    return mean(losses);
  };
  const interval = Math.max(10, Math.round(steps / 10));
  try {
    const curve = await train(
      {
        weights: network.weights,
        learners: [await learner(objective, task)],
        steps,
        maxSeconds: context.maxSeconds,
        schedule: trapezoid(30, 0.2),
        averaging: { every: 4, rate: (step) => clamp(40 / (step + 10), 0.02, 1) },
        interval,
        validation: { score, shouldStop: (step, best) => step > 1.5 * best + 3 * interval },
        ...context.checkpoints,
      },
      task,
    );
    return { state: stateOf(network, sweeps), curve };
  } finally {
    await scorer.release();
  }
}
