// Each message is a line of JSON. A request or a reply lists its `parts`, whose bytes follow the line: tables as Arrow
// streams, and a model as its file. Everything goes through pipes, so that no real row touches a disk.
import { on } from 'node:events';
import type { Readable } from 'node:stream';
import { allowingNoRows } from '../io/files/bytes.js';
import { withMeaning } from '../table/cell-types.js';
import { Database } from '../table/database.js';
import { checkLimit, LIMITS } from '../table/limits.js';
import { Table } from '../table/table.js';
import { libraryOptions } from './spelling.js';

export type Tables = Table | Database;

export interface Request {
  readonly call: string;
  /** What the call takes besides tables, a model and options. */
  readonly details: unknown;
  /** As the library spells them. It checks them itself. */
  readonly options: Readonly<Record<string, unknown>>;
  readonly model: Buffer;
  readonly table: Tables;
  readonly synthetic: Tables;
}

export interface Reply {
  readonly result?: unknown;
  readonly parts?: Readonly<Record<string, Tables | Uint8Array | undefined>>;
}

interface Part {
  /** An argument, or the option that this is the value of. */
  readonly role: string;
  readonly isOption?: boolean;
  /** Only one of several tables has a name. */
  readonly name?: string | null;
  readonly size: number;
}

export async function readRequest(input: Readable): Promise<Request> {
  const reader = byteReader(input);
  const { parts, options, ...request } = JSON.parse(await reader.line());
  for (const part of parts as Part[]) {
    const { role, isOption, name, size } = part;
    const label = typeof name === 'string' ? `table "${name}"` : `the ${role === 'table' ? 'given' : role} frame`;
    checkLimit(size, LIMITS.binaryBytes, label, 'bytes', 'Use fewer rows or columns');
    const bytes = await reader.take(size);
    const owner = isOption ? options : request;
    owner[role] = role === 'model' && !isOption ? bytes : await withTable(owner[role], part, bytes, label);
  }
  return { ...request, options: libraryOptions(options) };
}

export function send(message: object): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

export async function sendReply({ result = null, parts = {} }: Reply): Promise<void> {
  const encoded: { role: string; name?: string; bytes: Uint8Array }[] = [];
  for (const [role, value] of Object.entries(parts)) {
    if (value instanceof Uint8Array) encoded.push({ role, bytes: value });
    if (value instanceof Table) encoded.push({ role, bytes: await toArrow(value) });
    if (value instanceof Database)
      for (const [name, table] of value.tables) encoded.push({ role, name, bytes: await toArrow(table) });
  }
  send({ result, parts: encoded.map(({ bytes, ...part }) => ({ ...part, size: bytes.length })) });
  for (const { bytes } of encoded) process.stdout.write(bytes);
}

async function withTable(before: Database | undefined, { name }: Part, bytes: Buffer, label: string): Promise<Tables> {
  const { decodeArrow } = await import('../io/files/columnar/arrow.js');
  const table = (await allowingNoRows(decodeArrow(bytes, label, {}))) ?? new Table([]);
  return typeof name === 'string' ? new Database([...(before?.tables ?? []), [name, table]]) : table;
}

async function toArrow({ columns, layout }: Table): Promise<Uint8Array> {
  const { writeArrow } = await import('../io/files/columnar/arrow.js');
  const { toBlocks } = await import('../io/write.js');
  const table = new Table(columns.map(withMeaning), layout);
  return (await writeArrow(table, toBlocks([table], {}), 'table.arrows').next()).value;
}

/** The stream keeps flowing after the last read, so that its end is noticed. */
function byteReader(input: Readable) {
  const events = on(input, 'data');
  let rest: Buffer = Buffer.alloc(0);
  /** `lengthIn` gives how much of a chunk ends the read, or more than it has. */
  async function read(lengthIn: (chunk: Buffer, before: number) => number): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for (let before = 0; ; rest = (await events.next()).value?.[0]) {
      const length = lengthIn(rest, before);
      chunks.push(rest.subarray(0, length));
      before += rest.length;
      if (length > rest.length) continue;
      rest = rest.subarray(length);
      return Buffer.concat(chunks);
    }
  }
  return {
    line: async () => String(await read((chunk) => chunk.indexOf('\n') + 1 || Infinity)),
    take: (size: number) => read((_, before) => size - before),
  };
}
