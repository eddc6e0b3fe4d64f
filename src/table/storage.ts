import { z } from 'zod';

/**
 * How a file format typed a column, so that writers can restore the type. `text` is untyped, as in CSV.
 * Typed cells are spelled canonically: `true`, `-12`, `1.5e-7`, `2024-03-05`, `13:05:00`, `2024-03-05T13:05:00.250Z`.
 */
export const storageShape = z.object({
  type: z.enum(['text', 'string', 'boolean', 'integer', 'float', 'decimal', 'date', 'time', 'timestamp']),
});

export type Storage = z.infer<typeof storageShape>;
