import { InputError } from '../../base/errors.js';
import type { Domain } from '../../encode/domain.js';
import { privateDomains } from '../../encode/private/domain.js';
import { contributorsOf } from '../../encode/private/people.js';
import { privateSchema, withPublicRules } from '../../encode/private/schema.js';
import { trainingData } from '../../encode/training.js';
import { DEFAULT_MODEL, generatorNamed } from '../../generators/registry.js';
import { indices } from '../../math/arrays.js';
import type { Accountant } from '../../privacy/accountant.js';
import type { Ledger } from '../../privacy/ledger.js';
import { guaranteeOf } from '../../privacy/ledger.js';
import { featureMap } from '../../rules/feature-map.js';
import { fieldsOf } from '../../rules/fields.js';
import { holdersOf, takeApart } from '../../schema/compound/compound.js';
import { droppedColumns, withoutColumns } from '../../schema/drop.js';
import { takeFeature } from '../../schema/feature.js';
import { nameSays } from '../../schema/name-hints.js';
import { digestOf } from '../../schema/public-facts.js';
import { parseSchema, type SchemaInput, schemaShape } from '../../schema/schema.js';
import { rowIndependent } from '../../table/row-independent.js';
import { Table } from '../../table/table.js';
import type { ModelContents } from '../contents.js';
import type { FitOptions } from '../options.js';
import { settingsFor } from '../settings.js';
import { FROM_PLAIN_MODEL } from './options.js';

const COUNT_SHARE = 0.01;
/** Below this many deviations of the noise on their number, people leave nothing but noise to learn from. */
const LEAST_DEVIATIONS = 4;
const LEAST_PEOPLE = 20;

/** What a private fit finds. All of it is covered by the ledger's guarantee. */
export interface PrivateParts extends Pick<ModelContents, 'schema' | 'layout'> {
  /** The noisy number of people. */
  readonly rows: number;
  readonly domains: readonly Domain[];
  /** The generator's. Absent where no feature varies. */
  readonly state: unknown;
  readonly ledger: Ledger;
}

/**
 * Fits every part of a model with differential privacy. Real cells reach the parts only through the accountant: every
 * other step works on what is public, or on what the accountant has released.
 */
export async function fitPrivately(input: Table, options: FitOptions, accountant: Accountant): Promise<PrivateParts> {
  const { model: name = DEFAULT_MODEL, effort = 'standard' } = options;
  const generator = await generatorNamed(name);
  if (!generator.fitPrivately) {
    throw new InputError(
      'option',
      `${name} cannot be trained with \`epsilon\`. Leave out \`model\` to use ${DEFAULT_MODEL}.`,
    );
  }
  const settings = settingsFor(generator, name, options.settings, options.preset);
  const given = publicSchemaFor(input, options);
  const listed = given.columns?.map(({ name }) => name).filter((name) => holdersOf(name, given.compounds).length === 0);
  const whole = takeApart(rowIndependent(input, listed), given.compounds);
  const drop = droppedColumns(whole, given, options.drop);
  const table = withoutColumns(whole, drop);
  const contributors = contributorsOf(whole, given.entity ?? undefined, accountant.random);
  const people = countPeople(contributors.count, accountant);
  const privacy = { accountant, people, task: options };

  const oneEach = indices(contributors.count).map(contributors.rowOf);
  const known = {
    ...given,
    columns: given.columns?.filter(({ name }) => !drop.includes(name)),
    entity: given.entity && drop.includes(given.entity) ? null : given.entity,
    drop: undefined,
  };
  const described = withPublicRules(await privateSchema(table.take(oneEach), known, privacy));
  const map = await featureMap(described);
  const features = map.encode(table);
  const noRows = described.columns.map(({ name, storage }) => ({ name, storage, entries: [], codes: indices(0) }));
  const domains = await privateDomains(
    features.map((feature) => takeFeature(feature, oneEach)),
    map.encode(new Table(noRows)),
    await fieldsOf(described),
    privacy,
  );

  const learned = domains.filter((domain) => domain.varies);
  const data = trainingData(
    features.filter((_, index) => domains[index].varies),
    learned,
    { ids: Int32Array.from(indices(table.rowCount)), count: table.rowCount },
    accountant.random,
  );
  const context = { ...privacy, contributors, effort };
  const state = learned.length > 0 ? await generator.fitPrivately(data, settings, context) : undefined;

  const columns = described.columns.map(({ categories: _a, range: _b, pointMasses: _c, ...column }) => column);
  const parts: PrivateParts = {
    schema: schemaShape.parse({
      ...described,
      columns,
      ...(drop.length > 0 && { drop, entity: given.entity ?? undefined }),
    }),
    layout: table.layout,
    rows: people,
    domains,
    state,
    ledger: accountant.ledger(takenAsPublic(table, options.publicSchema)),
  };
  for (const note of privacyNotes(parts)) options.onNote?.(note);
  return parts;
}

