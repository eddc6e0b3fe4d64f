import { z } from 'zod';

const column = z.string().describe('The name of a column.');
const cell = z.string().nullable();

const lookup = z
  .strictObject({
    kind: z.literal('lookup'),
    column,
    from: column,
    part: z.enum(['year', 'month', 'day', 'weekday', 'hour']).optional().describe('The part of a date that counts.'),
    pairs: z
      .array(z.tuple([z.string(), z.string()]))
      .optional()
      .describe('[value of "from", value of "column"]. Taken from the table if left out.'),
    others: z.array(z.string()).optional().describe('Values of "column" that go with unlisted values of "from" only.'),
    interpolate: z.boolean().optional().describe('Unlisted numbers follow a line between the pairs around them.'),
    oneToOne: z.boolean().optional().describe('"column" also determines "from".'),
    derived: z.boolean().optional().describe('"column" is not learned at all. Needs "oneToOne".'),
  })
  .describe('"from" determines "column".');

const bands = z
  .strictObject({
    kind: z.literal('bands'),
    column,
    from: column,
    cuts: z.array(z.number()).min(1).describe('Where each band but the first starts, ascending.'),
    values: z.array(z.string()).describe('The value of "column" in each band.'),
  })
  .describe('"column" names the band that the number in "from" falls in.');

const order = z
  .strictObject({
    kind: z.literal('order'),
    low: column,
    high: column,
    strict: z.boolean().optional(),
    gap: z
      .strictObject({
        except: z.array(z.string()).optional().describe('Values of "high" that have nothing to do with "low".'),
        rhythm: z.enum(['day', 'week']).optional().describe('"high" keeps its own time of day, or its weekday too.'),
      })
      .optional()
      .describe('Learns high - low as well. Decided from the table if left out.'),
  })
  .describe('low <= high, or low < high if strict.');

const formulaFields = {
  column,
  scale: z.number().positive().optional().describe('A constant factor, such as 100 for a percentage.'),
  blanks: z
    .enum(['zero', 'spread'])
    .optional()
    .describe('An empty input counts as zero, or leaves "column" empty. Otherwise the rule skips such rows.'),
  rounded: z.boolean().optional().describe('The inputs were rounded afterwards, so the last digit may be off.'),
  limits: z
    .array(z.tuple([column, z.number().nullable(), z.number().nullable()]))
    .optional()
    .describe('[column, lowest, highest] that computed values keep to. Taken from the table if left out.'),
};

const sum = z
  .strictObject({
    kind: z.literal('sum'),
    ...formulaFields,
    add: z.array(column).default([]),
    subtract: z.array(column).optional(),
    constant: z.number().optional(),
    orZero: z.boolean().optional().describe('Rows in which all of the columns are zero are exempt.'),
  })
  .describe('column = scale * (those in "add" less those in "subtract") + constant. Dates count in days.');

const product = z
  .strictObject({
    kind: z.literal('product'),
    ...formulaFields,
    multiply: z.array(column).default([]),
    divide: z.array(column).optional(),
  })
  .describe('column = scale * those in "multiply" / those in "divide", rounded as the column is.');

const empty = z
  .strictObject({
    kind: z.literal('empty'),
    column,
    value: z.string().optional().describe('What "column" holds in place of an empty cell, such as 0 or "n/a".'),
    when: column,
    is: z.array(cell).min(1).optional().describe('Values of "when", with null for an empty cell.'),
    isNot: z.array(cell).min(1).optional(),
    below: z.number().optional(),
    atLeast: z.number().optional(),
  })
  .describe('"column" is empty exactly when "when" passes the test: one of "is", "isNot", "below" and "atLeast".');

const copy = z
  .strictObject({ kind: z.literal('copy'), column, of: z.array(column).min(1) })
  .describe('In some of the rows, "column" equals one of the columns in "of".');

/** A rule between columns, as it is written in a schema file. */
export const ruleShape = z.discriminatedUnion('kind', [lookup, bands, order, sum, product, empty, copy]);

export type Rule = z.infer<typeof ruleShape>;
export type RuleOf<Kind extends Rule['kind']> = Extract<Rule, { kind: Kind }>;

/** The fields of a schema that concern rules. */
export const ruleFields = {
  rules: z.array(ruleShape).default([]),
  findRules: z.boolean().optional().describe('False keeps to the rules listed; otherwise more are looked for.'),
};
