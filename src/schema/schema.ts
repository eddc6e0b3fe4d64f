import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { compoundsField } from './compound/compound.js';
import { type ColumnSchema, columnShape, KINDS, type KindName } from './kinds/index.js';
import { migrateSchemaFile, SCHEMA_PARTS } from './migrations.js';
import { historiesField } from './related/histories-shape.js';
import { ruleFields } from './rule.js';

export type { ColumnSchema, KindName };

export const SCHEMA_VERSION = SCHEMA_PARTS.schema.version;

const NEWER = 'was written by a newer release of Synthloom; upgrade to read it';
const versionField = z.int().min(1).max(SCHEMA_VERSION, `the schema ${NEWER}`);
const sourceField = z.string().optional().describe('A digest of the table that the schema was inferred from.');

const peopleFields = {
  people: z
    .array(z.array(z.string()).min(1))
    .optional()
    .describe('Keys of people besides "entity": rows that agree on all the columns of one are the same person\'s.'),
  public: z.array(z.string()).optional().describe('Columns whose values name things, not people, and may be released.'),
};

const dropField = z
  .array(z.string())
  .optional()
  .describe('Columns to leave out. They still help to tell people apart.');

function checkCodecVersion({ value, issues }: z.core.ParsePayload<{ kind?: KindName; version?: number }>): void {
  if (value.kind === undefined || (value.version ?? 1) <= KINDS[value.kind].version) return;
  issues.push({ code: 'custom', input: value, path: ['version'], message: `the column ${NEWER}` });
}

/** A complete schema, as inference gives it and model files hold it. Columns are in the table's order. */
export const schemaShape = z.object({
  version: versionField,
  columns: z.array(columnShape.check(checkCodecVersion)),
  entity: z.string().optional(),
  ...peopleFields,
  histories: historiesField,
  drop: dropField,
  compounds: compoundsField,
  ...ruleFields,
  source: sourceField,
});

export type Schema = z.infer<typeof schemaShape>;

type Keys<Union> = Union extends unknown ? keyof Union : never;
type Field<Union, Key> = Union extends unknown ? (Key extends keyof Union ? Union[Key] : never) : never;

/** A column's name and any of its settings. Those of other kinds are ignored, so that `kind` can be edited alone. */
export type ColumnInput = { name: string } & { [Key in Keys<ColumnSchema>]?: Field<ColumnSchema, Key> };

const settings = columnShape.options
  .flatMap((option) => Object.entries<z.ZodType>(option.shape))
  .map(([key, field]) => {
    const bare = field instanceof z.ZodDefault ? (field.unwrap() as z.ZodType) : field;
    return [key, field.description ? bare.optional().describe(field.description) : bare.optional()];
  });

const columnInputShape = z.strictObject({
  ...Object.fromEntries(settings),
  name: z.string(),
  kind: z.enum(Object.keys(KINDS)).optional(),
}) as z.ZodType as z.ZodType<ColumnInput>;

/** The schema as users write it: whatever it leaves out is inferred. */
export const schemaInputShape = z.strictObject({
  $schema: z.string().optional(),
  version: versionField.optional(),
  columns: z.array(columnInputShape.check(checkCodecVersion)).optional(),
  entity: z.string().nullable().optional().describe('The column that says whose row it is; null for none.'),
  ...peopleFields,
  histories: historiesField,
  drop: dropField,
  compounds: compoundsField,
  ...ruleFields,
  rules: ruleFields.rules.unwrap().optional(),
  source: sourceField,
});

export type SchemaInput = z.infer<typeof schemaInputShape>;

/** Checks a schema file's text, or the value parsed from it. */
export function parseSchema(json: unknown, fileName = 'the schema'): SchemaInput {
  const value = migrateSchemaFile(
    typeof json === 'string' ? parseJson(json, fileName) : json,
    (version) =>
      new InputError('schema', `In ${fileName}: a part is not valid for the version that it states, ${version}.`),
  );
  const result = schemaInputShape.safeParse(value);
  if (result.success) return result.data;
  const { issues } = result.error;
  // A newer file may well have settings that this release lacks, and then its version is the cause.
  const { path, message } = issues.find((issue) => issue.path.at(-1) === 'version') ?? issues[0];
  const name = path[0] === 'columns' && path.length > 1 && (value as Schema).columns[Number(path[1])]?.name;
  const places =
    typeof name === 'string' ? [`column "${name}"`, z.core.toDotPath(path.slice(2))] : [z.core.toDotPath(path)];
  throw new InputError('schema', `In ${[fileName, ...places].filter(Boolean).join(', ')}: ${message}.`);
}

export function parseJson(text: string, fileName: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    throw new InputError('schema', `${fileName} is not valid JSON: ${(error as Error).message}.`);
  }
}
