import { InputError } from '../base/errors.js';
import type { Domain } from '../encode/domain.js';
import { fitDomain } from '../encode/fit-domain.js';
import { Random } from '../math/random.js';
import { withRules } from '../rules/discover.js';
import { featureMap } from '../rules/feature-map.js';
import { inferWithParts } from '../schema/compound/infer-compounds.js';
import { COMMON_PEOPLE, type Feature } from '../schema/feature.js';
import type { InferOptions } from '../schema/infer/infer-schema.js';
import { type People, peopleOf } from '../schema/people/people.js';
import { checkLearnedText, withLearnedText } from '../schema/prose/learned.js';
import { learnPseudonyms, type PseudonymOptions } from '../schema/pseudonyms.js';
import { parseSchema, type Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import type { SchemaOptions } from './options.js';

export const LEAST_ROWS = 20;
/** Numbers are clipped at the fifth person from each end, which leaves none among fewer. */
export const LEAST_PEOPLE = 2 * COMMON_PEOPLE;

/** A table with stand-ins for the personal details inside its labels, and what its columns are. */
export interface Described {
  readonly table: Table;
  readonly schema: Schema;
}

/** The same with its rules, its people, and the features that would be learned. */
export interface Understood extends Described {
  readonly people: People;
  readonly features: readonly Feature[];
  /** What may be released of one feature. */
  domainOf(feature: number, seed: number): Domain;
}

/**
 * Works out a table's columns and people. Do this before any split, and pass both results on: in a part of the rows,
 * counted ids have gaps and look like amounts, and the same doctor would get another stand-in.
 */
export async function describeTable(real: Table, options: SchemaOptions): Promise<Described> {
  if (real.rowCount < LEAST_ROWS) {
    throw new InputError('table', `The table has ${real.rowCount} rows, and at least ${LEAST_ROWS} are needed.`);
  }
  return describeRows(real, options);
}

/** The same for any number of rows, as one of several related tables may have. */
export async function describeRows(
  real: Table,
  options: SchemaOptions & InferOptions & PseudonymOptions,
): Promise<Described> {
  const given = withLearnedText(parseSchema(options.schema ?? {}), real, options.learnText);
  const { table, schema } = await inferWithParts(real, { ...options, schema: given });
  checkLearnedText(schema, options.learnText);
  const pseudonyms = await learnPseudonyms(table, schema, options);
  if (pseudonyms.columns.length > 0) {
    const names = new Intl.ListFormat('en-GB').format(pseudonyms.columns.map((name) => `"${name}"`));
    options.onNote?.(`Names and other personal details in ${names} get stand-ins. \`public\` keeps a column as it is.`);
  }
  const replaced = pseudonyms.apply(table);
  // Stand-ins for numbers can take a wider type.
  const columns = schema.columns.map((column) =>
    pseudonyms.columns.includes(column.name) ? { ...column, storage: replaced.column(column.name).storage } : column,
  );
  return { table: replaced, schema: { ...schema, columns } };
}

export async function understand(real: Table, options: SchemaOptions): Promise<Understood> {
  const { table, schema: columns } = await describeTable(real, options);
  const schema = await withRules(table, columns, options);
  const people = peopleOf(table, schema);
  const features = (await featureMap(schema)).encode(table);
  const domainOf = (index: number, seed: number) => {
    const feature = features[index];
    const isPublic = schema.public?.includes(feature.name) ?? false;
    // Extremes stay withheld in a public column: they are some row's, whatever the column names.
    const keepRare = options.keepRare || (isPublic && feature.kind === 'category');
    return fitDomain(feature, isPublic ? peopleOf(table) : people, keepRare, new Random(seed, 'domain', index));
  };
  return { table, schema, people, features, domainOf };
}
