import { InputError } from '../../base/errors.js';
import type { Rule } from '../../schema/rule.js';
import { describeRule } from '../describe.js';
import { type Field, findField } from '../fields.js';
import type { Resolver, RuleSolver } from '../link.js';
import { bandsLink } from './bands.js';
import { copyLink } from './copy.js';
import { emptyLink } from './empty.js';
import { formulaLink } from './formula.js';
import { lookupLink } from './lookup.js';
import { orderLink } from './order.js';

/** Ties a rule to its columns, or refuses it with the reason. */
export function linkOf(rule: Rule, fields: readonly Field[]): RuleSolver {
  const resolver = resolverFor(rule, fields);
  const link = build(rule, resolver);
  if (new Set(link.members).size < link.members.length) throw resolver.refuse('it ties a column to itself');
  return link;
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
      return lookupLink(rule, resolver);
    case 'bands':
      return bandsLink(rule, resolver);
    case 'order':
      return orderLink(rule, resolver);
    case 'sum':
    case 'product':
      return formulaLink(rule, resolver);
    case 'empty':
      return emptyLink(rule, resolver);
    case 'copy':
      return copyLink(rule, resolver);
  }
}
