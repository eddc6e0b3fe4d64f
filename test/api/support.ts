import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Model, readTable, type Table, writeTable } from '../../src/index.js';
import { scratchFolder } from '../support/generators.js';

/** For tests of everything but what the network learns. */
export const BARELY = { seed: 1, threads: 1, settings: { steps: 10, width: 16, blocks: 1 } };
/** Enough to learn `simulatedRows`. */
export const BRIEFLY = { ...BARELY, settings: { steps: 300, width: 32, blocks: 1 } };

export async function bytesOf(model: Model) {
  const path = join(scratchFolder(), 'model.loom');
  await model.save(path);
  return readFileSync(path);
}

export async function csvOf(table: Table) {
  const path = join(scratchFolder(), 'table.csv');
  await writeTable(path, table);
  return readFileSync(path, 'utf8');
}

export async function tableOf(csv: string) {
  const path = join(scratchFolder(), 'table.csv');
  writeFileSync(path, csv);
  return readTable(path);
}

export function shareOf<Row>(rows: Row[], test: (row: Row) => boolean) {
  return rows.filter(test).length / rows.length;
}
