import { z } from 'zod';
import { InputError } from '../base/errors.js';
import type { Generator } from '../generators/generator.js';

/** A model's typed settings by name, as `--set` gives them. */
export type Settings = Readonly<Record<string, unknown>>;

/** Checks the user's settings, laid over a preset's. */
export function settingsFor(generator: Generator, model: string, given: Settings = {}, preset?: string): unknown {
  const presets = generator.presets ?? {};
  if (preset !== undefined && !Object.hasOwn(presets, preset)) {
    throw new InputError(`${model} has no preset "${preset}". It has: ${Object.keys(presets).join(', ') || 'none'}.`);
  }
  const result = generator.settings.safeParse({ ...(preset === undefined ? {} : presets[preset]), ...given });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue.code !== 'unrecognized_keys') {
    throw new InputError(`The setting "${issue.path.join('.')}" of ${model} is wrong. ${issue.message}.`);
  }
  const known = generator.settings instanceof z.ZodObject ? Object.keys(generator.settings.shape) : [];
  throw new InputError(`${model} has no setting "${issue.keys[0]}". Its settings are: ${known.join(', ')}.`);
}

/** Checks the options of a library call, which may come from untyped code. */
export function checkOptions(options: object, rules: Record<string, z.ZodType>): void {
  const common = { seed: z.int(), threads: z.int().min(1).max(1024), device: z.enum(['cpu', 'webgpu']) };
  const result = z
    .object({ ...common, ...rules })
    .partial()
    .safeParse(options);
  if (result.success) return;
  const [{ path, message }] = result.error.issues;
  throw new InputError(`The option "${path.join('.')}" is wrong. ${message}.`);
}
