import { type OptionRules, pickOptions, TASK_RULES } from '../base/options.js';
import { FIT_RULES, type FitOptions } from '../model/options.js';
import { fitRelated } from '../related/fit.js';
import { type DatabaseInput, isDatabaseInput } from '../table/database.js';
import { type TableInput, toTable } from '../table/rows.js';
import { DatabaseModel } from './database-model.js';
import { fitTable } from './fit-table.js';
import type { Model } from './model.js';
import {
  type EitherOptions,
  optionsForOne,
  optionsForSeveral,
  RELATED_RULES,
  type RelatedOptions,
  relateInput,
} from './related.js';

const { keepRare, model, effort, maxSeconds, preset, settings, checkpoint, languageModel, seed } = FIT_RULES;
export const TRAINING_RULES = {
  keepRare,
  model,
  effort,
  maxSeconds,
  preset,
  settings,
  checkpoint,
  languageModel,
  seed,
};

export interface DatabaseFitOptions extends RelatedOptions, Pick<FitOptions, keyof typeof TRAINING_RULES> {}

export const DATABASE_FIT_RULES: OptionRules<DatabaseFitOptions> = { ...RELATED_RULES, ...TRAINING_RULES };

/** Learns a model of a table, or one of related tables. */
export async function fit<Row = unknown>(input: TableInput<Row>, options?: FitOptions): Promise<Model<Row>>;
export async function fit(input: DatabaseInput, options?: DatabaseFitOptions): Promise<DatabaseModel>;
export async function fit(
  input: TableInput | DatabaseInput,
  options?: EitherOptions<FitOptions, DatabaseFitOptions>,
): Promise<Model | DatabaseModel>;
export async function fit(input: TableInput | DatabaseInput, given: object = {}): Promise<Model | DatabaseModel> {
  if (!isDatabaseInput(input)) {
    const options = optionsForOne<FitOptions>(given, FIT_RULES, DATABASE_FIT_RULES);
    return fitTable(toTable(input), options);
  }
  const options = optionsForSeveral<DatabaseFitOptions>(given, DATABASE_FIT_RULES, FIT_RULES);
  const { database, structure, schemas } = await relateInput(input, options);
  return new DatabaseModel(await fitRelated(database, structure, { ...trainingOptions(options), schemas }));
}

/** The options that are left once the tables have been described. */
export function trainingOptions(options: DatabaseFitOptions): FitOptions {
  return pickOptions(options, { ...TASK_RULES, ...TRAINING_RULES });
}
