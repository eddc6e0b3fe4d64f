import { InputError } from '../../base/errors.js';
import { isJoint, type Rule } from '../../schema/rule.js';
import { describeRule } from '../describe.js';
import { type Field, findField } from '../fields.js';
import type { Resolver, RuleSolver } from '../solver.js';
import { bandsSolver } from './bands.js';
import { copySolver } from './copy.js';
import { elapsedSolver } from './elapsed.js';
import { emptySolver } from './empty.js';
import { formulaSolver } from './formula.js';
import { functionSolver } from './function.js';
import { jointLookupSolver } from './joint-lookup.js';
import { lookupSolver } from './lookup.js';
import { differentSolver, neverSolver } from './never.js';
import { oneHotSolver } from './one-hot.js';
import { orderSolver } from './order.js';
import { stepSolver } from './step.js';
import { uniqueSolver } from './unique.js';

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
      return isJoint(rule) ? jointLookupSolver(rule, resolver) : lookupSolver(rule, resolver);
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
    case 'never':
      return neverSolver(rule, resolver);
    case 'different':
      return differentSolver(rule, resolver);
    case 'unique':
      return uniqueSolver(rule, resolver);
    case 'oneHot':
      return oneHotSolver(rule, resolver);
    case 'elapsed':
      return elapsedSolver(rule, resolver);
    case 'function':
      return functionSolver(rule, resolver);
    case 'step':
      return stepSolver(rule, resolver);
  }
}
