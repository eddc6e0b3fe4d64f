// Catalogues travel in model files, so their SQL is not trusted. Each piece is taken apart, checked to be no more than
// it claims, and put together again without its comments.
import type { Constraint, Dialect, SchemaObject } from '../../table/catalogue.js';
import type { SqlTable } from './driver.js';
import { alteredDefinition } from './errors.js';
import { bareName, quoteName, quoteNames, quoteRelation, type Relation } from './syntax/quote.js';
import { flatten, is, type Token, textOf, tokenise } from './syntax/tokens.js';

/** Words by which a table's definition would run a query, or reach another table, a file or a server. */
const REACHING_WORDS = ['select', 'table', 'values', 'execute', 'inherits', 'directory', 'connection', 'union'];
/** Engines that keep their rows in the database. */
const MYSQL_ENGINES = ['innodb', 'myisam', 'aria', 'memory', 'archive', 'rocksdb'];

export function createTable(table: SqlTable, constraints: readonly Constraint[], dialect: Dialect): string {
  const columns = table.columns.map(({ name, sql }) => `${quoteName(name, dialect)} ${fragment(sql, dialect)}`.trim());
  const clauses = constraints.map((constraint) => clauseOf(constraint, dialect));
  const body = [...columns, ...clauses].join(',\n  ');
  return `CREATE TABLE ${quoteRelation(table, dialect)} (\n  ${body}\n) ${tableOptions(table.options, dialect)}`.trim();
}

/** A constraint as CREATE TABLE and ALTER TABLE take it. */
export function clauseOf(constraint: Constraint, dialect: Dialect, parent?: Relation): string {
  const { kind, name, columns, references = [] } = constraint;
  const sql = fragment(constraint.sql ?? '', dialect);
  if (kind !== 'foreign') return sql;
  const label = name === undefined ? '' : `CONSTRAINT ${quoteName(name, dialect)} `;
  const target = `${quoteRelation(parent ?? { name: constraint.parent ?? '' }, dialect)} (${quoteNames(references, dialect)})`;
  return `${label}FOREIGN KEY (${quoteNames(columns, dialect)}) REFERENCES ${target} ${sql}`.trim();
}

export function tableOptions(options = '', dialect: Dialect): string {
  const tokens = checkedTokens(options, dialect);
  const all = flatten(tokens);
  const reaches = (token: Token, index: number) => {
    if (is(token, 'engine')) return !is(all[index + (is(all[index + 1], '=') ? 2 : 1)], ...MYSQL_ENGINES);
    // The bounds of a partition are `VALUES IN`, `VALUES FROM` and the like, and a query is `VALUES (`.
    if (is(token, 'values')) return !is(all[index + 1], 'in', 'from', 'with', 'less');
    return is(token, ';', 'as', ...REACHING_WORDS);
  };
  if (all.some(reaches)) throw alteredDefinition(options);
  return textOf(tokens);
}

/** One CREATE of this kind and name. Each driver lets the database run one statement at a time. */
export function createObject(
  object: Pick<SchemaObject, 'name' | 'schema' | 'statement'> & { kind: string },
  dialect: Dialect,
): string {
  const tokens = checkedTokens(object.statement, dialect);
  const rest = [...tokens];
  const take = (...words: string[]) =>
    words.every((word, index) => is(rest[index], word)) && rest.splice(0, words.length);
  const isCreate = take('create');
  take('unique') || take('constraint');
  const isKind = take(...object.kind.split(' '));
  take('if', 'not', 'exists');
  // Only PostgreSQL's schemas lie inside the database.
  const schema = dialect === 'postgres' && is(rest[1], '.') ? rest.splice(0, 2)[0].value : 'public';
  const isNamed = rest[0]?.value === bareName(object) && !is(rest[1], '.');
  if (!isCreate || !isKind || !isNamed || schema !== (object.schema ?? 'public'))
    throw alteredDefinition(object.statement);
  return textOf(tokens);
}

export function createIndex({ name = '', statement = '' }: Constraint, dialect: Dialect): string {
  return createObject({ kind: 'index', name, statement }, dialect);
}

export function checkedTokens(sql: string, dialect: Dialect): Token[] {
  try {
    return tokenise(sql, dialect);
  } catch {
    throw alteredDefinition(sql);
  }
}

/** One item of a list, which cannot end the list or go on to another item. */
function fragment(sql: string, dialect: Dialect): string {
  const tokens = checkedTokens(sql, dialect);
  const reaches =
    dialect === 'mysql' &&
    flatten(tokens).some((token) => is(token, 'references', 'partition', 'engine', ...REACHING_WORDS));
  if (reaches || tokens.some((token) => is(token, ',', ';'))) throw alteredDefinition(sql);
  return textOf(tokens);
}
