import { reportProgress, type TaskOptions } from '../base/task.js';
import { sum } from '../math/arrays.js';
import { isJoint, type Rule } from '../schema/rule.js';
import type { Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import { breachOf } from './breaches.js';
import { describeRule } from './describe.js';
import { fieldsOf, UnknownColumnError } from './fields.js';
import { AdoptedRules } from './find/adopted.js';
import { findBands } from './find/bands.js';
import { findCopies } from './find/copies.js';
import { findDifferent } from './find/different.js';
import { findElapsed } from './find/elapsed.js';
import { findEmpties } from './find/empties.js';
import { toleratedBreaches } from './find/evidence.js';
import { completeFormula, findFormulas } from './find/formulas.js';
import { findFunctions } from './find/functions.js';
import { completeJointLookup, findKeys } from './find/keys.js';
import { completeLookup, findLookups, withoutPrivatePairs } from './find/lookups.js';
import { findOneHots } from './find/one-hots.js';
import { completeOrder, findOrders } from './find/orders.js';
import { findRegions, withoutPrivateRegions } from './find/regions.js';
import { RuleSearchSample } from './find/search-sample.js';
import { findSteps } from './find/steps.js';
import { resolverFor, solverFor } from './kinds/index.js';

export interface RuleOptions extends TaskOptions {
  /** Lets rules hold values that under five people have. */
  readonly keepRare?: boolean;
  /** The table is looked at apart from its related ones, so a rule that names a column of theirs is passed over. */
  readonly isApart?: boolean;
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
    let rule: Rule | undefined;
    try {
      rule = complete(declared, sample, keepRare);
    } catch (error) {
      // A rule goes with the dropped column that it names.
      if (error instanceof UnknownColumnError && (options.isApart || schema.drop?.includes(error.column))) continue;
      throw error;
    }
    if (!rule) {
      options.onNote?.(`The rule "${describeRule(declared)}" is left out, since it lists people's own values.`);
      continue;
    }
    const breaches = sum(breachOf(rule, sample.fields, ({ name }) => sample.column(name).cells).rows);
    if (breaches > toleratedBreaches(sample.rows)) {
      const share = ((100 * breaches) / sample.rows).toFixed(1);
      options.onNote?.(`${share}% of the real rows break the rule "${describeRule(rule)}". Synthetic rows keep to it.`);
    }
    adopted.add(rule);
  }
  // Each search leaves out what the earlier ones explain.
  const searches = [
    () => findOneHots(sample, adopted),
    () => findElapsed(sample, adopted),
    () => findFunctions(sample, adopted),
    () => findFormulas(sample, adopted, options),
    () => findBands(sample, adopted),
    () => findLookups(sample, adopted, keepRare),
    () => findEmpties(sample, adopted),
    () => findKeys(sample, adopted, keepRare),
    () => findOrders(sample, adopted),
    () => findCopies(sample, adopted),
    () => findDifferent(sample, adopted),
    () => findRegions(sample, adopted),
    () => findSteps(sample, adopted),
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
    for (const name of [rule.column, rule.from].flat()) field(name);
    if (isJoint(rule)) {
      const joint = completeJointLookup(rule, sample, keepRare);
      return rule.pairs?.length && !joint.pairs?.length ? undefined : joint;
    }
    return rule.pairs && !keepRare ? withoutPrivatePairs(rule, sample) : completeLookup(rule, sample, keepRare);
  }
  const { members } = solverFor(rule, sample.fields);
  if (rule.kind === 'never' && !keepRare) return withoutPrivateRegions(rule, sample);
  if (rule.kind === 'order') return completeOrder(rule, sample);
  if (rule.kind !== 'sum' && rule.kind !== 'product') return rule;
  const worded = members.find(({ name, isNumber }) => !isNumber && sample.column(name).sorted.length === 0);
  if (worded) throw refuse(`"${worded.name}" is not a number`);
  return completeFormula(rule, sample);
}
