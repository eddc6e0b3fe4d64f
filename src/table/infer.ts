import { InputError } from '../base/errors.js';
import { checkIn, type TaskOptions } from '../base/task.js';
import { booleanLabels } from './kinds/boolean.js';
import { columnShape, KINDS, type KindName } from './kinds/index.js';
import { readNumbers } from './kinds/number-format.js';
import { peopleOf } from './people.js';
import { Profile, rowsOf } from './profile.js';
import { type ColumnSchema, parseSchema, SCHEMA_VERSION, type Schema, type SchemaInput } from './schema.js';
import type { Table } from './table.js';

export interface InferOptions extends TaskOptions {
  /** Overrides any decision. */
  readonly schema?: SchemaInput;
  /** The column that says whose row it is. */
  readonly entity?: string;
  /** Lets the schema hold spellings that under five people use. */
  readonly keepRare?: boolean;
}

/** Decides each column's kind and format. */
export async function inferSchema(table: Table, options: InferOptions = {}): Promise<Schema> {
  const input = parseSchema(options.schema ?? {});
  for (const { name } of input.columns ?? []) {
    if (!table.names.includes(name)) throw new InputError(`The schema has a column "${name}" that the table lacks.`);
  }
  const entity = options.entity ?? input.entity ?? undefined;
  const people = peopleOf(table, entity);
  const context = { decimalComma: false };
  const columns: ColumnSchema[] = [];
  for (const column of table.columns) {
    const profile = new Profile(column, people, 4000, options.keepRare ? 1 : undefined);
    const { items } = readNumbers(profile, context);
    let kind: KindName = 'category';
    if (booleanLabels(profile)) kind = 'boolean';
    else if (rowsOf(items) > 0.95 * rowsOf(profile.values)) {
      kind = profile.isCommon(items.filter((item) => item.places > 0)) ? 'decimal' : 'integer';
    }
    kind = input.columns?.find(({ name }) => name === column.name)?.kind ?? kind;
    const blank = column.storage.type === 'text' ? '' : null;
    const missing = kind === 'category' ? blank : (profile.usual(profile.absent, (value) => value.text) ?? blank);
    const { name, storage } = column;
    const settings = KINDS[kind].learn(profile, {}, context);
    columns.push(columnShape.parse({ name, kind, storage, missing, reason: 'its cells', ...settings }));
    await checkIn(options);
  }
  return { version: SCHEMA_VERSION, columns, entity, rules: input.rules ?? [], findRules: input.findRules };
}
