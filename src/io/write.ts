import { stringify } from 'csv-stringify/sync';
import { InputError } from '../base/errors.js';
import type { TaskOptions } from '../base/task.js';
import { type TableInput, toTable } from '../table/rows.js';
import type { Table } from '../table/table.js';
import { writeAtomically } from './atomic.js';

export { checkOutput } from './output.js';

export async function writeTable(
  path: string,
  source: TableInput | AsyncIterable<Table>,
  options: TaskOptions = {},
): Promise<void> {
  checkTableFormat(path);
  async function* lines() {
    let first = true;
    for await (const { columns, names, rowCount, layout } of Symbol.asyncIterator in source
      ? source
      : [toTable(source)]) {
      const rows = Array.from({ length: rowCount }, (_, row) =>
        columns.map(({ entries, codes }) => entries[codes[row]]),
      );
      yield stringify(first ? [names, ...rows] : rows, {
        delimiter: layout.delimiter,
        quoted_empty: names.length === 1,
      });
      first = false;
    }
  }
  await writeAtomically(path, lines(), options.signal);
}

export function checkTableFormat(path: string, _rows?: number): void {
  if (path !== '-' && !path.endsWith('.csv')) throw new InputError(`Cannot tell the format of ${path}. Use .csv.`);
}
