// SQLite and MySQL tell all about a table only in its CREATE TABLE.
import type { ColumnDefinition, Constraint, Dialect } from '../../../table/catalogue.js';
import type { SqlTable } from '../driver.js';
import { describeType } from '../types.js';
import { checkOf, keyOf } from './parse-constraints.js';
import { parseExpression, type Scope } from './parse-expression.js';
import { quoteName } from './quote.js';
import { is, named, splitAtCommas, type Token, textOf, tokenise } from './tokens.js';

const CLAUSE_WORDS = ['constraint', 'primary', 'unique', 'check', 'foreign'];
const MYSQL_CLAUSE_WORDS = ['key', 'fulltext', 'spatial', 'vector', 'period'];
const ATTRIBUTE_WORDS = [
  ...['constraint', 'primary', 'unique', 'check', 'references', 'not', 'null', 'default', 'collate', 'generated', 'as'],
  'auto_increment',
];
const MYSQL_ATTRIBUTE_WORDS = ['character', 'comment', 'on', 'invisible', 'srid'];

/** A foreign key that names no columns of its parent has no `references` yet. */
export function parseTable(name: string, statement: string, dialect: Dialect): SqlTable {
  const tokens = tokenise(statement, dialect);
  const body = tokens.findIndex(({ kind }) => kind === 'group');
  const clauseWords = dialect === 'mysql' ? [...CLAUSE_WORDS, ...MYSQL_CLAUSE_WORDS] : CLAUSE_WORDS;
  const items = splitAtCommas(tokens[body].inner);
  const parts = items.filter(([first]) => !is(first, ...clauseWords)).map((item) => splitColumn(item, dialect));
  const columns = parts.map(({ column }) => column);
  const scope = { dialect, columns };
  // SQLite takes a constraint's name with nothing after it.
  const clauses = items
    .filter(([first]) => is(first, ...clauseWords))
    .flatMap(splitClauses)
    .filter((clause) => clause.some(({ kind }) => kind === 'group'));
  const constraints = [
    ...parts.flatMap(({ column, attributes }) => readAttributes(column, attributes, scope)),
    ...clauses.map((clause) => parseClause(clause, scope)),
  ];
  // Where there is no type for JSON, a CHECK says so.
  for (const [, tested] of statement.matchAll(/\bjson_valid\s*\(\s*["`[]?([^"`\]()]+)/gi)) {
    const column = named(columns, tested.trim());
    if (column) column.storage = { type: 'json' };
  }
  return { name, columns, constraints, options: textOf(tokens.slice(body + 1)) || undefined };
}

function splitColumn([name, ...rest]: readonly Token[], dialect: Dialect) {
  const words = dialect === 'mysql' ? [...ATTRIBUTE_WORDS, ...MYSQL_ATTRIBUTE_WORDS] : ATTRIBUTE_WORDS;
  const [typeTokens, ...attributes] = splitBefore(rest, (token, index) => {
    // These go on with an attribute: `NOT NULL`, `SET DEFAULT`, `ALWAYS AS`, `NOT DEFERRABLE`, `DEFAULT NULL`.
    const goesOn = is(rest[index - 1], 'not', 'set', 'always', 'default') && !is(rest[index - 2], 'set');
    return is(token, ...words) && !goesOn && !is(rest[index + 1], 'deferrable');
  });
  const type = textOf(typeTokens);
  const column: ColumnDefinition = { name: name.value, type, sql: type, ...describeType(type, dialect) };
  return { column, attributes };
}

/** Completes the column, and returns the constraints that are written beside it. */
function readAttributes(column: ColumnDefinition, attributes: readonly Token[][], scope: Scope): Constraint[] {
  const { dialect } = scope;
  const constraints: Constraint[] = [];
  const own = quoteName(column.name, dialect);
  for (const [index, attribute] of attributes.entries()) {
    const [first, ...rest] = attribute;
    const text = textOf(attribute);
    const label = is(attributes[index - 1]?.[0], 'constraint') ? `${textOf(attributes[index - 1])} ` : '';
    const add = (clause: string) => constraints.push(parseClause(tokenise(label + clause, dialect), scope));
    // MariaDB's JSON is text with this CHECK beside it.
    const isJson = dialect === 'mysql' && /^check \(json_valid\(/i.test(text);
    if (is(first, 'primary'))
      add(`PRIMARY KEY (${own}${rest.some((token) => is(token, 'autoincrement')) ? ' AUTOINCREMENT' : ''})`);
    else if (is(first, 'unique')) add(`UNIQUE (${own})`);
    else if (is(first, 'references')) add(`FOREIGN KEY (${own}) ${text}`);
    else if (is(first, 'check') && !isJson) add(text);
    else if (!is(first, 'constraint')) column.sql += ` ${text}`;
    if (is(first, 'not')) column.notNull = true;
    if (is(first, 'auto_increment')) column.counter = true;
    if (is(first, 'default') && !is(rest[0], 'null')) column.default = { value: parseExpression(rest, scope) };
    if (is(first, 'generated', 'as')) {
      const value = parseExpression(
        rest.filter(({ kind }) => kind === 'group'),
        scope,
      );
      column.generated = { value, stored: rest.some((token) => is(token, 'stored')) };
    }
  }
  return constraints;
}

/** SQLite needs no comma between two of a table's constraints. */
function splitClauses(item: readonly Token[]): Token[][] {
  return splitBefore(
    item,
    (token, index) => index > 0 && is(token, ...CLAUSE_WORDS) && !is(item[index - 2], 'constraint'),
  );
}

function parseClause(clause: readonly Token[], scope: Scope): Constraint {
  const sql = textOf(clause);
  const isNamed = is(clause[0], 'constraint');
  const tokens = isNamed ? clause.slice(2) : clause;
  const [first] = tokens;
  const at = tokens.findIndex(({ kind }) => kind === 'group');
  const name = isNamed ? clause[1].value : tokens.slice(1, at).find(({ kind }) => kind === 'name')?.value;
  const { inner } = tokens[at];
  if (is(first, 'check')) return { ...checkOf(inner, scope), name, sql };
  if (is(first, 'foreign')) {
    const [, ...rest] = tokens.slice(at + 1);
    // MySQL may refer to a table of another database.
    const parent = rest
      .splice(0, is(rest[1], '.') ? 3 : 1)
      .map(({ value }) => value)
      .join('');
    const namesIn = (list: readonly Token[]) => splitAtCommas(list).map(([{ value }]) => value);
    const references = rest[0]?.kind === 'group' ? namesIn(rest.splice(0, 1)[0].inner) : undefined;
    const columns = namesIn(inner).map((column) => named(scope.columns, column)?.name ?? column);
    return { kind: 'foreign', name, columns, parent, references, sql: textOf(rest) };
  }
  const kind = is(first, 'primary') ? 'primary' : is(first, 'unique') ? 'unique' : 'index';
  const { columns, terms } = keyOf(inner, scope);
  return { kind, name, sql, columns, terms: is(first, 'primary', 'unique', 'key') ? terms : undefined };
}

function splitBefore(tokens: readonly Token[], starts: (token: Token, index: number) => boolean): Token[][] {
  const runs: Token[][] = [[]];
  for (const [index, token] of tokens.entries()) {
    if (starts(token, index)) runs.push([]);
    runs[runs.length - 1].push(token);
  }
  return runs;
}
