import type { Rule, RuleOf } from '../schema/rule.js';
import { termsOf } from './kinds/arithmetic.js';

/** A rule in one line, for people to read. */
export function describeRule(rule: Rule): string {
  switch (rule.kind) {
    case 'lookup':
      if (rule.oneToOne) return `${rule.from} and ${rule.column} determine each other`;
      return `${rule.part ? `the ${rule.part} of ` : ''}${rule.from} determines ${rule.column}`;
    case 'bands':
      return `${rule.column} is ${rule.from} cut at ${rule.cuts.join(', ')}`;
    case 'order':
      return `${rule.low} ${rule.strict ? '<' : '<='} ${rule.high}`;
    case 'sum':
      return describeSum(rule) + (rule.orZero ? ', or all are 0' : '') + describeBlanks(rule);
    case 'product':
      return describeProduct(rule) + describeBlanks(rule);
    case 'empty':
      return `${rule.column} is ${rule.value ?? 'empty'} exactly when ${rule.when} is ${describeTest(rule)}`;
    case 'copy':
      return `${rule.column} often equals ${rule.of.join(' or ')}`;
  }
}

function describeSum(rule: RuleOf<'sum'>): string {
  const { column, add, scale = 1, constant = 0 } = rule;
  const terms = [...termsOf(rule)].map(([name, weight]) => ({
    sign: weight < 0 ? '-' : '+',
    text: Math.abs(weight) === 1 ? name : `${Math.abs(weight)} * ${name}`,
  }));
  if (add.length === 0 && scale === 1) return `${[...terms.map(({ text }) => text), column].join(' + ')} = ${constant}`;
  let right = terms
    .map(({ sign, text }) => `${sign} ${text}`)
    .join(' ')
    .replace(/^\+ /, '');
  if (scale !== 1) {
    if (terms.length > 1) right = `(${right})`;
    right = Number.isInteger(1 / scale) && terms.length > 1 ? `${right} / ${1 / scale}` : `${scale} * ${right}`;
  }
  return `${column} = ${right}${constant === 0 ? '' : ` ${constant < 0 ? '-' : '+'} ${Math.abs(constant)}`}`;
}

function describeProduct({ column, multiply, divide = [], scale = 1 }: RuleOf<'product'>): string {
  const factors = scale === 1 && multiply.length > 0 ? multiply : [scale, ...multiply];
  return `${column} = ${[factors.join(' * '), ...divide].join(' / ')}`;
}

function describeBlanks({ blanks }: RuleOf<'sum' | 'product'>): string {
  if (blanks === undefined) return '';
  return blanks === 'zero' ? ', counting empty cells as 0' : ', and empty where that is undefined';
}

function describeTest({ is, isNot, below, atLeast }: RuleOf<'empty'>): string {
  const listed = (is ?? isNot)?.map((cell) => cell ?? 'empty').join(' or ');
  if (listed !== undefined) return is ? listed : `not ${listed}`;
  return below === undefined ? `at least ${atLeast}` : `below ${below}`;
}
