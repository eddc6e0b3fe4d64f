import type { TaskOptions } from '../base/task.js';
import type { Schema } from '../table/schema.js';
import type { Table } from '../table/table.js';

export interface RuleOptions extends TaskOptions {
  /** Lets rules hold values that under five people have. */
  readonly keepRare?: boolean;
}

/** The schema with its rules. None are looked for yet. */
export async function withRules(_table: Table, schema: Schema, _options: RuleOptions = {}): Promise<Schema> {
  return schema;
}
