import { z } from 'zod';
import { checkedLater, type OptionRules, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import type { Effort } from '../generators/generator.js';
import type { ModelName } from '../generators/registry.js';
import type { SchemaInput } from '../schema/schema.js';
import type { Settings } from './settings.js';

export interface PrivacyOptions {
  /** Makes the model, and every sample of it, (ε, δ)-differentially private. */
  readonly epsilon?: number;
  /** Defaults to one in a million. It should be well below one over the number of people. */
  readonly delta?: number;
  /** What is known of the columns without looking at the table. It is used as it is, and costs nothing. */
  readonly publicSchema?: SchemaInput;
}

export interface SchemaOptions extends TaskOptions {
  /** Overrides what would be inferred. */
  readonly schema?: SchemaInput;
  /** The column that says whose row each row is. */
  readonly entity?: string;
  /** Columns whose values name things, not people, and may be released. */
  readonly public?: readonly string[];
  /** Columns to leave out. They still help to tell people apart. */
  readonly drop?: readonly string[];
  /** Text columns that a language model learns and writes, in place of filler. */
  readonly learnText?: readonly string[];
  /** Releases rare categories and extreme numbers too. */
  readonly keepRare?: boolean;
}

export interface FitOptions extends SchemaOptions, PrivacyOptions {
  readonly model?: ModelName;
  readonly effort?: Effort;
  /** Ends training within this time, with the best model that fits into it. */
  readonly maxSeconds?: number;
  readonly preset?: string;
  readonly settings?: Settings;
  /** A file in which training saves its state, and from which it resumes. */
  readonly checkpoint?: string;
  /** A folder with a pretrained GPT-2 model, from which `great` and learned text start. */
  readonly languageModel?: string;
  readonly seed?: number;
}

export const SCHEMA_RULES: OptionRules<SchemaOptions> = {
  ...TASK_RULES,
  schema: checkedLater,
  entity: z.string(),
  public: z.array(z.string()),
  drop: z.array(z.string()),
  learnText: z.array(z.string()),
  keepRare: z.boolean(),
};

export const FIT_RULES: OptionRules<FitOptions> = {
  ...SCHEMA_RULES,
  model: z.string(),
  effort: z.enum(['quick', 'standard', 'best']),
  maxSeconds: z.number().positive(),
  preset: z.string(),
  settings: z.record(z.string(), z.unknown()),
  checkpoint: z.string(),
  languageModel: z.string(),
  seed: z.int(),
  epsilon: z.number().min(0.01).max(1000),
  delta: z.number().min(1e-15).max(0.01),
  publicSchema: checkedLater,
};
