import { checkOptions } from '../base/options.js';
import type { DomainData } from '../encode/domain.js';
import { SCHEMA_RULES, type SchemaOptions } from '../model/options.js';
import { FROM_PLAIN_MODEL } from '../model/private/options.js';
import { understand } from '../model/understand.js';
import type { Inspection, ModelInspection, Withheld } from '../report/inspection.js';
import { digestOf, withPublicFacts } from '../schema/public-facts.js';
import { type TableInput, toTable } from '../table/rows.js';
import type { Model } from './model.js';

/** How each column of a table is understood, and why. */
export async function inspect(input: TableInput, options: SchemaOptions = {}): Promise<Inspection> {
  checkOptions(options, SCHEMA_RULES);
  const real = toTable(input);
  const { table, schema, features, domainOf } = await understand(real, options);
  const domains = features.map((_, index) => domainOf(index, 0).data);
  // The digest is of the table as it was given, before it got parts and stand-ins.
  const facts = { ...(await withPublicFacts(table, schema)), source: digestOf(real) };
  return { rows: table.rowCount, schema: facts, withheld: withheldIn(domains) };
}

/** What a model holds. */
export function inspectModel({ contents }: Model): ModelInspection {
  const { generator, rows, keepRare, schema, domains, curve, ledger } = contents;
  return {
    model: generator.name,
    ...(ledger && { epsilon: ledger.epsilon, delta: ledger.delta, ledger }),
    rows,
    keepRare,
    schema: ledger ? schema : { ...schema, source: FROM_PLAIN_MODEL },
    withheld: withheldIn(domains),
    lossCurve: curve,
  };
}

function withheldIn(domains: readonly DomainData[]): Withheld[] {
  return domains.flatMap(({ name, kind, withheld }) =>
    withheld > 0 ? [{ feature: name, kind, share: withheld }] : [],
  );
}
