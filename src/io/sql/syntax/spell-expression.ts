import type { Dialect } from '../../../table/catalogue.js';
import { type Expression, operandsOf, partsOf } from '../../../table/expression.js';
import { quoteName, quoteText } from './quote.js';

/** The expression as a dialect says it, or nothing if it cannot. */
export function spellExpression(expression: Expression | undefined, dialect: Dialect): string | undefined {
  // Only PostgreSQL has intervals. SQLite has the operator REGEXP, but no function behind it.
  const isBeyond = (part: Expression) =>
    operandsOf(part, 'days') || (dialect === 'sqlite' && operandsOf(part, 'matches', 'imatches'));
  if (!expression || partsOf(expression).some(isBeyond)) return undefined;
  return spell(expression, dialect);
}

function spell(expression: Expression, dialect: Dialect): string {
  if ('column' in expression) return quoteName(expression.column, dialect);
  if ('text' in expression) return quoteText(expression.text, dialect);
  if ('number' in expression) return expression.number;
  const { apply: operator } = expression;
  const operands = expression.to.map((operand) => spell(operand, dialect));
  const [first, ...rest] = operands;
  const between = (sign: string) => `(${operands.join(` ${sign} `)})`;
  const call = (name: string) => `${name}(${operands.join(', ')})`;
  const choose = (sqlite: string, postgres: string, mysql: string) => ({ sqlite, postgres, mysql })[dialect];
  switch (operator) {
    case 'null':
    case 'true':
    case 'false':
      return operator.toUpperCase();
    case 'now':
      return 'CURRENT_TIMESTAMP';
    case 'today':
      return 'CURRENT_DATE';
    case 'not':
      return `(NOT ${first})`;
    case 'isNull':
      return `(${first} IS NULL)`;
    case 'in':
      return `(${first} IN (${rest.join(', ')}))`;
    case 'case': {
      const branches = operands.slice(0, -1).map((operand, index) => `${index % 2 ? 'THEN' : 'WHEN'} ${operand}`);
      return `(CASE ${branches.join(' ')} ELSE ${operands.at(-1)} END)`;
    }
    case 'ilike':
      return choose(between('LIKE'), between('ILIKE'), `(lower(${first}) LIKE lower(${rest[0]}))`);
    case 'matches':
      return between(dialect === 'postgres' ? '~' : 'REGEXP');
    case 'imatches':
      return dialect === 'postgres' ? between('~*') : `(${first} REGEXP concat('(?i)', ${rest[0]}))`;
    case '/':
      return dialect === 'mysql' ? between('/') : `(${first} * 1.0 / ${rest[0]})`;
    case 'div':
      return between(dialect === 'mysql' ? 'DIV' : '/');
    case 'concat':
      return dialect === 'mysql' ? call('concat') : between('||');
    case 'length':
      return call(dialect === 'mysql' ? 'char_length' : 'length');
    case 'round':
      return dialect === 'postgres' ? `round(CAST(${first} AS numeric), ${rest[0] ?? 0})` : call('round');
    case 'least':
      return call(dialect === 'sqlite' ? 'min' : 'least');
    case 'greatest':
      return call(dialect === 'sqlite' ? 'max' : 'greatest');
    default:
      return /^(?:\W+|and|or|like)$/.test(operator) ? between(operator.toUpperCase()) : call(operator);
  }
}
