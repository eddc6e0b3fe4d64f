import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkedLater, checkOptions, type OptionRules, pickOptions, TASK_RULES } from '../base/options.js';
import type { TaskOptions } from '../base/task.js';
import { METRICS, type MetricKey } from '../evaluate/catalogue.js';
import { featureIndex } from '../evaluate/learning/target.js';
import { peopleToSplit } from '../evaluate/privacy/repeats.js';
import { type Comparison, type Entrant, type Failure, parseRankKey, type RankKey, rank } from '../evaluate/ranking.js';
import { Reader } from '../evaluate/reader.js';
import { generatorNamed, type ModelName } from '../generators/registry.js';
import { freshSeed, Random } from '../math/random.js';
import { languageModelFor } from '../model/language-model.js';
import { FIT_RULES, type FitOptions, SCHEMA_RULES, type SchemaOptions } from '../model/options.js';
import { settingsFor } from '../model/settings.js';
import { LEAST_ROWS } from '../model/understand.js';
import { takeApart } from '../schema/compound/compound.js';
import { splitByPerson } from '../schema/people/people.js';
import type { Schema } from '../schema/schema.js';
import { isDatabaseInput } from '../table/database.js';
import { type TableInput, toTable } from '../table/rows.js';
import type { Table } from '../table/table.js';
import { evaluate } from './evaluate.js';
import { fitTable } from './fit-table.js';
import type { Model } from './model.js';
import { onceEach } from './notes.js';

export interface CompareOptions
  extends SchemaOptions,
    Pick<FitOptions, 'effort' | 'maxSeconds' | 'languageModel' | 'seed'> {
  /** Models to fit, each by name or with its settings. */
  readonly models?: readonly (ModelName | ModelChoice)[];
  /** Finished synthetic tables, by name. */
  readonly tables?: Readonly<Record<string, TableInput>>;
  /** Real rows that no candidate saw. Without it, models are fitted on four fifths of the real table. */
  readonly holdout?: TableInput;
  readonly target?: string;
  readonly groupBy?: string;
  /** How many times to fit, sample and evaluate each candidate, with other seeds on the same split. */
  readonly repeats?: number;
  readonly rankBy?: RankKey;
}

export interface ModelChoice extends Pick<FitOptions, 'preset' | 'settings' | 'effort'> {
  readonly model: ModelName;
  /** Defaults to the model's name and settings. */
  readonly name?: string;
}

export interface CompareResult {
  readonly comparison: Comparison;
  /** The fitted models by name, best first, each from its first run. Those that leak are left out. */
  readonly models: ReadonlyMap<string, Model>;
}

interface Split {
  readonly real: Table;
  readonly holdout?: Table;
  /** From the whole table: in a part of the rows, counted ids look like amounts. */
  readonly schema: Schema;
  readonly notes: readonly string[];
}

interface Contender {
  readonly name: string;
  make(real: Table, options: FitOptions): Promise<{ table: TableInput; seconds: number | null; model?: Model }>;
}

const COMPARE_RULES: OptionRules<CompareOptions> = {
  ...SCHEMA_RULES,
  effort: FIT_RULES.effort,
  maxSeconds: FIT_RULES.maxSeconds,
  languageModel: FIT_RULES.languageModel,
  seed: FIT_RULES.seed,
  models: z.array(checkedLater),
  tables: checkedLater,
  holdout: checkedLater,
  target: z.string(),
  groupBy: z.string(),
  repeats: z.int().min(1).max(100),
  rankBy: z.string(),
};
const CHOICE_RULES: OptionRules<ModelChoice> = {
  model: FIT_RULES.model,
  name: z.string(),
  preset: FIT_RULES.preset,
  settings: FIT_RULES.settings,
  effort: FIT_RULES.effort,
};

const HELD_OUT = { share: 0.2, most: 20_000 };

/** Evaluates several models or synthetic tables against the same rows, and ranks them. One that fails is listed as such. */
export async function compare(input: TableInput, options: CompareOptions): Promise<CompareResult> {
  if ((options as FitOptions).epsilon !== undefined) {
    throw new InputError(
      'option',
      'A comparison cannot take `epsilon`: it fits the same people several times and picks a winner on the real rows, ' +
        'so no model would have that guarantee. Compare on public data, then fit once.',
    );
  }
  if (isDatabaseInput(input)) {
    throw new InputError(
      'table',
      'A comparison takes one table. Choose one with `table`, or evaluate each set of related tables in turn.',
    );
  }
  checkOptions(options, COMPARE_RULES);
  const { repeats = 1, seed = freshSeed(), target, groupBy } = options;
  const rankBy = parseRankKey(options.rankBy ?? 'overall');
  checkRankable(rankBy, options);
  const contenders = await contendersOf(options);
  const onNote = onceEach(options.onNote);
  const { real, holdout, schema, notes } = await split(
    toTable(input),
    { ...options, onNote },
    new Random(seed, 'split'),
  );

  const entrants: Entrant[] = [];
  const failures: Failure[] = [];
  const models = new Map<string, Model>();
  for (const { name, make } of contenders) {
    const runs: Entrant['runs'][number][] = [];
    try {
      for (let run = 0; run < repeats; run++) {
        const label = repeats > 1 ? `${name}, run ${run + 1}` : name;
        const task: TaskOptions = {
          signal: options.signal,
          threads: options.threads,
          device: options.device,
          onNote,
          onProgress: (progress) => options.onProgress?.({ ...progress, stage: `${label}: ${progress.stage}` }),
        };
        const { table, seconds, model } = await make(real, {
          ...pickOptions(options, FIT_RULES),
          schema,
          ...task,
          seed: seed + run,
        });
        const evaluation = await evaluate(real, table, {
          ...task,
          schema,
          holdout,
          target,
          groupBy,
          seed: (options.seed ?? 0) + run,
        });
        runs.push({ evaluation, seconds });
        if (model && run === 0) models.set(name, model);
      }
    } catch (error) {
      options.signal?.throwIfAborted();
      const cause = error instanceof Error ? error.message : String(error);
      failures.push({
        name,
        error: runs.length > 0 ? `In run ${runs.length + 1}, so earlier runs alone count: ${cause}` : cause,
      });
      onNote(`${name} failed: ${cause}`);
    }
    if (runs.length > 0) entrants.push({ name, runs });
  }

  const ranking = rank(entrants, rankBy);
  const place = (name: string) => ranking.candidates.findIndex((candidate) => candidate.name === name);
  const shared = new Set([...notes, ...entrants.flatMap(({ runs }) => runs[0].evaluation.notes)]);
  return {
    comparison: { rankBy, repeats, ...ranking, failures, notes: [...shared] },
    models: new Map(
      [...models].filter(([name]) => !ranking.candidates[place(name)].leaks).sort(([a], [b]) => place(a) - place(b)),
    ),
  };
}

