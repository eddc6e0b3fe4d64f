import { decode, encodingExists, getDecoder, getEncoder } from 'iconv-lite';
import { InputError } from '../../base/errors.js';
import type { Layout } from '../../table/layout.js';
import type { ReadOptions } from '../source-and-sink.js';
import { readChunks, sourceName } from './bytes.js';

export type TextLayout = Pick<Layout, 'encoding' | 'bom'>;

const BYTE_ORDER_MARKS = { 'utf-8': 'efbbbf', 'utf-32le': 'fffe0000', 'utf-16le': 'fffe', 'utf-16be': 'feff' };

/** A file's text in pieces. `layout` is filled in before the first one. */
export async function* readText(
  path: string,
  limit: number,
  options: ReadOptions,
  layout: TextLayout = {},
): AsyncGenerator<string> {
  const name = sourceName(path);
  let encoding = options.encoding ?? 'utf-8';
  checkEncoding(encoding);
  let decoder: ReturnType<typeof getDecoder> | undefined;
  let line = 1;
  const checked = (chunk?: Buffer): string => {
    const invalid = (lines: number) =>
      new InputError(
        'file',
        `Line ${line + lines} of ${name} is not ${encoding} text. If it is a text file, name its encoding, ` +
          'as in `encoding: windows-1252` (Western Excel), gbk (Chinese), shift_jis (Japanese) or utf-16le.',
      );
    let text: string;
    try {
      text = (chunk ? decoder?.write(chunk) : decoder?.end()) ?? '';
    } catch {
      const lossy = chunk ? decode(chunk, encoding) : '';
      // A chunk may start in the middle of a valid character.
      throw invalid(countLines(lossy, 0, lossy.indexOf('\ufffd', 3)));
    }
    // UTF-16 without a byte-order mark is valid UTF-8 with a NUL in every other place.
    if (line === 1 && /^[^\n]*\0/.test(text)) throw invalid(0);
    line += countLines(text, 0, text.length);
    return text;
  };
  for await (const chunk of readChunks(path, limit, options)) {
    if (!decoder) {
      const start = chunk.toString('hex', 0, 4);
      const marked = Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => start.startsWith(mark))?.[0];
      encoding = marked ?? encoding;
      if (marked) layout.bom = true;
      if (encoding !== 'utf-8') layout.encoding = encoding;
      decoder = getDecoder(encoding, { fatal: true });
    }
    yield checked(chunk);
  }
  yield checked();
}

export async function* encodeText(
  pieces: AsyncIterable<string>,
  { encoding = 'utf-8', bom = false }: TextLayout,
): AsyncGenerator<Uint8Array> {
  checkEncoding(encoding);
  const encoder = getEncoder(encoding, {
    addBOM: bom,
    invalidCharHandler(character) {
      const remedy = 'Save the input as UTF-8, or write another format';
      throw new InputError('file', `"${character}" cannot be written in the input's encoding, ${encoding}. ${remedy}.`);
    },
  });
  for await (const text of pieces) yield encoder.write(text) ?? new Uint8Array();
  yield encoder.end() ?? new Uint8Array();
}

/** The line ends between two offsets. */
export function countLines(text: string, start: number, end: number, lineEnd = '\n'): number {
  let count = 0;
  for (let at = start; at < end; count++) {
    at = text.indexOf(lineEnd, at) + 1;
    if (at === 0 || at > end) break;
  }
  return count;
}

function checkEncoding(encoding: string): void {
  if (encodingExists(encoding)) return;
  throw new InputError(
    'option',
    `Unknown encoding "${encoding}". Use a name such as utf-8, windows-1252, gbk or utf-16le.`,
  );
}
