import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { fileError, isFolder, readBytes } from '../io/paths.js';
import type { SavedWeights } from '../nn/weights.js';
import { openSafetensors } from './safetensors.js';
import type { Sizes } from './transformer.js';

const FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];

export const HOW_TO_GET =
  `Download ${FILES.join(', ')} from https://huggingface.co/distilbert/distilgpt2 into one folder, ` +
  'and name it with `languageModel`.';

/** The options that would make another network than ours must have GPT-2's values. */
const configShape = z.object({
  model_type: z.literal('gpt2'),
  vocab_size: z.int().min(1),
  n_positions: z.int().min(1),
  n_embd: z.int().min(1),
  n_layer: z.int().min(1),
  n_head: z.int().min(1),
  eos_token_id: z.int().min(0),
  activation_function: z.enum(['gelu_new', 'gelu_fast', 'gelu_pytorch_tanh']).optional(),
  layer_norm_epsilon: z.literal(1e-5).optional(),
  scale_attn_weights: z.literal(true).optional(),
  scale_attn_by_inverse_layer_idx: z.literal(false).optional(),
  tie_word_embeddings: z.literal(true).optional(),
});

export interface Pretrained {
  readonly sizes: Sizes;
  /** The token between two documents. */
  readonly end: number;
  encode(text: string): number[];
  /** Reads the part of the network that a job needs. */
  read(part: Part): Promise<{ sizes: Sizes; weights: SavedWeights }>;
}

export interface Part {
  /** A new vocabulary. Each of its tokens starts as the mean of these pretrained ones, or at zero if there are none. */
  readonly vocabulary: readonly (readonly number[])[];
  /** At most the pretrained number. */
  readonly positions: number;
  /** Keeps only so many of the first blocks. */
  readonly layers?: number;
}

/** Opens a GPT-2 model in a folder, as Hugging Face's `transformers` saves it. It reads no weights yet. */
export async function openPretrained(folder: string): Promise<Pretrained> {
  await checkFiles(folder);
  const [configPath, tokenizerPath, weightsPath] = FILES.map((name) => join(folder, name));
  const parsed = configShape
    .refine((config) => config.n_embd % config.n_head === 0, { path: ['n_head'] })
    .safeParse(await readJson(configPath, (json) => json));
  if (!parsed.success) {
    const key = parsed.error.issues[0].path.join('.') || 'model_type';
    throw new InputError('file', `${configPath} does not describe a GPT-2 model: see its "${key}". ${HOW_TO_GET}`);
  }
  const { vocab_size, n_positions, n_embd: width, n_layer, n_head: heads, eos_token_id: end } = parsed.data;
  const sizes = { vocabulary: vocab_size, positions: n_positions, width, layers: n_layer, heads };
  const tokenizer = await readJson(tokenizerPath, (json) => new Tokenizer(json, {}));
  if (
    end >= vocab_size ||
    tokenizer
      .get_vocab()
      .values()
      .some((id) => id >= vocab_size)
  ) {
    throw new InputError('file', `${tokenizerPath} has tokens that the model lacks. ${HOW_TO_GET}`);
  }
  const file = await openSafetensors(weightsPath, HOW_TO_GET);
  const prefix = file.names.includes('wte.weight') ? '' : 'transformer.';

  return {
    sizes,
    end,
    encode: (text) => tokenizer.encode(text, { add_special_tokens: false }).ids,
    async read({ vocabulary, positions, layers = sizes.layers }) {
      if (positions > sizes.positions) {
        throw new InputError(
          'limit',
          `The language model in ${folder} reads ${sizes.positions} tokens at most, and a row needs ${positions}. ` +
            'Leave columns out with `drop`.',
        );
      }
      const kept = { ...sizes, vocabulary: vocabulary.length, positions, layers: Math.min(layers, sizes.layers) };
      const tensor = (name: string, ...shape: number[]) => file.read(prefix + name, shape);
      const weights: SavedWeights = {
        tokens: meansOf(await tensor('wte.weight', sizes.vocabulary, width), width, vocabulary),
        positions: (await tensor('wpe.weight', sizes.positions, width)).slice(0, positions * width),
        bias: new Float32Array(vocabulary.length),
      };
      for (const [ours, theirs, ...shape] of layersOf(kept)) {
        weights[`${ours}.${shape.length === 1 ? 'gain' : 'weight'}`] = await tensor(`${theirs}.weight`, ...shape);
        weights[`${ours}.bias`] = await tensor(`${theirs}.bias`, shape[shape.length - 1]);
      }
      return { sizes: kept, weights };
    },
  };
}

async function checkFiles(folder: string): Promise<void> {
  if (!(await isFolder(folder))) throw new InputError('file', `${folder} is not a folder. ${HOW_TO_GET}`);
  const present = await readdir(folder).catch((error) => Promise.reject(fileError(error, 'read', folder)));
  const missing = FILES.filter((name) => !present.includes(name));
  if (missing.length > 0) throw new InputError('file', `${folder} lacks ${missing.join(' and ')}. ${HOW_TO_GET}`);
}

async function readJson<Value>(path: string, use: (json: object) => Value): Promise<Value> {
  const text = new TextDecoder().decode(await readBytes(path));
  try {
    return use(JSON.parse(text));
  } catch (cause) {
    throw new InputError('file', `${path} is damaged, or is another kind of file. ${HOW_TO_GET}`, { cause });
  }
}

/** Each layer's name here and in the file, and the shape of its weight. */
function layersOf({ layers, width }: Sizes): [ours: string, theirs: string, ...shape: number[]][] {
  const blockAt = (index: number): ReturnType<typeof layersOf> => [
    [`${index}.norm1`, `h.${index}.ln_1`, width],
    [`${index}.attention`, `h.${index}.attn.c_attn`, width, 3 * width],
    [`${index}.merge`, `h.${index}.attn.c_proj`, width, width],
    [`${index}.norm2`, `h.${index}.ln_2`, width],
    [`${index}.widen`, `h.${index}.mlp.c_fc`, width, 4 * width],
    [`${index}.narrow`, `h.${index}.mlp.c_proj`, 4 * width, width],
  ];
  return [...Array.from({ length: layers }, (_, index) => blockAt(index)).flat(), ['norm', 'ln_f', width]];
}

function meansOf(matrix: Float32Array, width: number, groups: Part['vocabulary']): Float32Array {
  const means = new Float32Array(groups.length * width);
  for (const [index, rows] of groups.entries()) {
    for (const row of rows) {
      for (let i = 0; i < width; i++) means[index * width + i] += matrix[row * width + i] / rows.length;
    }
  }
  return means;
}
