import type { Dialect, SchemaObject } from '../../table/catalogue.js';
import { checkedTokens } from './statements.js';
import { bareName, quoteName, quoteText, type Relation } from './syntax/quote.js';
import { flatten, is, named, type Token } from './syntax/tokens.js';

/** Casts that PostgreSQL adds on its own, and that change nothing elsewhere. */
const IDLE_CASTS = ['text', 'character', 'bpchar', 'numeric'];
/** Calls that mean the same in all three dialects. A word before a bracket is one of these, or a keyword. */
const SHARED_CALLS = [
  ...[
    'count',
    'sum',
    'avg',
    'min',
    'max',
    'coalesce',
    'nullif',
    'abs',
    'round',
    'lower',
    'upper',
    'trim',
    'replace',
    'substr',
  ],
  ...[
    'row_number',
    'rank',
    'dense_rank',
    'lag',
    'lead',
    'over',
    'by',
    'select',
    'distinct',
    'from',
    'join',
    'on',
    'using',
  ],
  ...[
    'where',
    'having',
    'and',
    'or',
    'not',
    'in',
    'exists',
    'as',
    'when',
    'then',
    'else',
    'case',
    'union',
    'all',
    'between',
  ],
];

/**
 * A view in another dialect, which may yet refuse it. Only quotes and names are changed, so a view that uses anything
 * whose meaning differs is not translated. `names` are those of the tables, columns and views.
 */
export function translateView(
  view: SchemaObject,
  from: Dialect,
  to: Dialect,
  names: readonly Relation[],
): SchemaObject | undefined {
  const tokens = checkedTokens(view.statement, from);
  const start = tokens.findIndex((token) => is(token, 'as'));
  const query = tokens.slice(start + 1);
  const all = flatten(query);
  const differs = (token: Token, index: number) =>
    // MySQL divides whole numbers exactly, and PostgreSQL's LIKE minds case.
    (is(token, '/') && (from === 'mysql' || to === 'mysql')) ||
    (is(token, 'like') && to === 'postgres') ||
    (token.kind === 'word' &&
      all[index + 1]?.kind === 'group' &&
      !is(token, ...SHARED_CALLS) &&
      !is(all[index - 1], '::'));
  if (start < 0 || all.some(differs)) return undefined;

  const respell = (list: readonly Token[]): string => {
    let sql = '';
    for (let index = 0; index < list.length; index++) {
      const token = list[index];
      const { kind, value, space } = token;
      if (is(token, '::') && (list[index - 1].kind === 'string' || is(list[index + 1], ...IDLE_CASTS))) {
        index += is(list[index + 2], 'varying') ? 2 : 1;
        continue;
      }
      const qualified = is(list[index + 1], '.')
        ? names.find(({ name }) => name === `${value}.${list[index + 2]?.value}`)
        : undefined;
      if (qualified) index += 2;
      // A table of another schema is now named `schema.table`, also where it stands before a column.
      const moved =
        is(list[index + 1], '.') && !named(names, value) ? names.find((one) => bareName(one) === value) : undefined;
      const isCall = list[index + 1]?.kind === 'group';
      const known =
        qualified ??
        moved ??
        (kind === 'name' ||
        (kind === 'word' && !isCall && !is(token, ...SHARED_CALLS, 'order', 'group', 'end', 'desc', 'left'))
          ? named(names, value)
          : undefined);
      if (known || kind === 'name') sql += space + quoteName(known?.name ?? value, to);
      else if (kind === 'group') sql += `${space}${value}${respell(token.inner)}${token.text.at(-1)}`;
      else sql += space + (kind === 'string' ? quoteText(value, to) : token.text);
    }
    return sql;
  };
  const columns = tokens[start - 1].kind === 'group' ? respell([tokens[start - 1]]) : '';
  return {
    kind: 'view',
    name: view.name,
    statement: `CREATE VIEW ${quoteName(view.name, to)}${columns} AS ${respell(query).trim()}`,
  };
}
