import { percentOfRows, type Withheld } from '../model/withheld.js';
import { describeRule } from '../rules/describe.js';
import type { RelatedSchemaInput } from '../schema/related/schema.js';
import type { Link, TableStructure } from '../schema/related/structure.js';
import type { Schema } from '../schema/schema.js';
import type { TextSummary } from '../text/contents.js';
import { aligned, paragraphs, wrapped } from './layout.js';
import { textSentences } from './text-columns.js';
import { count } from './wording.js';

export interface LinkInspection extends Link {
  /** The shares of rows whose key is empty, and whose key names no row. A model does not know them. */
  readonly empty?: number;
  readonly orphaned?: number;
}

export interface TableInspection extends Omit<TableStructure, 'links' | 'owner'> {
  readonly rows: number;
  readonly schema: Schema;
  readonly withheld: readonly Withheld[];
  readonly links: readonly LinkInspection[];
  /** The table whose rows own these. */
  readonly owner?: string;
  /** Sentences on what is kept across tables and over time. */
  readonly facts: readonly string[];
  /** Present in a model, where a text column was to be learned. */
  readonly texts?: readonly TextSummary[];
}

export interface DatabaseInspection {
  readonly subject: string;
  /** The subjects have no table. The one listed is made from the column of that name, and is not written. */
  readonly isImplied?: boolean;
  readonly tables: readonly TableInspection[];
  /** Can be edited, and passed to `fit`. */
  readonly schema: RelatedSchemaInput;
  /** These two are present for a model. */
  readonly model?: string;
  readonly keepRare?: boolean;
}

const SHOWN_RULES = 5;

const ROLE_MEANINGS: Readonly<Record<TableStructure['role'], string>> = {
  subject: 'Its rows are the people. Rarity and the privacy checks count them in every table that they own.',
  owned: 'Each row belongs to one subject.',
  shared: "Belongs to no subject, and is synthesised. `keep` copies it, if it is nobody's data.",
  codes: 'A list of codes and labels. Rows that five subjects refer to are copied.',
  kept: 'Copied whole.',
};

export function formatDatabaseInspection({ tables, subject, isImplied, model, keepRare }: DatabaseInspection): string {
  const written = tables.length - Number(isImplied ?? false);
  const size = written === 1 ? '1 table' : `${count(written)} related tables`;
  const people = isImplied ? `values of "${subject}", whose table below is not written` : `rows of "${subject}"`;
  const overview = tables.map(({ name, rows, role, key, owner, order }) => [
    ...[name, count(rows), role, key?.join(', ') ?? '', owner ?? '', order ?? ''],
  ]);
  const roles = Object.entries(ROLE_MEANINGS).filter(([role]) => tables.some((table) => table.role === role));
  return paragraphs(
    wrapped('', `${model ? `A ${model} model of ${size}` : size}. The subjects are the ${people}.`),
    aligned([['Table', 'Rows', 'Role', 'Key', 'Owner', 'Order'], ...overview], [0, 2, 3, 4, 5]),
    roles.flatMap(([role, meaning]) => wrapped(`${role}: `, meaning)),
    linkLines(tables),
    ...tables.map(tableLines),
    keepRare ? ['It was fitted with --keep-rare, and so holds rare values.'] : [],
  );
}

function linkLines(tables: readonly TableInspection[]): string[] {
  const rate = (share?: number) => (share ? `${Number((100 * share).toPrecision(2))}%` : '');
  const named = (table: string, columns: readonly string[]) =>
    `${table}.${columns.length > 1 ? `(${columns.join(', ')})` : columns[0]}`;
  const rows = tables.flatMap(({ name, links }) =>
    links.map(({ columns, parent, references, reason = '', empty, orphaned }) => [
      ...[named(name, columns), named(parent, references), rate(empty), rate(orphaned), reason],
    ]),
  );
  return rows.length === 0 ? [] : aligned([['Link', 'To', 'Empty', 'Orphaned', 'Why'], ...rows], [0, 1, 4]);
}

/** The columns by kind, and what is kept and withheld. `--json` has the rest. */
function tableLines({ name, role, schema, unique, facts, withheld, texts }: TableInspection): string[] {
  if (role === 'codes' || role === 'kept') return [];
  const kinds = [...Map.groupBy(schema.columns, ({ kind }) => kind)];
  const rules = schema.rules.map(describeRule);
  const hidden = rules.length - SHOWN_RULES;
  const rare = withheld
    .filter(({ kind }) => kind === 'category')
    .map(({ feature, share }) => `${feature} (${percentOfRows(share)})`);
  const sentences = [
    ...unique.map((columns) => `No two rows have the same ${columns.map((column) => `"${column}"`).join(' and ')}.`),
    ...facts,
    ...textSentences(schema, texts, `${name}.`),
    ...(hidden > 1 ? [...rules.slice(0, SHOWN_RULES), `${hidden} more rules, which --json lists`] : rules),
    ...(rare.length > 0 ? [`Rare categories are withheld: ${rare.join(', ')}.`] : []),
  ];
  const lines = [
    ...kinds.flatMap(([kind, columns]) => wrapped(`  ${kind}: `, columns.map((column) => column.name).join(', '))),
    ...sentences.flatMap((sentence) => wrapped('  - ', sentence)),
  ];
  return lines.length === 0 ? [] : [name, ...lines];
}
