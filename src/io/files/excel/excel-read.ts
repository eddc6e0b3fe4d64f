import { InputError } from '../../../base/errors.js';
import { narrowExcelTimes } from '../../../table/cell-times.js';
import { withProvenance } from '../../../table/entries.js';
import { LIMITS } from '../../../table/limits.js';
import { Table } from '../../../table/table.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { noRows, readWhole, withDecodeErrors } from '../bytes.js';
import { Grid } from '../grid/grid.js';
import { Archive } from './archive.js';
import { MergedCells } from './merged-cells.js';
import { sheetRows } from './sheet-rows.js';
import { openWorkbook, type Sheet, type Workbook } from './workbook.js';

/** A first sheet with fewer rows than this is taken for a cover page. */
const COVER_ROWS = 20;

export async function readExcel(path: string, options: ReadOptions): Promise<Table> {
  const bytes = await readWhole(path, LIMITS.documentBytes, options);
  return withDecodeErrors(path, 'Excel', options, async () => {
    const workbook = await openWorkbook(await Archive.open(bytes, path, options.signal));
    const { name, part, guess } = await chooseSheet(workbook, path, options);
    if (!part) throw new InputError('option', `In ${path}, "${name}" is a tab without cells. Name another \`sheet\`.`);
    const merged = await MergedCells.of(workbook.archive, part);
    const grid = new Grid(path, 'row', options);
    for await (const rows of sheetRows(workbook, part, path)) {
      for (const row of rows) {
        if (row.uncomputed) throw uncomputedFormula(row.uncomputed, path);
        const covered = merged.cover(row);
        if (covered) grid.add(covered);
      }
    }
    const { columns, header } = grid.finish();
    const narrowed = withProvenance(columns.map(narrowExcelTimes), { times: 'excel', guess });
    return new Table(narrowed, header.names ? {} : { headerless: true });
  });
}

async function chooseSheet(
  workbook: Workbook,
  path: string,
  { sheet: wanted, onNote }: ReadOptions,
): Promise<Sheet & { guess?: string }> {
  const { sheets } = workbook;
  const list = (some: readonly Sheet[]) => some.map(({ name }) => `"${name}"`).join(', ');
  if (wanted !== undefined) {
    const found = sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) ?? sheets[Number(wanted) - 1];
    if (!found) throw new InputError('option', `${path} has no sheet "${wanted}". Its sheets are: ${list(sheets)}.`);
    return found;
  }
  const visible: (Sheet & { rows: number })[] = [];
  for (const sheet of sheets) {
    const rows = sheet.part && !sheet.hidden ? await countFirstRows(workbook, sheet.part, path) : 0;
    if (rows > 0) visible.push({ ...sheet, rows });
  }
  if (visible.length === 0) {
    const first = sheets.find(({ part }) => part);
    if (!first) throw noRows(path, 'has no sheet with cells');
    return first;
  }
  const chosen = visible.reduce((longest, sheet) => (sheet.rows > longest.rows ? sheet : longest));
  const others = visible.filter((sheet) => sheet !== chosen);
  if (others.length > 0)
    onNote?.(`In ${path}, sheet "${chosen.name}" was read. Use \`sheet\` for another: ${list(others)}.`);
  if (chosen === visible[0]) return chosen;
  return {
    ...chosen,
    guess: `In ${path}, sheet "${chosen.name}" was chosen by its number of rows. Name it with \`sheet\`.`,
  };
}

/** The number of the last filled row, or `COVER_ROWS` if that is less. */
async function countFirstRows(workbook: Workbook, part: string, path: string): Promise<number> {
  let last = 0;
  for await (const rows of sheetRows(workbook, part, path)) {
    last = rows.findLast(({ cells, uncomputed }) => cells.length > 0 || uncomputed)?.line ?? last;
    if (last >= COVER_ROWS) return COVER_ROWS;
  }
  return last;
}

function uncomputedFormula(address: string, path: string): InputError {
  return new InputError(
    'file',
    `In ${path}, the formula in cell ${address} has no saved result. Open the file in Excel or LibreOffice and save it.`,
  );
}
