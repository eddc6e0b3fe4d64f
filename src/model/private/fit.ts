import { InputError } from '../../base/errors.js';
import { privateDomains } from '../../encode/private/domain.js';
import { contributorsOf } from '../../encode/private/people.js';
import { withPublicRules } from '../../encode/private/rules.js';
import { privateSchema } from '../../encode/private/schema.js';
import { trainingData } from '../../encode/training.js';
import { binned } from '../../generators/binned/index.js';
import { fitBinnedPrivately } from '../../generators/binned/private-fit.js';
import type { Settings } from '../../generators/binned/settings.js';
import { DEFAULT_MODEL } from '../../generators/registry.js';
import { indices } from '../../math/arrays.js';
import type { Accountant } from '../../privacy/accountant.js';
import { featureMap } from '../../rules/feature-map.js';
import { fieldsOf } from '../../rules/fields.js';
import { takeFeature } from '../../schema/feature.js';
import { digestOf } from '../../schema/public-facts.js';
import { parseSchema, type SchemaInput, schemaShape } from '../../schema/schema.js';
import { Table } from '../../table/table.js';
import type { ModelContents } from '../contents.js';
import type { FitOptions } from '../options.js';
import { settingsFor } from '../settings.js';
import { privacyNotes, takenAsPublic } from './notes.js';
import { FROM_PLAIN_MODEL } from './options.js';

const COUNT_SHARE = 0.01;
/** Below this many deviations of the noise on their number, people leave nothing but noise to learn from. */
const LEAST_DEVIATIONS = 4;
const LEAST_PEOPLE = 20;

/**
 * Fits the default model so that all of its contents are differentially private. Real cells reach them only through
 * the accountant: every other step works on what is public, or on what the accountant has released.
 */
export async function fitPrivately(table: Table, options: FitOptions, accountant: Accountant): Promise<ModelContents> {
  const settings = settingsFor(binned, DEFAULT_MODEL, options.settings, options.preset) as Settings;
  const given = publicSchemaFor(table, options);
  const contributors = contributorsOf(table, given.entity ?? undefined, accountant.random);
  const people = countPeople(contributors.count, accountant);
  const survey = { accountant, people, task: options };

  const oneEach = indices(contributors.count).map(contributors.rowOf);
  const described = withPublicRules(await privateSchema(table.take(oneEach), given, survey));
  const map = await featureMap(described);
  const features = map.encode(table);
  const noRows = described.columns.map(({ name, storage }) => ({ name, storage, entries: [], codes: indices(0) }));
  const domains = await privateDomains(
    features.map((feature) => takeFeature(feature, oneEach)),
    map.encode(new Table(noRows)),
    await fieldsOf(described),
    survey,
  );

  const learned = domains.filter((domain) => domain.varies);
  const data = trainingData(
    features.filter((_, index) => domains[index].varies),
    learned,
    { ids: Int32Array.from(indices(table.rowCount)), count: table.rowCount },
    accountant.random,
  );
  const context = { ...survey, contributors, effort: options.effort ?? 'standard' };
  const state = learned.length > 0 ? await fitBinnedPrivately(data, settings, context) : undefined;

  const columns = described.columns.map(({ categories: _a, range: _b, pointMasses: _c, ...column }) => column);
  const { delimiter, tsv, headerless } = table.layout;
  const contents: ModelContents = {
    schema: schemaShape.parse({ ...described, columns }),
    // The rest of a layout, such as its encoding and its quoting, can turn on a single cell.
    layout: { delimiter, tsv, headerless },
    rows: people,
    keepRare: false,
    domains: domains.map(({ data }) => data),
    generator: { name: DEFAULT_MODEL, version: binned.version, state },
    curve: [],
    ledger: accountant.ledger(takenAsPublic(table, options.publicSchema)),
  };
  for (const note of privacyNotes(contents)) options.onNote?.(note);
  return contents;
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
  return { ...schema, entity: entity ?? schema.entity };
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
