import type { Generator } from '../generator.js';
import { fitBinned } from './fit.js';
import { samplerOf } from './sampler.js';
import { type Settings, settingsShape } from './settings.js';
import { networkOf, type State, stateShape } from './state.js';

/** TabDiff's masked diffusion and re-masking sampler (Shi et al. 2025), on every column, with numbers cut into bins. */
export const binned: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  samplingSettings: ['sweeps'],
  state: stateShape,
  takesConstraints: true,
  fit: fitBinned,
  load: (state, domains, { sweeps = state.sweeps }, task) => samplerOf(networkOf(state, domains), sweeps, task),
};
