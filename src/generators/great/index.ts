import { z } from 'zod';
import type { TaskOptions } from '../../base/task.js';
import { Bins } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import type { TrainingData } from '../../encode/training.js';
import { openDecoder } from '../../language/decoder.js';
import { halved, halvedShape, widened } from '../../language/half-precision.js';
import { sizesShape } from '../../language/transformer.js';
import type { FitContext, Fitted, Generator, Sampler } from '../generator.js';
import { fineTune } from './fine-tuning.js';
import { sentenceSampler } from './sampler.js';
import { clausesShape, longestSentence } from './sentences.js';
import { type Settings, settingsShape } from './settings.js';

const stateShape = z.object({
  clauses: z.array(clausesShape),
  sizes: sizesShape,
  /** The whole network, so that sampling needs no pretrained model. */
  weights: halvedShape,
  temperature: z.number().positive(),
});
type State = z.infer<typeof stateShape>;

/** GReaT (Borisov et al. 2023): a pretrained language model, fine-tuned on rows as sentences in random column order. */
export const great: Generator<Settings, State> = {
  version: 1,
  settings: settingsShape,
  samplingSettings: ['temperature'],
  presets: {
    paper: { tokens: 'pieces', layers: 6, rank: 0, bins: 1000, batch: 16, epochs: 100, rate: 5e-5, temperature: 0.7 },
  },
  state: stateShape,
  takesConstraints: true,
  needsLanguageModel: true,
  fit,
  load,
};

async function fit(data: TrainingData, settings: Settings, context: FitContext): Promise<Fitted<State>> {
  const { clauses, sizes, weights, curve } = await fineTune(data, settings, context);
  return { state: { clauses, sizes, weights: halved(weights), temperature: settings.temperature ?? 1 }, curve };
}

async function load(state: State, domains: readonly Domain[], settings: Settings, task: TaskOptions): Promise<Sampler> {
  const { clauses, sizes } = state;
  if (clauses.length !== domains.length) throw new RangeError('its clauses do not match its columns');
  const columns = domains.map((domain, index) => new Bins(domain, clauses[index].edges));
  const isSpelled = clauses.every(
    ({ name, values }, index) =>
      values.length === columns[index].count && [name, ...values].flat().every((token) => token < sizes.vocabulary),
  );
  if (!isSpelled || longestSentence(clauses) > sizes.positions)
    throw new RangeError('its clauses do not match its network');
  const network = { sizes, weights: widened(state.weights) };
  return sentenceSampler(await openDecoder(network, settings.temperature ?? state.temperature, task), clauses, columns);
}
