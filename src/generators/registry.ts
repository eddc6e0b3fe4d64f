import { InputError } from '../base/errors.js';
import type { Generator } from './generator.js';

const GENERATORS = {
  'tabdiff-binned': async (): Promise<Generator> => (await import('./binned/index.js')).binned,
  tabdiff: async (): Promise<Generator> => (await import('./tabdiff/index.js')).tabdiff,
  tabddpm: async (): Promise<Generator> => (await import('./tabddpm/index.js')).tabddpm,
  tabsyn: async (): Promise<Generator> => (await import('./tabsyn/index.js')).tabsyn,
  stasy: async (): Promise<Generator> => (await import('./stasy/index.js')).stasy,
  codi: async (): Promise<Generator> => (await import('./codi/index.js')).codi,
  goggle: async (): Promise<Generator> => (await import('./goggle/index.js')).goggle,
  ctgan: async (): Promise<Generator> => (await import('./ctgan/index.js')).ctgan,
  tvae: async (): Promise<Generator> => (await import('./tvae/index.js')).tvae,
  gan: async (): Promise<Generator> => (await import('./gan/index.js')).gan,
  'wgan-gp': async (): Promise<Generator> => (await import('./gan/index.js')).wganGp,
  adsgan: async (): Promise<Generator> => (await import('./gan/index.js')).adsgan,
  great: async (): Promise<Generator> => (await import('./great/index.js')).great,
  cart: async (): Promise<Generator> => (await import('./cart/index.js')).cart,
};

export type ModelName = keyof typeof GENERATORS;

export const MODEL_NAMES = Object.keys(GENERATORS) as ModelName[];
export const DEFAULT_MODEL: ModelName = 'tabdiff-binned';

export function generatorNamed(name: string): Promise<Generator> {
  if (!Object.hasOwn(GENERATORS, name)) {
    throw new InputError('option', `There is no model "${name}". The models are: ${MODEL_NAMES.join(', ')}.`);
  }
  return GENERATORS[name as ModelName]();
}
