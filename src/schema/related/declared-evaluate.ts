// SQL's expressions, on cells.
import { DAY_MILLISECONDS, durationTicks, timestampTicks } from '../../table/cell-times.js';
import { holds } from '../../table/cell-types.js';
import type { Expression, Operator } from '../../table/expression.js';

/** Booleans are 0 and 1, times are days since 1970 or since midnight, and `null` is unknown. */
export type SqlScalar = number | string | null;

const DAY_MICROSECONDS = 1000 * DAY_MILLISECONDS;
const ARITHMETIC = new Set<Operator>(['+', '-', '*', '/', '%', 'div', 'abs', 'round', 'not']);
const POSIX_CLASSES: Record<string, string> = {
  alpha: 'a-zA-Z',
  alnum: 'a-zA-Z0-9',
  digit: '0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  xdigit: '0-9a-fA-F',
};

/** A row is compared with the same bounds again and again, and times are slow to read. */
const REMEMBERED_NUMBERS = 10_000;
const numbers = new Map<string, number>();
const patterns = new Map<string, RegExp | undefined>();

export function evaluate(expression: Expression, valueIn: (column: string) => SqlScalar): SqlScalar {
  if ('column' in expression) return valueIn(expression.column);
  if ('text' in expression) return expression.text;
  if ('number' in expression) return Number(expression.number);
  const { apply: operator } = expression;
  if (operator === 'and' || operator === 'or') {
    const decisive = Number(operator === 'or');
    let result: SqlScalar = 1 - decisive;
    for (const operand of expression.to) {
      const value = evaluate(operand, valueIn);
      if (value === null) result = null;
      else if (Number(value !== 0) === decisive) return decisive;
    }
    return result;
  }
  const operands = expression.to.map((operand) => evaluate(operand, valueIn));
  const [first, ...rest] = operands;
  switch (operator) {
    case 'null':
      return null;
    case 'isNull':
      return Number(first === null);
    case 'in':
      return first === null
        ? null
        : rest.some((item) => item !== null && compare(first, item) === 0)
          ? 1
          : rest.includes(null)
            ? null
            : 0;
    case 'case': {
      const test = operands.findIndex((operand, index) => index % 2 === 0 && index < rest.length && operand);
      return operands[test < 0 ? rest.length : test + 1];
    }
    case 'days':
      return first;
    case 'coalesce':
      return operands.find((operand) => operand !== null) ?? null;
    case 'nullif':
      return first !== null && rest[0] !== null && compare(first, rest[0]) === 0 ? null : first;
    default: {
      const result = operands.every((operand) => operand !== null) ? calculate(operator, operands) : null;
      if (typeof result === 'string' || result === null) return result;
      return Number.isFinite(Number(result)) ? Number(result) : null;
    }
  }
}

/** A number, a boolean or a time as a number. NaN if the text is none of these. */
export function numberIn(value: string | number): number {
  if (typeof value === 'number') return value;
  if (numbers.size === REMEMBERED_NUMBERS) numbers.clear();
  return numbers.getOrInsertComputed(value, readNumber);
}

function readNumber(value: string): number {
  if (holds('float', value)) return Number(value);
  if (holds('boolean', value)) return Number(value.toLowerCase() === 'true');
  if (holds('date', value)) return Date.parse(value) / DAY_MILLISECONDS;
  if (holds('duration', value) || holds('time', value)) return Number(durationTicks(value, 'us')) / DAY_MICROSECONDS;
  const isMoment = holds('timestamp', value) && !Number.isNaN(Date.parse(value.slice(0, 10)));
  return isMoment ? Number(timestampTicks(value, 'us')) / DAY_MICROSECONDS : Number.NaN;
}

/** The pattern of LIKE or of a regular expression. Nothing if JavaScript cannot read it. */
export function patternOf(operator: Operator, text: string): RegExp | undefined {
  return patterns.getOrInsertComputed(`${operator} ${text}`, () => {
    const wildcard = (mark: string) =>
      mark === '%' ? '.*' : mark === '_' ? '.' : (mark.at(-1)?.replace(/\W/, '\\$&') ?? '');
    const source = operator.endsWith('like')
      ? `^${text.replace(/\\.|./gs, wildcard)}$`
      : text.replace(/\[:(\w+):\]/g, (whole, name) => POSIX_CLASSES[name] ?? whole);
    try {
      return new RegExp(source, operator[0] === 'i' ? 'is' : 's');
    } catch {
      return undefined;
    }
  });
}

function calculate(operator: Operator, operands: readonly (string | number)[]): SqlScalar | boolean {
  const [a, b, c] = operands;
  const [x, y = 0] = ARITHMETIC.has(operator) ? operands.map(numberIn) : [0];
  const ordered = (test: (order: number) => boolean) => (Number.isNaN(compare(a, b)) ? null : test(compare(a, b)));
  switch (operator) {
    case 'true':
    case 'false':
      return operator === 'true';
    case 'now':
      return Date.now() / DAY_MILLISECONDS;
    case 'today':
      return Math.floor(Date.now() / DAY_MILLISECONDS);
    case 'not':
      return !x;
    case '=':
      return ordered((order) => order === 0);
    case '<>':
      return ordered((order) => order !== 0);
    case '<':
      return ordered((order) => order < 0);
    case '<=':
      return ordered((order) => order <= 0);
    case '>':
      return ordered((order) => order > 0);
    case '>=':
      return ordered((order) => order >= 0);
    case '+':
      return decimal(x + y);
    case '-':
      return decimal(x - y);
    case '*':
      return decimal(x * y);
    case '/':
      return decimal(x / y);
    case 'div':
      return Math.trunc(x / y);
    case '%':
      return decimal(x % y);
    case 'abs':
      return Math.abs(x);
    case 'round':
      return roundTo(x, y);
    case 'least':
      return operands.toSorted(compare)[0];
    case 'greatest':
      return operands.toSorted(compare)[operands.length - 1];
    case 'concat':
      return operands.join('');
    case 'length':
      return [...String(a)].length;
    case 'lower':
      return String(a).toLowerCase();
    case 'upper':
      return String(a).toUpperCase();
    case 'trim':
      return String(a).replace(/^ +| +$/g, '');
    case 'substr':
      return Number(b) < 1 ? null : [...String(a)].splice(Number(b) - 1, Number(c ?? Infinity)).join('');
    case 'replace':
      return b === '' ? a : String(a).split(String(b)).join(String(c));
    default:
      return patternOf(operator, String(b))?.test(String(a)) ?? null;
  }
}

/** Text beside a number or a time is read as one. */
function compare(a: string | number, b: string | number): number {
  if (typeof a === 'string' && typeof b === 'string') return a < b ? -1 : Number(a > b);
  return numberIn(a) - numberIn(b);
}

/** Half away from zero, as SQL rounds. */
export function roundTo(value: number, places: number): number {
  return (Math.sign(value) * Math.round(decimal(Math.abs(value) * 10 ** places))) / 10 ** places;
}

/** Without the last digits' error, so that 0.1 + 0.2 is 0.3, as it is in a decimal column. */
function decimal(value: number): number {
  if (Number.isInteger(value)) return value;
  return Number(Math.abs(value) < 1e6 ? value.toFixed(9) : value.toPrecision(15));
}
