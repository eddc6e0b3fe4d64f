import { InputError } from '../../base/errors.js';
import type { Rule } from '../../schema/rule.js';
import type { Schema } from '../../schema/schema.js';

/** Readies the rules of a public schema for a private fit, which neither looks for rules nor completes them. */
export function withPublicRules(schema: Schema): Schema {
  const columns = [...schema.columns];
  const rules = schema.rules.map((rule): Rule => {
    if (rule.kind !== 'lookup') return rule;
    if (!rule.pairs) {
      throw new InputError(
        'schema',
        `The lookup of "${rule.column}" in the public schema needs its "pairs", as \`epsilon\` takes none from the table.`,
      );
    }
    // Of a label and its place on a scale, the place is the one to learn, because its order saves much noise.
    const [place, key] = [rule.column, rule.from].map((name) => columns.findIndex((column) => column.name === name));
    const steps = rule.pairs.map(([, value]) => Number(value)).sort((a, b) => a - b);
    const isScale = columns[place]?.kind === 'integer' && steps.every((step, i) => step === steps[0] + i);
    if (!rule.derived || !isScale || columns[key]?.kind !== 'category' || rule.others?.length) return rule;
    columns[place] = { ...columns[place], range: [steps[0], steps[steps.length - 1]] };
    return { ...rule, column: rule.from, from: rule.column, pairs: rule.pairs.map(([label, step]) => [step, label]) };
  });
  return { ...schema, columns, rules, findRules: false };
}
