import type { DomainData } from '../encode/domain.js';
import { LEAST_ROWS } from '../model/understand.js';
import { quoted } from '../schema/related/find-keys.js';
import { type Structure, tableIn } from '../schema/related/structure.js';
import type { Schema } from '../schema/schema.js';
import type { Database } from '../table/database.js';
import {
  type Balance,
  type FarColumn,
  OWNER,
  type Path,
  type RelatedContents,
  type TablePlan,
  type Total,
} from './contents.js';
import { tableAt } from './links.js';
import { SUBJECT } from './plan/read.js';
import { seriesName } from './plan/series.js';
import { planRelated, type RelatedOptions } from './understand.js';

/** What is shown of one of several related tables. */
export interface TableDescription {
  readonly name: string;
  readonly rows: number;
  /** Can be edited and given back. Its rules may name columns of parents and of the row before. */
  readonly schema: Schema;
  /** Of its own columns, with the share of each that is withheld. */
  readonly domains: readonly DomainData[];
  /** Sentences on what is kept across tables and over time. */
  readonly facts: readonly string[];
  readonly texts?: TablePlan['texts'];
}

/** How each table is understood, without training anything. */
export async function understandRelated(
  database: Database,
  given: Structure,
  options: RelatedOptions = {},
): Promise<TableDescription[]> {
  const { structure, tables } = await planRelated(database, given, options, 0);
  return describeRelated({ drawn: structure, tables: tables.map(({ frame }) => frame.plan) });
}

/** The same from a model's contents. */
export function describeRelated({ drawn, tables }: Pick<RelatedContents, 'drawn' | 'tables'>): TableDescription[] {
  const seriesOf = (plan: TablePlan) => tables.find(({ name }) => name === seriesName(plan.name));
  const ownColumns = ({ schema, given }: TablePlan) =>
    schema.columns.filter(({ name }) => !given.some((one) => one.name === name));
  const written = tables.filter((plan) => !tables.some((other) => seriesOf(other) === plan));
  return written.map((plan) => {
    const series = seriesOf(plan);
    const { entity, drop = [], ...rest } = plan.schema;
    const dropped = drop.filter((name) => name !== SUBJECT);
    return {
      name: plan.name,
      rows: plan.rows,
      schema: {
        ...rest,
        columns: [...(series ? ownColumns(series) : []), ...ownColumns(plan)],
        ...(entity !== undefined && entity !== SUBJECT && { entity }),
        ...(dropped.length > 0 && { drop: dropped }),
      },
      domains: plan.domains.slice(plan.leading, plan.leading + plan.own),
      texts: series?.texts ? [...series.texts, ...(plan.texts ?? [])] : plan.texts,
      facts: [
        ...(series ? [`Its rows form a series for each ${quoted(series.header.map(({ name }) => name))}.`] : []),
        ...factsOf(drawn, plan),
      ],
    };
  });
}

function factsOf(structure: Structure, plan: TablePlan): string[] {
  const { role, links } = tableIn(structure, plan.name);
  const end = (path: Path) => tableAt(structure, plan.name, path);
  const far = ({ path, column }: FarColumn) => `${end(path)}.${column}`;
  const { time, schedule } = plan;
  const cousins = `those of an earlier row in "${end([OWNER])}"`;
  if (plan.cells)
    return [
      role === 'kept'
        ? 'It is copied whole.'
        : 'Its rows that five subjects refer to are copied, and the rest get stand-ins.',
    ];
  return [
    plan.rows > 0 && plan.rows < LEAST_ROWS && 'It has too few rows to learn from, so each column is drawn on its own.',
    time && plan.hasHistories && `"${time.column}" runs forward with real gaps.`,
    time && time.after.length > 0 && `"${time.column}" is never before ${quoted(time.after)}.`,
    time && time.before.length > 0 && `"${time.column}" is never after ${quoted(time.before)}.`,
    schedule &&
      `Some rows come back every ${schedule.period}, as ${quoted(schedule.regular.map(({ column }) => column))} shows.`,
    plan.slow.length > 0 &&
      `Learned as a change from the row before: ${quoted(plan.slow.map(({ column }) => column))}.`,
    plan.recurring.length > 0 && `Exact values recur in ${quoted(plan.recurring)}.`,
    ...plan.echoes.map(
      ({ table, pairs }) =>
        `Some rows take their ${quoted(pairs.map(({ own }) => own))} from ${table === plan.name ? cousins : `one of their owner's rows in "${table}"`}.`,
    ),
    ...plan.references.map(
      ({ link, followsCousins }) =>
        followsCousins && `Some rows take their ${quoted(links[link].columns)} from ${cousins}.`,
    ),
    ...plan.usual.map(({ column, by }) => `"${column}" mostly has the usual value for its "${by}".`),
    ...plan.references.map(
      ({ link, since }) =>
        time &&
        since &&
        `"${time.column}" lies at a real gap from the "${since}" of the row that ${quoted(links[link].columns)} names.`,
    ),
    ...plan.balances.map(describeBalance),
    ...plan.totals.map(describeTotal),
    ...plan.inherited.map(({ name, from }) => `"${name}" repeats "${far(from)}".`),
    ...plan.references.flatMap(({ link, bounds }) =>
      bounds.map(
        ({ own, theirs, side }) =>
          `"${own}" is never ${side > 0 ? 'before' : 'after'} the "${theirs}" of the row that ${quoted(links[link].columns)} names.`,
      ),
    ),
    ...plan.references.flatMap(({ link, isLate, paths }) =>
      isLate
        ? []
        : paths
            .slice(0, 1)
            .map(
              (path) =>
                `${quoted(links[link].columns)} agrees with "${end(path.slice(0, -1).length > 0 ? path.slice(0, -1) : path)}" as often as in the real rows.`,
            ),
    ),
  ].filter((fact) => typeof fact === 'string');
}

function describeBalance({ column, terms, turn }: Balance): string {
  const sum = terms.map((term) => `${term.sign > 0 ? '+' : '−'} "${term.column}"`).join(' ');
  return `"${column}" is that of the row before ${sum}${turn ? `, with the sign that "${turn.column}" gives` : ''}.`;
}

function describeTotal({ column, table, how, factors }: Total): string {
  if (how === 'count') return `"${column}" counts its rows in "${table}".`;
  const word = { sum: 'sum', mean: 'mean', min: 'least', max: 'greatest', last: 'last', label: 'last' }[how];
  return `"${column}" is the ${word} of ${factors.map((name) => `"${name}"`).join(' × ')} over its rows in "${table}".`;
}
