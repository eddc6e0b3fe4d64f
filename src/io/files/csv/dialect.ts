import { InputError } from '../../../base/errors.js';
import type { CellStyle, Layout } from '../../../table/layout.js';
import type { GridTable } from '../grid/grid.js';
import { commonest, type GridRow } from '../grid/grid-row.js';
import type { Header } from '../grid/header.js';
import { escaped, quotedPattern, RecordParser, type Syntax } from './records.js';

/** Where several fit equally well the first wins: commas are common inside cells, and tabs are not. */
const DELIMITERS = ['\t', ';', '|', ','];
const SAMPLE_LINES = 200;

/** Cells that writers which quote all text still leave bare. */
export const BARE_MISSING = ['', 'NA', 'NULL', '\\N'];

/** Excel's first line that names the delimiter. */
export const SEP_LINE = /^"?sep=([^\r\n])"?[,;\t]*(?:\r\n|\n|\r)/i;

export function parseDelimiter(option: string): string {
  const delimiter = ['tab', '\\t'].includes(option.toLowerCase()) ? '\t' : option;
  if (/^[^\r\n"\ufeff]$/.test(delimiter)) return delimiter;
  throw new InputError('option', `The delimiter must be one character other than a quote, or "tab", not "${option}".`);
}

/** The syntax under which most of the file's first rows have one number of cells. */
export function detectSyntax(head: string, delimiter: string | undefined, fallback: string): Syntax {
  const unquoted = head.replace(/"[^"]*"/g, '');
  const lineEnd = (/\r?\n/.exec(unquoted)?.[0] ?? /\r/.exec(unquoted)?.[0] ?? '\n') as Syntax['lineEnd'];
  const lines = head.split(lineEnd, SAMPLE_LINES);
  const escapes = head.includes('\\"') ? (['"', '\\'] as const) : (['"'] as const);
  // One column of numbers with decimal commas has no delimiter to find.
  const numbers = !/[,;\t|]/.test(lines[0]) && lines.slice(1).every((line) => /^(?:-?[\d.]+(?:,\d+)?)?$/.test(line));
  const only = delimiter ?? (numbers && head.includes(',') ? ';' : undefined);
  const trials = (only ? [only] : DELIMITERS).flatMap((candidate) =>
    escapes.map((mark) => {
      const syntax = { delimiter: candidate, lineEnd, escape: mark };
      return { syntax, score: consistencyScore(lines.join(lineEnd) + lineEnd, syntax) };
    }),
  );
  const best = trials.reduce((a, b) => (b.score > a.score ? b : a));
  return only || best.score > 0 ? best.syntax : { ...best.syntax, delimiter: fallback };
}

/** Why the detected delimiter could depend on a row of data, unless the header alone implies it. */
export function delimiterGuess(head: string, syntax: Syntax, fallback: string, { names }: Header): string | undefined {
  const lines = head.replace(/"[^"]*"/g, '').split(syntax.lineEnd.slice(-1), names?.line ?? SAMPLE_LINES);
  const implied = lines.flatMap((line) => DELIMITERS.find((delimiter) => line.includes(delimiter)) ?? []);
  // Without a header, two rows must agree.
  const [first = fallback, second = fallback] = implied;
  if (syntax.delimiter === first && (names || first === second)) return undefined;
  return `the delimiter ${JSON.stringify(syntax.delimiter)} was found from the rows. State it with \`delimiter\`.`;
}

/** Why the detected escape could depend on one row, unless two rows cannot be read without it. */
export function escapeGuess(head: string, syntax: Syntax): string | undefined {
  if (syntax.escape === '"') return undefined;
  const lines = head.split(syntax.lineEnd).filter((line) => line.includes('\\"'));
  const fails = (line: string) => rowLengths(line + syntax.lineEnd, { ...syntax, escape: '"' }).length === 0;
  if (lines.filter(fails).length > 1) return undefined;
  return 'a single row shows that quotes are escaped with a backslash. Write a quote inside a quoted cell twice instead.';
}

/** How the file quoted and padded its cells. `head` starts on line 1. */
export function detectStyles(head: string, syntax: Syntax, { header, positions }: GridTable): Layout {
  const newline = syntax.lineEnd.slice(-1);
  const lines = head.split(newline, (header.data.at(-1)?.line ?? 0) + 1).slice(0, -1);
  const delimiter = escaped(syntax.delimiter);
  const rawCell = new RegExp(`(?<=^|${delimiter})(?: *${quotedPattern(syntax)})?[^${delimiter}\\r]*`, 'g');
  const split = (rows: readonly GridRow[]) =>
    rows
      .filter(({ line, lineCount }) => line + lineCount - 1 <= lines.length)
      .map(
        ({ line, lineCount }) =>
          lines
            .slice(line - 1, line - 1 + lineCount)
            .join(newline)
            .match(rawCell) ?? [],
      );
  const styles = (rows: string[][]) => {
    const all = positions.map((index) =>
      styleOf(
        rows.map((cells) => cells[index] ?? ''),
        syntax.delimiter,
      ),
    );
    return all.some((style) => style.quote || style.spaced || style.padded) ? all : undefined;
  };
  const [names, data] = [split(header.names ? [header.names] : []), split(header.data)];
  const nameStyles = styles(names);
  const cellStyles = styles(data);
  const trailing = [...names, ...data].every((cells) => cells.length > (positions.at(-1) ?? 0) + 1);
  return {
    ...(nameStyles && { nameStyles }),
    ...(cellStyles && { cellStyles }),
    ...(trailing && data.length > 0 && { trailingDelimiter: true }),
  };
}

/** The number of cells in each row. */
function rowLengths(sample: string, syntax: Syntax): number[] {
  const lengths: number[] = [];
  try {
    new RecordParser(syntax, '', ({ cells }) => lengths.push(cells.length)).write(sample);
  } catch (error) {
    // The rows before a misplaced quote still count.
    if (!(error instanceof InputError)) throw error;
  }
  return lengths;
}

/** Grows with the number and the share of rows that split into the same number of cells; 0 if the text does not split. */
function consistencyScore(sample: string, syntax: Syntax): number {
  const lengths = rowLengths(sample, syntax);
  const titles = lengths.findIndex((length) => length > 1);
  const split = lengths.filter((length) => length > 1);
  // Below a line that does not split, a few that do are more likely one column of text.
  const least = titles === 0 ? 1 : Math.max(2, 0.8 * (lengths.length - titles), 0.3 * lengths.length);
  if (split.length < least) return 0;
  const { value, count } = commonest(split);
  return count ** 2 / lengths.length + Number(lengths[0] === value);
}

function styleOf(raw: readonly string[], delimiter: string): CellStyle {
  const cells = raw.map((cell) => cell.trim());
  const bare = cells.filter((cell) => !cell.startsWith('"'));
  const needless = cells.filter((cell) => /^"[^"\s](?:[^"\r\n]*[^"\s])?"$/.test(cell) && !cell.includes(delimiter));
  const quoted =
    needless.length > bare.filter((cell) => !BARE_MISSING.includes(cell)).length ||
    (raw.length > 0 && bare.length === 0 && cells.includes('""'));
  const spaced = raw.some((cell) => cell) && raw.every((cell) => !cell || cell.startsWith(' '));
  const filled = raw.filter((cell) => cell.trim());
  const trailing = filled.filter((cell) => cell.endsWith(' ')).length;
  const hasOneWidth = filled.length > 1 && filled.every(({ length }) => length === filled[0].length);
  const padded = trailing > 0 && (hasOneWidth ? filled[0].length : trailing === filled.length);
  return {
    ...(quoted && { quote: bare.length === 0 ? 'always' : 'values' }),
    ...(spaced && { spaced }),
    ...(padded && { padded }),
  };
}
