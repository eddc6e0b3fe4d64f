import { z } from 'zod';
import { halvedShape } from '../language/half-precision.js';
import { sizesShape } from '../language/transformer.js';
import { lossCurveShape } from '../nn/train.js';
import { contextShape } from './context.js';
import { pieceShape } from './pieces.js';

export const TEXT_VERSION = 1;

export const textModelShape = z
  .object({
    version: z.int().min(1),
    column: z.string(),
    /** What each token stands for. */
    pieces: z.array(pieceShape),
    context: contextShape,
    /** The share of the real words that were not learned. */
    withheld: z.number(),
    isPretrained: z.boolean(),
    sizes: sizesShape,
    weights: halvedShape,
    /** See `Tilts`. */
    tilts: halvedShape,
    curve: lossCurveShape,
  })
  .refine(({ pieces, sizes }) => pieces.length === sizes.vocabulary);

/** All that a model file holds of one learned text column. */
export type TextModel = z.infer<typeof textModelShape>;

/** What `inspect` shows of it. */
export interface TextSummary extends Pick<TextModel, 'column' | 'withheld' | 'isPretrained'> {
  /** How many spellings of words it knows. */
  readonly words: number;
  /** The columns that its texts are written for. */
  readonly context: readonly string[];
  readonly lossCurve: TextModel['curve'];
}

export function summariseTexts(models: readonly TextModel[]): TextSummary[] {
  return models.map(({ column, withheld, isPretrained, pieces, context, curve }) => ({
    column,
    withheld,
    isPretrained,
    words: pieces.filter((piece) => 'word' in piece).length,
    context: context.map((one) => one.column.name),
    lossCurve: curve,
  }));
}
