import { z } from 'zod';

const column = z.string().describe('The name of a column.');
const cell = z.string().nullable();

const lookup = z
  .strictObject({
    kind: z.literal('lookup'),
    column,
    from: z.union([column, z.array(column).min(2)]).describe('A column, or several that count together.'),
    part: z.enum(['year', 'month', 'day', 'weekday', 'hour']).optional().describe('The part of a date that counts.'),
    pairs: z
      .array(z.array(z.string()).min(2))
      .optional()
      .describe('[value of each "from", value of "column"]. Taken from the table if left out.'),
    listedOnly: z.boolean().optional().describe('Several "from" columns are only drawn in listed combinations.'),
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
    ties: z.boolean().optional().describe('Many rows have low = high, so two numbers that cross are made equal.'),
    exceptLow: z.string().optional().describe('A value of "low" that means "never", such as 0. Such rows are exempt.'),
    exceptHigh: z.string().optional().describe('The same for "high".'),
    minGap: z.number().positive().optional().describe('The least that high - low may be. Dates count in days.'),
    maxGap: z.number().nonnegative().optional().describe('The most that high - low may be. Dates count in days.'),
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
  sparse: z.boolean().optional().describe('"column" is mostly zero, and is computed in preference to any input.'),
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

const bound = z.union([z.number(), z.string()]).optional();
const cellSet = z
  .strictObject({
    is: z.array(cell).min(1).optional().describe('Values, with null for an empty cell.'),
    isNot: z.array(cell).min(1).optional(),
    atLeast: bound,
    above: bound,
    atMost: bound,
    below: bound,
  })
  .describe('Some cells of a column: a list, or a range with one or two ends. Dates are written as in the column.');

const never = z
  .strictObject({
    kind: z.literal('never'),
    columns: z.array(column).min(2),
    regions: z.array(z.array(cellSet)).min(1).describe('Each has one set of cells for each of "columns".'),
  })
  .describe('No row lies in any of the regions.');

const different = z
  .strictObject({ kind: z.literal('different'), columns: z.tuple([column, column]) })
  .describe('The two columns never hold the same value.');

const unique = z
  .strictObject({ kind: z.literal('unique'), columns: z.array(column).min(1) })
  .describe('No two rows agree in all of the columns.');

const oneHot = z
  .strictObject({
    kind: z.literal('oneHot'),
    columns: z.array(column).min(2),
    on: z.string().default('1'),
    off: cell.default('0'),
    orNone: z.boolean().optional().describe('All may be off, as where the first level has no column.'),
    derived: z
      .boolean()
      .optional()
      .describe('The group is learned as one category, and is empty as a whole or not at all.'),
  })
  .describe('Exactly one of the columns is on.');

const elapsed = z
  .strictObject({
    kind: z.literal('elapsed'),
    column,
    start: column,
    end: column.optional(),
    until: z.iso.date().optional().describe('A fixed date in place of "end".'),
    unit: z
      .union([z.enum(['years', 'months', 'calendarYears', 'calendarMonths', 'calendarDays']), z.number().positive()])
      .default('years')
      .describe('Completed years or months, differences of calendar units, or whole periods of so many days.'),
    constant: z.int().optional().describe('Added to the count: 1 where both ends count.'),
  })
  .describe('"column" is the time from "start" to "end", such as an age.');

export const FUNCTION_NAMES = [
  'log',
  'log10',
  'log2',
  'exp',
  'power',
  'abs',
  'positivePart',
  'negativePart',
  'floor',
] as const;

const functionOf = z
  .strictObject({
    kind: z.literal('function'),
    column,
    from: column,
    apply: z.enum(FUNCTION_NAMES).describe('"positivePart" is max(x, 0), and "negativePart" is min(x, 0).'),
    parameter: z.number().optional().describe('The exponent of "power", the rate of "exp" or the step of "floor".'),
    shift: z.number().optional(),
    scale: z.number().optional(),
    constant: z.number().optional(),
    rounded: formulaFields.rounded,
  })
  .describe('column = scale * apply(from + shift) + constant, rounded as the column is.');

const step = z
  .strictObject({
    kind: z.literal('step'),
    column,
    step: z.number().positive(),
    endings: z.array(z.number().nonnegative()).min(1).optional().describe('What is added to a multiple, such as 0.99.'),
    except: z.array(z.number()).optional().describe('Values that are exempt, such as -1 for "unknown".'),
  })
  .describe('The numbers of "column" are multiples of "step".');

type LookupFields = z.infer<typeof lookup>;
export type SingleLookup = LookupFields & { from: string };
/** A look-up from several columns. */
export type JointLookup = LookupFields & { from: string[]; derived?: undefined };

const checkedLookup = lookup.refine(
  (rule): rule is SingleLookup | JointLookup =>
    typeof rule.from === 'string' || !(rule.part || rule.others || rule.interpolate || rule.oneToOne || rule.derived),
  'A look-up from several columns takes only "pairs" and "listedOnly"',
);

/** A rule between columns, as it is written in a schema file. */
export const ruleShape = z.discriminatedUnion('kind', [
  checkedLookup,
  bands,
  order,
  sum,
  product,
  empty,
  copy,
  never,
  different,
  unique,
  oneHot,
  elapsed,
  functionOf,
  step,
]);

export type Rule = z.infer<typeof ruleShape>;
export type RuleOf<Kind extends Rule['kind']> = Extract<Rule, { kind: Kind }>;
export type CellSet = z.infer<typeof cellSet>;

export function isJoint(rule: RuleOf<'lookup'>): rule is JointLookup {
  return typeof rule.from !== 'string';
}

/** The fields of a schema that concern rules. */
export const ruleFields = {
  rules: z.array(ruleShape).default([]),
  findRules: z.boolean().optional().describe('False keeps to the rules listed; otherwise more are looked for.'),
};
