import { reportProgress, type TaskOptions } from '../base/task.js';
import { sum } from '../math/arrays.js';
import type { Rule } from '../schema/rule.js';
import type { Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import { breachOf } from './breaches.js';
import { describeRule } from './describe.js';
import { type Field, fieldsOf } from './fields.js';
import { AdoptedRules } from './find/adopted.js';
import { findBands } from './find/bands.js';
import { findCopies } from './find/copies.js';
import { findEmpties } from './find/empties.js';
import { toleratedBreaches } from './find/evidence.js';
import { completeFormula, findFormulas } from './find/formulas.js';
import { completeLookup, findLookups, withoutPrivatePairs } from './find/lookups.js';
import { completeOrder, findOrders } from './find/orders.js';
import { RuleSearchSample } from './find/search-sample.js';
import { resolverFor, solverFor } from './kinds/index.js';

export interface RuleOptions extends TaskOptions {
  /** Lets rules hold values that under five people have. */
  readonly keepRare?: boolean;
}

/**
 * The schema with its declared rules checked and completed, and with those that the table shows.
 * The result has `findRules` off, so that a rule deleted from a saved schema stays deleted.
 */
export async function withRules(table: Table, schema: Schema, options: RuleOptions = {}): Promise<Schema> {
  const { findRules = true } = schema;
  const { keepRare = false } = options;
  if (!findRules && schema.rules.length === 0) return schema;
  const sample = new RuleSearchSample(table, await fieldsOf(schema), schema);
  const adopted = new AdoptedRules();
  for (const declared of schema.rules) {
    const rule = complete(declared, sample, keepRare);
    if (!rule) {
      options.onNote?.(`The rule "${describeRule(declared)}" is left out, since it lists people's own values.`);
      continue;
    }
    const breaches = countBreaches(rule, sample);
    if (breaches > toleratedBreaches(sample.rows)) {
      const share = ((100 * breaches) / sample.rows).toFixed(1);
      options.onNote?.(`${share}% of the real rows break the rule "${describeRule(rule)}". Synthetic rows keep to it.`);
    }
    adopted.add(rule);
  }
  // Each search leaves out what the earlier ones explain.
  const searches = [
    () => findFormulas(sample, adopted, options),
    () => findBands(sample, adopted),
    () => findLookups(sample, adopted, keepRare),
    () => findEmpties(sample, adopted),
    () => findOrders(sample, adopted),
    () => findCopies(sample, adopted),
  ];
  for (const search of findRules ? searches : []) {
    await reportProgress(options);
    await search();
  }
  return { ...schema, rules: adopted.rules, findRules: false };
}

/** Fills in what a declared rule leaves to the table. */
function complete(rule: Rule, sample: RuleSearchSample, keepRare: boolean): Rule | undefined {
  const { field, refuse } = resolverFor(rule, sample.fields);
  if (rule.kind === 'lookup') {
    // Without its pairs a look-up has no solver yet, so only its names are checked.
    for (const name of [rule.column, rule.from]) field(name);
    return rule.pairs && !keepRare ? withoutPrivatePairs(rule, sample) : completeLookup(rule, sample, keepRare);
  }
  const { members } = solverFor(rule, sample.fields);
  if (rule.kind === 'order') return completeOrder(rule, sample);
  if (rule.kind !== 'sum' && rule.kind !== 'product') return rule;
  const worded = members.find(({ name, isNumber }) => !isNumber && sample.column(name).sorted.length === 0);
  if (worded) throw refuse(`"${worded.name}" is not a number`);
  return completeFormula(rule, sample);
}

function countBreaches(rule: Rule, sample: RuleSearchSample): number {
  const cellsOf = ({ name }: Field) => {
    const column = sample.column(name);
    return Array.from(column.codes, (_, row) => column.cell(row));
  };
  return sum(breachOf(rule, sample.fields, cellsOf).rows);
}
