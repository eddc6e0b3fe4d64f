// What the calls that take one table or several have in common.
import { z } from 'zod';
import { InputError } from '../base/errors.js';
import { checkedLater, checkOptions, type OptionRules, TASK_RULES } from '../base/options.js';
import { type Related, type RelatedOptions, relate } from '../schema/related/relate.js';
import { isRelatedSchema, parseRelatedSchema } from '../schema/related/schema.js';
import { type DatabaseInput, isDatabaseInput, toDatabase } from '../table/database.js';

export type { RelatedOptions };

export const RELATED_RULES: OptionRules<RelatedOptions> = {
  ...TASK_RULES,
  schema: checkedLater,
  subject: z.string(),
  keep: z.array(z.string()),
  public: z.array(z.string()),
  drop: z.array(z.string()),
  learnText: z.array(z.string()),
};

/** The options of a call for either sort of input, for a caller that learns only at run time which it has. */
export type EitherOptions<OfOne, OfSeveral> = {
  readonly [Key in keyof OfOne | keyof OfSeveral]?:
    | (Key extends keyof OfOne ? OfOne[Key] : never)
    | (Key extends keyof OfSeveral ? OfSeveral[Key] : never);
};

type Rules = Readonly<Record<string, z.ZodType>>;

const REMEDIES: Readonly<Record<string, string>> = {
  epsilon:
    "The guarantee does not cover a person's rows in several tables. Choose one with `table`, or join them with `query`.",
  entity: 'Name the table of people, or their id column, with `subject`.',
  audit: 'Audit the output instead, with "synthloom audit".',
  scale: 'Give the number of `rows` instead.',
};

/** Checks the options of a call on one table. */
export function optionsForOne<Options>(given: object, rules: OptionRules<Options>, ofSeveral: Rules): Options {
  if (isRelatedSchema(Object(given).schema))
    throw new InputError(
      'schema',
      'The `schema` describes related tables, but this is one table. Give it a schema of its own.',
    );
  return checked(given, rules, ofSeveral, 'related tables, and this is one table', 'Leave it out.') as Options;
}

/** Checks the options of a call on related tables. */
export function optionsForSeveral<Options>(given: object, rules: OptionRules<Options>, ofOne: Rules): Options {
  return checked(
    given,
    rules,
    ofOne,
    'one table, and these are several',
    'Leave it out, or work on one real table with `table`.',
  ) as Options;
}

function checked(given: object, rules: Rules, others: Rules, scope: string, remedy: string): object {
  const isForOthers = (key: string) => Object.hasOwn(others, key) && !Object.hasOwn(rules, key);
  const entries = Object.entries(Object(given));
  const [misplaced] = entries.find(([key, value]) => isForOthers(key) && value !== undefined && value !== false) ?? [];
  if (misplaced)
    throw new InputError('option', `\`${misplaced}\` applies to ${scope}. ${REMEDIES[misplaced] ?? remedy}`);
  const own =
    given && typeof given === 'object' ? Object.fromEntries(entries.filter(([key]) => !isForOthers(key))) : given;
  checkOptions(own, rules);
  return own;
}

export function relateInput(input: DatabaseInput, options: RelatedOptions): Promise<Related> {
  return relate(toDatabase(input), { ...options, schema: parseRelatedSchema(options.schema ?? {}) });
}

/** The tables that go with related ones, such as their synthetic copy, must be several too. */
export function checkAlike(real: unknown, others: Readonly<Record<string, unknown>>): void {
  for (const [role, other] of Object.entries(others)) {
    if (other === undefined || isDatabaseInput(other) === isDatabaseInput(real)) continue;
    const [one, several] = isDatabaseInput(real) ? [role, 'real'] : ['real', role];
    throw new InputError(
      'table',
      `The ${several} data is related tables, but the ${one} data is one table. Give both alike, or choose one with \`table\`.`,
    );
  }
}
