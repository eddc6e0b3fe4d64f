import { z } from 'zod';
import type { Word } from '../schema/details/name-words.js';
import type { ColumnInput } from '../schema/schema.js';

/** A cell of the same row, whole or as its first or last word. */
export const quoteShape = z.object({ column: z.string(), word: z.enum(['first', 'last']).optional() });
export type Quote = z.infer<typeof quoteShape>;

/** What is learned in place of a private detail. It says how to make up another, and holds nothing of the real one. */
export type Slot =
  | { readonly quote: Quote }
  /** A cell of a personal column with these settings. */
  | { readonly personal: Pick<ColumnInput, 'detail' | 'script' | 'layout' | 'onlySex'> }
  /** `{YY}` and `{YYYY}` are a year, and `{01-28}` is a number in that range, padded as its low end is. */
  | { readonly pattern: string };

/** A private detail in a text. It is learned as the first of its slots that five people use. */
export interface Detail extends Pick<Word, 'start' | 'end'> {
  readonly slots: readonly Slot[];
}
