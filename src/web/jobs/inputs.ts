// From what the page chose to the library's options. The same objects are printed as the flags of the command.
import { writeFile } from 'node:fs/promises';
import { InputError } from '../../base/errors.js';
import { isWorkbook } from '../../io/paths.js';
import { describeRule } from '../../rules/describe.js';
import { inferStructure } from '../../schema/related/infer-structure.js';
import type { RelatedSchemaInput, TableSchemaInput } from '../../schema/related/schema.js';
import type { ColumnInput, SchemaInput } from '../../schema/schema.js';
import type { Database } from '../../table/database.js';
import { isSameLink, type Result, type Slot, type Understanding } from '../protocol.js';
import type { ConditionInput, Corrections, Requests } from '../requests.js';
import type { InputFile, Job } from './job.js';
import { SlotError } from './wording.js';

export const SCHEMA_FILE = 'schema.json';

/** Reads what was dropped in a slot, and blames that slot for a fault. */
export async function readSlot<Data>(job: Job, slot: Slot, read: (path: string) => Promise<Data>): Promise<Data> {
  try {
    const data = await read(job.files[slot].path);
    job.forecast.withdraw();
    return data;
  } catch (error) {
    throw error instanceof InputError ? new SlotError(slot, error) : error;
  }
}

/** The corrections that have an option of their own. */
export function correctionFlags({ columns, people, keep }: Corrections, isRelated: boolean) {
  const orNone = (names: string[]) => (names.length > 0 ? names : undefined);
  const usedAs = (wanted: string) =>
    orNone(columns.flatMap(({ table, name, use }) => (use !== wanted ? [] : isRelated ? `${table}.${name}` : name)));
  return {
    ...(isRelated ? { subject: people ?? undefined, keep: orNone(keep) } : { entity: people ?? undefined }),
    drop: usedAs('drop'),
    public: usedAs('public'),
    learnText: usedAs('learnText'),
  };
}

/** The corrections of one table that only a schema can hold, if there are any. */
export function tableCorrections({
  columns,
  people,
}: Pick<Corrections, 'columns' | 'people'>): SchemaInput | undefined {
  const changed = columns.filter(({ kind, dayFirst }) => kind !== undefined || dayFirst !== undefined);
  if (changed.length === 0 && people !== null) return undefined;
  return {
    columns: changed.map(({ name, kind, dayFirst }) => ({ name, kind, dayFirst }) as ColumnInput),
    ...(people === null && { entity: null }),
  };
}

/** A schema lists all of a table's links, so to leave one out, the others must be found first. */
export async function relatedCorrections(
  real: Database,
  { columns, linksOff }: Corrections,
): Promise<RelatedSchemaInput> {
  const tables = new Map<string | undefined, TableSchemaInput>();
  for (const [table, own] of Map.groupBy(columns, ({ table }) => table))
    tables.set(table, tableCorrections({ columns: own }) ?? {});
  for (const { name: table, links } of linksOff.length > 0 ? (await inferStructure(real)).tables : []) {
    const kept = links.filter((link) => !linksOff.some((off) => isSameLink(off, { table, ...link })));
    if (kept.length < links.length) tables.set(table, { ...tables.get(table), links: kept });
  }
  return { tables: Object.fromEntries(tables) };
}

/**
 * How a job is to understand the table that the user has looked over. `schema` is the whole of what they saw. It is
 * needed only where flags cannot say what they changed, so that the usual command stands on its own.
 */
export function agreedOn(
  { request: corrections, output }: Pick<Result<'inspect'>, 'request' | 'output'>,
  file: InputFile,
  rulesOff: Requests['synth']['rulesOff'],
) {
  const isRelated = output.subject !== undefined;
  const flags = correctionFlags(corrections, isRelated);
  const { schema, isChanged } = withoutRules(output, rulesOff);
  const needsSchema = isChanged || corrections.linksOff.length > 0 || tableCorrections(corrections) !== undefined;
  // Given a schema or a subject, the command would read every sheet of a workbook, and not only those that are linked.
  const isSteered = needsSchema || Boolean(corrections.people) || corrections.keep.length > 0;
  const tables =
    isRelated && isSteered && isWorkbook(file.name) ? output.tables.map(({ name = '' }) => name) : undefined;
  return {
    reading: { ...corrections.reading, tables },
    flags,
    schema: corrections.people === null ? { ...schema, entity: null } : schema,
    needsSchema,
  };
}

function withoutRules({ schema, subject }: Understanding, rulesOff: Requests['synth']['rulesOff']) {
  let isChanged = false;
  const filtered = <Part extends SchemaInput>(part: Part, table?: string): Part => {
    const rules = part.rules?.filter(
      (rule) => !rulesOff.some((off) => off.table === table && off.name === describeRule(rule)),
    );
    isChanged ||= rules?.length !== part.rules?.length;
    return { ...part, rules };
  };
  if (subject === undefined) return { schema: filtered(schema as SchemaInput), isChanged };
  const tables = Object.entries((schema as RelatedSchemaInput).tables ?? {});
  const kept = Object.fromEntries(tables.map(([name, table]) => [name, filtered(table, name)]));
  return { schema: { ...schema, tables: kept } as RelatedSchemaInput, isChanged };
}

export function writeSchema(schema: object): Promise<void> {
  return writeFile(SCHEMA_FILE, `${JSON.stringify(schema, null, 2)}\n`);
}

/** Conditions as `--where` takes them. */
export function whereOf(conditions: readonly ConditionInput[]): string[] | undefined {
  const quoted = (text: string) =>
    /^(?!.*\.\.)[\p{L}\p{N}_.:/-]+$/u.test(text) ? text : `"${text.replaceAll('"', '""')}"`;
  const spell = ({ column, test, value }: ConditionInput) =>
    test.endsWith('missing') ? `${quoted(column)} ${test}` : `${quoted(column)}${test}${quoted(value)}`;
  return conditions.length > 0 ? conditions.map(spell) : undefined;
}
