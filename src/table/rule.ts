import { z } from 'zod';

const column = z.string().describe('The name of a column.');
const cell = z.string().nullable();
const scale = z.number().positive().optional().describe('A constant factor, such as 100 for a percentage.');

const lookup = z
  .strictObject({
    kind: z.literal('lookup'),
    column,
    from: column,
    pairs: z
      .array(z.tuple([cell, cell]))
      .optional()
      .describe('[value of "from", value of "column"], with null for missing. Taken from the table if left out.'),
  })
  .describe('"from" determines "column".');

const order = z
  .strictObject({ kind: z.literal('order'), low: column, high: column, strict: z.boolean().optional() })
  .describe('low <= high, or low < high if strict.');

const sum = z
  .strictObject({
    kind: z.literal('sum'),
    column,
    add: z.array(column),
    subtract: z.array(column).optional(),
    constant: z.number().optional(),
  })
  .describe('column = the columns in "add", less those in "subtract", plus the constant.');

const product = z
  .strictObject({ kind: z.literal('product'), column, factors: z.array(column).min(1), scale })
  .describe("column = scale times the factors, rounded to the column's precision.");

const ratio = z
  .strictObject({ kind: z.literal('ratio'), column, numerator: column, denominator: column, scale })
  .describe("column = scale times numerator / denominator, rounded to the column's precision.");

const empty = z
  .strictObject({ kind: z.literal('empty'), column, when: column, is: z.array(cell).min(1) })
  .describe('"column" is empty exactly when "when" has one of the values in "is" (null for missing).');

const copy = z
  .strictObject({ kind: z.literal('copy'), column, of: z.array(column).min(1) })
  .describe('In some of the rows, "column" equals one of the columns in "of".');

/** A rule between columns, as it is written in a schema file. */
export const ruleShape = z.discriminatedUnion('kind', [lookup, order, sum, product, ratio, empty, copy]);

export type Rule = z.infer<typeof ruleShape>;

/** The fields of a schema that concern rules. */
export const ruleFields = {
  rules: z.array(ruleShape).default([]),
  findRules: z.boolean().optional().describe('False keeps to the rules listed; otherwise more are looked for.'),
};
