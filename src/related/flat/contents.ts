import { z } from 'zod';
import { damaged, newer } from '../../io/model-container.js';
import { checked, type ModelContents } from '../../model/contents.js';
import { columnsOf, type Histories, historiesShape } from '../../schema/related/histories-shape.js';
import { linkTo, structureOf } from '../../schema/related/histories-split.js';
import type { ColumnSchema, Schema } from '../../schema/schema.js';
import { changeColumn } from '../../table/entries.js';
import { distinctNames } from '../../table/row-values.js';
import { Table } from '../../table/table.js';
import type { RelatedContents } from '../contents.js';

export const HISTORIES_VERSION = 1;

const savedShape = z.object({
  version: z.int().min(1),
  found: historiesShape,
  /** How many people were fitted. */
  people: z.int().positive(),
  /** Steady columns that are empty in some of the rows of those who have a value. */
  gaps: z.array(z.string()),
  related: z.unknown(),
});

export interface HistoryContents extends Omit<z.infer<typeof savedShape>, 'related'> {
  readonly related: RelatedContents;
}

/** A model of one table. Its own generator draws single rows, and `histories` draws whole people. */
export interface TableContents extends ModelContents {
  readonly histories?: HistoryContents;
}

/** The column of `rows` that says where a steady column has a gap, and its two labels. */
export const GAP = { columnFor: (name: string) => `#gap in ${name}`, yes: 'gap', no: 'filled' };

/** Adds the histories in a model file's header, if it has any, to its checked contents. */
export async function withHistories(contents: ModelContents, header: object, fileName: string): Promise<TableContents> {
  if (!('histories' in header)) return contents;
  if (Object(header.histories).version > HISTORIES_VERSION) throw newer(fileName);
  const saved = checked(savedShape, header.histories, fileName);
  const { openRelated } = await import('../open.js');
  const histories = { ...saved, related: await openRelated(saved.related, fileName) };
  const needed = neededColumns(contents, saved.found, saved.gaps);
  const held = new Map(histories.related.tables.map(({ name, header }) => [name, header.map(({ name }) => name)]));
  if (!needed.every(([table, name]) => held.get(table)?.includes(name))) {
    throw damaged(fileName, 'its histories do not match its schema');
  }
  return { ...contents, histories };
}

function neededColumns({ schema }: ModelContents, found: Histories, gaps: readonly string[]): [string, string][] {
  const { tables } = structureOf(found);
  const homeOf = homesOf(found);
  return [
    ...distinctColumns(schema).map(({ name }): [string, string] => [homeOf(name), name]),
    ...gaps.map((name): [string, string] => ['rows', GAP.columnFor(name)]),
    ...tables.flatMap(({ name, links }) => links.map(({ parent }): [string, string] => [name, linkTo(parent)])),
  ];
}

/** Gives the table that holds a column. */
export function homesOf(found: Histories): (column: string) => string {
  const { tables } = structureOf(found);
  const units = [found, ...found.groups, undefined, ...found.others];
  const homes = new Map(
    units.flatMap((unit, i) => (unit ? columnsOf(unit) : []).map((name) => [name, tables[i].name])),
  );
  return (column) => homes.get(column) ?? 'rows';
}

/** Related tables need every name once, so a repeated one gets a number until the rows come out. */
export function distinctColumns({ columns }: Schema): ColumnSchema[] {
  const names = distinctNames(columns.map(({ name }) => name));
  return columns.map((column, place) => ({ ...column, name: names[place] }));
}

export function renamed(table: Table, columns: readonly { name: string }[]): Table {
  return new Table(table.columns.map((column, place) => changeColumn(column, { name: columns[place].name })));
}
