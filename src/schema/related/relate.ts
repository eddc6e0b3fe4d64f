import type { Database } from '../../table/database.js';
import type { SchemaInput } from '../schema.js';
import { quoted } from './find-keys.js';
import { impliedKey, impliedSchema, impliedTable, schemaWithImplied, withImplied } from './implied.js';
import { inferStructure, type StructureOptions } from './infer-structure.js';
import type { RelatedSchemaInput } from './schema.js';
import type { Structure } from './structure.js';
import { type ColumnOptions, columnIn, tableSchemas } from './table-schemas.js';
import { findUnlinkedKeys } from './unlinked-keys.js';

/** How related tables are to be understood. */
export interface RelatedOptions extends StructureOptions, ColumnOptions {}

/** Related tables as generators and measures take them. */
export interface Related {
  /** With a table for the subjects, if they have none, and stand-ins for ids that lead to no table. */
  readonly database: Database;
  readonly structure: Structure;
  /** What the user says of each table alone. */
  readonly schemas: Readonly<Record<string, SchemaInput>>;
  /** Does to other tables, such as synthetic ones, what was done to the real ones. */
  complete(tables: Database): Database;
  /** A column that the user names, as `TABLE.COLUMN`. */
  qualify(column: string | undefined): string | undefined;
}

/** Works out how tables hang together and who their subjects are, and sorts the user's options by table. */
export async function relate(real: Database, options: RelatedOptions): Promise<Related> {
  const related = await withSubjects(real, options);
  const { columns, replace } = await findUnlinkedKeys(related.database, related.structure, related.schemas);
  if (columns.length === 0) return related;
  const names = quoted(columns.map(({ table, column }) => `${table}.${column}`));
  options.onNote?.(
    `No table was found for the ids in ${names}, so each id gets a stand-in. A schema's "links" can name the table, and \`public\` keeps ids that are nobody's.`,
  );
  return { ...related, database: replace(related.database), complete: (tables) => replace(related.complete(tables)) };
}

async function withSubjects(real: Database, options: RelatedOptions): Promise<Related> {
  const { schema = {} } = options;
  const named = options.subject ?? schema.subject;
  const isColumn = (name: string) =>
    !real.tables.has(name) && real.tables.values().some(({ names }) => names.includes(name));
  const namedKey = named !== undefined && isColumn(named) ? named : undefined;
  const notes: string[] = [];
  const quietly = { ...options, onNote: (note: string) => notes.push(note) };
  const found = await inferStructure(
    real,
    namedKey ? { ...quietly, subject: undefined, schema: keysOnly(schema) } : quietly,
  );
  const key = named === undefined ? impliedKey(real, found) : namedKey;
  const own = tableSchemas(real, found, options);
  const qualify = (name: string | undefined) => {
    const found = name === undefined ? undefined : columnIn(real, name);
    return found && `${found.table}.${found.column}`;
  };
  if (key === undefined) {
    for (const note of notes) options.onNote?.(note);
    return { database: real, structure: found, schemas: own, complete: (tables) => tables, qualify };
  }

  const implied = impliedTable(real, found, key, own);
  const database = withImplied(real, implied);
  const structure = await inferStructure(database, {
    ...options,
    subject: key,
    schema: schemaWithImplied(schema, found, implied),
  });
  if (!namedKey) options.onNote?.(`No table lists the people, so each value of "${key}" is taken for one subject.`);
  return {
    database,
    structure: { ...structure, isImplied: true },
    schemas: { ...tableSchemas(real, structure, options), [key]: impliedSchema(implied, own) },
    complete: (tables) => withImplied(tables, implied),
    qualify,
  };
}

/** Without what depends on who the subjects are. */
function keysOnly({ keep, tables = {} }: RelatedSchemaInput): RelatedSchemaInput {
  return {
    keep,
    tables: Object.fromEntries(Object.entries(tables).map(([name, { key, links }]) => [name, { key, links }])),
  };
}
