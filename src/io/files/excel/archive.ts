import { isUtf8 } from 'node:buffer';
import { Parser } from 'saxen';
import { type Entry, fromBufferPromise, type ZipFile } from 'yauzl';
import { InputError } from '../../../base/errors.js';
import { checkLimit, LIMITS } from '../../../table/limits.js';

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Tags come without their prefix. Text is decoded, but attributes are as written: see `decodeXml`. */
export interface XmlHandler {
  open(tag: string, attributes: () => Attributes): void;
  close?(tag: string): void;
  text?(text: string): void;
}

const CONVERT = 'Save the sheet as CSV instead';
const TAG_START = 0x3c;
const ENTITIES: Record<string, string> = { amp: '&', apos: "'", gt: '>', lt: '<', quot: '"' };

/** The zipped XML parts of a workbook. They are unpacked as they are parsed, so none is held whole. */
export class Archive {
  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
    private readonly path: string,
    private readonly signal?: AbortSignal,
  ) {}

  static async open(bytes: Buffer, path: string, signal?: AbortSignal): Promise<Archive> {
    if (bytes.toString('hex', 0, 4) === 'd0cf11e0') {
      throw new InputError(
        'file',
        `${path} has a password or is an old .xls file. Save it as .xlsx without a password.`,
      );
    }
    const zip = await fromBufferPromise(bytes, { decodeStrings: false });
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) entries.set(partKey(String(entry.fileName)), entry);
    return new Archive(zip, entries, path, signal);
  }

  has(part: string): boolean {
    return this.entries.has(partKey(part));
  }

  /** For a part whose content is kept. */
  async parse(part: string, handler: XmlHandler): Promise<void> {
    for await (const _ of this.parseInSteps(part, handler, LIMITS.documentBytes));
  }

  /** Pauses after each piece, so that the caller can take what the handler has collected, or stop. */
  async *parseInSteps(part: string, handler: XmlHandler, limit?: number): AsyncGenerator<void> {
    const parser = new Parser()
      .on('openTag', (name, attributes) => handler.open(localName(name), attributes))
      .on('closeTag', (name) => handler.close?.(localName(name)))
      .on('text', (text) => handler.text?.(decodeXml(text)))
      .on('cdata', (text) => handler.text?.(text));
    for await (const piece of this.pieces(part, limit)) {
      if (!isUtf8(piece)) throw new Error('its text is not UTF-8');
      parser.write(piece.toString());
      yield;
    }
    parser.end();
    yield;
  }

  /** A part's bytes, cut only where a tag starts. The library refuses a part that outgrows its stated size. */
  async *pieces(part: string, limit: number = LIMITS.binaryBytes): AsyncGenerator<Buffer> {
    const entry = this.entries.get(partKey(part));
    if (!entry) throw new Error(`${part} is missing`);
    checkLimit(entry.uncompressedSize, limit, this.path, 'bytes unpacked', CONVERT);
    let rest = Buffer.alloc(0);
    for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
      this.signal?.throwIfAborted();
      const bytes = Buffer.concat([rest, chunk]);
      const end = Math.max(0, bytes.lastIndexOf(TAG_START));
      rest = bytes.subarray(end);
      checkLimit(rest.length, LIMITS.rowLength, `A cell of ${this.path}`, 'bytes', 'Shorten it');
      yield bytes.subarray(0, end);
    }
    yield rest;
  }
}

/** The library's own decoder garbles characters past U+FFFF, such as emoji. */
export function decodeXml(text: string): string {
  if (!text.includes('&')) return text;
  return text.replace(/&(?:(amp|apos|gt|lt|quot)|#(\d+|x[\da-fA-F]+));/g, (_, name, number) =>
    name ? ENTITIES[name] : String.fromCodePoint(Number(`0${number}`)),
  );
}

export function localName(name: string): string {
  const colon = name.indexOf(':');
  return colon < 0 ? name : name.slice(colon + 1);
}

/** Names of parts ignore case, and some writers use backslashes or start with a slash. */
function partKey(name: string): string {
  return name.toLowerCase().replaceAll('\\', '/').replace(/^\//, '');
}
