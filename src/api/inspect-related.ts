import { pickOptions, TASK_RULES } from '../base/options.js';
import { withheldIn } from '../model/withheld.js';
import { describeRelated, type TableDescription, understandRelated } from '../related/describe.js';
import type { DatabaseInspection, LinkInspection } from '../report/database-inspection.js';
import { EMPTY_KEY, ORPHANED, parentRows } from '../schema/related/joins.js';
import type { RelatedSchemaInput } from '../schema/related/schema.js';
import { type Link, ownerOf, type Structure, tableIn } from '../schema/related/structure.js';
import type { Database, DatabaseInput } from '../table/database.js';
import { summariseTexts } from '../text/contents.js';
import type { DatabaseModel } from './database-model.js';
import { type RelatedOptions, relateInput } from './related.js';

export interface DatabaseInspectOptions extends RelatedOptions {
  /** As `fit` would understand the tables with this option. */
  readonly keepRare?: boolean;
}

export async function inspectRelated(
  input: DatabaseInput,
  options: DatabaseInspectOptions,
): Promise<DatabaseInspection> {
  const { database, structure, schemas } = await relateInput(input, options);
  const described = await understandRelated(database, structure, {
    ...pickOptions(options, TASK_RULES),
    keepRare: options.keepRare,
    schemas,
  });
  return inspectionOf(structure, described, options.schema ?? {}, (name, link) => withRates(database, name, link));
}

export function inspectDatabaseModel({ contents }: DatabaseModel): DatabaseInspection {
  const { structure, tables, keepRare } = contents;
  const inspection = inspectionOf(structure, describeRelated(contents), {}, (_, link) => link);
  return { model: tables[0].generator.name, keepRare, ...inspection };
}

function withRates(database: Database, name: string, link: Link): LinkInspection {
  const rows = parentRows(database, name, link);
  const shareOf = (key: number) => rows.filter((row) => row === key).length / (rows.length || 1);
  return { ...link, empty: shareOf(EMPTY_KEY), orphaned: shareOf(ORPHANED) };
}

/** Tables come in the order of drawing, so parents first. */
function inspectionOf(
  structure: Structure,
  described: readonly TableDescription[],
  given: RelatedSchemaInput,
  inspectLink: (table: string, link: Link) => LinkInspection,
): DatabaseInspection {
  const { subject, isImplied } = structure;
  const tables = described.map(({ name, rows, schema, domains, facts, texts }) => {
    const about = tableIn(structure, name);
    const links = about.links.map((link) => inspectLink(name, link));
    return {
      ...about,
      links,
      owner: ownerOf(structure, name)?.table,
      rows,
      schema,
      withheld: withheldIn(domains),
      facts,
      ...(texts && { texts: summariseTexts(texts) }),
    };
  });
  const keep = tables.filter(({ role }) => role === 'kept').map(({ name }) => name);
  const isReal = (name: string) => !isImplied || name !== subject;
  const entries = tables
    .filter(({ name }) => isReal(name))
    .map(({ name, schema }) => {
      const { key = null, links: all, unique, order } = tableIn(structure, name);
      const links = all.filter(({ parent }) => isReal(parent));
      // Roles and owners follow from the rest, and so stay right when the subject or a link is edited.
      const { role, owner, order: wanted } = given.tables?.[name] ?? {};
      return [name, { key, links, unique, order: order ?? wanted, role, owner, ...schema }] as const;
    });
  return {
    subject,
    ...(isImplied && { isImplied }),
    tables,
    schema: { subject, ...(keep.length > 0 && { keep }), tables: Object.fromEntries(entries) },
  };
}
