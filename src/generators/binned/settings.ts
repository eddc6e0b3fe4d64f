import { z } from 'zod';

/** Whatever is left out is worked out from the table's shape. */
export const settingsShape = z
  .strictObject({
    width: z.int().min(8).max(4096),
    blocks: z.int().min(0).max(32),
    bins: z.int().min(2).max(512),
    batch: z.int().min(2).max(65_536),
    steps: z.int().min(1),
    rate: z.number().positive(),
    decay: z.number().min(0),
    /** Passes of re-masking after the first draw. It can also be set when sampling. */
    sweeps: z.int().min(0).max(20),
  })
  .partial();

export type Settings = z.infer<typeof settingsShape>;
