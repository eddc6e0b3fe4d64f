import type { Effort } from '../generators/generator.js';
import type { Sequence } from '../language/packing.js';
import type { Pretrained } from '../language/pretrained.js';
import type { LanguagePlan } from '../language/training.js';
import { clamp, countCodes } from '../math/arrays.js';
import { END, type Piece } from './pieces.js';

/** What there is to learn. */
export interface Material {
  readonly pieces: readonly Piece[];
  readonly sequences: readonly Sequence[];
  readonly tokens: number;
  readonly positions: number;
}

/** A network, and how it learns. */
export interface Recipe
  extends Pick<LanguagePlan, 'sizes' | 'start' | 'batchTokens' | 'rate' | 'muonRate' | 'decay' | 'dropout' | 'rank'> {
  /** How many tokens it reads in all. */
  readonly read: number;
  /** How often it is tried on the texts that are held out. */
  readonly checks: number;
}

/** `work` is the multiplications of reading, and more `passes` than these would mostly learn texts by heart. */
const FROM_SCRATCH: Readonly<Record<Effort, { work: number; passes: number }>> = {
  quick: { work: 0.4e12, passes: 6 },
  standard: { work: 1.7e12, passes: 12 },
  best: { work: 10e12, passes: 16 },
};
/** Below this many tokens a network of half the width does as well. */
const FEW_TOKENS = 30_000;
const LAYERS = 2;
const HEAD_WIDTH = 32;
/** A small corpus has small batches, so that a pass over it still takes `STEPS_PER_PASS` steps. */
const BATCH_TOKENS = { least: 128, most: 1024 };
const STEPS_PER_PASS = 50;

const PRETRAINED_TOKENS: Readonly<Record<Effort, number>> = { quick: 60_000, standard: 250_000, best: 1_500_000 };
const PRETRAINED_PASSES = 3;

export function fromScratch({ pieces, sequences, tokens, positions }: Material, effort: Effort): Recipe {
  const { work, passes } = FROM_SCRATCH[effort];
  const width = tokens < FEW_TOKENS ? 64 : 128;
  const workPerToken = width * (LAYERS * (12 * width + 2 * positions) + pieces.length);
  const batchTokens = clamp(tokens / STEPS_PER_PASS, BATCH_TOKENS.least, BATCH_TOKENS.most);
  const targets = sequences.flatMap(({ tokens }) => Array.from(tokens).slice(1));
  return {
    sizes: { vocabulary: pieces.length, positions, width, layers: LAYERS, heads: width / HEAD_WIDTH },
    // It starts out knowing how common each piece is.
    start: { bias: Float32Array.from(countCodes(targets, pieces.length), (count) => Math.log(count + 1)) },
    read: Math.min(work / workPerToken, passes * tokens),
    batchTokens,
    rate: 0.004,
    // Muon's steps have one size however noisy the batch.
    muonRate: 0.012 * Math.sqrt(batchTokens / BATCH_TOKENS.most),
    decay: 0.1,
    dropout: 0.1,
    checks: 20,
  };
}

/** The network gets the column's own pieces in place of its tokens, so it can write no other word. */
export async function fineTuning(pretrained: Pretrained, material: Material, effort: Effort): Promise<Recipe> {
  const { pieces, tokens, positions } = material;
  const vocabulary = pieces.map((piece, token) =>
    token === END ? [pretrained.end] : pretrained.encode(likeness(piece)),
  );
  const { sizes, weights } = await pretrained.read({ vocabulary, positions });
  const read = Math.min(PRETRAINED_TOKENS[effort], PRETRAINED_PASSES * tokens);
  return { sizes, start: weights, read, batchTokens: 256, rank: 16, rate: 0.001, checks: 4 };
}

/** Text that means what a piece does. GPT-2's tokens have their space in front. */
function likeness(piece: Piece): string {
  // A full stop that no space follows ends the text, and must not start out the same as one inside it.
  if ('gap' in piece) return piece.gap.replace(/(?<=[.!?])$/, '\n').replace(/(?<=\S) $/, '');
  if ('word' in piece) return ` ${piece.word}`;
  return ` ${('standIns' in piece && piece.standIns[0]) || 'something'}`;
}
