import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkedLater, type OptionRules } from '../base/options.js';
import type { SchemaInput } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import { EMBEDDINGS, type EmbeddingName } from './embeddings/one-class.js';
import type { DataOptions } from './view.js';

/** What `evaluate` and `audit` both need to know about the tables. */
export interface TableOptions extends DataOptions {
  /** Overrides how the real table's columns are understood. */
  readonly schema?: SchemaInput;
  /** The column that says whose row it is. */
  readonly entity?: string;
  /** Columns whose values name things, not people, and may be released. */
  readonly public?: readonly string[];
  /** Columns to leave out. They still help to tell people apart. */
  readonly drop?: readonly string[];
  /** Where α-Precision, β-Recall and Authenticity are measured. Defaults to `plain`. */
  readonly embedding?: EmbeddingName;
}

export const TABLE_RULES: OptionRules<TableOptions> = {
  schema: checkedLater,
  entity: z.string(),
  public: z.array(z.string()),
  drop: z.array(z.string()),
  embedding: z.enum(EMBEDDINGS),
  vectors: z.boolean(),
  network: z.string(),
  series: z.strictObject({ id: z.string(), time: z.string() }),
  target: z.string(),
};

const FEWEST_REAL_ROWS = 20;

/** Rows that were held out of a table of just enough rows still count. */
export function checkSizes(real: Table, holdout: Table | undefined): void {
  if (holdout?.rowCount === 0)
    throw new InputError('option', 'The holdout table has no rows. Give one with rows, or none.');
  if (real.rowCount + Math.min(holdout?.rowCount ?? 0, FEWEST_REAL_ROWS / 2) < FEWEST_REAL_ROWS) {
    throw new InputError(
      'option',
      `The real table has ${real.rowCount} rows, and at least ${FEWEST_REAL_ROWS} are needed.`,
    );
  }
}
