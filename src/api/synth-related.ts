import { z } from 'zod';
import { type OptionRules, pickOptions, TASK_RULES } from '../base/options.js';
import type { Provenance } from '../evaluate/evaluation.js';
import type { Evaluation } from '../evaluate/result.js';
import { DEFAULT_MODEL } from '../generators/registry.js';
import { Random } from '../math/random.js';
import type { RelatedContents } from '../related/contents.js';
import { fitRelated } from '../related/fit.js';
import { Database, type DatabaseInput } from '../table/database.js';
import {
  checkSampling,
  DATABASE_SAMPLE_RULES,
  DatabaseModel,
  type DatabaseSampleOptions,
  subjectConditions,
} from './database-model.js';
import { DATABASE_FIT_RULES, type DatabaseFitOptions, trainingOptions } from './fit.js';
import { planRelatedHoldouts } from './holdouts.js';
import { onceEach } from './notes.js';
import { relateInput } from './related.js';
import {
  type Consumer,
  FEWEST_EVALUATED,
  foldOptions,
  lookAhead,
  PLAIN_SAMPLE_NOTE,
  release,
  samplingSettingsOf,
} from './synth-steps.js';

export interface DatabaseSynthOptions extends DatabaseFitOptions, DatabaseSampleOptions {
  /** The column that the evaluation tries to predict, as `TABLE.COLUMN`. */
  readonly target?: string;
}

export interface DatabaseSynthesis {
  readonly model: DatabaseModel;
  readonly evaluation: Evaluation;
  /** The evaluation established a leak, so neither the tables nor the model may be shared. */
  readonly leaks: boolean;
}

export const DATABASE_SYNTH_RULES: OptionRules<DatabaseSynthOptions> = {
  ...DATABASE_FIT_RULES,
  ...DATABASE_SAMPLE_RULES,
  target: z.string(),
};

/** `synthInto` for related tables. */
export async function synthRelated(
  input: DatabaseInput,
  given: DatabaseSynthOptions,
  consume: Consumer<Database>,
): Promise<DatabaseSynthesis> {
  const options = { ...checkSampling(given), onNote: onceEach(given.onNote) };
  const { database, structure, schemas, complete, qualify } = await relateInput(input, options);
  const subjectsIn = ({ tables }: Database) => tables.get(structure.subject)?.rowCount ?? 0;
  // A misspelt column is refused now, not after fitting.
  const target = qualify(options.target);
  const conditions = subjectConditions(options.where, structure.subject, database.table(structure.subject).names);
  const isPlain = conditions.length === 0 && !options.shard;

  const { training, holdout, folds } = planRelatedHoldouts(
    database,
    structure,
    new Random(options.seed ?? 0, 'holdout'),
  );
  const fold = folds.at(0);
  const fitted = subjectsIn(training) + (fold ? subjectsIn(fold.training) : 0);
  const fitOn = async (tables: Database, own: DatabaseFitOptions) => {
    const maxSeconds = options.maxSeconds && (options.maxSeconds * subjectsIn(tables)) / fitted;
    return fitRelated(tables, structure, { ...trainingOptions(own), maxSeconds, schemas });
  };
  const model = new DatabaseModel(sizedLike(await fitOn(training, options), database));
  const plain = {
    seed: options.seed,
    independent: options.independent,
    settings: await samplingSettingsOf(options.model ?? DEFAULT_MODEL, options.settings),
  };

  const { evaluateRelated, attackRelatedFolds } = await import('../evaluate/related/evaluation.js');
  const quietly = { ...pickOptions(options, TASK_RULES), onNote: undefined };
  const settings = { ...quietly, seed: 0, schemas };
  const attack = async (): Promise<Provenance['attacks']> => {
    if (!fold) return undefined;
    const own = foldOptions(options, 0, 1);
    const other = new DatabaseModel(await fitOn(fold.training, { ...options, ...own, checkpoint: undefined }));
    const synthetic = complete(await other.sample({ ...plain, ...own }));
    const attacks = await attackRelatedFolds([{ ...fold, synthetic }], structure, settings);
    const method =
      'The model learned from every subject. The privacy attacks were made on one more model with the same settings, ' +
      'fitted on half of the subjects with the other half held out.';
    return attacks && { ...attacks, notes: [method, ...(attacks.notes ?? [])] };
  };

  const real = subjectsIn(database);
  const rows = options.rows ?? (options.scale ?? 1) * real;
  const judgesOutput = isPlain && rows >= Math.min(real, FEWEST_EVALUATED);
  const sampling = { ...pickOptions(options, DATABASE_SAMPLE_RULES), ...plain };
  const stream = model.sampleBlocks(sampling)[Symbol.asyncIterator]();
  try {
    const { first, blocks } = await lookAhead(stream, judgesOutput ? real : 1, (part) => subjectsIn(complete(part)));
    if (!judgesOutput) options.onNote(PLAIN_SAMPLE_NOTE);
    const synthetic = judgesOutput ? Database.concat(first) : await model.sample({ ...quietly, ...plain });
    const provenance = { attacks: await attack() };
    const evaluation = await evaluateRelated(
      training,
      complete(synthetic),
      holdout,
      structure,
      { ...settings, target },
      provenance,
    );
    return { model, evaluation, leaks: await release(blocks, evaluation, consume, options) };
  } finally {
    await stream.return?.();
  }
}

/** A model that has not seen the held-out subjects is still to give tables of the real size. */
function sizedLike(contents: RelatedContents, real: Database): RelatedContents {
  const tables = contents.tables.map((plan) => {
    // A table of series is not among the real ones.
    const rows = real.tables.get(plan.name)?.rowCount ?? plan.rows;
    const grown = (count: number) => Math.round((count * rows) / (plan.rows || 1));
    return { ...plan, rows, ownerless: [grown(plan.ownerless[0]), grown(plan.ownerless[1])] as [number, number] };
  });
  return { ...contents, tables };
}
