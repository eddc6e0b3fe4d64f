import { z } from 'zod';

/** `div` is whole-number division, `case` takes tests and results in turn, and `days` makes an interval of a number. */
export const OPERATORS = [
  ...['and', 'or', 'not', '=', '<>', '<', '<=', '>', '>=', 'in', 'isNull', 'like', 'ilike', 'matches', 'imatches'],
  ...['+', '-', '*', '/', 'div', '%', 'concat', 'case', 'coalesce', 'nullif', 'abs', 'round', 'least', 'greatest'],
  ...['length', 'lower', 'upper', 'trim', 'substr', 'replace', 'null', 'true', 'false', 'now', 'today', 'days'],
] as const;

export type Operator = (typeof OPERATORS)[number];

/** A CHECK, a default or a formula, in no dialect. */
export type Expression =
  | { readonly column: string }
  | { readonly text: string }
  | { readonly number: string }
  | { readonly apply: Operator; readonly to: readonly Expression[] };

export const expressionShape: z.ZodType<Expression> = z.union([
  z.object({ column: z.string() }),
  z.object({ text: z.string() }),
  z.object({ number: z.string().regex(/^-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i) }),
  z.object({ apply: z.enum(OPERATORS), to: z.array(z.lazy(() => expressionShape)) }),
]);

export function apply(operator: Operator, ...to: Expression[]): Expression {
  return { apply: operator, to };
}

/** The operands, if the expression is one of these operators. */
export function operandsOf(expression: Expression, ...operators: Operator[]): readonly Expression[] | undefined {
  return 'apply' in expression && operators.includes(expression.apply) ? expression.to : undefined;
}

/** The expression and all that lie inside it. */
export function partsOf(expression: Expression): Expression[] {
  return [expression, ...('apply' in expression ? expression.to.flatMap(partsOf) : [])];
}

export function columnsIn(expression: Expression): string[] {
  return [...new Set(partsOf(expression).flatMap((part) => ('column' in part ? [part.column] : [])))];
}
