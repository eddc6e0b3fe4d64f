import { numberIn } from '../../../schema/related/declared-evaluate.js';
import type { ColumnDefinition, Dialect } from '../../../table/catalogue.js';
import { apply, type Expression, type Operator, operandsOf } from '../../../table/expression.js';
import { is, named, splitAtCommas, type Token } from './tokens.js';

export interface Scope {
  readonly dialect: Dialect;
  readonly columns: readonly Pick<ColumnDefinition, 'name' | 'storage'>[];
  /** The column that `VALUE` stands for in a domain's CHECK. */
  readonly value?: string;
}

/** The expression in no dialect, or nothing if it says more than `Expression` can. */
export function parseExpression(tokens: readonly Token[], scope: Scope): Expression | undefined {
  try {
    return new Parser(tokens, scope).whole();
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Operators between two operands, from the loosest to the tightest. Comparisons come after `and`. */
const LEVELS = [['or'], ['and'], [], ['||'], ['+', '-'], ['*', '/', '%', 'div', 'mod']];
const COMPARISONS = 2;

const SYNONYMS = new Map<string, Operator>([
  ['||', 'concat'],
  ['mod', '%'],
  ['==', '='],
  ['!=', '<>'],
  ['~~', 'like'],
  ['~~*', 'ilike'],
  ['~', 'matches'],
  ['~*', 'imatches'],
  ['regexp', 'matches'],
  ['rlike', 'matches'],
  ['regexp_like', 'matches'],
  ['ifnull', 'coalesce'],
  ['if', 'case'],
  ['iif', 'case'],
  ['char_length', 'length'],
  ['character_length', 'length'],
  ['lcase', 'lower'],
  ['ucase', 'upper'],
  ['btrim', 'trim'],
  ['substring', 'substr'],
  ['current_timestamp', 'now'],
  ['localtimestamp', 'now'],
  ['current_date', 'today'],
  ['curdate', 'today'],
  ['min', 'least'],
  ['max', 'greatest'],
]);
const CONSTANTS: readonly string[] = ['null', 'true', 'false', 'now', 'today'];
/** The fewest and the most arguments of each function. */
const FUNCTIONS: Partial<Record<Operator, readonly [number, number]>> = {
  coalesce: [2, 99],
  least: [2, 99],
  greatest: [2, 99],
  concat: [2, 99],
  nullif: [2, 2],
  case: [3, 3],
  abs: [1, 1],
  round: [1, 2],
  length: [1, 1],
  lower: [1, 1],
  upper: [1, 1],
  trim: [1, 1],
  substr: [2, 3],
  replace: [3, 3],
  matches: [2, 2],
  '%': [2, 2],
};
const TYPE_WORDS = ['varying', 'precision', 'with', 'without', 'time', 'zone'];

class Parser {
  private at = 0;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly scope: Scope,
  ) {}

  whole(): Expression {
    const expression = this.level(0);
    return this.at === this.tokens.length ? expression : unsupported();
  }

  private level(level: number): Expression {
    if (level === LEVELS.length) return this.signed();
    if (level === COMPARISONS) return this.take('not') ? apply('not', this.level(level)) : this.comparison();
    let left = this.level(level + 1);
    for (let word = this.take(...LEVELS[level]); word; word = this.take(...LEVELS[level])) {
      const right = this.level(level + 1);
      const isWhole = word === '/' && this.scope.dialect !== 'mysql' && this.isInteger(left) && this.isInteger(right);
      left = apply(isWhole ? 'div' : operatorOf(word), left, right);
    }
    return left;
  }

  private comparison(): Expression {
    const operand = () => this.level(COMPARISONS + 1);
    const left = operand();
    if (this.take('is')) {
      const isNegated = this.take('not');
      return negatedIf(isNegated, this.take('null') ? apply('isNull', left) : unsupported());
    }
    const isNegated = this.take('not');
    if (this.take('in')) return negatedIf(isNegated, apply('in', left, ...this.list(this.next())));
    if (this.take('between')) {
      const low = apply('>=', left, operand());
      return negatedIf(isNegated, apply('and', low, this.take('and') ? apply('<=', left, operand()) : unsupported()));
    }
    if (this.take('glob')) return negatedIf(isNegated, apply('matches', left, globPattern(operand())));
    const match = this.take('like', 'ilike', 'regexp', 'rlike', '~~', '~~*', '~', '~*', '!~~', '!~~*', '!~', '!~*');
    if (match) {
      // Outside PostgreSQL, LIKE ignores case.
      const operator =
        match === 'like' && this.scope.dialect !== 'postgres' ? 'ilike' : operatorOf(match.replace('!', ''));
      return negatedIf(isNegated || match[0] === '!', apply(operator, left, operand()));
    }
    if (isNegated) return this.take('null') ? apply('not', apply('isNull', left)) : unsupported();
    const sign = this.take('=', '==', '<>', '!=', '<', '<=', '>', '>=');
    if (!sign) return left;
    const quantifier = this.take('any', 'all');
    if (!quantifier) return apply(operatorOf(sign), left, operand());
    if (sign !== (quantifier === 'any' ? '=' : '<>')) unsupported();
    return negatedIf(quantifier === 'all', apply('in', left, ...this.array([this.next()])));
  }

  private signed(): Expression {
    const sign = this.take('-', '+');
    if (!sign) return this.cast(this.primary());
    const operand = this.signed();
    if (sign === '+') return operand;
    return 'number' in operand && operand.number[0] !== '-'
      ? { number: `-${operand.number}` }
      : apply('-', { number: '0' }, operand);
  }

  /** PostgreSQL spells out every cast. Most change nothing that matters elsewhere. */
  private cast(operand: Expression): Expression {
    if (!this.take('::')) return operand;
    let type = this.next().value;
    while (this.take('.')) type = this.next().value;
    while (is(this.tokens[this.at], ...TYPE_WORDS) || this.tokens[this.at]?.value === '(') this.at++;
    const [isWhole, isReal] = [/^(?:small|big)?int/.test(type), /^(?:numeric|real|double)/.test(type)];
    if ('text' in operand) {
      if ((isWhole || isReal) && /^-?\d+(?:\.\d+)?$/.test(operand.text)) return this.cast({ number: operand.text });
      const [, days = '0', time = '0:00:00'] = /^(?:(\d+) days?)? ?(\d+:.*)?$/.exec(operand.text) ?? [];
      if (type === 'interval' && numberIn(days) + numberIn(time) > 0)
        return this.cast(apply('days', { number: String(numberIn(days) + numberIn(time)) }));
      const isPlain = !/^(?:interval|reg|bytea)/.test(type) && !/^(?:now|today|-?infinity)$/.test(operand.text);
      return isPlain ? this.cast(operand) : unsupported();
    }
    if (isReal && this.isInteger(operand)) {
      const isDivided = this.tokens.some((token) => is(token, '/'));
      return this.cast(isDivided ? apply('*', operand, { number: '1.0' }) : operand);
    }
    return type === 'date' || (isWhole && !this.isInteger(operand)) ? unsupported() : this.cast(operand);
  }

  private primary(): Expression {
    const token = this.next();
    const { kind, value } = token;
    const following = this.tokens[this.at];
    if (kind === 'number') return { number: value };
    if (kind === 'string') return { text: value };
    if (kind === 'group') return new Parser(token.inner, this.scope).whole();
    if (kind === 'symbol') unsupported();
    // MySQL writes a string as `_utf8mb4'a'`.
    if (/^_\w+$/.test(token.text) && following?.kind === 'string') return this.primary();
    if (is(token, 'case')) return this.branches();
    if (following?.kind === 'group') return this.call(operatorOf(value.toLowerCase()), this.next());
    if (is(token, 'value') && this.scope.value !== undefined) return { column: this.scope.value };
    const column = named(this.scope.columns, value);
    if (column) return { column: column.name };
    const constant = operatorOf(value.toLowerCase());
    if (kind === 'word' && CONSTANTS.includes(constant)) return apply(constant);
    // SQLite takes a quoted name that is no column's as a string.
    return kind === 'name' && this.scope.dialect === 'sqlite' ? { text: value } : unsupported();
  }

  private call(operator: Operator, group: Token): Expression {
    if (operator === 'now' || operator === 'today') return apply(operator);
    // SQLite's way to say the same.
    if (group.text === "('now')" && /^date(?:time)?$/.test(operator))
      return apply(operator.endsWith('time') ? 'now' : 'today');
    const isTrim = operator === 'trim' && is(group.inner[0], 'both') && is(group.inner[1], 'from');
    const operands = this.list(isTrim ? { ...group, inner: group.inner.slice(2) } : group);
    const [fewest, most] = FUNCTIONS[operator] ?? unsupported();
    // Only MySQL's `concat` is null where one of its arguments is, as `||` is.
    if (operator === 'concat' && this.scope.dialect !== 'mysql') unsupported();
    return operands.length >= fewest && operands.length <= most ? apply(operator, ...operands) : unsupported();
  }

  private branches(): Expression {
    const subject = is(this.tokens[this.at], 'when') ? undefined : this.level(0);
    const operands: Expression[] = [];
    while (this.take('when')) {
      const test = this.level(0);
      operands.push(subject ? apply('=', subject, test) : test, this.take('then') ? this.level(0) : unsupported());
    }
    operands.push(this.take('else') ? this.level(0) : apply('null'));
    return this.take('end') ? apply('case', ...operands) : unsupported();
  }

  /** The items of `ARRAY[…]`, inside any brackets and casts. */
  private array([first, second]: readonly Token[]): Expression[] {
    if (is(first, 'array')) return this.list(second);
    return first?.kind === 'group' ? this.array(first.inner) : unsupported();
  }

  private list({ kind, inner }: Token): Expression[] {
    return kind === 'group' ? splitAtCommas(inner).map((item) => new Parser(item, this.scope).whole()) : unsupported();
  }

  private isInteger(expression: Expression): boolean {
    if ('number' in expression) return /^-?\d+$/.test(expression.number);
    if ('column' in expression) return named(this.scope.columns, expression.column)?.storage.type === 'integer';
    const operands = operandsOf(
      expression,
      '+',
      '-',
      '*',
      'div',
      '%',
      'abs',
      'coalesce',
      'nullif',
      'least',
      'greatest',
    );
    return operands?.every((operand) => this.isInteger(operand)) ?? operandsOf(expression, 'length') !== undefined;
  }

  private take(...words: readonly string[]): string | undefined {
    return is(this.tokens[this.at], ...words) ? this.next().text.toLowerCase() : undefined;
  }

  private next(): Token {
    return this.tokens[this.at++] ?? unsupported();
  }
}

function operatorOf(word: string): Operator {
  return SYNONYMS.get(word) ?? (word as Operator);
}

function negatedIf(isNegated: unknown, expression: Expression): Expression {
  return isNegated ? apply('not', expression) : expression;
}

function globPattern(glob: Expression): Expression {
  if (!('text' in glob)) return unsupported();
  const part = (text: string) => (text === '*' ? '.*' : text === '?' ? '.' : text.length > 1 ? text : `\\${text}`);
  return { text: `^${glob.text.replace(/\[\^?.[^\]]*\]|[\\^$.*+?()[\]{}|]/g, part)}$` };
}

function unsupported(): never {
  throw new SyntaxError('The expression has no form that all dialects share');
}
