// Pieces of the queries on PostgreSQL's catalog.
import type { Relation } from '../syntax/quote.js';

/** A test that a row of `catalog`, in the schema `n`, is the user's own, and not part of an extension or another object. */
export function isOwn(catalog: string, oid: string): string {
  return `n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' AND NOT EXISTS (SELECT FROM pg_depend
    WHERE classid = '${catalog}'::regclass AND objid = ${oid} AND objsubid = 0 AND deptype IN ('e', 'i'))`;
}

export const RELATIONS = 'pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace';
export const IS_OWN_RELATION = isOwn('pg_class', 'c.oid');

/** The name that a catalogue gives the relation with this oid. */
export function nameOf(oid: string): string {
  return `(SELECT CASE s.nspname WHEN 'public' THEN '' ELSE s.nspname || '.' END || r.relname
    FROM pg_class r JOIN pg_namespace s ON s.oid = r.relnamespace WHERE r.oid = ${oid})`;
}

export function relationOf({ schema, name }: { schema: string; name: string }): Relation {
  return schema === 'public' ? { name } : { name: `${schema}.${name}`, schema };
}

/** The options of the sequence `s`. Where it has got to is not among them, as that is a real key. */
export const SEQUENCE_OPTIONS = `format('START WITH %s INCREMENT BY %s MINVALUE %s MAXVALUE %s CACHE %s%s',
  s.seqstart, s.seqincrement, s.seqmin, s.seqmax, s.seqcache, CASE WHEN s.seqcycle THEN ' CYCLE' END)`;

const LIST_TEST =
  /\(((?:\w+\.)?(?:\w+|"[^"]+"))\)::text (= ANY|<> ALL) \(\(ARRAY\[((?:'(?:[^']|'')*'::character varying(?:, )?)+)\]\)::text\[\]\)/g;

/** PostgreSQL prints `a IN ('x', 'y')` on a varchar in a form that it would store differently if it were given it. */
export function asWritten(sql: string): string {
  return sql.replace(
    LIST_TEST,
    (_, column, test, items) => `${column} ${test === '= ANY' ? 'IN' : 'NOT IN'} (${items})`,
  );
}
