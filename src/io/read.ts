import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import type { TaskOptions } from '../base/task.js';
import { Table } from '../table/table.js';
import { readBytes } from './files.js';

export interface ReadOptions extends TaskOptions {
  readonly encoding?: string;
  readonly delimiter?: string;
  readonly sheet?: string;
  readonly sampleSeed?: number;
}

export async function readTable(path: string, { delimiter = ',' }: ReadOptions = {}): Promise<Table> {
  const bytes = await readBytes(path);
  const [names, ...rows] = parse(path.endsWith('.gz') ? gunzipSync(bytes) : bytes, {
    delimiter,
    bom: true,
    skip_empty_lines: true,
  });
  const columns = names.map((name, index) => {
    const seen = new Map<string, number>();
    const codes = Uint32Array.from(rows, (row) => {
      if (!seen.has(row[index])) seen.set(row[index], seen.size);
      return seen.get(row[index]) ?? 0;
    });
    return { name, storage: { type: 'text' as const }, entries: [...seen.keys()], codes };
  });
  return new Table(columns, { delimiter });
}
