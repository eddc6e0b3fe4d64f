import Papa from 'papaparse';
import { InputError } from '../../../base/errors.js';
import { checkLimit, LIMITS } from '../../../table/limits.js';
import type { GridRow } from '../grid/grid-row.js';
import { countLines } from '../text.js';

export interface Syntax {
  readonly delimiter: string;
  readonly lineEnd: '\n' | '\r\n' | '\r';
  /** What precedes a quote inside quotes: another quote, or the backslash that MySQL and Spark write. */
  readonly escape: '"' | '\\';
}

/** Splits text into rows as it streams by. Spaces around a cell are dropped unless they are inside its quotes. */
export class RecordParser {
  private rest = '';
  /** In a file that starts without any padding, a cell of one space is a value. */
  private isUnpadded?: boolean;
  private readonly newline: '\n' | '\r';
  private readonly hasPadding: RegExp;
  private readonly padding: RegExp;

  constructor(
    private readonly syntax: Syntax,
    private readonly source: string,
    private readonly onRow: (row: GridRow) => void,
    private line = 1,
  ) {
    // Splitting at LF alone also copes with files that mix LF and CRLF.
    this.newline = syntax.lineEnd === '\r' ? '\r' : '\n';
    const edge = `[${escaped(syntax.delimiter)}\\r\\n]`;
    const start = `(?<=^|${edge})`;
    // The space that keeps " =1+1" from being a formula stays.
    const [space, spaces] = syntax.delimiter === ' ' ? ['(?!)', '(?!)'] : [' ', ' +(?![ =])'];
    this.hasPadding = new RegExp(` (?:(?<=(?:^|${edge}) )|(?=${edge}))`);
    this.padding = new RegExp(
      `${start}(?:${spaces})?(${quotedPattern(syntax)})|${start}(${space})(?=${edge})|${start}${spaces}|(?<! )${spaces}(?=${edge})`,
      'g',
    );
  }

  write(chunk: string): void {
    const end = chunk.lastIndexOf(this.newline) + 1;
    this.rest = end === 0 ? this.rest + chunk : this.parse(this.rest + chunk.slice(0, end), false) + chunk.slice(end);
    const place = `In ${this.source}, the row on line ${this.line}`;
    checkLimit(this.rest.length, LIMITS.rowLength, place, 'characters', 'Look for a quote that is never closed');
  }

  end(): void {
    // DOS ended files with Ctrl-Z.
    const rest = this.rest.endsWith('\x1a') ? this.rest.slice(0, -1) : this.rest;
    if (rest) this.parse(rest + this.newline, true);
  }

  /** Takes whole lines, and returns those of a row whose quote is still open. */
  private parse(lines: string, last: boolean): string {
    const { newline, syntax } = this;
    this.isUnpadded ??= lines.replace(this.padding, '$1$2') === lines;
    const isPadded = lines.includes(' ') && this.hasPadding.test(lines);
    const text = isPadded ? lines.replace(this.padding, this.isUnpadded ? '$1$2' : '$1') : lines;
    let start = 0;
    const step = ({ data, errors, meta }: Papa.ParseStepResult<string[][]>) => {
      if (errors.length > 0) throw this.badQuote(errors[0]);
      const [cells] = data;
      const end = meta.cursor;
      const lineCount = countLines(text, start, end, newline);
      if (text[end - 2] === '\r') dropReturns(cells, text, end);
      if (cells.some((cell) => cell !== '' && cell !== ' ') || text.slice(start, end).includes('"')) {
        this.onRow({ line: this.line, lineCount, cells });
      }
      this.line += lineCount;
      start = end;
    };
    const config = { delimiter: syntax.delimiter, newline, escapeChar: syntax.escape, fastMode: false, step };
    new Papa.Parser(config).parse(text, 0, !last);
    return text.slice(start);
  }

  private badQuote({ code }: Papa.ParseError): InputError {
    const problem = code === 'MissingQuotes' ? 'is never closed' : 'is not closed at the end of its cell';
    return new InputError(
      'file',
      `In ${this.source}, a quote that opens on line ${this.line} ${problem}. ` +
        'Close it, and write any quote inside a quoted cell twice.',
    );
  }
}

/** Matches a quoted cell, or what there is of one at the end of the text. */
export function quotedPattern({ escape: mark }: Syntax): string {
  return mark === '"' ? '"[^"]*(?:""[^"]*)*"?' : String.raw`"[^"]*(?:(?<=\\)"[^"]*)*"?`;
}

/** A character as it is written in a regular expression. */
export function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** The parser leaves the CR of a CRLF on a bare last cell, but not on a quoted one. */
function dropReturns(cells: string[], text: string, end: number): void {
  let returns = 1;
  while (text[end - 2 - returns] === '\r') returns++;
  const cell = cells[cells.length - 1];
  const bare =
    text[end - 2 - returns] !== '"' || (cell.endsWith(`"${'\r'.repeat(returns)}`) && text.endsWith(cell, end - 1));
  if (bare) cells[cells.length - 1] = cell.slice(0, -returns);
}
