import { InputError } from '../../../base/errors.js';
import type { TaskOptions } from '../../../base/task.js';
import { narrowExcelTimes } from '../../../table/cell-times.js';
import { withProvenance } from '../../../table/entries.js';
import { LIMITS } from '../../../table/limits.js';
import { Table } from '../../../table/table.js';
import { chooseTables, type ReadOptions, type TablesOptions } from '../../source-and-sink.js';
import { allowingNoRows, noRows, readWhole, withDecodeErrors } from '../bytes.js';
import { Grid } from '../grid/grid.js';
import { Archive } from './archive.js';
import { MergedCells } from './merged-cells.js';
import { sheetRows } from './sheet-rows.js';
import { openWorkbook, type Sheet, type Workbook } from './workbook.js';

/** A first sheet with fewer rows than this is taken for a cover page. */
const COVER_ROWS = 20;

export function readExcel(path: string, options: ReadOptions): Promise<Table> {
  return withWorkbook(path, options, async (workbook) =>
    readSheet(workbook, await chooseSheet(workbook, path, options), path, options),
  );
}

/** The sheets that are asked for, or else all that show and have cells. Nothing if that is fewer than `fewest`. */
export function readSheets(path: string, options: TablesOptions, fewest = 1): Promise<Map<string, Table>> {
  return withWorkbook(path, options, async (workbook) => {
    const sheets = options.tables ? workbook.sheets : await filledSheets(workbook, path);
    const names = chooseTables(
      path,
      sheets.map(({ name }) => name),
      options.tables,
    );
    const tables = new Map<string, Table>();
    for (const sheet of names.length < fewest ? [] : sheets.filter(({ name }) => names.includes(name))) {
      const table = await allowingNoRows(readSheet(workbook, sheet, `${path} (sheet "${sheet.name}")`, options));
      if (table) tables.set(sheet.name, table);
    }
    return tables;
  });
}

async function withWorkbook<Result>(
  path: string,
  task: TaskOptions,
  read: (workbook: Workbook) => Promise<Result>,
): Promise<Result> {
  const bytes = await readWhole(path, LIMITS.documentBytes, task);
  return withDecodeErrors(path, 'Excel', task, async () =>
    read(await openWorkbook(await Archive.open(bytes, path, task.signal))),
  );
}

async function readSheet(
  workbook: Workbook,
  { name, part, guess }: Sheet & { guess?: string },
  path: string,
  options: ReadOptions,
): Promise<Table> {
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
  const visible = await filledSheets(workbook, path);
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

async function filledSheets(workbook: Workbook, path: string) {
  const visible: (Sheet & { rows: number })[] = [];
  for (const sheet of workbook.sheets) {
    const rows = sheet.part && !sheet.hidden ? await countFirstRows(workbook, sheet.part, path) : 0;
    if (rows > 0) visible.push({ ...sheet, rows });
  }
  return visible;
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
