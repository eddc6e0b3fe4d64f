import { InputError } from '../base/errors.js';
import { checkOptions } from '../base/options.js';
import { reportProgress } from '../base/task.js';
import type { Domain } from '../encode/domain.js';
import { fitDomain } from '../encode/fit-domain.js';
import { trainingData } from '../encode/training.js';
import { DEFAULT_MODEL, generatorNamed } from '../generators/registry.js';
import { freshSeed, Random } from '../math/random.js';
import { openCheckpoints } from '../model/checkpoint.js';
import { FIT_RULES, type FitOptions, type SchemaOptions } from '../model/options.js';
import { checkPrivacyOptions, DEFAULT_DELTA } from '../model/private/options.js';
import { settingsFor } from '../model/settings.js';
import { withheldNotes } from '../model/withheld.js';
import { withRules } from '../rules/discover.js';
import { featureMap } from '../rules/feature-map.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { inferSchema } from '../schema/infer/infer-schema.js';
import { peopleOf } from '../schema/people/people.js';
import { type TableInput, toTable } from '../table/rows.js';
import type { Table } from '../table/table.js';
import { Model } from './model.js';

export const LEAST_ROWS = 20;
/** Numbers are clipped at the fifth person from each end, which leaves none among fewer. */
const LEAST_PEOPLE = 2 * COMMON_PEOPLE;

/** Learns a model of a table. */
export async function fit(input: TableInput, options: FitOptions = {}): Promise<Model> {
  const started = performance.now();
  checkOptions(options, FIT_RULES);
  checkPrivacyOptions(options);
  if (options.epsilon !== undefined) {
    const { Accountant } = await import('../privacy/accountant.js');
    const { fitPrivately } = await import('../model/private/fit.js');
    const accountant = new Accountant(options.epsilon, options.delta ?? DEFAULT_DELTA);
    return new Model(await fitPrivately(toTable(input), options, accountant));
  }
  const { model: name = DEFAULT_MODEL, effort = 'standard', keepRare = false } = options;
  const generator = await generatorNamed(name);
  const settings = settingsFor(generator, name, options.settings, options.preset);
  const table = toTable(input);
  const { schema, people, features } = await understand(table, options);

  if (schema.entity !== undefined && people.count < LEAST_PEOPLE && !keepRare) {
    throw new InputError(
      'table',
      `"${schema.entity}" tells only ${people.count} people apart, so nearly every value would be withheld; at least ` +
        `${LEAST_PEOPLE} are needed. If it does not name people, set "entity": null in a schema file.`,
    );
  }

  const given = { seed: options.seed ?? freshSeed(), checkpoints: undefined };
  const recipe = { name, effort, keepRare, settings, schema, features, seed: options.seed };
  const { seed, checkpoints } = options.checkpoint
    ? await openCheckpoints(options.checkpoint, recipe, given.seed, options)
    : given;
  const domains: Domain[] = [];
  for (const [index, feature] of features.entries()) {
    domains.push(fitDomain(feature, people, keepRare, new Random(seed, 'domain', index)));
    await reportProgress(options);
  }
  for (const note of withheldNotes(domains.map(({ data }) => data))) options.onNote?.(note);

  const learned = domains.filter((domain) => domain.varies);
  const random = new Random(seed, 'fit');
  const data = trainingData(
    features.filter((_, index) => domains[index].varies),
    learned,
    people,
    random,
  );
  const maxSeconds =
    options.maxSeconds && Math.max(options.maxSeconds - (performance.now() - started) / 1000, options.maxSeconds / 4);
  const context = { random, effort, maxSeconds, checkpoints, task: options };
  const fitted = learned.length > 0 ? await generator.fit(data, settings, context) : undefined;
  return new Model({
    schema,
    layout: table.layout,
    rows: table.rowCount,
    keepRare,
    domains: domains.map(({ data }) => data),
    generator: { name, version: generator.version, state: fitted?.state },
    curve: fitted?.curve ?? [],
  });
}

/** Works out a table's columns, rules and people, and the features that would be learned. */
export async function understand(table: Table, options: SchemaOptions) {
  if (table.rowCount < LEAST_ROWS) {
    throw new InputError('table', `The table has ${table.rowCount} rows, and at least ${LEAST_ROWS} are needed.`);
  }
  const schema = await withRules(table, await inferSchema(table, options), options);
  const people = peopleOf(table, schema);
  return { schema, people, features: (await featureMap(schema)).encode(table) };
}
