import type { CellType } from '../../../table/builder.js';
import { checkColumnCount, LIMITS } from '../../../table/limits.js';
import type { GridRow } from '../grid/grid-row.js';
import { columnLetters, columnOf } from './addresses.js';
import type { Attributes, XmlHandler } from './archive.js';
import { CellText } from './cell-text.js';
import { isoCell, numberCell, type TypedCell } from './number-formats.js';
import type { Workbook } from './workbook.js';

/** A row up to its last filled cell, so a blank one has no cells. */
export interface SheetRow extends GridRow {
  readonly types: (CellType | undefined)[];
  /** The address of a formula that has no saved result. */
  uncomputed?: string;
}

/** A sheet's rows, a few at a time. */
export async function* sheetRows(workbook: Workbook, part: string, path: string): AsyncGenerator<SheetRow[]> {
  const parser = new SheetParser(workbook, path);
  for await (const _ of workbook.archive.parseInSteps(part, parser)) yield parser.rows.splice(0);
}

class SheetParser implements XmlHandler {
  readonly rows: SheetRow[] = [];
  private readonly content = new CellText();
  private inData = false;
  private row: SheetRow = { line: 0, lineCount: 1, cells: [], types: [] };
  private column = -1;
  private attributes: Attributes = {};
  private hasFormula = false;

  constructor(
    private readonly workbook: Workbook,
    private readonly path: string,
  ) {}

  /** A row or cell without an address follows the one before it. */
  open(tag: string, attributes: () => Attributes): void {
    if (!this.inData) this.inData = tag === 'sheetData';
    else if (tag === 'c') {
      this.attributes = attributes();
      const { r: address } = this.attributes;
      this.column = address ? columnOf(address) : this.column + 1;
      this.hasFormula = false;
    } else if (tag === 'row') {
      const line = Number(attributes().r ?? this.row.line + 1);
      if (!(line > this.row.line && line <= LIMITS.excelRows)) throw new Error(`row ${line} is out of place`);
      this.row = { line, lineCount: 1, cells: [], types: [] };
      this.column = -1;
    } else if (tag === 'f') this.hasFormula = true;
    else this.content.open(tag);
  }

  text(text: string): void {
    this.content.text(text);
  }

  close(tag: string): void {
    if (!this.inData) return;
    if (tag === 'c') this.endCell();
    else if (tag === 'row') this.rows.push(this.row);
    else if (tag === 'sheetData') this.inData = false;
    else this.content.close(tag);
  }

  private endCell(): void {
    const { row, column } = this;
    const text = this.content.take();
    // A formula whose result is empty text says so by its type.
    if (text === '' && this.hasFormula && this.attributes.t !== 'str')
      row.uncomputed ??= columnLetters(column) + row.line;
    const value = text === '' ? undefined : this.valueOf(text);
    if (!value?.cell) return;
    if (column < 0) throw new Error(`a cell of row ${row.line} has no column`);
    checkColumnCount(column + 1, this.path);
    while (row.cells.length < column) row.types[row.cells.push('') - 1] = undefined;
    row.cells[column] = value.cell;
    row.types[column] = value.type;
  }

  private valueOf(text: string): TypedCell | undefined {
    const { t: type = 'n', s: style = 0 } = this.attributes;
    const { strings, formats, date1904 } = this.workbook;
    if (type === 'str' || type === 'inlineStr') return { cell: text, type: 'string' };
    if (type === 'e') return undefined;
    if (type === 'd') return isoCell(text);
    if (type === 'b') return { cell: String(text === '1' || text === 'true'), type: 'boolean' };
    const number = Number(text);
    if (type === 'n' && !Number.isNaN(number)) return numberCell(number, formats[Number(style)], date1904);
    if (type === 's' && number >= 0 && number < strings.length)
      return { cell: strings.at(number) ?? '', type: 'string' };
    throw new Error(`cell ${columnLetters(this.column)}${this.row.line} has no valid value`);
  }
}
