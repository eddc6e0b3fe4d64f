import type { Dialect } from '../../../table/catalogue.js';

export interface Relation {
  readonly name: string;
  readonly schema?: string;
}

export function quoteName(name: string, dialect: Dialect): string {
  const quote = dialect === 'mysql' ? '`' : '"';
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

export function quoteNames(names: readonly string[], dialect: Dialect): string {
  return names.map((name) => quoteName(name, dialect)).join(', ');
}

export function quoteRelation(relation: Relation, dialect: Dialect): string {
  const name = quoteName(bareName(relation), dialect);
  return relation.schema === undefined ? name : `${quoteName(relation.schema, dialect)}.${name}`;
}

/** Without its schema. */
export function bareName({ name, schema }: Relation): string {
  return schema === undefined ? name : name.slice(schema.length + 1);
}

/** For definitions, which take no bound values. Each connection is set to read backslashes in this way. */
export function quoteText(text: string, dialect: Dialect): string {
  return `'${(dialect === 'mysql' ? text.replaceAll('\\', '\\\\') : text).replaceAll("'", "''")}'`;
}
