import type { TaskOptions } from '../../../base/task.js';
import { mapCells } from '../../../table/cell-types.js';
import type { CellStyle, Layout } from '../../../table/layout.js';
import type { Table } from '../../../table/table.js';
import { extensionOf, isTsv } from '../../paths.js';
import { encodeText } from '../text.js';
import { BARE_MISSING } from './dialect.js';
import { escaped } from './records.js';

/** What a spreadsheet would run. `-5`, `+44 20 7946` and `@name` are not formulas. */
const FORMULA = /^\s*(?:=.|[+@-].*(?:[\p{L}\d]\(|[|!]))/su;

export async function* writeCsv(
  first: Table,
  blocks: AsyncIterable<Table>,
  path: string,
  task: TaskOptions,
): AsyncGenerator<Uint8Array> {
  yield* encodeText(lines(first, blocks, chooseDelimiter(path, first.layout), task), first.layout);
}

async function* lines(
  first: Table,
  blocks: AsyncIterable<Table>,
  delimiter: string,
  task: TaskOptions,
): AsyncGenerator<string> {
  const { layout, names } = first;
  const newline = layout.lineEnd ?? '\n';
  const lineEnd = layout.trailingDelimiter ? delimiter + newline : newline;
  // A reader that splits at another delimiter must not find a formula either.
  const needsQuotes = new RegExp(`["\\r\\n${escaped(delimiter)}]|^[ \\ufeff]| $|[,;\\t]=`);
  let defused = false;
  const spell = (cell: string, wasText: boolean, { quote, spaced, padded }: CellStyle) => {
    const text = wasText && FORMULA.test(cell) ? `'${cell}` : cell;
    defused ||= text !== cell;
    const quoted = quote === 'always' || (quote && !BARE_MISSING.includes(text)) || needsQuotes.test(text);
    if (quoted) return `${spaced ? ' ' : ''}"${text.replaceAll('"', '""')}"`;
    const bare = spaced && text && !text.startsWith('=') ? ` ${text}` : text;
    return !padded || !text ? bare : padded === true ? `${bare} ` : bare.padEnd(padded);
  };
  // Bare delimiters would be read as a blank line, and the row lost.
  const emptyRow = `""${delimiter.repeat(names.length - 1)}`;
  const nameStyles = stylesFor(names.length, layout.nameStyles);
  const cellStyles = stylesFor(names.length, layout.cellStyles);
  const header = names
    .map((name, index) => spell(name, layout.delimiter === undefined, nameStyles[index]))
    .join(delimiter);
  if (layout.sepLine) yield `sep=${delimiter}${newline}`;
  if (!layout.headerless) yield (header.length < names.length ? emptyRow : header) + lineEnd;
  for await (const { columns, rowCount } of blocks) {
    const cells = columns.map((column, index) => {
      const wasText = column.storage.type !== 'text' || column.storage.mixed !== undefined;
      return mapCells(column, (cell) => spell(cell ?? '', wasText, cellStyles[index]));
    });
    const row = new Array<string>(columns.length);
    const rows = new Array<string>(rowCount + 1).fill('');
    for (let index = 0; index < rowCount; index++) {
      for (let column = 0; column < row.length; column++) row[column] = cells[column][index];
      const line = row.join(delimiter);
      rows[index] = line.length < row.length ? emptyRow : line;
    }
    yield rows.join(lineEnd);
  }
  if (defused) task.onNote?.("Text that a spreadsheet would run as a formula was written with a ' before it.");
}

/** The extension wins when converting; a `.csv` that came with tabs keeps them. */
function chooseDelimiter(path: string, { delimiter = ',', tsv }: Layout): string {
  const extension = extensionOf(path);
  if (isTsv(path)) return '\t';
  if (extension === '.psv') return '|';
  return extension === '.csv' && tsv ? ',' : delimiter;
}

/** A table that has gained or lost columns keeps only a style that all had. */
function stylesFor(count: number, styles: readonly CellStyle[] = []): readonly CellStyle[] {
  if (styles.length === count) return styles;
  return new Array(count).fill({ quote: styles.every((style) => style.quote) ? styles[0]?.quote : undefined });
}
