import { mixedValues } from '../../../table/cell-types.js';
import type { Storage } from '../../../table/storage.js';
import type { Table } from '../../../table/table.js';
import { isJsonLines } from '../../files.js';

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** One object per line, as JSON Lines or inside one list. */
export async function* writeJson(_first: Table, blocks: AsyncIterable<Table>, path: string): AsyncGenerator<string> {
  const [open, between, close] = isJsonLines(path) ? ['', '\n', '\n'] : ['[\n', ',\n', '\n]\n'];
  let started = false;
  yield open;
  for await (const { columns, rowCount } of blocks) {
    if (rowCount === 0) continue;
    const keys = columns.map(({ name }) => `${JSON.stringify(name)}:`);
    const cells = columns.map((column) => mixedValues(column, spell));
    const rows = Array.from(
      { length: rowCount },
      (_, row) => `{${keys.map((key, index) => key + cells[index][row]).join(',')}}`,
    );
    yield (started ? between : '') + rows.join(between);
    started = true;
  }
  yield close;
}

/** Numbers keep their digits. JSON has no infinity, so that is a string. */
function spell(cell: string, { type }: Storage): string {
  if (type === 'boolean') return cell.toLowerCase();
  if (type !== 'integer' && type !== 'float' && type !== 'decimal') return JSON.stringify(cell);
  if (JSON_NUMBER.test(cell)) return cell;
  return JSON.stringify(Number.isFinite(Number(cell)) ? Number(cell) : cell);
}
