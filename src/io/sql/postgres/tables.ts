import type { ColumnDefinition, Constraint } from '../../../table/catalogue.js';
import { apply, columnsIn } from '../../../table/expression.js';
import type { SqlTable } from '../driver.js';
import { checkOf, keyOf, parseIndex } from '../syntax/parse-constraints.js';
import { parseExpression, type Scope } from '../syntax/parse-expression.js';
import { quoteName } from '../syntax/quote.js';
import { textOf, tokenise } from '../syntax/tokens.js';
import { asWritten, IS_OWN_RELATION, nameOf, RELATIONS, relationOf, SEQUENCE_OPTIONS } from './catalog.js';
import { type ResolvedType, resolveTypes } from './column-types.js';
import type { Session } from './session.js';

interface TableRow {
  oid: number;
  schema: string;
  name: string;
  /** The table that a partition belongs to at the top, and the one just above it. */
  root: number;
  parent: string | null;
  options: string;
  holds: string | null;
  comment: string | null;
}

interface ColumnRow {
  table: number;
  name: string;
  oid: number;
  modifier: number;
  type: string;
  collation: string | null;
  notNull: boolean;
  expression: string | null;
  generated: '' | 's' | 'v';
  identity: string | null;
  comment: string | null;
}

interface ConstraintRow {
  table: number;
  kind: Constraint['kind'];
  name: string;
  sql: string;
  columns: string[] | null;
  parent: string | null;
  references: string[] | null;
  isValid: boolean;
}

const TABLES = `
  SELECT c.oid, n.nspname AS schema, c.relname AS name, coalesce(pg_partition_root(c.oid)::oid, c.oid) AS root,
    (SELECT ${nameOf('inhparent')} FROM pg_inherits WHERE inhrelid = c.oid AND c.relispartition) AS parent,
    concat_ws(' ', pg_get_expr(c.relpartbound, c.oid), 'PARTITION BY ' || pg_get_partkeydef(c.oid)) AS options,
    CASE WHEN c.relispartition AND c.relkind = 'r' THEN coalesce(pg_get_partition_constraintdef(c.oid), 'true') END AS holds,
    obj_description(c.oid, 'pg_class') AS comment
  FROM ${RELATIONS} WHERE c.relkind IN ('r', 'p') AND ${IS_OWN_RELATION}
  ORDER BY (SELECT count(*) FROM pg_partition_ancestors(c.oid) WHERE relid <> c.oid), c.oid`;

const COLUMNS = `
  SELECT attrelid AS table, attname AS name, atttypid AS oid, atttypmod AS modifier, format_type(atttypid, atttypmod) AS type,
    CASE WHEN attcollation <> typcollation THEN attcollation::regcollation::text END AS collation,
    attnotnull AS "notNull", pg_get_expr(adbin, adrelid) AS expression, attgenerated AS generated,
    (SELECT format('GENERATED %s AS IDENTITY (%s)', CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, ${SEQUENCE_OPTIONS})
      FROM pg_depend JOIN pg_sequence s ON seqrelid = objid AND classid = 'pg_class'::regclass
      WHERE refobjid = attrelid AND refobjsubid = attnum AND deptype = 'i') AS identity,
    col_description(attrelid, attnum) AS comment
  FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = ANY ($1) AND attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum`;

const columnNames = (table: string, numbers: string) =>
  `(SELECT json_agg(attname ORDER BY array_position(${numbers}, attnum)) FROM pg_attribute WHERE attrelid = ${table} AND attnum = ANY (${numbers}))`;

/** What a partition has from its parent comes with the parent. */
const CONSTRAINTS = `
  SELECT conrelid AS table, conname AS name, pg_get_constraintdef(k.oid) AS sql, convalidated AS "isValid",
    CASE contype WHEN 'p' THEN 'primary' WHEN 'u' THEN 'unique' WHEN 'f' THEN 'foreign' WHEN 'c' THEN 'check' ELSE 'exclusion' END AS kind,
    ${columnNames('conrelid', 'conkey')} AS columns, ${nameOf('confrelid')} AS parent, ${columnNames('confrelid', 'confkey')} AS references
  FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
  WHERE conrelid = ANY ($1) AND contype IN ('p', 'u', 'f', 'c', 'x') AND conparentid = 0 AND (conislocal OR NOT relispartition)
  UNION ALL
  SELECT indrelid, relname, pg_get_indexdef(indexrelid), true, 'index', NULL, NULL, NULL
  FROM pg_index JOIN pg_class c ON c.oid = indexrelid
  WHERE indrelid = ANY ($1) AND indisvalid AND NOT relispartition
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
  ORDER BY name`;

