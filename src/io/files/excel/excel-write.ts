import { strToU8, Zip, ZipDeflate } from 'fflate';
import { mixedValues, typedStorage } from '../../../table/cell-types.js';
import { checkExcelRows, checkLimit, LIMITS } from '../../../table/limits.js';
import type { Table } from '../../../table/table.js';
import { columnLetters } from './addresses.js';
import { excelCell, textCell } from './cell-xml.js';
import { packageParts, sheetPart, sheetStart, stylesPart } from './workbook-xml.js';

/** A table for a workbook. `blocks` starts with `first`. */
export interface SheetContent {
  readonly name: string;
  readonly first: Table;
  readonly blocks: Iterable<Table> | AsyncIterable<Table>;
}

export function writeExcel(first: Table, blocks: AsyncIterable<Table>, path: string): AsyncGenerator<Uint8Array> {
  return writeWorkbook([{ name: 'Sheet1', first, blocks }], path);
}

/** Streams sheets into a workbook, with their strings inline, so that no row is held. */
export async function* writeWorkbook(sheets: readonly SheetContent[], path: string): AsyncGenerator<Uint8Array> {
  const zipped: Uint8Array[] = [];
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    zipped.push(bytes);
  });
  const open = (name: string) => {
    const part = new ZipDeflate(name, { level: 2 });
    // A fixed date, so that the same rows give the same bytes.
    part.mtime = new Date(2000, 0, 1);
    zip.add(part);
    return part;
  };
  for (const [name, xml] of Object.entries(packageParts(sheets.map(({ name }) => name))))
    open(name).push(strToU8(xml), true);
  const formats: string[] = [];
  for (const [index, content] of sheets.entries()) {
    const sheet = open(sheetPart(index));
    let size = 0;
    for await (const xml of sheetXml(content, formats, path)) {
      const bytes = Buffer.from(xml);
      size += bytes.length;
      checkLimit(size, LIMITS.binaryBytes, path, 'bytes unpacked', 'Write CSV or Parquet instead');
      sheet.push(bytes);
      yield Buffer.concat(zipped.splice(0));
    }
    sheet.push(new Uint8Array(), true);
  }
  open('xl/styles.xml').push(strToU8(stylesPart(formats)), true);
  zip.end();
  yield Buffer.concat(zipped);
}

/** Adds the number formats that it uses to `formats`. */
async function* sheetXml({ first, blocks }: SheetContent, formats: string[], path: string): AsyncGenerator<string> {
  const letters = first.names.map((_, index) => columnLetters(index));
  let rows = 0;
  const rowXml = (cellAt: (index: number) => string | null) => {
    let xml = `<row r="${++rows}">`;
    for (let index = 0; index < letters.length; index++) {
      const cell = cellAt(index);
      if (cell !== null) xml += `<c r="${letters[index]}${rows}"${cell}</c>`;
    }
    return `${xml}</row>`;
  };
  const headerRows = first.layout.headerless ? 0 : 1;
  // A date or a formatted number in too narrow a column shows as ####.
  const widths = first.columns.map((column) => {
    const type = column.storage.mixed ?? typedStorage(column).type;
    return Math.min(40, Math.max(type === 'timestamp' || type === 'decimal' ? 19 : 15, column.name.length) + 2);
  });
  yield sheetStart(widths);
  if (headerRows > 0) yield rowXml((index) => textCell(first.columns[index].name, first.columns[index].name));
  for await (const { columns, rowCount } of blocks) {
    checkExcelRows(rows - headerRows + rowCount, path);
    const cells = columns.map((column) =>
      mixedValues(column, (cell, storage) => excelCell(cell, storage, formats) ?? textCell(cell, column.name)),
    );
    yield Array.from({ length: rowCount }, (_, row) => rowXml((index) => cells[index][row])).join('');
  }
  yield '</sheetData></worksheet>';
}
