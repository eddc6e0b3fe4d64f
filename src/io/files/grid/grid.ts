import { InputError } from '../../../base/errors.js';
import { TableBuilder } from '../../../table/builder.js';
import { entriesOf, withProvenance } from '../../../table/entries.js';
import type { Column } from '../../../table/table.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { noRows } from '../bytes.js';
import { isFootnote, isSubtotal, isTotal, mayBeSubtotal, mayBeTotal } from './footer.js';
import { extent, filledCount, type GridRow, sameCells, withMergedValues } from './grid-row.js';
import { findHeader, type Header } from './header.js';

/** The header is found from this many rows, and footers among the last few. */
const HEAD_ROWS = 200;
const TAIL_ROWS = 12;

export interface GridTable {
  readonly columns: Column[];
  readonly header: Header;
  /** Where each of `columns` is in a row. */
  readonly positions: number[];
}

/** Finds the table in the rows of a CSV file or a sheet, as they stream by, and notes what it left out. */
export class Grid {
  private readonly head: GridRow[] = [];
  private body: Body | undefined;

  /** `unit` is what the file's user calls a row. */
  constructor(
    private readonly source: string,
    private readonly unit: 'line' | 'row',
    private readonly options: ReadOptions,
  ) {}

  /** Blank rows are not added: they show as gaps in the line numbers. */
  add(row: GridRow): void {
    if (this.body) this.body.add(row);
    else if (this.head.push(row) === HEAD_ROWS) this.start();
  }

  finish(): GridTable {
    if (this.head.length === 0) throw noRows(this.source, 'is empty');
    return (this.body ?? this.start()).finish();
  }

  private start(): Body {
    const width = Math.max(...this.head.map(({ cells }) => cells.length));
    for (const row of this.head) pad(row, width);
    this.body = new Body(findHeader(this.head, this.source, this.options.header), this.source, this.unit, this.options);
    return this.body;
  }
}

/** The rows below the header. */
class Body {
  private readonly names: string[];
  private readonly builder: TableBuilder;
  /** The columns that so far have neither a name nor a cell of their own, as a margin has none. */
  private readonly spacers: Set<number>;
  private readonly tail: GridRow[] = [];
  private readonly skipped = new Map<string, { first: number; count: number }>();
  /** The first decision that other rows had a part in. */
  private guess: string | undefined;
  /** The line on which the next row starts if no blank one comes first. */
  private nextLine: number;
  /** The first row with empty cells past the last column, and whether another row ends on an empty last column. */
  private firstOverlongRow: GridRow | undefined;
  private endsEmpty = false;
  /** Where in the table the rows start that a subtotal would add up, and whether one was skipped just there. */
  private group = { start: 0, followsSubtotal: false };

  constructor(
    private readonly header: Header,
    private readonly source: string,
    private readonly unit: string,
    private readonly options: ReadOptions,
  ) {
    const { titles, names, subheads, data } = header;
    const first = names ?? data[0];
    const used = data.reduce((most, row) => Math.max(most, extent(row)), extent(first));
    const width = Math.max(1, Math.min(first.cells.length, used));
    const shown = names && withMergedValues(names).cells;
    this.names = Array.from({ length: width }, (_, index) => shown?.[index] ?? `column${index + 1}`);
    this.spacers = new Set([...this.names.keys()].filter((index) => names && width > 1 && !names.cells[index]));
    this.builder = new TableBuilder(source, this.names, options);
    const above = subheads.at(-1)?.row ?? names;
    this.nextLine = above ? lineAfter(above) : first.line;
    // Lone cells above the first row that has several are titles whatever the rows below hold.
    const hasSeveralNames = names !== undefined && filledCount(names) > 1;
    for (const title of titles) this.skip('title', title.line, !hasSeveralNames || filledCount(title) > 1);
    for (const { kind, row } of subheads) this.skip(kind, row.line, true);
    if (names && header.isStacked) {
      const place = `${unit}s ${names.line} to ${lineAfter(names) - 1}`;
      this.guess ??= `In ${source}, ${place} were taken for the header by comparing them with the others. Give it one row.`;
      options.onNote?.(`In ${source}, the names in ${place} were joined.`);
    }
    if (names && !hasSeveralNames && width > 1)
      this.guess ??= `In ${source}, only one column has a name. Name the others.`;
    if (!names && options.header === undefined) {
      this.guess ??= `${source} seems to have no header, to judge by its rows. Say so with \`header: false\`.`;
      options.onNote?.(
        `${source} seems to have no header, so its columns are called column1, column2 and so on. If it has one, pass \`header\`.`,
      );
    }
    for (const row of data) this.add(row);
  }

  add(row: GridRow): void {
    pad(row, this.names.length);
    this.tail.push(row);
    const oldest = this.tail.length > TAIL_ROWS && this.tail.shift();
    if (oldest) this.keep(oldest);
  }

