import { InputError } from '../base/errors.js';
import type { Generator } from './generator.js';

const GENERATORS = {
  'tabdiff-binned': async () => (await import('./binned/index.js')).binned,
  tabdiff: async () => (await import('./tabdiff/index.js')).tabdiff,
  tabddpm: async () => (await import('./tabddpm/index.js')).tabddpm,
  tabsyn: async () => (await import('./tabsyn/index.js')).tabsyn,
  ctgan: async () => (await import('./ctgan/index.js')).ctgan,
  tvae: async () => (await import('./tvae/index.js')).tvae,
  gan: async () => (await import('./gan/index.js')).gan,
  'wgan-gp': async () => (await import('./gan/index.js')).wganGp,
  adsgan: async () => (await import('./gan/index.js')).adsgan,
  cart: async () => (await import('./cart/index.js')).cart,
} satisfies Record<string, () => Promise<Generator>>;

export type ModelName = keyof typeof GENERATORS;

export const MODEL_NAMES = Object.keys(GENERATORS) as ModelName[];
export const DEFAULT_MODEL: ModelName = 'tabdiff-binned';

export function generatorNamed(name: string): Promise<Generator> {
  if (!Object.hasOwn(GENERATORS, name)) {
    throw new InputError(`There is no model "${name}". The models are: ${MODEL_NAMES.join(', ')}.`);
  }
  return GENERATORS[name as ModelName]();
}
