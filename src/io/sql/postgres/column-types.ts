import { describeType, type TypeFacts } from '../types.js';
import type { Session } from './session.js';

/** A column's type with its domains and its array taken off. */
export interface ResolvedType {
  readonly base: string;
  readonly facts: TypeFacts;
  /** What its domains demand. */
  readonly notNull: boolean;
  readonly checks: readonly string[];
}

interface Layer {
  place: number;
  name: string;
  isItem: boolean;
  notNull: boolean;
  labels: string[] | null;
  checks: string[] | null;
}

const LAYERS = `
  WITH RECURSIVE layer(place, oid, modifier, depth, is_item) AS (
    SELECT place::int, oid, modifier, 0, false FROM unnest($1::oid[], $2::int[]) WITH ORDINALITY AS u(oid, modifier, place)
    UNION ALL
    SELECT place, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
      CASE typtype WHEN 'd' THEN typtypmod ELSE modifier END, depth + 1, is_item OR typtype <> 'd'
    FROM layer JOIN pg_type t USING (oid) WHERE typtype = 'd' OR typinput = 'array_in'::regproc)
  SELECT place, format_type(oid, modifier) AS name, is_item AS "isItem", typnotnull AS "notNull",
    (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = layer.oid) AS labels,
    (SELECT json_agg(pg_get_expr(conbin, 0)) FROM pg_constraint WHERE contypid = layer.oid AND contype = 'c') AS checks
  FROM layer JOIN pg_type USING (oid) ORDER BY place, depth`;

export async function resolveTypes(
  session: Session,
  types: readonly { oid: number; modifier: number }[],
): Promise<ResolvedType[]> {
  const rows = await session.rows<Layer>(LAYERS, [types.map(({ oid }) => oid), types.map(({ modifier }) => modifier)]);
  return [...Map.groupBy(rows, ({ place }) => place).values()].map((layers) => {
    const { name, isItem, labels } = layers[layers.length - 1];
    const facts: TypeFacts = labels ? { storage: { type: 'string' }, labels } : describeType(name, 'postgres');
    const outer = layers.filter((layer) => !layer.isItem);
    return {
      base: name,
      facts: isItem ? { ...facts, storage: { type: 'json', item: facts.storage } } : facts,
      notNull: outer.some(({ notNull }) => notNull),
      checks: outer.flatMap(({ checks }) => checks ?? []),
    };
  });
}
