import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { type OptionRules, pickOptions, TASK_RULES } from '../base/options.js';
import type { EvaluationSettings, Provenance } from '../evaluate/evaluation.js';
import type { Fold } from '../evaluate/privacy/fold-attacks.js';
import type { Evaluation } from '../evaluate/result.js';
import { Random } from '../math/random.js';
import { FIT_RULES, type FitOptions } from '../model/options.js';
import { OUTSIDE_GUARANTEE, refuseAuditIfPrivate } from '../model/private/options.js';
import { describeTable } from '../model/understand.js';
import { conditionsOf } from '../sampling/blocks.js';
import { SAMPLE_RULES, type SampleOptions } from '../sampling/sample.js';
import { takeApart } from '../schema/compound/compound.js';
import { kindOf } from '../schema/kinds/index.js';
import { parseSchema } from '../schema/schema.js';
import { Database, type DatabaseInput, isDatabaseInput } from '../table/database.js';
import { type TableInput, toTable } from '../table/rows.js';
import { Table } from '../table/table.js';
import { fitTable } from './fit-table.js';
import { type FurtherFits, startFurtherFits } from './further-fits.js';
import { planHoldouts, type Split } from './holdouts.js';
import { collect, type Model } from './model.js';
import { onceEach } from './notes.js';
import { type EitherOptions, optionsForOne, optionsForSeveral } from './related.js';
import {
  DATABASE_SYNTH_RULES,
  type DatabaseSynthesis,
  type DatabaseSynthOptions,
  synthRelated,
} from './synth-related.js';
import {
  type Consumer,
  FEWEST_EVALUATED,
  foldOptions,
  lookAhead,
  PLAIN_SAMPLE_NOTE,
  release,
  samplingSettingsOf,
} from './synth-steps.js';

export interface SynthOptions extends FitOptions, Omit<SampleOptions, 'audit' | 'real'> {
  /** Replaces rows that fail an audit against the real table. */
  readonly audit?: boolean;
  /** The column that the evaluation tries to predict. */
  readonly target?: string;
}

export interface Synthesis<Row = unknown> {
  readonly model: Model<Row>;
  readonly evaluation: Evaluation;
  /**
   * The evaluation established a leak, so neither the rows nor the model may be shared. It is never true under
   * `epsilon`, where letting the real rows decide what is released would void the guarantee.
   */
  readonly leaks: boolean;
}

const { real: _, ...SAMPLING_RULES } = SAMPLE_RULES;
const SYNTH_RULES: OptionRules<SynthOptions> = {
  ...FIT_RULES,
  ...SAMPLING_RULES,
  audit: z.boolean(),
  target: z.string(),
};

const MOST_EVALUATED = 100_000;

type EitherSynthOptions = EitherOptions<SynthOptions, DatabaseSynthOptions>;

/** Fits a model, samples from it and evaluates the result. Look at `leaks` before sharing either. */
export async function synth<Row = unknown>(
  real: TableInput<Row>,
  options?: SynthOptions,
): Promise<Synthesis<Row> & { synthetic: Table<Row> }>;
export async function synth(
  real: DatabaseInput,
  options?: DatabaseSynthOptions,
): Promise<DatabaseSynthesis & { synthetic: Database }>;
export async function synth(real: TableInput | DatabaseInput, options: EitherSynthOptions = {}) {
  let blocks: (Table | Database)[] = [];
  const synthesis = await synthInto(real, options, async (stream) => {
    blocks = await collect(stream);
  });
  const synthetic = isDatabaseInput(real) ? Database.concat(blocks as Database[]) : Table.concat(blocks as Table[]);
  return { ...synthesis, synthetic };
}

/** `synth` for any number of rows. `consume` gets them a block at a time, once it is known whether they leak. */
export async function synthInto<Row = unknown>(
  real: TableInput<Row>,
  options: SynthOptions,
  consume: Consumer<Table>,
): Promise<Synthesis>;
export async function synthInto(
  real: DatabaseInput,
  options: DatabaseSynthOptions,
  consume: Consumer<Database>,
): Promise<DatabaseSynthesis>;
export async function synthInto(
  real: TableInput | DatabaseInput,
  options: EitherSynthOptions,
  consume: Consumer<Table | Database>,
): Promise<Synthesis | DatabaseSynthesis>;
export async function synthInto(real: TableInput | DatabaseInput, given: object, consume: Consumer<never>) {
  if (isDatabaseInput(real)) {
    const options = optionsForSeveral<DatabaseSynthOptions>(given, DATABASE_SYNTH_RULES, SYNTH_RULES);
    return synthRelated(real, options, consume as Consumer<Database>);
  }
  return synthTable(
    real,
    optionsForOne<SynthOptions>(given, SYNTH_RULES, DATABASE_SYNTH_RULES),
    consume as Consumer<Table>,
  );
}

