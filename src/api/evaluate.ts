import { z } from 'zod';
import { checkedLater, checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import { type EvaluationSettings, evaluateTables } from '../evaluate/evaluation.js';
import type { Evaluation } from '../evaluate/result.js';
import { TABLE_RULES } from '../evaluate/table-options.js';
import { type TableInput, toTable } from '../table/rows.js';

export interface EvaluateOptions extends Omit<EvaluationSettings, 'seed'> {
  /** Real rows that the generator never saw. The privacy attacks need them. */
  readonly holdout?: TableInput;
  /** Defaults to a fixed one, so that an evaluation can be repeated. */
  readonly seed?: number;
}

const EVALUATE_RULES: OptionRules<EvaluateOptions> = {
  ...TASK_RULES,
  ...TABLE_RULES,
  holdout: checkedLater,
  seed: z.int(),
  groupBy: z.string(),
  protocol: z.enum(['default', 'paper']),
  sampleLimit: z.int().min(20),
  rowScores: z.boolean(),
};

/** Measures how faithful, diverse, new, useful and private a synthetic table is. `real` is what its generator learned from. */
export async function evaluate(
  real: TableInput,
  synthetic: TableInput,
  options: EvaluateOptions = {},
): Promise<Evaluation> {
  checkOptions(options, EVALUATE_RULES);
  const { holdout, seed = 0, ...settings } = options;
  return evaluateTables(toTable(real), toTable(synthetic), holdout && toTable(holdout), { ...settings, seed });
}
