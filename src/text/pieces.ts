import { z } from 'zod';
import { isUnspaced } from '../schema/prose/words.js';
import { quoteShape } from './slots.js';

/** What a token stands for. */
export const pieceShape = z.union([
  z.object({ word: z.string() }),
  /** Punctuation, emoji and spaces between words. */
  z.object({ gap: z.string() }),
  z.object({ standIns: z.array(z.string()) }),
  z.object({ quote: quoteShape }),
]);
export type Piece = z.infer<typeof pieceShape>;

/** The token that starts and ends a text. */
export const END = 0;
/** The token of every word that is withheld. It is read in training, and never written. */
export const WITHHELD = 1;
/** The pieces of those two. */
export const FIRST_PIECES: readonly Piece[] = [{ gap: '' }, { standIns: [] }];

/** What stands between two words where no piece does. */
export function usualGap(before: string, after: string): string {
  return isUnspaced(after) || isUnspaced(/\p{L}(?=\p{M}*$)/u.exec(before)?.[0] ?? '') ? '' : ' ';
}
