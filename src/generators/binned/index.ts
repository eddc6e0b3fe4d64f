import type { TrainingData } from '../../encode/training.js';
import type { FitContext, Fitted, Generator } from '../generator.js';
import { networkOf, type State, stateOf, stateShape } from './network.js';
import { type Settings, settingsShape } from './plan.js';
import { samplerOf } from './sampler.js';

/** A taught network is pushed far below this wherever its teacher saw no chance. Balancing would lift such tokens back. */
const RULED_OUT = 0.005;

/** TabDiff's masked diffusion and re-masking sampler (Shi et al. 2025), on every column, with numbers cut into bins. */
export const binned: Generator<Settings, State> = {
  version: 3,
  // Version 2 added `order`, `labelOrders`, `ruledOut` and `tilts`, and version 3 queried networks. A state without them means what it did.
  migrations: { 1: (state) => state, 2: (state) => state },
  settings: settingsShape,
  samplingSettings: ['sweeps'],
  state: stateShape,
  takesConstraints: true,
  takesContext: true,
  fit,
  async fitPrivately(data, settings, context) {
    const { network, tilts } = await (await import('./private-fit.js')).fitPrivately(data, settings, context);
    return { ...stateOf(network, settings.sweeps ?? 0), ruledOut: RULED_OUT, ...(tilts && { tilts }) };
  },
  load: (state, domains, { sweeps = state.sweeps }, task, contextDomains) =>
    samplerOf(networkOf(state, domains, contextDomains), { ...state, sweeps }, task),
};

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { random, effort, maxSeconds = Number.POSITIVE_INFINITY, task } = context;
  const started = performance.now();
  const { network, curve, isTaught } = await (await import('./training.js')).learn(data, settings, context);
  const state = { ...stateOf(network, settings.sweeps ?? 0), ...(isTaught && { ruledOut: RULED_OUT }) };

  const isLate = () => performance.now() - started > 1000 * maxSeconds;
  // Calibration draws rows freely, which those of a related table are not.
  const isTied = data.context || data.previous || data.following;
  if (!(settings.calibrate ?? effort !== 'quick') || isTied || isLate()) return { state, curve };
  const { calibrate } = await import('./calibration.js');
  return { state: { ...state, tilts: await calibrate(network, data, { random: random.fork(), task, isLate }) }, curve };
}
