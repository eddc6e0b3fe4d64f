import type { Constraint } from '../../../table/catalogue.js';
import { apply, columnsIn, type Expression } from '../../../table/expression.js';
import { parseExpression, type Scope } from './parse-expression.js';
import { is, mentioned, named, splitAtCommas, type Token, textOf, tokenise } from './tokens.js';

export function checkOf(condition: readonly Token[], scope: Scope): Constraint {
  const columns = scope.value === undefined ? columnsMentioned(condition, scope) : [scope.value];
  return { kind: 'check', columns, condition: parseExpression(condition, scope) };
}

/** Reads the list in the brackets of a key or an index. */
export function keyOf(list: readonly Token[], scope: Scope): Pick<Constraint, 'columns' | 'terms'> {
  const terms = splitAtCommas(list).map((term) => {
    const end = term.findIndex((token) => is(token, 'asc', 'desc', 'collate', 'nulls', 'autoincrement'));
    const [first, second] = term;
    // MySQL indexes the start of a column, as in `name(10)`, and SQLite takes a string for a name.
    const isColumn =
      (scope.dialect === 'mysql' && first.kind === 'name' && second?.kind === 'group') || first.kind === 'string';
    const column = isColumn ? named(scope.columns, first.value) : undefined;
    const value = column ? { column: column.name } : parseExpression(end < 0 ? term : term.slice(0, end), scope);
    const isCaseless = term.some((token) => is(token, 'nocase'));
    return (
      value && {
        value: isCaseless ? apply('lower', value) : value,
        descending: term.some((token) => is(token, 'desc')) || undefined,
      }
    );
  });
  if (!terms.every((term) => term !== undefined)) return { columns: columnsMentioned(list, scope) };
  return { columns: [...new Set(terms.flatMap(({ value }) => columnsIn(value)))], terms };
}

/** Reads a CREATE INDEX of SQLite or PostgreSQL. */
export function parseIndex(name: string, statement: string, scope: Scope): Constraint {
  const tokens = tokenise(statement, scope.dialect);
  const at = tokens.findIndex(({ kind }) => kind === 'group');
  const where = tokens.findIndex((token) => is(token, 'where'));
  const condition: Expression | undefined = where < 0 ? undefined : parseExpression(tokens.slice(where + 1), scope);
  const isOrdinary =
    (where < 0 || condition) && (!is(tokens[at - 2], 'using') || is(tokens[at - 1], 'btree', 'hash', 'brin'));
  const { columns, terms } = keyOf(tokens[at].inner, scope);
  return {
    kind: is(tokens[1], 'unique') ? 'unique' : 'index',
    name,
    statement: textOf(tokens),
    columns: [...new Set([...columns, ...columnsMentioned(tokens.slice(at + 1), scope)])],
    terms: isOrdinary ? terms : undefined,
    condition,
  };
}

/** The columns of a key that is nothing but columns, and that covers every row. */
export function plainColumns({ terms, condition }: Constraint): string[] | undefined {
  const columns = terms?.flatMap(({ value }) => ('column' in value ? [value.column] : []));
  return columns?.length === terms?.length && !condition ? columns : undefined;
}

function columnsMentioned(tokens: readonly Token[], { columns }: Scope): string[] {
  return mentioned(
    tokens,
    columns.map(({ name }) => name),
  );
}
