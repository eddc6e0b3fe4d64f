import { z } from 'zod';

export const settingsShape = z.strictObject({
  /** See `Spelling`. */
  tokens: z.enum(['clauses', 'pieces']).default('clauses'),
  /** The most of the pretrained blocks to keep. */
  layers: z.int().min(1).default(2),
  /** Of the corrections to the blocks' matrices. 0 trains the matrices themselves. */
  rank: z.int().min(0).max(256).default(16),
  /** About how many values a column of numbers is spelled with. */
  bins: z.int().min(2).max(1000).default(24),
  /** Rows in each update. */
  batch: z.int().min(1).max(1024).optional(),
  epochs: z.number().positive().optional(),
  /** AdamW's learning rate. The other rates are multiples of it. */
  rate: z.number().positive().max(1).default(5e-4),
  temperature: z.number().min(0.25).max(10).optional(),
});
export type Settings = z.infer<typeof settingsShape>;
