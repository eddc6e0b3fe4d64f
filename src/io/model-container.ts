import { createHash } from 'node:crypto';
import { InputError } from '../base/errors.js';

export const FORMAT_VERSION = 1;

/** The high byte and the line ends reveal a transfer in text mode, as in PNG. */
const MAGIC = Buffer.from('\x89LOOM\r\n\n', 'latin1');
const PREFIX_BYTES = 16;
const DIGEST_BYTES = 32;
const ARRAY_TYPES = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
};

/** Packs JSON values with typed arrays among them. docs/model-file.md describes the layout. */
export function packContainer(contents: unknown): Buffer {
  const tensors: Uint8Array[] = [];
  let offset = 0;
  const json = JSON.stringify(contents, (_, value) => {
    if (!ArrayBuffer.isView(value)) return value;
    const type = Object.entries(ARRAY_TYPES).find(([, array]) => value instanceof array)?.[0];
    const reference = { $tensor: type, offset, bytes: value.byteLength };
    tensors.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    offset += value.byteLength;
    return reference;
  });
  const header = Buffer.from(json);
  const prefix = Buffer.concat([MAGIC], PREFIX_BYTES);
  prefix.writeUInt32LE(FORMAT_VERSION, 8);
  prefix.writeUInt32LE(header.length, 12);
  const body = Buffer.concat([prefix, header, ...tensors]);
  return Buffer.concat([body, digest(body)]);
}

export function unpackContainer(bytes: Buffer, fileName: string): unknown {
  if (!startsLikeContainer(bytes)) {
    throw new InputError('model', `${fileName} is not a Synthloom model. Make one with "synthloom fit".`);
  }
  if (bytes.length < PREFIX_BYTES + DIGEST_BYTES) throw damaged(fileName, 'it is cut short');
  if (bytes.readUInt32LE(8) > FORMAT_VERSION) throw newer(fileName);
  const body = bytes.subarray(0, -DIGEST_BYTES);
  if (!digest(body).equals(bytes.subarray(-DIGEST_BYTES))) {
    throw damaged(fileName, 'it is cut short or altered, as its checksum does not match');
  }
  const headerEnd = PREFIX_BYTES + bytes.readUInt32LE(12);
  let next = 0;
  try {
    return JSON.parse(body.toString('utf8', PREFIX_BYTES, headerEnd), (_, value) => {
      if (typeof value?.$tensor !== 'string' || typeof value.bytes !== 'number') return value;
      // Tensors never overlap, so a small file cannot ask for much memory.
      const fits = value.offset >= next && value.bytes >= 0 && headerEnd + value.offset + value.bytes <= body.length;
      if (!fits || !Object.hasOwn(ARRAY_TYPES, value.$tensor)) throw new RangeError();
      next = value.offset + value.bytes;
      const { buffer } = new Uint8Array(body.subarray(headerEnd + value.offset, headerEnd + next));
      return new ARRAY_TYPES[value.$tensor as keyof typeof ARRAY_TYPES](buffer);
    });
  } catch {
    throw damaged(fileName, 'its header cannot be read');
  }
}

export function startsLikeContainer(start: Buffer): boolean {
  return start.length > 0 && MAGIC.subarray(0, start.length).equals(start.subarray(0, MAGIC.length));
}

export function damaged(fileName: string, cause: string): InputError {
  return new InputError('model', `${fileName} is damaged: ${cause}. Copy it again, or fit the model again.`);
}

export function newer(fileName: string): InputError {
  return new InputError('model', `${fileName} was written by a newer release of Synthloom. Upgrade to open it.`);
}

function digest(bytes: Buffer): Buffer {
  return createHash('sha256').update(bytes).digest();
}
