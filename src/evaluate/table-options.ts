import { z } from 'zod';
import { InputError } from '../base/errors.js';
import type { SchemaInput } from '../table/schema.js';
import type { Table } from '../table/table.js';
import { EMBEDDINGS, type EmbeddingName } from './embeddings/one-class.js';
import type { DataOptions } from './view.js';

/** What `evaluate` and `audit` both need to know about the tables. */
export interface TableOptions extends DataOptions {
  /** Overrides how the real table's columns are understood. */
  readonly schema?: SchemaInput;
  /** The column that says whose row it is. */
  readonly entity?: string;
  /** Where α-Precision, β-Recall and Authenticity are measured. Defaults to `plain`. */
  readonly embedding?: EmbeddingName;
}

export const TABLE_RULES = { embedding: z.enum(EMBEDDINGS), series: z.object({ id: z.string(), time: z.string() }) };

const FEWEST_REAL_ROWS = 20;

/** Rows that were held out of a table of just enough rows still count. */
export function checkSizes(real: Table, holdout: Table | undefined): void {
  if (holdout?.rowCount === 0) throw new InputError('The holdout table has no rows. Give one with rows, or none.');
  if (real.rowCount + Math.min(holdout?.rowCount ?? 0, FEWEST_REAL_ROWS / 2) < FEWEST_REAL_ROWS) {
    throw new InputError(`The real table has ${real.rowCount} rows, and at least ${FEWEST_REAL_ROWS} are needed.`);
  }
}
