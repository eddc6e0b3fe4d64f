import { z } from 'zod';

/** How a table's file was laid out, so that output looks the same. It goes into model files, so it holds no cell. */
export const layoutShape = z.object({
  delimiter: z.string().optional(),
});

export type Layout = z.infer<typeof layoutShape>;
