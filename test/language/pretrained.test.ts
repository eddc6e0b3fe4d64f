import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { halved, halvedShape, widened } from '../../src/language/half-precision.js';
import { PackedBatch } from '../../src/language/packing.js';
import { openPretrained } from '../../src/language/pretrained.js';
import { nextTokenLogits } from '../../src/language/transformer.js';
import { compile } from '../../src/nn/program.js';
import { Weights } from '../../src/nn/weights.js';
import { tinyGpt2 } from '../support/language-model.js';

const IDS = [97, 103, 101, 257, 32, 195, 169];
/** Of those same tokens, after all of them, by PyTorch and `transformers` 5.27 on `tinyGpt2()`. */
const LOGITS = [1.32344, 2.55372, -0.89151, 1.15163, -0.07068, 0.08227, 3.57458];
const part = { vocabulary: IDS.map((id) => [id]), positions: IDS.length };

test.each([
  [{}, 1e-4],
  [{ prefix: '' }, 1e-4],
  [{ dtype: 'F16' }, 0.01],
  [{ dtype: 'BF16' }, 0.1],
])("the kept tokens' logits are PyTorch's, from a file with %j", async (options, tolerance) => {
  const pretrained = await openPretrained(tinyGpt2(options));
  expect(pretrained.encode('age is é')).toEqual(IDS);
  const { sizes, weights } = await pretrained.read(part);
  const batch = new PackedBatch(sizes, 1, IDS.length);
  const outputs = { logits: nextTokenLogits(new Weights(weights), sizes, batch.inputs, batch) };
  const program = await compile({ inputs: batch.inputs, outputs }, { threads: 1 });
  const { logits } = await program.run(batch.fill([[{ tokens: [...IDS.keys(), 0] }]]));
  for (const [index, logit] of logits.subarray(-IDS.length).entries()) {
    expect(Math.abs(logit - LOGITS[index])).toBeLessThan(tolerance);
  }
});

test('a new token starts as the mean of its pieces, and later blocks can be left out', async () => {
  const pretrained = await openPretrained(tinyGpt2());
  const { sizes, weights } = await pretrained.read({ vocabulary: [[5], [9], [5, 9]], positions: 4, layers: 1 });
  for (let i = 0; i < 16; i++)
    expect(2 * weights.tokens[32 + i]).toBeCloseTo(weights.tokens[i] + weights.tokens[16 + i], 5);
  expect(sizes).toMatchObject({ vocabulary: 3, positions: 4, layers: 1 });
  expect(Object.keys(weights).filter((name) => name.startsWith('1.'))).toEqual([]);
});

const replaced = (from, to) => (path) => writeFileSync(path, readFileSync(path, 'latin1').replace(from, to), 'latin1');
const holding = (text) => (path) => writeFileSync(path, text);
const cutAt = (bytes) => (path) => truncateSync(path, bytes);

test.each([
  ['', (path) => rmSync(path, { recursive: true }), /is not a folder/],
  ['tokenizer.json', rmSync, /lacks tokenizer.json/],
  ['tokenizer.json', cutAt(500), /tokenizer.json is damaged/],
  ['tokenizer.json', holding('{}'), /tokenizer.json is damaged/],
  ['config.json', holding('<html>'), /config.json is damaged/],
  ['config.json', replaced('gpt2', 'llama'), /not describe a GPT-2 model: see its "model_type"/],
  ['config.json', replaced('{', '{"activation_function":"relu",'), /"activation_function"/],
  ['config.json', replaced('"n_head":2', '"n_head":3'), /"n_head"/],
  ['config.json', replaced('259', '200'), /tokens that the model lacks/],
  ['config.json', replaced('"n_layer":2', '"n_layer":3'), /no tensor "transformer.h.2/],
  ['config.json', replaced('"n_embd":16', '"n_embd":32'), /no tensor .* of the shape \[259,32\]/],
  ['model.safetensors', cutAt(0), /not a safetensors file/],
  ['model.safetensors', cutAt(100), /cut short/],
  ['model.safetensors', cutAt(30_000), /cut short/],
  ['model.safetensors', holding('version https://git-lfs.github.com/spec/v1\n'), /Git LFS pointer/],
  ['model.safetensors', replaced('"shape"', '"shapo"'), /header that cannot be read/],
  ['model.safetensors', replaced('F32', 'I32'), /holds I32 numbers/],
  ['model.safetensors', replaced(/.{4}$/s, '\xff\xff\xff\xff'), /damaged at "transformer.ln_f.bias"/],
])('a fault in "%s" is named, with the remedy (%#)', async (file, spoil, message) => {
  const folder = tinyGpt2();
  spoil(join(folder, file));
  const error = await openPretrained(folder)
    .then(({ read }) => read(part))
    .catch((error) => error);
  expect(error).toMatchObject({ name: 'InputError', option: 'languageModel', message: expect.stringMatching(message) });
});

test('halved weights keep three digits, and must be finite', () => {
  const saved = halvedShape.parse(halved({ w: Float32Array.of(1, -0.1, 1234.5) }));
  expect([...widened(saved).w]).toEqual([1, -0.0999755859375, 1234]);
  expect(halvedShape.safeParse(halved({ w: Float32Array.of(Number.NaN) })).success).toBe(false);
});
