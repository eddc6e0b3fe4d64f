import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import { parseJson, parseSchema, type SchemaInput, schemaInputShape } from '../schema.js';

const columnsField = z.union([z.string(), z.array(z.string()).min(1)]);

const linkInputShape = z.strictObject({
  columns: columnsField,
  parent: z.string(),
  references: columnsField.optional().describe("The parent's columns. By default its key."),
  reason: z.string().optional(),
});

const structureFields = {
  key: columnsField.nullable().optional().describe('The column or columns that name a row; null for none.'),
  links: z.array(linkInputShape).optional().describe("All of the table's foreign keys."),
  unique: z.array(z.array(z.string()).min(1)).optional().describe('Other columns on which no two rows agree.'),
  order: z.string().nullable().optional().describe("The date or number by which one owner's rows follow each other."),
  role: z
    .enum(['codes', 'shared'])
    .optional()
    .describe('For a table that is nobody\'s: "codes" copies the rows that five subjects refer to, "shared" none.'),
  owner: z
    .string()
    .nullable()
    .optional()
    .describe('Whose rows these are: a linked table, or the column of a link; null for nobody.'),
};

const { $schema, ...flatFields } = schemaInputShape.shape;

const tableInputShape = z.strictObject({ ...structureFields, ...flatFields });

/** The schema of related tables as users write it: whatever it leaves out is inferred. */
export const relatedSchemaShape = z.strictObject({
  $schema,
  subject: z.string().optional().describe('The table whose rows are the people.'),
  keep: z.array(z.string()).optional().describe('Tables to copy whole.'),
  tables: z.record(z.string(), tableInputShape).optional(),
});

/** A schema file, of either sort. */
export const schemaFileShape = z.union([schemaInputShape, relatedSchemaShape]);

export type RelatedSchemaInput = z.infer<typeof relatedSchemaShape>;
export type TableSchemaInput = z.infer<typeof tableInputShape>;

/** Each table's flat fields are checked, and brought up to date, as a schema of their own. */
const outlineShape = relatedSchemaShape.extend({
  tables: z.record(z.string(), z.looseObject(structureFields)).optional(),
});

export function isRelatedSchema(schema: unknown): boolean {
  return ['subject', 'keep', 'tables'].some((field) => Object.hasOwn(Object(schema), field));
}

/** Checks a schema file's text as the sort that its fields show. */
export function parseEitherSchema(text: string, fileName: string): SchemaInput | RelatedSchemaInput {
  return (isRelatedSchema(parseJson(text, fileName)) ? parseRelatedSchema : parseSchema)(text, fileName);
}

/** Checks the text of a schema file for related tables, or the value parsed from it. */
export function parseRelatedSchema(json: unknown, fileName = 'the schema'): RelatedSchemaInput {
  const result = outlineShape.safeParse(typeof json === 'string' ? parseJson(json, fileName) : json);
  if (!result.success) {
    const [issue] = result.error.issues;
    if (issue.code === 'unrecognized_keys' && issue.path.length === 0 && Object.hasOwn(flatFields, issue.keys[0])) {
      throw new InputError(
        'schema',
        `In ${fileName}, "${issue.keys[0]}" is about one table, but there are several. Move it into { "tables": { "NAME": … } }.`,
      );
    }
    const [field, table, ...rest] = issue.path;
    const isInTable = field === 'tables' && table !== undefined;
    const places = isInTable ? [`table "${String(table)}"`, z.core.toDotPath(rest)] : [z.core.toDotPath(issue.path)];
    throw new InputError('schema', `In ${[fileName, ...places].filter(Boolean).join(', ')}: ${issue.message}.`);
  }
  const tables = Object.entries(result.data.tables ?? {}).map(([name, table]) => [
    name,
    { ...table, ...parseSchema(flatPartOf(table), `${fileName}, table "${name}"`) },
  ]);
  return { ...result.data, tables: Object.fromEntries(tables) };
}

/** What a table's entry says of the table alone. */
export function flatPartOf({ key, links, unique, order, role, owner, ...flat }: TableSchemaInput): SchemaInput {
  return flat;
}
