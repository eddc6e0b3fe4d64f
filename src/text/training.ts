import type { FitContext } from '../generators/generator.js';
import type { Sequence } from '../language/packing.js';
import type { Pretrained } from '../language/pretrained.js';
import { type LanguagePlan, trainTransformer } from '../language/training.js';
import { sum } from '../math/arrays.js';
import type { Random } from '../math/random.js';
import { fifthPerson, type People, splitByPerson } from '../schema/people/people.js';
import type { Piece } from './pieces.js';
import type { Guarded } from './rare-runs.js';
import { fineTuning, fromScratch } from './recipes.js';

export interface TextFitContext extends Pick<FitContext, 'random' | 'effort' | 'task'> {
  secondsLeft(): number | undefined;
  readonly pretrained?: Pretrained;
  /** Opens the checkpoint of the run that `recipe` identifies. */
  checkpointsFor(recipe: unknown): Promise<FitContext['checkpoints']>;
}

export interface TextData {
  readonly column: string;
  readonly pieces: readonly Piece[];
  /** One for each row of `people`. */
  readonly sequences: readonly Guarded[];
  readonly people: People;
  readonly conditions: number;
  vectorAt(row: number, isRead?: () => boolean): Float32Array;
}

/** Longer texts are learned, and written, up to here. */
const MOST_TOKENS = 512;
const HELD_OUT = { share: 0.08, mostTokens: 8000 };
/** So that a text can be written for a row that lacks a column. */
const UNREAD_SHARE = 0.05;

/** Trains a transformer, and keeps the weights that best predict the texts of people who are held out. */
export async function trainOnTexts(data: TextData, context: TextFitContext) {
  const { random, effort, pretrained, task } = context;
  const lengths = Float64Array.from(data.sequences, ({ tokens }) => tokens.length - 1);
  const positions = Math.min(
    fifthPerson(lengths, data.people, -1),
    MOST_TOKENS,
    pretrained?.sizes.positions ?? Infinity,
  );
  const cut = (values: ArrayLike<number>) => Array.from(values).slice(0, positions + 1);
  const sequenceAt = (row: number): Sequence => {
    const { tokens, weights, floors } = data.sequences[row];
    return { tokens: cut(tokens), weights: cut(weights), floors: cut(floors), condition: data.vectorAt(row) };
  };
  const heldOutShare = Math.min(HELD_OUT.share, HELD_OUT.mostTokens / sum(lengths));
  const { kept, heldOut } = splitByPerson(data.people, Math.ceil(heldOutShare * lengths.length), random);
  const sequences = Array.from(kept, sequenceAt);
  const tokens = sum(sequences.map(({ tokens }) => tokens.length - 1));

  const material = { pieces: data.pieces, sequences, tokens, positions };
  const { read, checks, ...recipe } = pretrained
    ? await fineTuning(pretrained, material, effort)
    : fromScratch(material, effort);
  const sizes = { ...recipe.sizes, conditions: data.conditions };
  const steps = Math.ceil(read / Math.max(recipe.batchTokens, positions));
  const plan: LanguagePlan = {
    ...recipe,
    sizes,
    sequences,
    vary: (index: number, random: Random) => ({
      ...sequences[index],
      condition: data.vectorAt(kept[index], () => random.uniform() > UNREAD_SHARE),
    }),
    heldOut: Array.from(heldOut, sequenceAt),
    steps,
    interval: Math.ceil(steps / checks),
    maxSeconds: context.secondsLeft(),
    random,
    stage: `Learning the text of ${data.column}`,
    ...(await context.checkpointsFor({ sizes, steps, sequences })),
  };
  const { weights, curve } = await trainTransformer(plan, task);
  return { sizes, weights, curve, read: (read * (curve.at(-1)?.step ?? 0)) / steps };
}
