import type { Rule } from '../table/rule.js';

/** A rule in one line, for people to read. */
export function describeRule(rule: Rule): string {
  return JSON.stringify(rule);
}
