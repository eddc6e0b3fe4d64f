import { z } from 'zod';

// `z.instanceof` alone would narrow each type to arrays on unshared buffers, which computed arrays are not typed as.
export const float32Shape: z.ZodType<Float32Array> = z.instanceof(Float32Array);
export const float64Shape: z.ZodType<Float64Array> = z.instanceof(Float64Array);
export const int32Shape: z.ZodType<Int32Array> = z.instanceof(Int32Array);
