import type { OptionRules } from '../base/options.js';
import { SCHEMA_RULES, type SchemaOptions } from '../model/options.js';
import { FROM_PLAIN_MODEL } from '../model/private/options.js';
import { understand } from '../model/understand.js';
import { withheldIn } from '../model/withheld.js';
import type { DatabaseInspection } from '../report/database-inspection.js';
import type { Inspection, ModelInspection } from '../report/inspection.js';
import { withPublicFacts } from '../schema/public-facts.js';
import { findHistories, type Histories } from '../schema/related/histories.js';
import { type DatabaseInput, isDatabaseInput } from '../table/database.js';
import { type TableInput, toTable } from '../table/rows.js';
import { summariseTexts } from '../text/contents.js';
import { DatabaseModel } from './database-model.js';
import { type DatabaseInspectOptions, inspectDatabaseModel, inspectRelated } from './inspect-related.js';
import type { Model } from './model.js';
import { type EitherOptions, optionsForOne, optionsForSeveral, RELATED_RULES } from './related.js';

const DATABASE_RULES: OptionRules<DatabaseInspectOptions> = { ...RELATED_RULES, keepRare: SCHEMA_RULES.keepRare };

interface WithHistories {
  /** Present where the table has many rows for each person. */
  readonly histories?: Histories;
}

/** How each column of a table is understood, and why. */
export async function inspect(input: TableInput, options?: SchemaOptions): Promise<Inspection & WithHistories>;
/** How related tables hang together, and how each is understood. */
export async function inspect(input: DatabaseInput, options?: DatabaseInspectOptions): Promise<DatabaseInspection>;
export async function inspect(
  input: TableInput | DatabaseInput,
  options?: EitherOptions<SchemaOptions, DatabaseInspectOptions>,
): Promise<Inspection | DatabaseInspection>;
export async function inspect(
  input: TableInput | DatabaseInput,
  given: object = {},
): Promise<Inspection | DatabaseInspection> {
  if (isDatabaseInput(input))
    return inspectRelated(input, optionsForSeveral<DatabaseInspectOptions>(given, DATABASE_RULES, SCHEMA_RULES));
  const options = optionsForOne<SchemaOptions>(given, SCHEMA_RULES, DATABASE_RULES);
  const real = toTable(input);
  const { table, schema, features, domainOf } = await understand(real, options);
  const domains = features.map((_, index) => domainOf(index, 0).data);
  // The digest is of the table as it was given, before it got parts and stand-ins.
  const facts = await withPublicFacts(table, schema, real);
  const histories = await findHistories(table, schema);
  return { rows: table.rowCount, schema: facts, ...(histories && { histories }), withheld: withheldIn(domains) };
}

/** What a model holds. */
export function inspectModel(model: Model): ModelInspection & WithHistories;
export function inspectModel(model: DatabaseModel): DatabaseInspection;
export function inspectModel(model: Model | DatabaseModel): ModelInspection | DatabaseInspection;
export function inspectModel(model: Model | DatabaseModel): ModelInspection | DatabaseInspection {
  if (model instanceof DatabaseModel) return inspectDatabaseModel(model);
  const { contents } = model;
  const { generator, rows, keepRare, schema, domains, curve, ledger, histories, texts } = contents;
  return {
    model: generator.name,
    ...(ledger && { epsilon: ledger.epsilon, delta: ledger.delta, ledger }),
    rows,
    keepRare,
    schema: ledger ? schema : { ...schema, source: FROM_PLAIN_MODEL },
    ...(histories && { histories: histories.found }),
    withheld: withheldIn(domains),
    ...(texts && { texts: summariseTexts(texts) }),
    lossCurve: curve,
  };
}
