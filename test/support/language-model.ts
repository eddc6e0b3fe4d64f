import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Random } from '../../src/math/random.js';
import { sizeOf } from '../../src/nn/shape.js';
import { scratchFolder } from './generators.js';

const BYTES = {
  F32: (values) => values,
  F16: (values) => new Float16Array(values),
  BF16: (values) => Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16),
};

/** A folder with a made-up GPT-2, whose tokens are single bytes, " is" and the end of a text. */
export function tinyGpt2({ width = 16, positions = 128, dtype = 'F32', prefix = 'transformer.' } = {}) {
  const folder = scratchFolder();
  const config = { vocab_size: 259, n_positions: positions, n_embd: width, n_layer: 2, n_head: 2, eos_token_id: 258 };
  writeFileSync(join(folder, 'config.json'), JSON.stringify({ model_type: 'gpt2', ...config }));
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(byteTokenizer()));

  const layer = (name, ...shape) => [
    [`${name}.weight`, shape],
    [`${name}.bias`, shape.slice(-1)],
  ];
  const shapes = [
    ['wte.weight', [259, width]],
    ['wpe.weight', [positions, width]],
    ...['h.0', 'h.1'].flatMap((block) => [
      ...layer(`${block}.ln_1`, width),
      ...layer(`${block}.attn.c_attn`, width, 3 * width),
      ...layer(`${block}.attn.c_proj`, width, width),
      ...layer(`${block}.ln_2`, width),
      ...layer(`${block}.mlp.c_fc`, width, 4 * width),
      ...layer(`${block}.mlp.c_proj`, 4 * width, width),
    ]),
    ...layer('ln_f', width),
  ];
  const header = { __metadata__: { format: 'pt' } };
  let end = 0;
  const tensors = shapes.map(([name, shape]) => {
    const centre = Number(/ln_.\.weight/.test(name));
    const values = new Random(name).normals(sizeOf(shape), name.startsWith('w') ? 0.3 : 0.1).map((x) => x + centre);
    const bytes = Buffer.from(BYTES[dtype](values).buffer);
    header[prefix + name] = { dtype, shape, data_offsets: [end, end + bytes.length] };
    end += bytes.length;
    return bytes;
  });
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer);
  writeFileSync(join(folder, 'model.safetensors'), Buffer.concat([length, json, ...tensors]));
  return folder;
}

function byteTokenizer() {
  // GPT-2 writes the bytes that do not print as the letters from U+0100 on.
  let moved = 256;
  const prints = (byte) => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  const letters = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(prints(byte) ? byte : moved++));
  const vocab = Object.fromEntries([...letters, 'Ġi', 'Ġis', '<|endoftext|>'].map((token, id) => [token, id]));
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true };
  return {
    added_tokens: [{ id: 258, content: '<|endoftext|>', special: true }],
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: byteLevel,
    decoder: byteLevel,
    model: { type: 'BPE', vocab, merges: ['Ġ i', 'Ġi s'] },
  };
}
