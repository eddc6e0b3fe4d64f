import { type Command, Option } from 'commander';
import type { Effort } from '../generators/generator.js';
import { DEFAULT_MODEL, MODEL_NAMES, type ModelName } from '../generators/registry.js';
import { readSchema, relatedOptions } from './inputs.js';
import {
  type CommonFlags,
  positiveNumber,
  type RelatedFlags,
  type SchemaFlags,
  setting,
  withRelatedOptions,
  withSchemaOptions,
  withTextOption,
} from './options.js';

export interface FitFlags extends SchemaFlags, RelatedFlags, CommonFlags {
  readonly model?: ModelName;
  readonly effort?: Effort;
  readonly maxSeconds?: number;
  readonly preset?: string;
  readonly set?: Record<string, unknown>;
  readonly checkpoint?: string;
  readonly keepRare?: boolean;
  readonly learnText?: string[];
  readonly languageModel?: string;
  readonly epsilon?: number;
  readonly delta?: number;
  readonly publicSchema?: string;
}

/** The options that `fit` and `synth` share. */
export function withFitOptions(command: Command): Command {
  command
    .addOption(new Option('--model <name>', `generator (default: ${DEFAULT_MODEL})`).choices(MODEL_NAMES))
    .option('--preset <name>', "a named group of the model's settings, such as paper")
    .option('--set <key=value>', "one of the model's settings; may be repeated", setting)
    .option('--checkpoint <file>', 'save training there as it goes, and resume from it')
    .option('--epsilon <number>', 'make the model and its samples differentially private', positiveNumber)
    .option('--delta <number>', 'the delta that goes with --epsilon (default: 1e-6)', positiveNumber)
    .option('--public-schema <file>', 'what is known of the columns without the table, for --epsilon');
  return withBudgetOptions(withRelatedOptions(withTextOption(withSchemaOptions(command))));
}

/** The options of fitting that apply to any model, and so to `compare` too. */
export function withBudgetOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--effort <level>', 'how long to train (default: standard)').choices(['quick', 'standard', 'best']),
    )
    .option('--max-seconds <seconds>', 'end training within this time', positiveNumber)
    .option('--keep-rare', 'release rare categories and extreme numbers too')
    .option('--language-model <folder>', 'pretrained GPT-2 weights, for --model great and learned text');
}

export async function fitOptions(flags: FitFlags) {
  const { model, preset, set: settings, checkpoint, learnText, epsilon, delta } = flags;
  const publicSchema = await readSchema(flags.publicSchema);
  return {
    ...(await relatedOptions(flags)),
    ...budgetOptions(flags),
    model,
    preset,
    settings,
    checkpoint,
    learnText,
    epsilon,
    delta,
    publicSchema,
  };
}

/** What `withBudgetOptions` gives. */
export function budgetOptions({ effort, maxSeconds, keepRare, languageModel, seed }: FitFlags) {
  return { effort, maxSeconds, keepRare, languageModel, seed };
}

/** Whether a table too large for memory may be sampled. Under a guarantee, no row may push another out. */
export function maySample({ epsilon }: FitFlags): boolean {
  return epsilon === undefined;
}
