import { z } from 'zod';
import type { Codec } from '../codec.js';
import { boolean, booleanShape } from './boolean.js';
import { category, categoryShape } from './category.js';
import { date, dateShape, time, timeShape, timestamp, timestampShape } from './date.js';
import { duration, durationShape } from './duration.js';
import { identifier, identifierShape } from './identifier.js';
import type { Kind, KindFacts } from './kind.js';
import { decimal, decimalShape, integer, integerShape } from './number.js';
import { personal, personalShape } from './personal.js';
import { text, textShape } from './text.js';
import { withTypes } from './typing.js';

export const columnShape = z.discriminatedUnion('kind', [
  categoryShape,
  booleanShape,
  integerShape,
  decimalShape,
  dateShape,
  timeShape,
  timestampShape,
  durationShape,
  identifierShape,
  personalShape,
  textShape,
]);

export type ColumnSchema = z.infer<typeof columnShape>;
export type KindName = ColumnSchema['kind'];

const kinds = { category, boolean, integer, decimal, date, time, timestamp, duration, identifier, personal, text };

/** Each kind is only ever handed columns of that kind. */
export const KINDS = kinds satisfies Record<KindName, KindFacts> as Record<KindName, Kind<ColumnSchema>>;

export async function codecFor(column: ColumnSchema): Promise<Codec> {
  const kind = KINDS[column.kind];
  return withTypes(await kind.codec(column), column, kind.ordered);
}

export function kindOf(column: { readonly kind: KindName }): KindFacts {
  return KINDS[column.kind];
}