/** A partitioned table is one table. */
export async function readTables(session: Session): Promise<SqlTable[]> {
  const relations = await session.rows<TableRow>(TABLES);
  const roots = relations.filter(({ parent }) => parent === null);
  const columnRows = await session.rows<ColumnRow>(COLUMNS, [roots.map(({ oid }) => oid)]);
  const types = await resolveTypes(session, columnRows);
  const columnsOf = Map.groupBy(
    columnRows.map((row, index) => ({ ...row, resolved: types[index] })),
    ({ table }) => table,
  );
  const constraintsOf = Map.groupBy(
    await session.rows<ConstraintRow>(CONSTRAINTS, [relations.map(({ oid }) => oid)]),
    ({ table }) => table,
  );
  const familyOf = Map.groupBy(relations, ({ root }) => root);

  return roots.map((root) => {
    const rows = columnsOf.get(root.oid) ?? [];
    const scope: Scope = {
      dialect: 'postgres',
      columns: rows.map(({ name, resolved }) => ({ name, ...resolved.facts })),
    };
    const [, ...partitions] = familyOf.get(root.oid) ?? [];
    const declared = [root, ...partitions].flatMap((owner) =>
      (constraintsOf.get(owner.oid) ?? []).map((row) => ({
        ...constraintOf({ ...row, sql: asWritten(row.sql) }, scope),
        partition: owner === root ? undefined : relationOf(owner).name,
      })),
    );
    const ofDomains = rows.flatMap(({ name, resolved }) =>
      resolved.checks.map((sql) => checkOf(tokenise(sql, 'postgres'), { ...scope, value: name })),
    );
    return {
      ...relationOf(root),
      columns: rows.map((row) => columnOf(row, row.resolved, scope)),
      constraints: [...declared, ...ofDomains, ...boundOf(partitions, scope)],
      options: root.options || undefined,
      partitions: root.options
        ? partitions.map((row) => ({ ...relationOf(row), parent: row.parent ?? '', options: row.options }))
        : undefined,
      comment: root.comment ?? undefined,
    };
  });
}

function columnOf(row: ColumnRow, resolved: ResolvedType, scope: Scope): ColumnDefinition {
  const { name, type, collation, expression, generated, identity } = row;
  const value = expression === null ? undefined : parseExpression(tokenise(expression, 'postgres'), scope);
  const sql = [
    type,
    collation && `COLLATE ${collation}`,
    expression &&
      (generated
        ? `GENERATED ALWAYS AS (${expression}) ${generated === 's' ? 'STORED' : 'VIRTUAL'}`
        : `DEFAULT (${expression})`),
    identity,
    row.notNull && 'NOT NULL',
  ];
  return {
    name,
    type,
    sql: sql.filter(Boolean).join(' '),
    ...resolved.facts,
    notNull: row.notNull || resolved.notNull || undefined,
    counter: identity !== null || expression?.startsWith('nextval(') || undefined,
    default: expression && !generated ? { value } : undefined,
    generated: generated ? { value, stored: generated === 's' } : undefined,
    comment: row.comment ?? undefined,
  };
}

function constraintOf(
  { kind, name, sql, columns, parent, references, isValid }: ConstraintRow,
  scope: Scope,
): Constraint {
  // An index on only a partitioned table would wait for each partition's to be attached.
  if (kind === 'index') return parseIndex(name, sql.replace(' ON ONLY ', ' ON '), scope);
  const tokens = tokenise(sql, 'postgres');
  const [first, second] = tokens.filter((token) => token.kind === 'group');
  const common = { kind, name, columns: columns ?? [], unchecked: !isValid || undefined };
  if (kind === 'foreign') {
    return {
      ...common,
      parent: parent ?? '',
      references: references ?? [],
      sql: textOf(tokens.slice(tokens.indexOf(second) + 1)),
    };
  }
  const meaning =
    kind === 'check' ? checkOf(first.inner, scope) : kind === 'exclusion' ? {} : keyOf(first.inner, scope);
  return { ...meaning, ...common, sql: `CONSTRAINT ${quoteName(name, 'postgres')} ${sql}` };
}

/** A row must fit one of the partitions. */
function boundOf(partitions: readonly TableRow[], scope: Scope): Constraint[] {
  const tests = partitions.flatMap(({ holds }) =>
    holds === null ? [] : [parseExpression(tokenise(holds, 'postgres'), scope)],
  );
  if (tests.length === 0 || !tests.every((test) => test !== undefined)) return [];
  const condition = apply('or', ...tests);
  return [{ kind: 'bound', columns: columnsIn(condition), condition }];
}
