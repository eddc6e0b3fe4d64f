import { type CellSet, isJoint, type Rule, type RuleOf } from '../schema/rule.js';
import { termsOf } from './kinds/arithmetic.js';

/** Longer lists are cut short. The schema file has them whole. */
const MOST_LISTED = 3;

/** A rule in one line, for people to read. */
export function describeRule(rule: Rule): string {
  switch (rule.kind) {
    case 'lookup':
      if (isJoint(rule)) return `${rule.from.join(' and ')} determine ${rule.column}`;
      if (rule.oneToOne) return `${rule.from} and ${rule.column} determine each other`;
      return `${rule.part ? `the ${rule.part} of ` : ''}${rule.from} determines ${rule.column}`;
    case 'bands':
      return `${rule.column} is ${rule.from} cut at ${rule.cuts.join(', ')}`;
    case 'order':
      return describeOrder(rule);
    case 'sum':
      return describeSum(rule) + (rule.orZero ? ', or all are 0' : '') + describeBlanks(rule);
    case 'product':
      return describeProduct(rule) + describeBlanks(rule);
    case 'empty':
      return `${rule.column} is ${rule.value ?? 'empty'} exactly when ${rule.when} is ${describeTest(rule)}`;
    case 'copy':
      return `${rule.column} often equals ${rule.of.join(' or ')}`;
    case 'never':
      return describeRegions(rule);
    case 'different':
      return `${rule.columns[0]} never equals ${rule.columns[1]}`;
    case 'unique':
      return `no two rows have the same ${rule.columns.join(' and ')}`;
    case 'oneHot':
      return `${rule.orNone ? 'at most' : 'exactly'} one of ${shortList(rule.columns)} is ${rule.on}`;
    case 'elapsed':
      return describeElapsed(rule);
    case 'function':
      return describeFunction(rule);
    case 'step':
      return describeStep(rule);
  }
}

function describeOrder({ low, high, strict, minGap, maxGap, exceptLow, exceptHigh }: RuleOf<'order'>): string {
  const exempt = [exceptLow && `${low} is ${exceptLow}`, exceptHigh && `${high} is ${exceptHigh}`].filter(Boolean);
  const upper = maxGap === undefined ? '' : ` <= ${low} + ${maxGap}`;
  const lower = minGap === undefined ? low : `${low} + ${minGap}`;
  return `${lower} ${strict ? '<' : '<='} ${high}${upper}${exempt.length > 0 ? `, unless ${exempt.join(' or ')}` : ''}`;
}

function describeRegions({ columns, regions }: RuleOf<'never'>): string {
  const [first] = regions.map((sets) => sets.map((set, i) => describeSet(columns[i] ?? '?', set)).join(' with '));
  const more = regions.length - 1;
  return `never ${first}${more === 0 ? '' : ` (+${more} more)`}`;
}

function describeSet(column: string, { is, isNot, atLeast, above, atMost, below }: CellSet): string {
  const listed = (is ?? isNot)?.filter((cell) => cell !== null);
  if (listed) {
    const [equal, within] = is ? ['=', 'in'] : ['!=', 'not in'];
    const hasEmpty = is ? is.includes(null) : !isNot?.includes(null);
    if (listed.length === 0) return `${column} ${hasEmpty ? 'empty' : 'filled'}`;
    const test = listed.length === 1 ? `${equal} ${listed[0]}` : `${within} (${shortList(listed)})`;
    return `${column} ${test}${hasEmpty ? ' or empty' : ''}`;
  }
  const [low, high] = [atLeast ?? above, atMost ?? below];
  if (high === undefined) return `${column} ${above === undefined ? '>=' : '>'} ${low}`;
  const upper = `${column} ${below === undefined ? '<=' : '<'} ${high}`;
  return low === undefined ? upper : `${low} ${above === undefined ? '<=' : '<'} ${upper}`;
}

function shortList(items: readonly string[]): string {
  if (items.length <= MOST_LISTED + 1) return items.join(', ');
  return `${items.slice(0, MOST_LISTED).join(', ')} and ${items.length - MOST_LISTED} more`;
}

function describeElapsed({ column, start, end, until, unit, constant }: RuleOf<'elapsed'>): string {
  const named =
    typeof unit === 'string' && unit.replace(/^calendar(.)/, (_, first) => `calendar ${first.toLowerCase()}`);
  const units = named || (unit === 1 ? 'days' : `periods of ${Number(Number(unit).toPrecision(6))} days`);
  return `${column} = ${units.startsWith('calendar') ? '' : 'whole '}${units} from ${start} to ${end ?? until}${added(constant)}`;
}

function describeFunction({
  column,
  from,
  apply,
  parameter = 1,
  shift,
  scale = 1,
  constant,
}: RuleOf<'function'>): string {
  const x = from + added(shift);
  const factor = shift ? `(${x})` : x;
  const special: Partial<Record<typeof apply, string>> = {
    exp: `exp(${parameter === 1 ? x : `${parameter} * ${factor}`})`,
    power: parameter === 0.5 ? `sqrt(${x})` : `${factor} ^ ${parameter}`,
    positivePart: `max(${x}, 0)`,
    negativePart: `min(${x}, 0)`,
    floor: `floor(${parameter === 1 ? x : `${factor} / ${parameter}`})`,
  };
  return `${column} = ${scale === 1 ? '' : `${scale} * `}${special[apply] ?? `${apply}(${x})`}${added(constant)}`;
}

function describeStep({ column, step, endings, except }: RuleOf<'step'>): string {
  const size = String(step).length > 10 && step < 1 ? `1/${Number((1 / step).toPrecision(6))}` : step;
  const exempt = except ? `, or is ${except.join(' or ')}` : '';
  return `${column} is a multiple of ${size}${endings ? ` plus ${endings.join(' or ')}` : ''}${exempt}`;
}

function added(constant = 0): string {
  return constant === 0 ? '' : ` ${constant < 0 ? '-' : '+'} ${Math.abs(constant)}`;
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
  return `${column} = ${right}${added(constant)}`;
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
