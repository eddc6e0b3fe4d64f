import { inspect } from '../../api/inspect.js';
import { plotColumn, rangeCount } from '../../evaluate/distributions/plots.js';
import { readTableOrTables } from '../../io/read-tables.js';
import type { Withheld } from '../../model/withheld.js';
import type { DatabaseInspection } from '../../report/database-inspection.js';
import type { Inspection } from '../../report/inspection.js';
import { describeRule } from '../../rules/describe.js';
import { takeApart } from '../../schema/compound/compound.js';
import type { NumberFeature } from '../../schema/feature.js';
import { codecFor, kindOf } from '../../schema/kinds/index.js';
import { describeKeys } from '../../schema/people/choose-people.js';
import { keysOf, peopleOf } from '../../schema/people/people.js';
import type { Histories } from '../../schema/related/histories.js';
import { describeHistories } from '../../schema/related/histories-words.js';
import type { ColumnSchema, Schema } from '../../schema/schema.js';
import { mapCells } from '../../table/cell-types.js';
import { Database } from '../../table/database.js';
import { Table } from '../../table/table.js';
import type { ColumnOutline, ColumnView, LinkView, TableView, Understanding } from '../protocol.js';
import type { LinkPlace } from '../requests.js';
import { correctionFlags, readSlot, relatedCorrections, tableCorrections } from './inputs.js';
import type { Job } from './job.js';
import { shortened } from './outputs.js';
import { plainly } from './wording.js';

/** A small chart needs no more rows, and a list to choose from no more labels. */
const MOST = { rows: 5000, labels: 300, examples: 3, characters: 60 };
/** The people come first, then what is theirs. */
const RANKS: readonly TableView['role'][] = ['subject', 'owned', 'shared', 'codes', 'kept'];

/** Reads a table or several, and gives how each column is understood under the user's corrections. */
export async function understand(job: Job<'inspect' | 'inspectOriginal'>): Promise<Understanding> {
  const { request, task } = job;
  const real = await readSlot(job, job.kind === 'inspect' ? 'real' : 'original', (path) =>
    readTableOrTables(path, { ...task, ...request.reading, sampleSeed: 0 }),
  );
  const options = { ...task, ...correctionFlags(request, real instanceof Database) };
  return real instanceof Database
    ? viewRelated(
        real,
        await inspect(real, { ...options, schema: await relatedCorrections(real, request) }),
        request.linksOff,
      )
    : viewOne(real, await inspect(real, { ...options, schema: tableCorrections(request) }));
}

async function viewOne(real: Table, inspection: Inspection & { histories?: Histories }): Promise<Understanding> {
  const { rows, schema, withheld, histories } = inspection;
  const facts = histories ? [plainly(describeHistories(histories))] : [];
  return {
    tables: [
      { rows, columns: await viewColumns(real, schema, withheld), rules: schema.rules.map(describeRule), facts },
    ],
    entity: schema.entity,
    size: rows,
    people:
      keysOf(schema).length > 0
        ? `Rows with the same ${describeKeys(schema)} belong to one person.`
        : 'Each row is a different person.',
    schema,
  };
}

async function viewRelated(
  real: Database,
  inspection: DatabaseInspection,
  linksOff: LinkPlace[],
): Promise<Understanding> {
  const { subject, isImplied, schema } = inspection;
  const tables: TableView[] = [];
  for (const { name, role, rows, links, facts, ...own } of inspection.tables) {
    if (isImplied && name === subject) continue;
    const referred = inspection.tables.flatMap((other) =>
      other.links.flatMap(({ parent, references }) => (parent === name ? references : [])),
    );
    const columns = (await viewColumns(real.table(name), own.schema, own.withheld)).map((column) => {
      const link = links.find((each) => each.columns.includes(column.name));
      const parent = isImplied && link?.parent === subject ? undefined : link?.parent;
      return link || referred.includes(column.name) ? { ...column, key: { parent } } : column;
    });
    tables.push({ name, role, rows, columns, rules: own.schema.rules.map(describeRule), facts });
  }
  return {
    tables: tables.toSorted((a, b) => RANKS.indexOf(a.role) - RANKS.indexOf(b.role)),
    subject,
    links: viewLinks(inspection, linksOff),
    size: inspection.tables.find(({ name }) => name === subject)?.rows ?? 0,
    people: isImplied
      ? `No table lists the people, so each value of "${subject}" is taken for one.`
      : `Each row of "${subject}" is a person, and is protected together with all that belongs to it.`,
    schema,
  };
}

