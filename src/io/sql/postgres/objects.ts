import type { SchemaObject } from '../../../table/catalogue.js';
import { asWritten, IS_OWN_RELATION, isOwn, nameOf, RELATIONS, relationOf, SEQUENCE_OPTIONS } from './catalog.js';
import type { Session } from './session.js';

const TYPES = `pg_type t JOIN pg_namespace n ON n.oid = typnamespace WHERE ${isOwn('pg_type', 't.oid')}`;
const ROUTINES = `pg_proc p JOIN pg_namespace n ON n.oid = pronamespace LEFT JOIN pg_aggregate ON aggfnoid = p.oid
  WHERE ${isOwn('pg_proc', 'p.oid')}`;

/** Each gives the kind, the schema, the name and the statement, and perhaps more of a `SchemaObject`. */
const QUERIES = [
  `SELECT 'extension' AS kind, nspname AS schema, extname AS name, '' AS statement
    FROM pg_extension e JOIN pg_namespace n ON n.oid = extnamespace WHERE nspname !~ '^pg_' ORDER BY e.oid`,

  `SELECT 'type' AS kind, nspname AS schema, typname AS name, format('CREATE TYPE %I.%I AS %s', nspname, typname, CASE typtype
      WHEN 'e' THEN (SELECT format('ENUM (%s)', string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)) FROM pg_enum WHERE enumtypid = t.oid)
      WHEN 'r' THEN (SELECT format('RANGE (subtype = %s)', rngsubtype::regtype) FROM pg_range WHERE rngtypid = t.oid)
      ELSE (SELECT format('(%s)', string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum))
        FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped) END) AS statement
    FROM ${TYPES} AND typtype IN ('e', 'r', 'c') ORDER BY t.oid`,

  `SELECT 'domain' AS kind, nspname AS schema, typname AS name, concat_ws(' ',
      format('CREATE DOMAIN %I.%I AS %s', nspname, typname, format_type(typbasetype, typtypmod)),
      'DEFAULT (' || pg_get_expr(typdefaultbin, 0) || ')', CASE WHEN typnotnull THEN 'NOT NULL' END,
      (SELECT string_agg(format('CONSTRAINT %I CHECK (%s)', conname, pg_get_expr(conbin, 0)), ' ' ORDER BY conname)
        FROM pg_constraint WHERE contypid = t.oid AND contype = 'c')) AS statement
    FROM ${TYPES} AND typtype = 'd' ORDER BY t.oid`,

  `SELECT 'sequence' AS kind, nspname AS schema, relname AS name, ${nameOf('attrelid')} AS table, attname AS column,
      format('CREATE SEQUENCE %I.%I AS %s %s', nspname, relname, seqtypid::regtype, ${SEQUENCE_OPTIONS}) AS statement
    FROM ${RELATIONS} JOIN pg_sequence s ON seqrelid = c.oid
      LEFT JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'a'
      LEFT JOIN pg_attribute ON attrelid = d.refobjid AND attnum = d.refobjsubid
    WHERE ${IS_OWN_RELATION} ORDER BY c.oid`,

  `SELECT CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END AS kind, nspname AS schema, proname AS name,
      regexp_replace(pg_get_functiondef(p.oid), '^CREATE OR REPLACE', 'CREATE') AS statement
    FROM ${ROUTINES} AND prokind <> 'a' ORDER BY p.oid`,

  `SELECT 'aggregate' AS kind, nspname AS schema, proname AS name,
      format('CREATE AGGREGATE %I.%I (%s) (%s)', nspname, proname, coalesce(nullif(pg_get_function_arguments(p.oid), ''), '*'),
        concat_ws(', ', 'SFUNC = ' || aggtransfn, 'STYPE = ' || aggtranstype::regtype, 'INITCOND = ' || quote_literal(agginitval),
          CASE WHEN aggfinalfn <> 0 THEN 'FINALFUNC = ' || aggfinalfn END, CASE WHEN aggfinalextra THEN 'FINALFUNC_EXTRA' END)) AS statement
    FROM ${ROUTINES} AND prokind = 'a' ORDER BY p.oid`,

  `SELECT kind, nspname AS schema, relname AS name, CASE relkind WHEN 'm' THEN relispopulated END AS filled,
      format('CREATE %s %I.%I%s AS %s', upper(kind), nspname, relname, ' WITH (' || array_to_string(reloptions, ', ') || ')',
        rtrim(pg_get_viewdef(c.oid), ';')) AS statement
    FROM ${RELATIONS}, LATERAL (SELECT CASE relkind WHEN 'm' THEN 'materialized view' ELSE 'view' END AS kind) k
    WHERE relkind IN ('v', 'm') AND ${IS_OWN_RELATION} ORDER BY c.oid`,

  // An index or a trigger is named without a schema, as it lies in its table's.
  `SELECT 'index' AS kind, 'public' AS schema, (SELECT relname FROM pg_class WHERE oid = indexrelid) AS name,
      ${nameOf('c.oid')} AS table, pg_get_indexdef(indexrelid) AS statement
    FROM ${RELATIONS} JOIN pg_index ON indrelid = c.oid WHERE relkind = 'm' AND ${IS_OWN_RELATION} ORDER BY indexrelid`,

  `SELECT 'trigger' AS kind, 'public' AS schema, tgname AS name, ${nameOf('coalesce(pg_partition_root(c.oid)::oid, c.oid)')} AS table,
      pg_get_triggerdef(g.oid) AS statement
    FROM ${RELATIONS} JOIN pg_trigger g ON tgrelid = c.oid
    WHERE NOT tgisinternal AND tgparentid = 0 AND tgenabled IN ('O', 'A') AND ${IS_OWN_RELATION} ORDER BY g.oid`,
];

/** Everything that is defined besides the tables. */
export async function readObjects(session: Session): Promise<SchemaObject[]> {
  const objects: SchemaObject[] = [];
  for (const query of QUERIES) {
    for (const row of await session.rows<SchemaObject & { schema: string }>(query)) {
      const { kind, statement, table, column, filled } = row;
      objects.push({
        kind,
        ...relationOf(row),
        statement: asWritten(statement),
        table: table ?? undefined,
        column: column ?? undefined,
        filled: filled ?? undefined,
      });
    }
  }
  return objects;
}
