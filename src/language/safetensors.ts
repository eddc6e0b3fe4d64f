import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { fileError } from '../io/paths.js';
import { type Shape, sameShape, sizeOf } from '../nn/shape.js';

const entryShape = z.object({
  dtype: z.string(),
  shape: z.array(z.int().min(0)),
  data_offsets: z.tuple([z.int().min(0), z.int().min(0)]),
});

const TYPES: Readonly<Record<string, { readonly bytes: number; read(data: ArrayBuffer): Float32Array }>> = {
  F32: { bytes: 4, read: (data) => new Float32Array(data) },
  F16: { bytes: 2, read: (data) => new Float32Array(new Float16Array(data)) },
  // The upper half of a float32.
  BF16: {
    bytes: 2,
    read: (data) => new Float32Array(new Uint32Array(new Uint16Array(data)).map((x) => x << 16).buffer),
  },
};

/** The format's own limit. */
const MOST_HEADER_BYTES = 1e8;

export interface Safetensors {
  readonly names: readonly string[];
  /** Reads one tensor from the file, which must have this shape. */
  read(name: string, shape: Shape): Promise<Float32Array>;
}

/** Opens a safetensors file: a length, a JSON header, and then raw tensors. Errors end with `remedy`. */
export async function openSafetensors(path: string, remedy: string): Promise<Safetensors> {
  const fault = (cause: string) => new InputError('file', `${path} ${cause}. ${remedy}`);
  const refuse = (error: unknown) => Promise.reject(fileError(error, 'read', path));
  const bytesAt = (start: number, end: number) => buffer(createReadStream(path, { start, end: end - 1 })).catch(refuse);
  const { size } = await stat(path).catch(refuse);

  const opening = await bytesAt(0, 9);
  const dataStart = opening.toString('latin1', 8) === '{' ? 8 + Number(opening.readBigUInt64LE()) : Number.NaN;
  if (!(dataStart > 8 && dataStart < MOST_HEADER_BYTES)) {
    throw fault(opening.includes('version ') ? 'is a Git LFS pointer, not the weights' : 'is not a safetensors file');
  }
  if (dataStart > size) throw fault('is cut short');
  const entries = parseHeader(String(await bytesAt(8, dataStart)));
  if (!entries) throw fault('has a header that cannot be read');
  if (Object.values(entries).some(({ data_offsets: [, end] }) => dataStart + end > size)) throw fault('is cut short');

  return {
    names: Object.keys(entries),
    async read(name, shape) {
      if (!entries[name] || !sameShape(entries[name].shape, shape)) {
        throw fault(`has no tensor "${name}" of the shape [${shape}]`);
      }
      const { dtype, data_offsets: offsets } = entries[name];
      if (!Object.hasOwn(TYPES, dtype)) throw fault(`holds ${dtype} numbers, not ${Object.keys(TYPES).join(', ')}`);
      if (offsets[1] - offsets[0] !== sizeOf(shape) * TYPES[dtype].bytes) throw fault(`is damaged at "${name}"`);
      const values = TYPES[dtype].read(
        new Uint8Array(await bytesAt(dataStart + offsets[0], dataStart + offsets[1])).buffer,
      );
      if (!values.every(Number.isFinite)) throw fault(`is damaged at "${name}"`);
      return values;
    },
  };
}

function parseHeader(text: string): Record<string, z.infer<typeof entryShape>> | undefined {
  try {
    const { __metadata__, ...entries } = JSON.parse(text);
    return z.record(z.string(), entryShape).parse(entries);
  } catch {
    return undefined;
  }
}
