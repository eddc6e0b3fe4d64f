import { InputError } from '../../base/errors.js';
import { reportProgress } from '../../base/task.js';
import { indices } from '../../math/arrays.js';
import { type Feature, NO_LABEL } from '../../schema/feature.js';
import { keyTexts, ownerRows, parentRows, subjectsOf } from '../../schema/related/joins.js';
import { scopedIds } from '../../schema/related/keys.js';
import { type Link, type Structure, type TableStructure, tableIn } from '../../schema/related/structure.js';
import type { SchemaInput } from '../../schema/schema.js';
import { Database } from '../../table/database.js';
import { Table } from '../../table/table.js';
import type { MeasureOptions } from '../metric.js';
import { Reader, type Reading, shareWords } from '../reader.js';
import { findCopiedTables } from './copied-tables.js';
import {
  dayLengthsOf,
  inSequence,
  isList,
  isPersonal,
  type Linked,
  type LinkedTable,
  type Side,
} from './linked-tables.js';

export interface ReadSettings extends MeasureOptions {
  /** Overrides how each real table's columns are understood. */
  readonly schemas?: Readonly<Record<string, SchemaInput>>;
}

/** The real side, the synthetic one, and the held-out one if there is one. */
export type BySide<Item> = readonly [real: Item, synthetic: Item, holdout?: Item];

export interface ReadTables extends Linked {
  readonly databases: BySide<Database>;
  /** Each table's columns but for its keys. A code list that was copied has none. */
  readonly readers: ReadonlyMap<string, { readonly reader: Reader; readonly readings: BySide<Reading> }>;
  /** For each table that belongs to no subject, the share of its synthetic rows that are real ones. */
  readonly realRows: ReadonlyMap<string, number>;
  readonly notes: readonly string[];
}

/** The column that tells a table's reader whose each row is. */
export const SUBJECT_COLUMN = '(subject)';
const ROLES = ['real', 'synthetic', 'holdout'] as const;

/** Reads every side's tables as the real ones are read, and joins them. */
export async function readRelated(
  [real, synthetic, holdout]: BySide<Database>,
  structure: Structure,
  settings: ReadSettings,
): Promise<ReadTables> {
  const notes: string[] = [];
  const given = holdout ? [real, synthetic, holdout] : [real, synthetic];
  const databases = given.map((database, side) => checked(database, ROLES[side], real, structure, notes));
  const { realRows, copied } = findCopiedTables(real, databases[1], structure);
  const isCopiedList = (name: string) => isList({ structure, copied }, name);

  const sides = databases.map((): Record<string, LinkedTable> => Object.create(null));
  const readers = new Map<string, { reader: Reader; readings: BySide<Reading> }>();
  const [dayLengths, orders] = [new Map<string, number>(), new Map<string, string>()];
  for (const [done, table] of structure.tables.entries()) {
    const { name } = table;
    await reportProgress(settings, { id: 'evaluating', stage: 'Reading tables', done, total: structure.tables.length });
    const nameOf = (column: string) => `${name}.${column}`;
    const subjects = databases.map((database) => subjectsOf(database, structure, name));
    const keys = real.table(name).names.filter((column) => isKey(structure, table, column));
    const tables = databases.map((database, side) => withSubjects(database.table(name), keys, subjects[side].ids));
    const schema = schemaFor(settings.schemas?.[name], keys);
    const reader =
      (isCopiedList(name) && table.role === 'codes') || tables[0].rowCount === 0
        ? undefined
        : await Reader.learn(tables[0], { schema, signal: settings.signal });
    const readings = tables.flatMap((one, side) =>
      side === 0
        ? (reader?.real ?? [])
        : (reader?.read(one, side === 1 ? 'synthetic' : 'holdout', `${ROLES[side]} table "${name}"`) ?? []),
    );
    if (reader) {
      readers.set(name, { reader, readings: bySide(readings) });
      for (const [feature, length] of dayLengthsOf(reader.schema, nameOf)) dayLengths.set(feature, length);
    }
    const learned = shareWords(readings.map(({ side }) => side));
    const codes = table.links
      .filter(({ parent }) => isCopiedList(parent))
      .map((link) => keyLabels(databases, name, link));
    for (const [side, database] of databases.entries()) {
      const features = [...(learned[side] ?? []), ...codes.map((labels) => labels[side])].map((feature) => ({
        ...feature,
        name: nameOf(feature.name),
      }));
      const order = features.find((feature) => table.order !== undefined && feature.name === nameOf(table.order));
      if (order) orders.set(name, order.name);
      sides[side][name] = {
        rows: database.table(name).rowCount,
        features,
        subjects: { ...subjects[side], others: side === 0 ? reader?.real.people.others : undefined },
        parents: table.links.map((link) => parentRows(database, name, link)),
        ...inSequence(ownerRows(database, structure, name), order ? [order] : []),
      };
    }
  }
  const linked: BySide<Side> = bySide(sides);
  return {
    kind: 'tables',
    ...{ structure, real: linked[0], synthetic: linked[1], holdout: linked[2], dayLengths, orders, copied },
    ...{ databases: bySide(databases), readers, realRows, notes },
  };
}

