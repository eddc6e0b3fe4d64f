import { InputError } from '../../base/errors.js';
import type { Database } from '../../table/database.js';
import { withLearnedText } from '../prose/learned.js';
import type { SchemaInput } from '../schema.js';
import { flatPartOf, type RelatedSchemaInput } from './schema.js';
import { type Structure, tableIn } from './structure.js';

/** Columns are named `TABLE.COLUMN`, or alone where only one table has such a column. */
export interface ColumnOptions {
  /** Columns whose values name things, not people, and may be released. */
  readonly public?: readonly string[];
  /** Columns to leave out. A name without its table leaves that column out of every table. */
  readonly drop?: readonly string[];
  /** Text columns that a language model learns and writes, in place of filler. */
  readonly learnText?: readonly string[];
}

/** What the schema and the options say of each table alone, as the schema of a flat table. */
export function tableSchemas(
  database: Database,
  structure: Structure,
  options: ColumnOptions & { readonly schema?: RelatedSchemaInput },
): Record<string, SchemaInput> {
  const given = new Map(Object.entries(options.schema?.tables ?? {}));
  const dropped = (options.drop ?? []).flatMap((name) => columnsCalled(database, name));
  const released = (options.public ?? []).map((name) => columnIn(database, name));
  const texts = (options.learnText ?? []).map((name) => columnIn(database, name));
  const schemas = database.names.map((name) => {
    const own = (columns: readonly TableColumn[]) =>
      columns.flatMap(({ table, column }) => (table === name ? column : []));
    const schema = withLearnedText(flatPartOf(given.get(name) ?? {}), database.table(name), own(texts));
    const lists = {
      drop: [...new Set([...(schema.drop ?? []), ...own(dropped)])],
      public: [...new Set([...(schema.public ?? []), ...own(released)])],
    };
    refuseKeys(structure, name, lists.drop, 'drop', 'Keys are made up anew in any case.');
    refuseKeys(structure, name, lists.public, 'public', 'To release real keys, `keep` their table.');
    refuseKeys(structure, name, own(texts), 'learnText', 'Keys are made up anew in any case.');
    const isCopied = ['codes', 'kept'].includes(tableIn(structure, name).role);
    const idle = own(texts).find((column) => isCopied || lists.drop.includes(column) || lists.public.includes(column));
    if (idle !== undefined)
      throw new InputError(
        'option',
        `\`learnText\` cannot take "${idle}" of table "${name}", which is copied or left out.`,
      );
    return [name, { ...schema, ...Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)) }];
  });
  return Object.fromEntries(schemas);
}

function refuseKeys(structure: Structure, table: string, columns: string[], option: string, remedy: string): void {
  const joining = [
    ...tableIn(structure, table).links.flatMap((link) => link.columns),
    ...structure.tables.flatMap(({ links }) => links.flatMap((link) => (link.parent === table ? link.references : []))),
  ];
  const key = columns.find((column) => joining.includes(column));
  if (key === undefined) return;
  throw new InputError(
    'option',
    `\`${option}\` cannot take "${key}" of table "${table}", which joins tables. ${remedy}`,
  );
}

export interface TableColumn {
  readonly table: string;
  readonly column: string;
}

/** The one column that `TABLE.COLUMN` or a bare name stands for. */
export function columnIn(database: Database, name: string): TableColumn {
  const found = columnsCalled(database, name);
  if (found.length === 1) return found[0];
  throw new InputError('option', `Several tables have a column "${name}". Write it as ${spelled(found).join(' or ')}.`);
}

/** Names of tables and of columns may hold dots themselves. */
function columnsCalled(database: Database, name: string): TableColumn[] {
  const all = [...database.tables].flatMap(([table, { names }]) =>
    [...new Set(names)].map((column) => ({ table, column })),
  );
  const qualified = all.filter(({ table, column }) => `${table}.${column}` === name);
  const found = qualified.length > 0 ? qualified : all.filter(({ column }) => column === name);
  if (found.length > 0) return found;
  const ofTable = all.filter(({ table }) => name.startsWith(`${table}.`));
  const choices =
    ofTable.length > 0
      ? `That table has: ${spelled(ofTable).join(', ')}`
      : `Write it as TABLE.COLUMN. The tables are: ${database.names.join(', ')}`;
  throw new InputError('option', `There is no column "${name}". ${choices}.`);
}

function spelled(columns: readonly TableColumn[]): string[] {
  return columns.map(({ table, column }) => `${table}.${column}`);
}
