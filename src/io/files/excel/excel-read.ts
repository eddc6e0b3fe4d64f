import readWorkbook from 'read-excel-file/node';
import { InputError } from '../../../base/errors.js';
import type { CellType } from '../../../table/builder.js';
import { narrowExcelTimes } from '../../../table/cell-times.js';
import { withProvenance } from '../../../table/entries.js';
import { LIMITS } from '../../../table/limits.js';
import { Table } from '../../../table/table.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { readWhole, withDecodeErrors } from '../bytes.js';
import { Grid } from '../grid/grid.js';
import { checkWorkbook } from './workbook-check.js';

interface Sheet {
  readonly sheet: string;
  readonly data: readonly (readonly unknown[])[];
}

/** A first sheet with fewer rows than this is taken for a cover page. */
const COVER_ROWS = 20;

export async function readExcel(path: string, options: ReadOptions): Promise<Table> {
  const bytes = await readWhole(path, LIMITS.documentBytes, options);
  return withDecodeErrors(path, 'Excel', options, async () => {
    const { hidden, archive } = checkWorkbook(bytes, path);
    const { data, guess } = chooseSheet(await readWorkbook(archive), hidden, path, options);
    options.signal?.throwIfAborted();
    const grid = new Grid(path, 'row', options);
    for (const [index, values] of data.entries()) {
      const types = values.map(typeOf);
      if (!types.some((type) => type)) continue;
      const cells = values.map(spell);
      grid.add({ line: index + 1, lineCount: 1, cells, types });
    }
    const { columns, header } = grid.finish();
    const narrowed = withProvenance(columns.map(narrowExcelTimes), { times: 'excel', guess });
    return new Table(narrowed, header.names ? {} : { headerless: true });
  });
}

function chooseSheet(
  sheets: Sheet[],
  hidden: boolean[],
  path: string,
  { sheet: wanted, onNote }: ReadOptions,
): Sheet & { guess?: string } {
  const list = (some: Sheet[]) => some.map(({ sheet }) => `"${sheet}"`).join(', ');
  if (wanted !== undefined) {
    const found =
      sheets.find(({ sheet }) => sheet.toLowerCase() === wanted.toLowerCase()) ?? sheets[Number(wanted) - 1];
    if (!found) throw new InputError('option', `${path} has no sheet "${wanted}". Its sheets are: ${list(sheets)}.`);
    return found;
  }
  const visible = sheets.filter(({ data }, index) => !hidden[index] && data.length > 0);
  const longest = visible.reduce((a, b) => (b.data.length > a.data.length ? b : a), visible[0] ?? sheets[0]);
  const chosen = visible.find(({ data }) => data.length >= COVER_ROWS) ?? longest;
  const others = visible.filter((sheet) => sheet !== chosen);
  if (others.length > 0)
    onNote?.(`In ${path}, sheet "${chosen.sheet}" was read. Use \`sheet\` for another: ${list(others)}.`);
  if (chosen === (visible[0] ?? chosen)) return chosen;
  return {
    ...chosen,
    guess: `In ${path}, sheet "${chosen.sheet}" was chosen by its number of rows. Name it with \`sheet\`.`,
  };
}

function typeOf(value: unknown): CellType | undefined {
  if (value === null) return undefined;
  if (value instanceof Date) return 'timestamp';
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'integer' : 'float';
  return typeof value === 'boolean' ? 'boolean' : 'string';
}

function spell(value: unknown): string {
  if (!(value instanceof Date)) return String(value ?? '');
  // Times are fractions of a day, which the reader rounds down: 13:05:00 can arrive as 13:04:59.999.
  const time = value.getTime() + Number(value.getUTCMilliseconds() % 10 === 9);
  return new Date(time).toISOString().replace(/(?:T00:00:00\.000)?Z$/, '');
}
