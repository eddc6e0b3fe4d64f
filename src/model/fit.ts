import { InputError } from '../base/errors.js';
import { reportProgress } from '../base/task.js';
import type { Domain } from '../encode/domain.js';
import { trainingData } from '../encode/training.js';
import type { Generator } from '../generators/generator.js';
import { DEFAULT_MODEL, generatorNamed } from '../generators/registry.js';
import { freshSeed, Random } from '../math/random.js';
import type { Accountant } from '../privacy/accountant.js';
import { withoutColumns } from '../schema/drop.js';
import { isLearnedText } from '../schema/kinds/text.js';
import { describeKeys } from '../schema/people/choose-people.js';
import { keysOf } from '../schema/people/people.js';
import type { Table } from '../table/table.js';
import { openCheckpoints } from './checkpoint.js';
import type { ModelContents } from './contents.js';
import { languageModelFor } from './language-model.js';
import type { FitOptions } from './options.js';
import { checkPrivacyOptions, DEFAULT_DELTA } from './private/options.js';
import { settingsFor } from './settings.js';
import { LEAST_PEOPLE, type Understood, understand } from './understand.js';
import { withheldNotes } from './withheld.js';

/** A table that is understood, and a model of it whose generator has yet to learn. */
export interface Prepared {
  readonly understood: Understood;
  readonly contents: ModelContents;
  /** The one that was given, or that a checkpoint holds, or else a fresh one. */
  readonly seed: number;
  /** The same contents with what the generator learns. */
  train(maxSeconds: number | undefined): Promise<ModelContents>;
}

/** What fitting finds, with a guarantee or without. */
interface Parts extends Pick<ModelContents, 'schema' | 'layout' | 'rows' | 'ledger'> {
  readonly domains: readonly Domain[];
  readonly state?: unknown;
  readonly curve?: ModelContents['curve'];
}

/** Learns a table's single rows, and puts together what its model holds. An audit of the guarantee brings its own `accountant`. */
export async function fitContents(table: Table, options: FitOptions, accountant?: Accountant): Promise<ModelContents> {
  if (options.epsilon === undefined) {
    const secondsLeft = countdown(options.maxSeconds);
    return (await prepareFit(table, options)).train(secondsLeft());
  }
  checkPrivacyOptions(options);
  const generator = await generatorNamed(options.model ?? DEFAULT_MODEL);
  const { Accountant } = await import('../privacy/accountant.js');
  const { fitPrivately } = await import('./private/fit.js');
  const budget = accountant ?? new Accountant(options.epsilon, options.delta ?? DEFAULT_DELTA);
  return contentsOf(await fitPrivately(table, options, budget), generator, options);
}

/** Gives the time that is left for training, which is a quarter at least however long understanding took. */
export function countdown(maxSeconds: number | undefined): () => number | undefined {
  const started = performance.now();
  return () => maxSeconds && Math.max(maxSeconds - (performance.now() - started) / 1000, maxSeconds / 4);
}

/** All of a fit without a guarantee that comes before training. */
export async function prepareFit(table: Table, options: FitOptions): Promise<Prepared> {
  checkPrivacyOptions(options);
  const { model: name = DEFAULT_MODEL, effort = 'standard', keepRare = false } = options;
  const generator = await generatorNamed(name);
  const settings = settingsFor(generator, name, options.settings, options.preset);
  const languageModel = await languageModelFor(generator, name, options.languageModel);
  const understood = await understand(table, options);
  const { schema, people, features, domainOf } = understood;
  if (options.languageModel !== undefined && !languageModel && !schema.columns.some(isLearnedText)) {
    options.onNote?.(`${name} does not use \`languageModel\`, which is for \`model: 'great'\` and \`learnText\`.`);
  }
  const [key] = keysOf(schema);
  if (key && people.count < LEAST_PEOPLE && !keepRare) {
    throw new InputError(
      'table',
      `${describeKeys({ people: [key] })} tells only ${people.count} people apart, so nearly every value would be ` +
        `withheld; at least ${LEAST_PEOPLE} are needed. If it does not name people, set "entity": null in a schema file.`,
    );
  }

  const given = { seed: options.seed ?? freshSeed(), checkpoints: undefined };
  const recipe = {
    name,
    effort,
    keepRare,
    settings,
    schema,
    features,
    seed: options.seed,
    folder: options.languageModel,
  };
  const { seed, checkpoints } = options.checkpoint
    ? await openCheckpoints(options.checkpoint, recipe, given.seed, options)
    : given;
  const domains: Domain[] = [];
  for (const index of features.keys()) {
    domains.push(domainOf(index, seed));
    await reportProgress(options);
  }
  for (const note of withheldNotes(domains.map(({ data }) => data))) options.onNote?.(note);

  const parts = { schema, layout: withoutColumns(table, schema.drop).layout, rows: table.rowCount, domains };
  const train = async (maxSeconds: number | undefined) => {
    const learned = domains.filter((domain) => domain.varies);
    const random = new Random(seed, 'fit');
    const data = trainingData(
      features.filter((_, index) => domains[index].varies),
      learned,
      people,
      random,
    );
    const context = { random, effort, maxSeconds, checkpoints, languageModel, task: options };
    const fitted = learned.length > 0 ? await generator.fit(data, settings, context) : undefined;
    return contentsOf({ ...parts, state: fitted?.state, curve: fitted?.curve }, generator, options);
  };
  return { understood, contents: contentsOf(parts, generator, options), seed, train };
}

function contentsOf(parts: Parts, { version }: Generator, options: FitOptions): ModelContents {
  const { schema, layout, rows, domains, state, curve = [], ledger } = parts;
  const { model: name = DEFAULT_MODEL, keepRare = false } = options;
  return {
    schema,
    layout,
    rows,
    keepRare,
    domains: domains.map(({ data }) => data),
    generator: { name, version, state },
    curve,
    ...(ledger && { ledger }),
  };
}
