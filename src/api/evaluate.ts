import { z } from 'zod';
import { checkedLater, type OptionRules, pickOptions, TASK_RULES } from '../base/options.js';
import { type EvaluationSettings, evaluateTables } from '../evaluate/evaluation.js';
import { checkMeasureNames } from '../evaluate/measures.js';
import type { Evaluation } from '../evaluate/result.js';
import { TABLE_RULES } from '../evaluate/table-options.js';
import { type DatabaseInput, isDatabaseInput, toDatabase } from '../table/database.js';
import { type TableInput, toTable } from '../table/rows.js';
import {
  checkAlike,
  type EitherOptions,
  optionsForOne,
  optionsForSeveral,
  RELATED_RULES,
  type RelatedOptions,
  relateInput,
} from './related.js';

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
  measures: z.array(z.string()).min(1, 'Name at least one measure, or leave the option out for all'),
  groupBy: z.string(),
  protocol: z.enum(['default', 'paper']),
  sampleLimit: z.int().min(20),
  rowScores: z.boolean(),
};

/** `target` and `groupBy` are named `TABLE.COLUMN`. */
export interface DatabaseEvaluateOptions
  extends RelatedOptions,
    Pick<EvaluateOptions, 'seed' | 'measures' | 'target' | 'groupBy' | 'sampleLimit'> {
  /** Real subjects that the generator never saw, with all that they own. The privacy attacks need them. */
  readonly holdout?: DatabaseInput;
}

const { holdout, seed, measures, target, groupBy, sampleLimit } = EVALUATE_RULES;
const MEASURE_RULES = { ...TASK_RULES, measures, target, groupBy, sampleLimit };
const DATABASE_RULES: OptionRules<DatabaseEvaluateOptions> = { ...RELATED_RULES, ...MEASURE_RULES, holdout, seed };

/** Measures how faithful, diverse, new, useful and private synthetic data is. `real` is what its generator learned from. */
export async function evaluate(real: TableInput, synthetic: TableInput, options?: EvaluateOptions): Promise<Evaluation>;
export async function evaluate(
  real: DatabaseInput,
  synthetic: DatabaseInput,
  options?: DatabaseEvaluateOptions,
): Promise<Evaluation>;
export async function evaluate(
  real: TableInput | DatabaseInput,
  synthetic: TableInput | DatabaseInput,
  options?: EitherOptions<EvaluateOptions, DatabaseEvaluateOptions>,
): Promise<Evaluation>;
export async function evaluate(
  real: TableInput | DatabaseInput,
  synthetic: TableInput | DatabaseInput,
  given: object = {},
): Promise<Evaluation> {
  checkAlike(real, { synthetic, holdout: Object(given).holdout });
  if (!isDatabaseInput(real)) {
    const { holdout, seed = 0, ...settings } = optionsForOne<EvaluateOptions>(given, EVALUATE_RULES, DATABASE_RULES);
    checkMeasureNames(settings.measures);
    return evaluateTables(toTable(real), toTable(synthetic as TableInput), holdout && toTable(holdout), {
      ...settings,
      seed,
    });
  }
  const {
    holdout,
    seed = 0,
    ...options
  } = optionsForSeveral<DatabaseEvaluateOptions>(given, DATABASE_RULES, EVALUATE_RULES);
  checkMeasureNames(options.measures);
  const { database, structure, schemas, complete, qualify } = await relateInput(real, options);
  const { evaluateRelated } = await import('../evaluate/related/evaluation.js');
  const settings = {
    ...pickOptions(options, MEASURE_RULES),
    seed,
    schemas,
    target: qualify(options.target),
    groupBy: qualify(options.groupBy),
  };
  return evaluateRelated(
    database,
    complete(toDatabase(synthetic as DatabaseInput)),
    holdout && complete(toDatabase(holdout)),
    structure,
    settings,
  );
}
