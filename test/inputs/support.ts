import { fit } from '../../src/api/fit.js';
import { readTable } from '../../src/io/read.js';
import type { Table } from '../../src/table/table.js';
import { scratch } from '../io/support.js';

/** These tests are about what goes in and out, which does not depend on how well the network has learned. */
export const BRIEF = { effort: 'quick', settings: { steps: 20, width: 16, blocks: 1 }, seed: 1, threads: 1 } as const;
export const SEEDED = { seed: 1, threads: 1 } as const;

export function csvOf(columns: Record<string, readonly (string | number)[]>): string {
  const cells = Object.values(columns);
  const quoted = (cell: string | number) => (String(cell).includes(',') ? `"${cell}"` : cell);
  const rows = cells[0].map((_, row) => cells.map((column) => quoted(column[row])));
  return [Object.keys(columns), ...rows].map((row) => `${row.join(',')}\n`).join('');
}

export function tableFrom(csv: string): Promise<Table> {
  return readTable(scratch('real.csv', csv));
}

export async function sampledFrom(csv: string, rows: number): Promise<Table> {
  return (await fit(await tableFrom(csv), BRIEF)).sample({ ...SEEDED, rows });
}

export function shareOf<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.filter(test).length / items.length;
}