function publicSchemaFor(table: Table, { publicSchema = {}, entity }: FitOptions): SchemaInput {
  const schema = parseSchema(publicSchema, 'the public schema');
  const remedy = 'Write one by hand, make one with inspect from a table that is public, or leave it out.';
  if (schema.source === FROM_PLAIN_MODEL) {
    throw new InputError(
      'schema',
      `The public schema came out of a model that was fitted without \`epsilon\`. ${remedy}`,
    );
  }
  if (schema.source !== undefined && schema.source === digestOf(table)) {
    throw new InputError(
      'schema',
      'The public schema was inferred from this very table, so it is not public: its categories, ranges and formats ' +
        `would tell about the rows without any noise. ${remedy}`,
    );
  }
  // The guarantee is for one kind of people, whom the user names. Keys that another table showed do not carry over.
  return { ...schema, people: undefined, entity: entity ?? schema.entity };
}

/** The refusal goes by the noisy number, so that it does not tell the exact one. */
function countPeople(count: number, accountant: Accountant): number {
  const counter = accountant.counts('number of people', COUNT_SHARE, 1);
  const [people] = counter.release({ codes: new Uint8Array(count), size: 1 });
  const least = Math.max(LEAST_PEOPLE, Math.ceil(LEAST_DEVIATIONS * counter.deviation));
  if (people >= least) return people;
  throw new InputError(
    'schema',
    `The table has too few people for this epsilon: noise would drown anything under about ${least.toLocaleString('en')}. ` +
      'Use a larger table or a larger `epsilon`.',
  );
}

/** A column is said to be lost once this share of its cells has no value that can be released. */
const LOST_SHARE = 0.2;

function takenAsPublic({ layout }: Table, publicSchema: SchemaInput | undefined): string[] {
  return [
    'the names and order of the columns',
    ...(layout.delimiter === undefined ? [] : ['the delimiter']),
    ...(publicSchema ? ['everything in the public schema'] : []),
  ];
}

/** Tells the user what a private model guarantees, and what that has cost. It reads nothing but the model. */
function privacyNotes({ ledger, schema, domains, rows }: PrivateParts): string[] {
  const lost = domains.filter(({ data }) => data.withheld >= LOST_SHARE).map(({ data }) => `"${data.name}"`);
  const subject = schema.columns.find(({ name }) => nameSays(name, 'subjectId'));
  return [
    `${guaranteeOf(ledger, schema.entity)} Taken as public: ${ledger.takenAsPublic.join('; ')}.`,
    lost.length > 0 &&
      `At this epsilon too few people share the values of ${lost.join(', ')} for all of them to be found, so many ` +
        'are made up or left out. Give "kind" and "categories" or "range" in a `publicSchema`.',
    schema.entity === undefined &&
      subject !== undefined &&
      `If several rows can have the same "${subject.name}", pass it as \`entity\` to protect people rather than rows.`,
    schema.entity !== undefined &&
      'Each person counts once, by one of their rows drawn at random, so the model has about one row for each.',
    ledger.delta * rows >= 1 &&
      `A delta of ${ledger.delta} is not below one over the number of people. Choose a smaller \`delta\`.`,
  ].filter((note) => note !== false);
}