function checkRankable(rankBy: RankKey, { models = [], target }: CompareOptions): void {
  if (rankBy === 'time' && models.length === 0)
    throw new InputError('option', 'Finished tables have no time to rank by.');
  const aspect = rankBy in METRICS ? METRICS[rankBy as MetricKey].aspect : rankBy;
  if (aspect === 'utility' && target === undefined)
    throw new InputError('option', `Ranking by ${rankBy} needs \`target\`.`);
}

/** Checks every model's settings first, so that a typing mistake does not wait behind an hour of training. */
async function contendersOf({
  models = [],
  tables = {},
  holdout,
  languageModel,
}: CompareOptions): Promise<Contender[]> {
  const finished = Object.entries(tables).map(([name, table]) => ({
    name,
    make: async () => ({ table, seconds: null }),
  }));
  if (models.length > 0 && finished.length > 0 && !holdout) {
    throw new InputError(
      'option',
      'Models and finished tables can only be compared on rows that none of them saw: give `holdout`.',
    );
  }
  const fitted = await Promise.all(
    models.map((each) => modelContender(typeof each === 'string' ? { model: each } : each, languageModel)),
  );
  const names = [...fitted, ...finished].map(({ name }) => name);
  if (names.length === 0)
    throw new InputError('option', 'There is nothing to compare. Give `models`, or synthetic tables.');
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice !== undefined)
    throw new InputError('option', `"${twice}" is listed twice. To run it again, use \`repeats\`.`);
  return [...fitted, ...finished];
}

async function modelContender(choice: ModelChoice, languageModel?: string): Promise<Contender> {
  checkOptions(choice, CHOICE_RULES);
  const { name, model, preset, effort, settings } = choice;
  const generator = await generatorNamed(model);
  settingsFor(generator, model, settings, preset);
  await languageModelFor(generator, model, languageModel);
  const pairs = Object.entries({ preset, effort, ...settings }).filter(([, value]) => value !== undefined);
  return {
    name:
      name ??
      [
        model,
        ...pairs.map(([key, value]) => `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`),
      ].join(':'),
    async make(real, options) {
      const started = performance.now();
      const fitted = await fitTable(
        real,
        { ...options, model, preset, settings, effort: effort ?? options.effort },
        true,
      );
      const table = await fitted.sample({
        ...pickOptions(options, TASK_RULES),
        seed: options.seed,
        real: generator.needsRealRows ? real : undefined,
      });
      return { table, model: fitted, seconds: (performance.now() - started) / 1000 };
    },
  };
}

/** Also refuses what would make every evaluation fail. */
async function split(table: Table, options: CompareOptions, random: Random): Promise<Split> {
  const reader = await Reader.learn(table, options);
  if (options.target !== undefined) featureIndex(reader.real.side, options.target, '`target`');
  if (options.groupBy !== undefined) featureIndex(reader.real.side, options.groupBy, '`groupBy`');
  const { schema } = reader;
  if (options.holdout) {
    const holdout = toTable(options.holdout);
    reader.read(holdout, 'holdout');
    return { real: table, holdout, schema, notes: [] };
  }
  if (!options.models?.length) return { real: table, schema, notes: [] };

  const size = Math.min(HELD_OUT.most, Math.round(HELD_OUT.share * table.rowCount));
  const { kept, heldOut } = splitByPerson(peopleToSplit(takeApart(table, schema.compounds), schema), size, random);
  if (kept.length < LEAST_ROWS || heldOut.length === 0) {
    throw new InputError(
      'option',
      `Too few of the table's ${table.rowCount} rows are left to fit on once a fifth of its people are held out. At least ${LEAST_ROWS} are needed.`,
    );
  }
  const [fitted, held] = [kept, heldOut].map(({ length }) => length.toLocaleString('en'));
  return {
    real: table.take(kept),
    holdout: table.take(heldOut),
    schema,
    notes: [`Every model was fitted on the same ${fitted} rows; the other ${held} were held out.`],
  };
}
