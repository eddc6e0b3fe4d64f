import { z } from 'zod';
import { schemaInputShape } from '../schema.js';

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

const { $schema, version, ...flatFields } = schemaInputShape.shape;

const tableInputShape = z.strictObject({ ...structureFields, version, ...flatFields });

/** The schema of related tables as users write it: whatever it leaves out is inferred. */
export const relatedSchemaShape = z.strictObject({
  $schema,
  subject: z.string().optional().describe('The table whose rows are the people.'),
  keep: z.array(z.string()).optional().describe('Tables to copy whole.'),
  tables: z.record(z.string(), tableInputShape).optional(),
});

export type RelatedSchemaInput = z.infer<typeof relatedSchemaShape>;
export type TableSchemaInput = z.infer<typeof tableInputShape>;
