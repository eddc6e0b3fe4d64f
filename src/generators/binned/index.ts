import type { TrainingData } from '../../encode/training.js';
import type { FitContext, Fitted, Generator } from '../generator.js';
import { networkOf, type State, stateOf, stateShape } from './network.js';
import { type Settings, settingsShape } from './plan.js';
import { samplerOf } from './sampler.js';

/**
 * Up to `rows` rows, a network that learns them directly overfits some columns before it has learned the others, so a
 * teacher goes first. Beyond that the network is as good and quicker, and is taught only if it has lost a relation.
 * A teacher's work grows with the cells and with the square of the columns, which `cells` and `columns` bound.
 */
const TAUGHT = { rows: 12_000, cells: 400_000, columns: 200 };

/** TabDiff's masked diffusion and re-masking sampler (Shi et al. 2025), on every column, with numbers cut into bins. */
export const binned: Generator<Settings, State> = {
  version: 2,
  // Version 2 added `order` and `labelOrders`. A state without them means what it did.
  migrations: { 1: (state) => state },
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
  const { learnFromRows, learnFromTeacher } = await import('./training.js');
  const columns = data.domains.length + (data.context?.domains.length ?? 0);
  const canTeach = columns <= TAUGHT.columns && data.rows * columns <= TAUGHT.cells;
  const { teacher = canTeach && data.rows <= TAUGHT.rows } = settings;
  const { network, curve } = await (teacher ? learnFromTeacher : learnFromRows)(data, settings, context);
  return { state: stateOf(network, settings.sweeps ?? 0), curve };
}
