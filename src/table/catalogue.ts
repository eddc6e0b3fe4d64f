// Fields named `sql`, `type`, `options` or `statement` are in the catalogue's dialect. The rest holds in any.
import { z } from 'zod';
import { expressionShape } from './expression.js';
import { storageShape } from './storage.js';

const columnsShape = z.array(z.string()).min(1);

/** The cells of `columns` name the row of `parent` that has them in `references`. */
export const foreignKeyShape = z.object({ columns: columnsShape, parent: z.string(), references: columnsShape });

const columnDefinitionShape = z.object({
  name: z.string(),
  type: z.string(),
  /** What follows the name in CREATE TABLE, less keys and CHECKs. */
  sql: z.string(),
  storage: storageShape,
  /** For strings with a syntax of their own: `binary` (in hex), `set`, or the type's name, such as `uuid` or `point`. */
  form: z.string().optional(),
  /** The labels of an enum or a set, or of an array's items. */
  labels: z.array(z.string()).optional(),
  /** The source writes timestamps with a `T`, or has dates that are `infinity`. */
  spelling: z.enum(['T', 'infinity']).optional(),
  notNull: z.boolean().optional(),
  /** No real cell is missing, though one may be. */
  filled: z.boolean().optional(),
  /** A foreign key refers to it. */
  referenced: z.boolean().optional(),
  /** The table that it refers to, where that was not read. */
  unreadParent: z.string().optional(),
  /** The database numbers new rows. */
  counter: z.boolean().optional(),
  /** Here and in `generated`, an expression that only this dialect can say is absent. */
  default: z.object({ value: expressionShape.optional() }).optional(),
  generated: z.object({ value: expressionShape.optional(), stored: z.boolean() }).optional(),
  comment: z.string().optional(),
});

const constraintShape = z.object({
  /** A `bound` is a condition that follows from a type or from partitions, and is not declared. */
  kind: z.enum(['primary', 'unique', 'foreign', 'check', 'exclusion', 'index', 'bound']),
  name: z.string().optional(),
  /** A clause of CREATE TABLE, or for a foreign key what follows the parent's columns. A domain's CHECK has none. */
  sql: z.string().optional(),
  /** In place of `sql`, for an index that is created on its own. */
  statement: z.string().optional(),
  /** All that it mentions. Those of a key are in order. */
  columns: z.array(z.string()),
  parent: z.string().optional(),
  references: columnsShape.optional(),
  /** What a key or an index holds. Absent if only this dialect can say it. */
  terms: z.array(z.object({ value: expressionShape, descending: z.boolean().optional() })).optional(),
  /** What a CHECK demands, or which rows an index covers. */
  condition: expressionShape.optional(),
  /** The source's own rows need not meet it. */
  unchecked: z.boolean().optional(),
  /** The partition that declares it, if the table does not. */
  partition: z.string().optional(),
});

const relationFields = {
  /** A PostgreSQL table outside `public` is named `schema.table`. */
  name: z.string(),
  schema: z.string().optional(),
  /** What follows the columns in CREATE TABLE. */
  options: z.string().optional(),
};

const tableDefinitionShape = z.object({
  ...relationFields,
  /** For a table from a file, the end of its name, such as `.csv.gz`. */
  extension: z.string().optional(),
  primaryKey: columnsShape.optional(),
  unique: z.array(columnsShape).optional(),
  foreignKeys: z.array(foreignKeyShape).optional(),
  columns: z.array(columnDefinitionShape).optional(),
  /** The keys above as they are declared, with the CHECKs and indexes. */
  constraints: z.array(constraintShape).optional(),
  /** PostgreSQL's, each after the one that it is part of. Their `options` start with the bounds. */
  partitions: z.array(z.object({ ...relationFields, parent: z.string() })).optional(),
  /** SQLite's own CREATE TABLE. */
  statement: z.string().optional(),
  comment: z.string().optional(),
});

const objectShape = z.object({
  kind: z.enum([
    ...['extension', 'type', 'domain', 'sequence', 'function', 'procedure', 'aggregate'],
    ...['view', 'materialized view', 'virtual table', 'index', 'trigger'],
  ] as const),
  name: z.string(),
  schema: z.string().optional(),
  statement: z.string(),
  /** The table of a trigger, or the table and column that own a sequence. */
  table: z.string().optional(),
  column: z.string().optional(),
  /** A materialized view that holds rows. */
  filled: z.boolean().optional(),
});

/** What a source declares about its tables. It goes into model files, so it holds no cell. */
export const catalogueShape = z.object({
  /** Absent for files. */
  dialect: z.enum(['sqlite', 'postgres', 'mysql']).optional(),
  tables: z.array(tableDefinitionShape),
  objects: z.array(objectShape).optional(),
});

export type Catalogue = z.infer<typeof catalogueShape>;
export type Dialect = NonNullable<Catalogue['dialect']>;
export type TableDefinition = z.infer<typeof tableDefinitionShape>;
export type ColumnDefinition = z.infer<typeof columnDefinitionShape>;
export type Constraint = z.infer<typeof constraintShape>;
export type SchemaObject = z.infer<typeof objectShape>;
