import { InputError } from '../base/errors.js';
import { reportProgress } from '../base/task.js';
import type { Domain } from '../encode/domain.js';
import { trainingData } from '../encode/training.js';
import type { Generator } from '../generators/generator.js';
import { DEFAULT_MODEL, generatorNamed } from '../generators/registry.js';
import { freshSeed, Random } from '../math/random.js';
import type { Accountant } from '../privacy/accountant.js';
import { withoutColumns } from '../schema/drop.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { describeKeys } from '../schema/people/choose-people.js';
import { keysOf } from '../schema/people/people.js';
import type { Table } from '../table/table.js';
import { openCheckpoints } from './checkpoint.js';
import type { ModelContents } from './contents.js';
import type { FitOptions } from './options.js';
import { checkPrivacyOptions, DEFAULT_DELTA } from './private/options.js';
import { settingsFor } from './settings.js';
import { understand } from './understand.js';
import { withheldNotes } from './withheld.js';

/** Numbers are clipped at the fifth person from each end, which leaves none among fewer. */
const LEAST_PEOPLE = 2 * COMMON_PEOPLE;

/** What fitting finds, with a guarantee or without. */
interface Parts extends Pick<ModelContents, 'schema' | 'layout' | 'rows' | 'ledger'> {
  readonly domains: readonly Domain[];
  readonly state: unknown;
  readonly curve?: ModelContents['curve'];
}

/** Learns a table, and puts together what its model holds. An audit of the guarantee brings its own `accountant`. */
export async function fitContents(table: Table, options: FitOptions, accountant?: Accountant): Promise<ModelContents> {
  checkPrivacyOptions(options);
  const { model: name = DEFAULT_MODEL, keepRare = false, epsilon } = options;
  const generator = await generatorNamed(name);
  const parts = await (epsilon === undefined
    ? fitPlainly(table, generator, options)
    : fitWithGuarantee(table, epsilon, options, accountant));
  const { schema, layout, rows, domains, state, curve = [], ledger } = parts;
  return {
    schema,
    layout,
    rows,
    keepRare,
    domains: domains.map(({ data }) => data),
    generator: { name, version: generator.version, state },
    curve,
    ...(ledger && { ledger }),
  };
}

async function fitWithGuarantee(
  table: Table,
  epsilon: number,
  options: FitOptions,
  given?: Accountant,
): Promise<Parts> {
  const { Accountant } = await import('../privacy/accountant.js');
  const { fitPrivately } = await import('./private/fit.js');
  return fitPrivately(table, options, given ?? new Accountant(epsilon, options.delta ?? DEFAULT_DELTA));
}

async function fitPlainly(table: Table, generator: Generator, options: FitOptions): Promise<Parts> {
  const started = performance.now();
  const { model: name = DEFAULT_MODEL, effort = 'standard', keepRare = false } = options;
  const settings = settingsFor(generator, name, options.settings, options.preset);
  const { schema, people, features, domainOf } = await understand(table, options);
  const [key] = keysOf(schema);
  if (key && people.count < LEAST_PEOPLE && !keepRare) {
    throw new InputError(
      'table',
      `${describeKeys({ people: [key] })} tells only ${people.count} people apart, so nearly every value would be ` +
        `withheld; at least ${LEAST_PEOPLE} are needed. If it does not name people, set "entity": null in a schema file.`,
    );
  }

  const given = { seed: options.seed ?? freshSeed(), checkpoints: undefined };
  const recipe = { name, effort, keepRare, settings, schema, features, seed: options.seed };
  const { seed, checkpoints } = options.checkpoint
    ? await openCheckpoints(options.checkpoint, recipe, given.seed, options)
    : given;
  const domains: Domain[] = [];
  for (const index of features.keys()) {
    domains.push(domainOf(index, seed));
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
  const { layout } = withoutColumns(table, schema.drop);
  return { schema, layout, rows: table.rowCount, domains, state: fitted?.state, curve: fitted?.curve };
}
