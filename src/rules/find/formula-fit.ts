import { mean } from '../../math/arrays.js';
import { countAtMost, quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { Arithmetic, type Formula } from '../kinds/arithmetic.js';
import { countBelow } from '../values.js';
import { type Evidence, hasTooManyBreaches, isSignificant, MIN_CHANCE_RATIO, toleratedBreaches } from './evidence.js';
import { BLANK, type RuleSearchSample, type SampleColumn } from './search-sample.js';

/** A formula whose scale and constant are still to be found. */
export interface Draft {
  readonly kind: Formula['kind'];
  readonly result: SampleColumn;
  /** Each input with its weight or power, the positive ones first. */
  readonly terms: readonly (readonly [SampleColumn, number])[];
}

export interface Checked extends Evidence {
  readonly rule: Formula;
}

/** Rows on which the scale and constant are settled. */
const FITTED_ROWS = 500;
const MOST_DIGITS = 8;
const FEW_VALUES = 4;
/** A formula that only holds loosely must at least rule out this share of random pairings. */
const LOOSE_CHANCE = 0.9;

/** The first of the drafts that holds in the table. Exact formulas go before those of inputs rounded afterwards. */
export function fitFormula(sample: RuleSearchSample, drafts: readonly Draft[]): Checked | undefined {
  const forms = drafts.map((draft) => ({
    members: [draft.result, ...draft.terms.map(([column]) => column)],
    ways: formsOf(draft),
  }));
  const guesses = new Map<Formula, Formula[]>();
  for (const rounded of [false, true]) {
    for (const { members, ways } of forms) {
      for (const way of ways) {
        guesses.set(way, guesses.get(way) ?? withConstants(way, members));
        const screened = (guesses.get(way) ?? []).flatMap(
          (rule) => check(rounded ? { ...rule, rounded } : rule, members, FITTED_ROWS) ?? [],
        );
        const fewest = Math.min(...screened.map(({ breaches }) => breaches));
        const simplest = screened.find(({ breaches }) => breaches <= fewest + 1);
        const checked = simplest && check(simplest.rule, members, sample.rows);
        if (!checked || (rounded && checked.chance < LOOSE_CHANCE) || !isSignificant(sample, members, checked))
          continue;
        return { ...checked, rule: withSpreadBlanks(checked.rule, members) };
      }
    }
  }
  return undefined;
}

/** The draft as a rule, under each way of treating empty cells and rows of zeros that may apply. */
function formsOf({ kind, result, terms }: Draft): Formula[] {
  const listed = (sign: number) =>
    terms.flatMap(([{ name }, weight]) => Array<string>(Math.max(0, sign * weight)).fill(name));
  const [column, plus, minus] = [result.name, listed(1), listed(-1)];
  if (kind === 'product') return [{ kind, column, multiply: plus, ...(minus.length > 0 && { divide: minus }) }];
  const plain: Formula = { kind, column, add: plus, ...(minus.length > 0 && { subtract: minus }) };
  const skipsBlanks = terms.some(([{ codes, blanks, field }]) => {
    return (
      blanks > 0 &&
      !field.clock &&
      codes.filter((code, row) => code === BLANK && result.codes[row] !== BLANK).length >= COMMON_PEOPLE
    );
  });
  // Flags that add up to 1 or 0 are a one-hot group.
  const hasZeros =
    result.values.length > 2 &&
    result.numbers.some((value, row) => value === 0 && terms.every(([{ numbers }]) => numbers[row] === 0));
  return [
    ...(skipsBlanks ? [{ ...plain, blanks: 'zero' } as const] : []),
    plain,
    ...(hasZeros ? [{ ...plain, orZero: true }] : []),
  ];
}

/** The rule with each scale and constant that may fit, those with the fewest digits first. */
function withConstants(rule: Formula, members: readonly SampleColumn[]): Formula[] {
  const points: Point[] = [];
  const arithmetic = arithmeticOf(rule, members);
  const x = new Float64Array(members.length);
  for (let row = 0; row < members[0].numbers.length && points.length < FITTED_ROWS; row++) {
    load(rule, members, row, x);
    // Rows of zeros fit any scale, so they may be every other point at most.
    if (arithmetic.applies(x) && (points.at(-1)?.[1] !== 0 || x.some((value) => value !== 0)))
      points.push([arithmetic.evaluate(x) * members[0].field.unit, x[0] * members[0].field.unit]);
  }
  const slope = robustSlope(points, rule.kind === 'sum');
  if (!(slope > 0 && slope < Infinity)) return [];
  const scales = [...(slope < 0.6 ? [1 / Math.round(1 / slope)] : []), ...shortForms(slope)];
  return [...new Set(scales)].flatMap((scale): Formula[] => {
    const scaled = scale === 1 ? rule : { ...rule, scale };
    if (scaled.kind === 'product') return [scaled];
    const constants = shortForms(centre(points.map(([input, result]) => result - scale * input))).filter(
      (constant) => constant !== 0,
    );
    return [...(scaled.orZero ? [] : [scaled]), ...constants.map((constant) => ({ ...scaled, constant }))];
  });
}

export type Point = readonly [input: number, result: number];

/** Least squares on the points near a first line, which medians give. */
export function robustSlope(points: readonly Point[], hasConstant: boolean): number {
  const slopes = points.map(([input, result], i) => {
    const [otherInput, otherResult] = hasConstant ? points[(i + 1) % points.length] : [0, 0];
    return (result - otherResult) / (input - otherInput);
  });
  const rough = median(slopes.filter(Number.isFinite));
  const near = nearCentre(points, ([input, result]) => result - rough * input);
  const [inputMean, resultMean] = [0, 1].map((side) => (hasConstant ? mean(near.map((point) => point[side])) : 0));
  const cross = mean(near.map(([input, result]) => (input - inputMean) * (result - resultMean)));
  return cross / mean(near.map(([input]) => (input - inputMean) ** 2)) || rough;
}

/** All but the 3% of items furthest from the median, which takes out every breach. */
function nearCentre<Item>(items: readonly Item[], measure: (item: Item) => number): Item[] {
  const middle = median(items.map(measure));
  const distances = items.map((item) => Math.abs(measure(item) - middle));
  const limit = sortedNumbers(distances)[Math.floor(0.97 * items.length) - 1];
  return items.filter((_, i) => distances[i] <= limit);
}

export function centre(values: readonly number[]): number {
  return mean(nearCentre(values, (value) => value));
}

function median(values: readonly number[]): number {
  return quantile(sortedNumbers(values), 0.5);
}

export function shortForms(value: number): number[] {
  return [...new Set(Array.from({ length: MOST_DIGITS }, (_, i) => Number(value.toPrecision(i + 1))))];
}

/** Counts breaches among up to `most` rows. Chance is measured by giving each row the result of the one before. */
function check(rule: Formula, members: readonly SampleColumn[], most: number): Checked | undefined {
  const arithmetic = arithmeticOf(rule, members);
  const x = new Float64Array(members.length);
  // Rounding can make nearly any formula fit a result with few values, such as a flag, so those must fit exactly.
  const isExact = members[0].values.length <= FEW_VALUES || members.slice(1).every(({ values }) => values.length <= 2);
  const matches = () =>
    arithmetic.matches(x) &&
    !(isExact && Math.abs(arithmetic.evaluate(x) - x[0]) > 0.01 * members[0].field.step(x[0]) + 1e-6 * Math.abs(x[0]));
  const skipsZeros =
    isMostlyZero(members[0]) && !(rule.kind === 'sum' && rule.constant) && most < members[0].numbers.length;
  let [rows, breaches, byChance, previous] = [0, 0, 0, 0];
  for (let row = 0; row < members[0].numbers.length && rows < most; row++) {
    load(rule, members, row, x);
    if (!arithmetic.applies(x) || (skipsZeros && x.every((value) => value === 0))) continue;
    if (!matches() && hasTooManyBreaches(rows, ++breaches)) return undefined;
    [x[0], previous] = [previous, x[0]];
    if (rows++ > 0 && !matches()) byChance++;
  }
  return { rule, rows, breaches, chance: byChance / Math.max(1, rows - 1) };
}

/** Notes whether the result is empty exactly where it cannot be computed. */
function withSpreadBlanks(rule: Formula, members: readonly SampleColumn[]): Formula {
  const [result] = members;
  if (rule.blanks || result.blanks < COMMON_PEOPLE) return rule;
  const arithmetic = arithmeticOf(rule, members);
  const x = new Float64Array(members.length);
  const breaches = result.codes.filter((code, row) => {
    load(rule, members, row, x);
    return (code === BLANK) === Number.isFinite(arithmetic.evaluate(x));
  }).length;
  return breaches <= toleratedBreaches(result.codes.length) && breaches * MIN_CHANCE_RATIO <= result.blanks
    ? { ...rule, blanks: 'spread' }
    : rule;
}

function arithmeticOf(rule: Formula, members: readonly SampleColumn[]): Arithmetic {
  return new Arithmetic(
    rule,
    members.map(({ field }) => field),
  );
}

function load(rule: Formula, members: readonly SampleColumn[], row: number, x: Float64Array): void {
  for (let i = 0; i < x.length; i++) {
    x[i] = i > 0 && rule.blanks === 'zero' && members[i].codes[row] === BLANK ? 0 : members[i].numbers[row];
  }
}

export function isMostlyZero({ sorted }: SampleColumn): boolean {
  return countAtMost(sorted, 0) - countBelow(sorted, 0) > sorted.length / 2;
}
