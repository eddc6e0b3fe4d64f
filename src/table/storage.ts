import { z } from 'zod';

const valueType = z.enum(['boolean', 'integer', 'float', 'date', 'time', 'timestamp', 'duration', 'json']);
const unit = z.enum(['s', 'ms', 'us', 'ns']);

/** What every cell of an untyped column is, so that typed formats can fix its type before they have seen all rows. */
const meaningShape = z.object({
  type: valueType,
  /** Spellings that stand for a missing cell. The empty cell always does. */
  missing: z.array(z.string()).optional(),
  decimalComma: z.boolean().optional(),
  /** `UTC` for timestamps that carry an offset. */
  zone: z.string().optional(),
});

/**
 * How a file format typed a column, so that writers can restore the type. `text` is untyped, as in CSV.
 * Typed cells are spelled canonically: `true`, `-12`, `1.5e-7`, `2024-03-05`, `13:05:00`, `2024-03-05T13:05:00.250Z`,
 * `-38:15:00.250` for a duration, whose hours have no bound, and compact JSON text for a list or an object.
 */
export const storageShape = z.object({
  type: z.enum(['text', 'string', 'decimal', ...valueType.options]),
  /** Width of an integer or float; 64 if absent. */
  bits: z.literal([8, 16, 32, 64]).optional(),
  unsigned: z.boolean().optional(),
  /** The most characters that a string may have. */
  length: z.int().min(0).optional(),
  /** The largest whole number that a database's column holds, where stand-ins could reach it. */
  most: z.int().min(1).optional(),
  /** A decimal's digits in all, and after the point. */
  precision: z.int().min(1).max(76).optional(),
  scale: z.int().min(-76).max(76).optional(),
  /** Resolution of a time, timestamp or duration; microseconds if absent. */
  unit: unit.optional(),
  /** A timestamp with a zone is spelled in UTC, with `Z`. Without one it is a wall-clock time. */
  zone: z.string().optional(),
  /** For `text` from Excel, JSON or objects that had strings among other values: the type of those others. */
  mixed: valueType.optional(),
  meaning: meaningShape.optional(),
  /** The dates or timestamps are the starts of pandas' periods of this frequency, such as `M`. */
  period: z.string().optional(),
  /** For `json`, the types inside a list, a struct or a map. With none of them, a cell may hold any JSON. */
  get item() {
    return storageShape.optional();
  },
  get fields() {
    return z.array(z.object({ name: z.string(), storage: storageShape })).optional();
  },
  get map() {
    return z.object({ key: storageShape, value: storageShape }).optional();
  },
});

/** A storage with the sizes that it leaves out. */
export function withDefaults(storage: Storage) {
  const { bits = 64, precision = 38, scale = 0, unit = 'us' } = storage;
  return { ...storage, bits, precision, scale, unit };
}

export type Storage = z.infer<typeof storageShape>;
export type Meaning = z.infer<typeof meaningShape>;
export type ValueType = z.infer<typeof valueType>;
export type TimeUnit = z.infer<typeof unit>;
