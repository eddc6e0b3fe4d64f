const WIDTH = 100;
/** A table's first column is wrapped to make the table fit, but never to less than this. */
const NARROWEST_TITLES = 22;

/** Chinese, Japanese and Korean characters and emoji take two cells of a terminal, and accents take none. */
const WIDE = /[\p{sc=Han}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\uff01-\uff60]/gu;
const COMBINING = /[\p{Mn}\p{Me}\p{Cf}]/gu;

/** Lines of a text table. Columns listed in `left` are aligned left, the others right. */
export function aligned(rows: readonly (readonly string[])[], left: readonly number[]): string[] {
  const widths = columnWidths(rows);
  return rows.map((row) =>
    row
      .map((cell, column) => {
        const padding = ' '.repeat(widths[column] - displayWidth(cell));
        return left.includes(column) ? cell + padding : padding + cell;
      })
      .join('  ')
      .trimEnd(),
  );
}

/** The same for rows that begin with a title of any length, which goes on in indented lines and is never cut. */
export function titledRows(rows: readonly (readonly string[])[], left: readonly number[] = []): string[] {
  const taken = columnWidths(rows).reduce((total, width, column) => total + (column > 0 ? width + 2 : 0), 0);
  const room = Math.max(NARROWEST_TITLES, WIDTH - taken);
  const lines = rows.flatMap(([title, ...cells]) => {
    if (displayWidth(title) <= room) return [[title, ...cells]];
    const indent = ' '.repeat(title.search(/\S/));
    const [first, ...rest] = broken(title.trimStart(), room - indent.length - 2);
    return [[indent + first, ...cells], ...rest.map((line) => [`${indent}  ${line}`])];
  });
  return aligned(lines, [0, ...left]);
}

/** `text` broken into lines that begin after `lead` and stay to the right of it. */
export function wrapped(lead: string, text: string): string[] {
  const indent = displayWidth(lead);
  return broken(text, WIDTH - indent).map((line, index) => (index === 0 ? lead : ' '.repeat(indent)) + line);
}

/** Blocks of lines with a blank line between them. Empty blocks are left out. */
export function paragraphs(...blocks: readonly (readonly string[])[]): string {
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

export function displayWidth(text: string): number {
  return [...text.replace(COMBINING, '').replace(WIDE, '..')].length;
}

function columnWidths(rows: readonly (readonly string[])[]): number[] {
  return rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, displayWidth(row[column] ?? '')), 0));
}

/** Breaks at spaces, and inside a word only where it is longer than a line: after a separator if it has one. */
function broken(text: string, room: number): string[] {
  const lines = [''];
  const add = (piece: string, gap: string) => {
    const line = lines[lines.length - 1];
    if (line !== '' && displayWidth(line + gap + piece) > room) lines.push(piece);
    else lines[lines.length - 1] = line === '' ? piece : line + gap + piece;
  };
  const split = (piece: string, at: RegExp) => (displayWidth(piece) > room ? piece.split(at) : [piece]);
  for (const word of text.split(' ')) {
    const pieces = split(word, /(?<=[/_-])/).flatMap((part) => split(part, /(?:)/u));
    for (const [index, piece] of pieces.entries()) add(piece, index === 0 ? ' ' : '');
  }
  return lines;
}
