import type { DatabaseModel } from '../api/database-model.js';
import type { Model } from '../api/model.js';
import type { TaskOptions } from '../base/task.js';
import type { Table } from '../table/table.js';
import type { Tables } from './wire.js';

/** Columns whose dtype lists values, each with its table's name if there are several. */
export type Listed = readonly (readonly [table: string | null, column: string])[];

/** Enough to show nearly surely a category that one row in 400 has. */
const PROBE_ROWS = 2000;

/**
 * A categorical dtype lists real values, of which the model may withhold some. This finds those that it releases, from
 * the model alone: the labels that it holds for each of the `listed` columns, and a sample if that leaves any open, as
 * it does for numbers and for a column that a rule fills in. A column whose values may be made up gets `null`: to keep
 * those that happen to be real would tell which are.
 */
export async function releasedValues(
  model: Model | DatabaseModel,
  real: Tables,
  listed: Listed,
  { threads, device }: TaskOptions,
): Promise<{ labels: ((string | null)[] | null)[]; probe?: Tables }> {
  const partFor = (table: string | null) =>
    'structure' in model ? model.contents.tables.find(({ name }) => name === table) : model.contents;
  const labels = listed.map(([table, column]) => {
    const part = partFor(table);
    const kind = part?.schema.columns.find(({ name }) => name === column)?.kind;
    const domain = part?.domains.find(({ name }) => name === column);
    const isCopied = part && 'cells' in part && part.cells !== undefined;
    if (!isCopied && kind !== 'category' && kind !== 'boolean' && domain?.withheld !== 0) return null;
    const { storage } = ('tables' in real ? real.table(table as string) : real).column(column);
    return storage.type === 'string' && kind === 'category' && domain ? domain.labels : [];
  });
  if (!labels.some((list) => list?.length === 0)) return { labels };

  const fittedRows = partFor('structure' in model ? model.structure.subject : null)?.rows;
  const options = { threads, device, seed: 0, rows: Math.min(fittedRows ?? PROBE_ROWS, PROBE_ROWS) };
  if ('structure' in model) return { labels, probe: await model.sample(options) };
  // Some generators start from real rows, but none that is private.
  const start = model.contents.ledger ? undefined : (real as Table);
  return { labels, probe: await model.sample({ ...options, real: start }) };
}
