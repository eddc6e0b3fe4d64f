import { InputError } from '../base/errors.js';
import type { Condition } from '../schema/codec.js';

const QUOTES = ['"', "'", '`'];
const OPERATOR = /^\s*(==|!=|<>|<=|>=|=|<|>)|^\s+(not\s+in|in)(?=[\s([])|^\s+(is\s+(?:not\s+)?missing)\s*$/i;
const QUOTED = /^(["'`])((?:\1\1|(?!\1).)*)\1$/s;
const LIST_ITEM = /\s*((["'`])(?:\2\2|(?!\2).)*\2|[^,]*?)\s*(?:,|$)/gsy;
const FORMS = "'age>=65', 'age=30..40', 'sex=F', 'sex!=F', 'state in CA,NY' or 'bmi is missing'";

/** Reads one `--where` text. A range such as `age=30..40` gives a condition for each of its ends. */
export function parseCondition(text: string, columnNames: readonly string[]): Condition[] {
  const refuse = (cause: string) => new InputError('option', `The condition "${text}" ${cause}`);
  const found = splitAtOperator(text.trim(), columnNames);
  if (!found) {
    if (!/[=<>]|\s(in|is)\s/i.test(text) || columnNames.some((name) => text.startsWith(`${name} is`))) {
      throw refuse(`cannot be read. Write it like ${FORMS}.`);
    }
    throw refuse(`does not start with a column's name. The columns are: ${columnNames.join(', ')}.`);
  }
  const { column, operator, rest } = found;
  if (operator === 'is missing') return [{ column, test: 'missing' }];
  if (operator === 'is not missing') return [{ column, test: 'present' }];
  if (rest === '') throw refuse(`lacks a value. To ask for empty cells, write '${column} is missing'.`);
  if (operator === '<' || operator === '<=' || operator === '>' || operator === '>=') {
    return [{ column, test: operator, value: unquote(rest) }];
  }
  if (operator === 'in' || operator === 'not in') {
    const values = splitList(rest);
    if (values.length === 0) throw refuse('lists no value.');
    return [{ column, test: operator === 'in' ? 'in' : 'notIn', values }];
  }
  const range = rangeConditions(column, rest);
  if (operator === '=' || operator === '==') return range ?? [{ column, test: 'in', values: [unquote(rest)] }];
  if (range) throw refuse('excludes a range, which is not supported. Sample the rows below and above it separately.');
  return [{ column, test: 'notIn', values: [unquote(rest)] }];
}

/** Names may hold operators themselves (`age>65`), so the longest one that an operator follows wins. */
function splitAtOperator(text: string, columnNames: readonly string[]) {
  for (const column of columnNames.toSorted((a, b) => b.length - a.length)) {
    const quoted = QUOTES.map((quote) => quote + column.replaceAll(quote, quote + quote) + quote);
    for (const spelling of [...quoted, column.trim()]) {
      const match = text.startsWith(spelling) && OPERATOR.exec(text.slice(spelling.length));
      if (!match) continue;
      const operator = match[0].trim().toLowerCase().replace(/\s+/g, ' ');
      return { column, operator, rest: text.slice(spelling.length + match[0].length).trim() };
    }
  }
  return undefined;
}

function rangeConditions(column: string, text: string): Condition[] | undefined {
  const ends = text.split('..').map((end) => end.trim());
  const given = ends.filter((end) => end !== '');
  if (QUOTED.test(text) || ends.length !== 2 || given.length === 0) return undefined;
  if (!given.every((end) => /\d/.test(end))) return undefined;
  return ends.flatMap((end, side) => (end ? [{ column, test: side === 0 ? '>=' : '<=', value: unquote(end) }] : []));
}

function splitList(text: string): string[] {
  const inner = /^\(([^()]*)\)$|^\[([^[\]]*)\]$/.exec(text);
  const items = [...(inner?.[1] ?? inner?.[2] ?? text).matchAll(LIST_ITEM)].map((match) => match[1]);
  return items.filter((item) => item !== '').map(unquote);
}

function unquote(text: string): string {
  const match = QUOTED.exec(text);
  return match ? match[2].replaceAll(match[1] + match[1], match[1]) : text;
}
