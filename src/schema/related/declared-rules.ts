import { apply, columnsIn, type Expression, operandsOf } from '../../table/expression.js';
import type { CellSet, Rule } from '../rule.js';
import type { KindName } from '../schema.js';

type Kinds = ReadonlyMap<string, KindName>;

const NUMBERS: readonly (KindName | undefined)[] = ['integer', 'decimal'];
const OPPOSITES = { '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;
const ENDS = { '<': 'below', '<=': 'atMost', '>': 'above', '>=': 'atLeast' } as const;

/** The parts of a CHECK that rules can say, so that rows are drawn to meet them and need no mending afterwards. */
export function rulesOf(condition: Expression, kinds: Kinds): { rule: Rule; columns: string[] }[] {
  return termsOf(condition, 'and').flatMap((term) => {
    const columns = columnsIn(term);
    if (columns.length < 2 || !columns.every((name) => kinds.has(name))) return [];
    // Rules skip rows with an empty cell, as in `ended IS NULL OR ended >= started`.
    const tests = termsOf(term, 'or').filter((test) => !operandsOf(test, 'isNull'));
    const isOneTest = tests.length === 1 && columnsIn(tests[0]).length === columns.length;
    const rule = isOneTest ? (orderOf(tests[0], kinds) ?? formulaOf(tests[0], kinds)) : neverOf(term, kinds);
    return rule ? [{ rule, columns }] : [];
  });
}

export function termsOf(expression: Expression, operator: 'and' | 'or' | '+' | '*'): Expression[] {
  return operandsOf(expression, operator)?.flatMap((operand) => termsOf(operand, operator)) ?? [expression];
}

function orderOf(test: Expression, kinds: Kinds): Rule | undefined {
  const [a, b] = operandsOf(test, '<', '<=', '>', '>=', '<>') ?? [];
  if (!a || !('apply' in test) || !('column' in a) || !('column' in b)) return undefined;
  const [first, second] = [kinds.get(a.column), kinds.get(b.column)];
  if (first !== second && !(NUMBERS.includes(first) && NUMBERS.includes(second))) return undefined;
  if (test.apply === '<>') return { kind: 'different', columns: [a.column, b.column] };
  if (first === 'category' || first === 'boolean') return undefined;
  const [low, high] = test.apply[0] === '<' ? [a.column, b.column] : [b.column, a.column];
  return { kind: 'order', low, high, strict: test.apply.length === 1 || undefined };
}

function formulaOf(test: Expression, kinds: Kinds): Rule | undefined {
  const sides = operandsOf(test, '=');
  const result = sides?.find((side) => 'column' in side);
  const formula = sides?.find((side) => side !== result);
  if (!result || !formula || !columnsIn(test).every((name) => NUMBERS.includes(kinds.get(name)))) return undefined;
  const { column } = result;
  const names = (terms: readonly Expression[]) => terms.flatMap((term) => ('column' in term ? [term.column] : []));
  const areDistinct = (terms: readonly Expression[]) => new Set([column, ...names(terms)]).size === terms.length + 1;
  const factors = termsOf(formula, '*');
  if (factors.length > 1)
    return areDistinct(factors) ? { kind: 'product', column, multiply: names(factors) } : undefined;
  const [add, subtract] = signedTerms(formula);
  if (!areDistinct([...add, ...subtract])) return undefined;
  return { kind: 'sum', column, add: names(add), subtract: subtract.length > 0 ? names(subtract) : undefined };
}

function signedTerms(sum: Expression): [add: Expression[], subtract: Expression[]] {
  const [left, right] = operandsOf(sum, '+', '-')?.map(signedTerms) ?? [];
  if (!left) return [[sum], []];
  const [add, subtract] = operandsOf(sum, '+') ? right : right.toReversed();
  return [
    [...left[0], ...add],
    [...left[1], ...subtract],
  ];
}

/** A row breaks `a OR b` where it fails both, which is a region if each tests one column. */
function neverOf(term: Expression, kinds: Kinds): Rule | undefined {
  const negated = operandsOf(term, 'not')?.[0];
  const failures = negated ? termsOf(negated, 'and') : termsOf(term, 'or').map((test) => apply('not', test));
  const columns = failures.flatMap(columnsIn);
  const sets = failures.map((test) => cellsWhere(test, true, kinds));
  if (columns.length !== failures.length || new Set(columns).size < columns.length) return undefined;
  return sets.every((set) => set !== undefined) ? { kind: 'never', columns, regions: [sets] } : undefined;
}

/** The cells for which a test of one column has this outcome. An empty cell makes a comparison neither true nor false. */
function cellsWhere(test: Expression, outcome: boolean, kinds: Kinds): CellSet | undefined {
  if (!('apply' in test)) return undefined;
  const [subject, ...items] = test.to;
  if (test.apply === 'not') return cellsWhere(subject, !outcome, kinds);
  if (!subject || !('column' in subject)) return undefined;
  if (test.apply === 'isNull') return outcome ? { is: [null] } : { isNot: [null] };
  const kind = kinds.get(subject.column);
  const cells = items.map((item) =>
    kind === 'category' && 'text' in item
      ? item.text
      : NUMBERS.includes(kind) && 'number' in item
        ? item.number
        : undefined,
  );
  if (!cells.every((cell) => cell !== undefined)) return undefined;
  if (operandsOf(test, '=', 'in', '<>'))
    return outcome === (test.apply !== '<>') ? { is: cells } : { isNot: [...cells, null] };
  if (!(test.apply in ENDS) || !NUMBERS.includes(kind)) return undefined;
  const sign = test.apply as keyof typeof ENDS;
  return { [ENDS[outcome ? sign : OPPOSITES[sign]]]: Number(cells[0]) };
}
