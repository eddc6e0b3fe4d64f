import { InputError } from '../../base/errors.js';
import type { Rule } from '../../schema/rule.js';
import { describeRule } from '../describe.js';
import { type Field, findField } from '../fields.js';
import type { Resolver, RuleSolver } from '../solver.js';
import { bandsSolver } from './bands.js';
import { copySolver } from './copy.js';
import { emptySolver } from './empty.js';
import { formulaSolver } from './formula.js';
import { lookupSolver } from './lookup.js';
import { orderSolver } from './order.js';

/** Ties a rule to its columns, or refuses it with the reason. */
export function solverFor(rule: Rule, fields: readonly Field[]): RuleSolver {
  const resolver = resolverFor(rule, fields);
  const solver = build(rule, resolver);
  if (new Set(solver.members).size < solver.members.length) throw resolver.refuse('it ties a column to itself');
  return solver;
}

export function resolverFor(rule: Rule, fields: readonly Field[]): Resolver {
  const subject = () => `The rule "${describeRule(rule)}"`;
  const refuse = (cause: string) =>
    new InputError('schema', `${subject()} cannot be used: ${cause}. Change or remove it in the schema.`);
  return {
    refuse,
    field(name) {
      const field = findField(fields, name, subject());
      if (!field.model) throw refuse(`nothing is learned of "${name}"`);
      return field;
    },
  };
}

function build(rule: Rule, resolver: Resolver): RuleSolver {
  switch (rule.kind) {
    case 'lookup':
      return lookupSolver(rule, resolver);
    case 'bands':
      return bandsSolver(rule, resolver);
    case 'order':
      return orderSolver(rule, resolver);
    case 'sum':
    case 'product':
      return formulaSolver(rule, resolver);
    case 'empty':
      return emptySolver(rule, resolver);
    case 'copy':
      return copySolver(rule, resolver);
  }
}