  finish(): GridTable {
    const { tail, builder, header } = this;
    const footer: GridRow[] = [];
    const firstGap = tail.findIndex(
      (row, index) => row.line > (index > 0 ? lineAfter(tail[index - 1]) : this.nextLine),
    );
    for (let last = tail.length - 1; last > 0; last--) {
      const row = tail[last];
      if (isFootnote(row, firstGap > 0 && firstGap <= last, this.names.length) && footer.length === 0)
        // A row that is too short can only be a footnote or an error.
        this.skip('footnote', row.line, row.cells.length >= this.names.length);
      else if (mayBeTotal(row)) footer.unshift(row);
      else break;
      tail.pop();
    }
    for (const row of tail) this.keep(row);
    for (const row of footer) {
      if (isTotal(row, builder.columns)) this.skip('total', row.line, true);
      else this.keep(row);
    }
    // Either the extra delimiter is harmless, or a cell holds a bare one and has pushed an empty last cell out.
    if (this.firstOverlongRow && this.endsEmpty) throw this.ragged(this.firstOverlongRow);
    const all = builder.finish();
    if (all[0].codes.length === 0) throw noRows(this.source, 'has a header but no rows', all);
    const positions = [...all.keys()].filter((index) => !this.spacers.has(index));
    this.noteSkipped(all.length - positions.length);
    const columns = positions.map((index) => all[index]);
    this.checkUnnamed(columns, positions);
    return { columns: withProvenance(columns, { guess: this.guess }), header, positions };
  }

  /** A column without a name is there only because of its cells, and so is the last one of a file without a header. */
  private checkUnnamed(columns: readonly Column[], positions: readonly number[]): void {
    const { names } = this.header;
    const unnamed = names ? columns.filter((_, index) => !names.cells[positions[index]]) : columns.slice(-1);
    for (const column of unnamed) {
      const entries = entriesOf(column);
      const filled = column.codes.reduce((count, code) => count + Number(!!entries.at(code)), 0);
      if (2 * filled > column.codes.length) continue;
      const place = columns.indexOf(column) + 1;
      this.guess ??= `In ${this.source}, column ${place} has no name and is mostly empty. Name it or remove it.`;
    }
  }

  private keep(row: GridRow): void {
    const { cells, types } = row;
    const width = this.names.length;
    for (; this.nextLine < row.line; this.nextLine++) {
      // With one column, a blank line is how a missing cell looks.
      if (width === 1) this.addMissing(types ? null : '');
      else this.skip('blank', this.nextLine);
    }
    this.nextLine = lineAfter(row);
    if (cells.length === width) this.endsEmpty ||= cells[width - 1] === '';
    else if (cells.length < width || extent(row) > width) throw this.ragged(row);
    else this.firstOverlongRow ??= row;
    const shown = withMergedValues(row);
    if (width > 1 && sameCells(this.names, shown.cells) && this.names.some((name) => /\p{L}/u.test(name)))
      this.skip('repeated header', row.line);
    else if (mayBeSubtotal(row) && this.endsGroup(row)) this.skip('total', row.line, true);
    else this.addData(row, shown);
  }

  private addData(row: GridRow, { cells, types }: GridRow): void {
    const { spacers } = this;
    if (spacers.size > 0) for (const index of spacers) if (row.cells[index]) spacers.delete(index);
    if (row.merged)
      this.guess ??= `In ${this.source}, row ${row.line} takes a value from a merged cell. Unmerge the cells and fill them.`;
    this.builder.add(types ? cells.map((cell, index) => (types[index] ? cell : null)) : cells, types);
  }

  private addMissing(cell: '' | null): void {
    this.builder.add([cell]);
    this.guess ??= `In ${this.source}, the blank ${this.unit} ${this.nextLine} is a missing cell only because a filled one follows. Write NA there.`;
  }

  /** Whether the row is a subtotal. Every candidate starts a new group, so that no row is added up twice. */
  private endsGroup(row: GridRow): boolean {
    const { columns } = this.builder;
    const end = columns[0].codes.length;
    const { start, followsSubtotal } = this.group;
    // A total right below a subtotal is that of a wider group.
    const found = start === end ? followsSubtotal && mayBeTotal(row) : isSubtotal(row, columns, start);
    this.group = { start: found ? end : end + 1, followsSubtotal: found };
    return found;
  }

  private ragged({ line, cells }: GridRow): InputError {
    const { names, unit, source } = this;
    const remedy =
      cells.length < names.length
        ? 'Complete or remove it, or check `delimiter`'
        : 'Put quotes around any cell that holds the delimiter, or give every column a name';
    const count = `${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}`;
    return new InputError(
      'file',
      `In ${source}, ${unit} ${line} has ${count}, but the header has ${names.length}. ${remedy}.`,
    );
  }

  /** `isGuess` says that the row would have been data if the other rows were different. */
  private skip(kind: string, line: number, isGuess = false): void {
    if (isGuess)
      this.guess ??= `In ${this.source}, ${this.unit} ${line} was taken for a ${kind} row by comparing it with the others. Remove all ${kind} rows.`;
    const { first, count } = this.skipped.get(kind) ?? { first: line, count: 0 };
    this.skipped.set(kind, { first: Math.min(first, line), count: count + 1 });
  }

  private noteSkipped(emptyColumns: number): void {
    const parts = [...this.skipped]
      .sort(([, a], [, b]) => a.first - b.first)
      .map(([kind, { first, count }]) =>
        count === 1 ? `a ${kind} row (${this.unit} ${first})` : `${count} ${kind} rows (from ${this.unit} ${first})`,
      );
    if (emptyColumns > 0) parts.push(emptyColumns === 1 ? 'an empty column' : `${emptyColumns} empty columns`);
    if (parts.length > 0)
      this.options.onNote?.(`In ${this.source}, skipped ${new Intl.ListFormat('en').format(parts)}.`);
  }
}

/** A sheet leaves out the empty cells at the end of a row. In a text file, a short row is an error. */
function pad({ cells, types }: GridRow, width: number): void {
  while (types && cells.length < width) cells.push('');
}

function lineAfter({ line, lineCount }: GridRow): number {
  return line + lineCount;
}
