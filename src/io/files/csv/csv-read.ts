import { withProvenance } from '../../../table/entries.js';
import { LIMITS } from '../../../table/limits.js';
import { Table } from '../../../table/table.js';
import { isTsv } from '../../paths.js';
import type { ReadOptions } from '../../source-and-sink.js';
import { sourceName } from '../bytes.js';
import { Grid } from '../grid/grid.js';
import { countLines, readText, type TextLayout } from '../text.js';
import { delimiterGuess, detectStyles, detectSyntax, escapeGuess, parseDelimiter, SEP_LINE } from './dialect.js';
import { RecordParser } from './records.js';

/** The dialect is found from this much text, or from this many lines if they are longer. */
const HEAD_LENGTH = 1 << 16;
const HEAD_LINES = 50;

export async function readCsv(path: string, options: ReadOptions): Promise<Table> {
  const source = sourceName(path);
  const given = options.delimiter === undefined ? undefined : parseDelimiter(options.delimiter);
  const encoding: TextLayout = {};
  const text = readText(path, LIMITS.streamedBytes, options, encoding);
  try {
    const head = await readHead(text);
    const [sepLine = '', named] = SEP_LINE.exec(head) ?? [];
    const start = head.slice(sepLine.length);
    const stated = given ?? (named && parseDelimiter(named));
    const fallback = isTsv(path) ? '\t' : ',';
    const syntax = detectSyntax(start, stated, fallback);
    const grid = new Grid(source, 'line', options);
    const parser = new RecordParser(syntax, source, (row) => grid.add(row), sepLine ? 2 : 1);
    parser.write(start);
    for await (const chunk of text) parser.write(chunk);
    parser.end();
    const table = grid.finish();
    const guess =
      (stated ? undefined : delimiterGuess(start, syntax, fallback, table.header)) ?? escapeGuess(start, syntax);
    return new Table(withProvenance(table.columns, { guess: guess && `In ${source}, ${guess}` }), {
      delimiter: syntax.delimiter,
      ...(syntax.lineEnd !== '\n' && { lineEnd: syntax.lineEnd }),
      ...(isTsv(path) && { tsv: true }),
      ...(sepLine && { sepLine: true }),
      ...(!table.header.names && { headerless: true }),
      ...encoding,
      ...detectStyles(head, syntax, table),
    });
  } finally {
    await text.return(undefined);
  }
}

async function readHead(text: AsyncGenerator<string>): Promise<string> {
  let head = '';
  let lines = 0;
  while (head.length < (lines < HEAD_LINES ? LIMITS.rowLength : HEAD_LENGTH)) {
    const { done, value } = await text.next();
    if (done) break;
    head += value;
    lines += countLines(value, 0, value.length);
  }
  return head;
}
