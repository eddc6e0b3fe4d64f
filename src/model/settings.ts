import { z } from 'zod';
import { InputError } from '../base/errors.js';
import type { Generator } from '../generators/generator.js';

/** A model's typed settings by name, as `--set` gives them. */
export type Settings = Readonly<Record<string, unknown>>;

/** Checks the user's settings, laid over a preset's. */
export function settingsFor(generator: Generator, model: string, given: Settings = {}, preset?: string): unknown {
  const presets = generator.presets ?? {};
  if (preset !== undefined && !Object.hasOwn(presets, preset)) {
    throw new InputError(
      'option',
      `${model} has no preset "${preset}". It has: ${Object.keys(presets).join(', ') || 'none'}.`,
    );
  }
  const result = generator.settings.safeParse({ ...(preset === undefined ? {} : presets[preset]), ...given });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue.code !== 'unrecognized_keys') {
    throw new InputError('option', `The setting "${issue.path.join('.')}" of ${model} is wrong. ${issue.message}.`);
  }
  const known = generator.settings instanceof z.ZodObject ? Object.keys(generator.settings.shape) : [];
  throw new InputError('option', `${model} has no setting "${issue.keys[0]}". Its settings are: ${known.join(', ')}.`);
}

/** Checks settings that are given for sampling, where those that shape training could only be ignored. */
export function samplingSettingsFor(generator: Generator, model: string, given: Settings = {}): unknown {
  const settings = settingsFor(generator, model, given);
  const { samplingSettings = [] } = generator;
  const misplaced = Object.keys(given).find((key) => given[key] !== undefined && !samplingSettings.includes(key));
  if (misplaced === undefined) return settings;
  throw new InputError(
    'option',
    `\`settings.${misplaced}\` applies when ${model} is fitted, not when it samples. ` +
      `Sampling takes: ${samplingSettings.join(', ') || 'no settings'}.`,
  );
}