function bySide<Item>([real, synthetic, holdout]: readonly Item[]): BySide<Item> {
  return holdout ? [real, synthetic, holdout] : [real, synthetic];
}

/** Refuses tables that cannot be joined as the real ones are. A list that is meant to be copied need not be given. */
function checked(database: Database, role: string, real: Database, structure: Structure, notes: string[]): Database {
  const tables = structure.tables.map((table) => {
    const { name } = table;
    const found = database.tables.get(name);
    if (!found && (isPersonal(table) || (role === 'synthetic' && table.role === 'shared'))) {
      throw new InputError(
        'table',
        `The ${role} tables lack "${name}"; they are: ${database.names.join(', ')}. Give each the name of its real ` +
          'table, or choose the ones to compare with `tables`.',
      );
    }
    if (!found && role === 'synthetic') notes.push(`The synthetic tables lack "${name}", so the real one was used.`);
    const needed = [
      ...[table.key ?? [], ...table.unique, ...table.links.map(({ columns }) => columns)],
      ...structure.tables.flatMap(({ links }) =>
        links.flatMap((link) => (link.parent === name ? link.references : [])),
      ),
    ].flat();
    const lacking = needed.find((column) => found && !found.names.includes(column));
    if (lacking !== undefined) {
      throw new InputError(
        'table',
        `The ${role} table "${name}" lacks the key column "${lacking}". It needs the real table's keys to be joined.`,
      );
    }
    if (name === structure.subject && found?.rowCount === 0)
      throw new InputError('table', `The ${role} table "${name}" has no rows.`);
    return [name, found ?? real.table(name)] as const;
  });
  const spare = database.names.filter((name) => !real.tables.has(name));
  if (spare.length > 0) notes.push(`No real table matches the ${role} "${spare.join('", "')}", which was not checked.`);
  return new Database(tables, real.catalogue);
}

/** Whether a column only names rows. A date or a line number within a longer key is data too. */
export function isKey(structure: Structure, table: TableStructure, column: string, seen = new Set<Link>()): boolean {
  if (column === table.order) return false;
  const isAlone = (columns: readonly string[] = []) =>
    (columns.length === 1 ? columns : scopedIds(structure, table, columns)).includes(column);
  const incoming = structure.tables.flatMap(({ links }) => links).filter(({ parent }) => parent === table.name);
  if (isAlone(table.key) || incoming.some(({ references }) => isAlone(references))) return true;
  return table.links.some((link) => {
    const place = link.columns.indexOf(column);
    if (place < 0 || seen.has(link)) return false;
    return isKey(structure, tableIn(structure, link.parent), link.references[place], new Set(seen).add(link));
  });
}

function withSubjects({ columns, layout }: Table, keys: readonly string[], subjects: Int32Array): Table {
  const count = subjects.reduce((most, id) => Math.max(most, id + 1), 0);
  const subject = { name: SUBJECT_COLUMN, storage: { type: 'text' } as const, codes: new Uint32Array(subjects) };
  const entries = Array.from(indices(count), String);
  return new Table([...columns.filter(({ name }) => !keys.includes(name)), { ...subject, entries }], layout);
}

/** The user's schema with the subject as its entity. Keys count as dropped, so that whatever names them is passed over. */
function schemaFor(given: SchemaInput = {}, keys: string[]): SchemaInput {
  return {
    ...given,
    columns: [...(given.columns ?? []), { name: SUBJECT_COLUMN, kind: 'identifier', countsFrom: 0 }],
    entity: SUBJECT_COLUMN,
    people: [...(given.entity ? [[given.entity]] : []), ...(given.people ?? [])],
    drop: [...(given.drop ?? []), ...keys],
  };
}

/** A link's key as a category, on every side. */
function keyLabels(databases: readonly Database[], name: string, { columns }: Link): Feature[] {
  const book = new Map<string, number>();
  const codes = databases.map((database) =>
    Int32Array.from(keyTexts(database.table(name), columns), (key) =>
      key === undefined ? NO_LABEL : book.getOrInsert(key, book.size),
    ),
  );
  const labels = Array.from(book.keys(), (key) => key.replaceAll('\0', ', '));
  return codes.map((own) => ({ kind: 'category', name: columns.join(', '), labels, codes: own }));
}