async function synthTable(real: TableInput, given: SynthOptions, consume: Consumer<Table>): Promise<Synthesis> {
  const input = toTable(real);
  const isPrivate = given.epsilon !== undefined;
  refuseAuditIfPrivate(isPrivate, given.audit);
  const onNote = onceEach(given.onNote);
  // Under a guarantee, nothing may be inferred from the rows, and one more row must not change which others are fitted.
  const described = isPrivate ? undefined : await describeTable(input, { ...given, onNote });
  const declared = () => parseSchema(given.publicSchema ?? {}, 'the public schema').compounds;
  const isPlain = checkColumns(described?.table ?? takeApart(input, declared()), given);
  const { training, holdout, folds } = described
    ? planHoldouts(described, new Random(given.seed ?? 0, 'holdout'))
    : { training: input, holdout: undefined, folds: [] };
  const options = { ...given, onNote, schema: described?.schema ?? given.schema };
  const fittedRows = folds.reduce((rows, fold) => rows + fold.training.rowCount, training.rowCount);
  const secondsFor = ({ rowCount }: Table) => options.maxSeconds && (options.maxSeconds * rowCount) / fittedRows;

  const optionsOfFolds = folds.map((fold, index) => ({
    ...options,
    ...foldOptions(options, index, folds.length),
    maxSeconds: secondsFor(fold.training),
    checkpoint: undefined,
  }));
  const jobs = folds.map((fold, i) => ({ table: fold.training, options: pickOptions(optionsOfFolds[i], FIT_RULES) }));
  await using further = startFurtherFits(jobs, options);
  const model = await fitTable(
    training,
    { ...pickOptions(options, FIT_RULES), maxSeconds: secondsFor(training), threads: further.threads },
    true,
  );
  if (model.schema.columns.every((column) => kindOf(column).replaced) && !model.contents.texts?.length) {
    throw new InputError(
      'table',
      'Every column holds identifiers, names or free text, so there is nothing to learn. Set kinds with `schema`.',
    );
  }
  const plain = await plainSampling(model, training, options);
  const rows = options.rows ?? (isPrivate ? model.contents.rows : input.rowCount);
  const enough = Math.min(training.rowCount, MOST_EVALUATED);
  // Rows drawn under conditions are meant to differ from the real table, and a handful would tell nothing.
  const judgesOutput = isPlain && rows >= Math.min(enough, FEWEST_EVALUATED);

  const judge = async (first: readonly Table[]) => {
    if (!judgesOutput) onNote(PLAIN_SAMPLE_NOTE);
    const quietly = { ...pickOptions(options, TASK_RULES), onNote: undefined };
    const synthetic = judgesOutput ? Table.concat(first) : await model.sample({ ...plain, ...quietly, rows: enough });
    // A private model's schema lacks the table's rules and people, which the evaluation has to find for itself.
    const { entity, drop } = model.schema;
    const schema = isPrivate ? { ...options.publicSchema, entity, drop, findRules: true } : model.schema;
    const settings = { ...quietly, seed: 0, target: options.target, schema };
    const { evaluateTables } = await import('../evaluate/evaluation.js');
    const attacks = await crossFit(folds, optionsOfFolds, further, settings);
    const provenance = { guarantee: guaranteeOf(model), attacks };
    return evaluateTables(training, synthetic, holdout, settings, provenance);
  };

  const stream = model
    .sampleBlocks({ ...pickOptions(options, SAMPLE_RULES), ...plain, audit: plain.audit, rows })
    [Symbol.asyncIterator]();
  try {
    const { first, blocks } = await lookAhead(stream, judgesOutput ? enough : 1, ({ rowCount }) => rowCount);
    if (isPrivate) {
      // The rows go out first, so that not even a failure of the evaluation can hold them back.
      await consume(blocks, { leaks: false });
      const evaluation = await judge(first);
      onNote(OUTSIDE_GUARANTEE);
      return { model, leaks: false, evaluation: { ...evaluation, notes: [OUTSIDE_GUARANTEE, ...evaluation.notes] } };
    }
    const evaluation = await judge(first);
    return { model, evaluation, leaks: await release(blocks, evaluation, consume, options) };
  } finally {
    await stream.return?.();
  }
}

/**
 * Refuses a misspelt column now, not after fitting. `table` has the parts of its compound cells as columns. Gives
 * whether the rows asked for are a plain, whole sample.
 */
function checkColumns(table: Table, { where, balance, target, shard }: SynthOptions): boolean {
  const conditioned = conditionsOf(where, table.names).map(({ column }) => column);
  const balanced = typeof balance === 'object' ? balance.column : balance;
  for (const name of [target, balanced, ...conditioned]) if (name !== undefined) table.column(name);
  return conditioned.length === 0 && balanced === undefined && !shard;
}

/** The options for drawing from a model as the user's rows are drawn, but without conditions. */
async function plainSampling(model: Model, training: Table, options: SynthOptions): Promise<SampleOptions> {
  return {
    ...pickOptions(options, TASK_RULES),
    settings: await samplingSettingsOf(model.contents.generator.name, options.settings),
    seed: options.seed,
    independent: options.independent,
    real: options.epsilon === undefined ? training : undefined,
    audit: options.audit ? training : undefined,
  };
}

/** A model that has learned from everyone leaves nobody to attack it with, so the attacks are made on one for each fold. */
async function crossFit(
  splits: readonly Split[],
  options: readonly SynthOptions[],
  fits: FurtherFits,
  { target, ...settings }: EvaluationSettings,
): Promise<Provenance['attacks']> {
  if (splits.length === 0) return undefined;
  const folds: Fold[] = [];
  for (const [index, { training, holdout }] of splits.entries()) {
    const model = await fits.model(index);
    const plain = await plainSampling(model, training, options[index]);
    const seedOf = (draw: number) => (plain.seed === undefined ? undefined : plain.seed + draw * splits.length);
    folds.push({ training, holdout, sample: (draw) => model.sample({ ...plain, seed: seedOf(draw) }) });
  }
  const { attackFolds } = await import('../evaluate/privacy/fold-attacks.js');
  const { notes = [], ...attacks } = await attackFolds(folds, settings);
  const method =
    'The model learned from every row. The privacy attacks were made on two more models with the same settings, each ' +
    'fitted on half of the people with the other half held out.';
  return { ...attacks, notes: [method, ...notes] };
}

function guaranteeOf({ contents: { ledger, schema } }: Model): Provenance['guarantee'] {
  return ledger && { epsilon: ledger.epsilon, delta: ledger.delta, entity: schema.entity };
}