/** Sorted by name, so that a link keeps its place when it is switched. */
function viewLinks({ tables, subject, isImplied }: DatabaseInspection, linksOff: LinkPlace[]): LinkView[] {
  const linksOn = tables.flatMap(({ name: table, links }) =>
    links
      .filter(({ parent }) => !isImplied || parent !== subject)
      .map(({ columns, parent, reason }) => ({ table, columns, parent, isDeclared: reason === 'declared' })),
  );
  return [...linksOn, ...linksOff].sort(
    (a, b) => a.table.localeCompare(b.table) || String(a.columns).localeCompare(String(b.columns)),
  );
}

/** Every column of the table, also those that the schema leaves out. */
async function viewColumns(whole: Table, schema: Schema, withheld: readonly Withheld[]): Promise<ColumnView[]> {
  const count = Math.min(whole.rowCount, MOST.rows);
  const spread = Uint32Array.from({ length: count }, (_, row) => Math.floor((row * whole.rowCount) / count));
  const table = takeApart(whole.take(spread), schema.compounds);
  const described = [...schema.columns];
  const views: ColumnView[] = [];
  for (const column of table.columns) {
    const { name } = column;
    const place = described.findIndex((each) => each.name === name);
    const [own] = place < 0 ? [] : described.splice(place, 1);
    // A date is learned in parts, such as "admitted (week)".
    const shares = withheld.flatMap(({ feature, share }) =>
      feature === name || (feature.startsWith(`${name} (`) && !table.names.includes(feature)) ? share : [],
    );
    const examples = new Set(mapCells(column, (cell) => shortened(cell ?? '', MOST.characters)).filter(Boolean));
    const plot = own && (await plotOf(new Table([column]), own));
    views.push({
      ...(own ? { ...outlineOf(own, own.categories ?? plot?.labels), reason: own.reason, plot: plot?.plot } : { name }),
      examples: [...examples.values().take(MOST.examples)],
      withheld: Math.max(0, ...shares),
    });
  }
  return views;
}

export function outlineOf({ name, kind }: ColumnSchema, labels: readonly string[] | undefined): ColumnOutline {
  const { ordered, replaced } = kindOf({ kind });
  const scale = replaced ? 'made-up' : ordered ? 'ordered' : 'labels';
  return { name, kind, scale, labels: scale === 'labels' ? labels?.slice(0, MOST.labels) : undefined };
}

/** The report's plot of a column, with the real table on both of its sides. */
async function plotOf(table: Table, column: ColumnSchema) {
  const codec = await codecFor(column);
  const feature = codec.replaced ? undefined : codec.parse(table.columns[0]);
  if (!feature) return undefined;
  const spell = (numbers: readonly number[]) => {
    const cells = { ...(feature as NumberFeature), values: Float64Array.from(numbers), words: undefined };
    return mapCells(codec.format(cells, { seed: 0, firstRow: 0, rows: numbers.length }), (cell) => cell ?? '');
  };
  const plot = plotColumn(feature, feature, peopleOf(table), spell, [feature]);
  if (!plot) return undefined;
  const named = feature.kind === 'category' ? plot.labels.filter((label) => feature.labels.includes(label)) : [];
  // One bar for all the rare labels would say less than a few of the cells.
  if (feature.kind === 'category' && named.length === 0) return undefined;
  return { plot: { labels: plot.labels, real: plot.real, ranges: rangeCount(plot) }, labels: named };
}
