import { InputError } from '../base/errors.js';
import type { Generator } from '../generators/generator.js';
import type { Pretrained } from '../language/pretrained.js';

/** Opens the pretrained model of a generator that needs one. */
export async function languageModelFor(
  generator: Generator,
  model: string,
  folder: string | undefined,
): Promise<Pretrained | undefined> {
  if (!generator.needsLanguageModel) return undefined;
  const { HOW_TO_GET, openPretrained } = await import('../language/pretrained.js');
  if (folder) return openPretrained(folder);
  throw new InputError(
    'option',
    `${model} fine-tunes a pretrained language model, and downloads nothing. ${HOW_TO_GET}`,
  );
}
