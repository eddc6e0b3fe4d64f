import { z } from 'zod';
import type { Codec } from '../codec.js';
import { boolean, booleanShape } from './boolean.js';
import { category, categoryShape } from './category.js';
import type { Kind, KindFacts } from './kind.js';
import { decimal, decimalShape, integer, integerShape } from './number.js';

export const columnShape = z.discriminatedUnion('kind', [categoryShape, booleanShape, integerShape, decimalShape]);

export type ColumnSchema = z.infer<typeof columnShape>;
export type KindName = ColumnSchema['kind'];

export const KINDS: Record<KindName, Kind<ColumnSchema>> = { category, boolean, integer, decimal } as never;

export async function codecFor(column: ColumnSchema): Promise<Codec> {
  return KINDS[column.kind].codec(column);
}

export function kindOf(column: { readonly kind: KindName }): KindFacts {
  return KINDS[column.kind];
}
