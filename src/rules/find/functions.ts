import { quantile, sortedNumbers } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { curveOf, FUNCTIONS, type FunctionRule } from '../kinds/function.js';
import type { AdoptedRules } from './adopted.js';
import { type Evidence, hasTooManyBreaches, isSignificant } from './evidence.js';
import { centre, type Point, robustSlope, shortForms } from './formula-fit.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

type Shape = Pick<FunctionRule, 'apply' | 'parameter' | 'shift'>;

/** A column with fewer values is left to look-ups and bands. */
const LEAST_VALUES = 8;
/** Rows, spread over the input's values, on which a function is screened and fitted. */
const POINTS = 60;
/** Along the input, the result may change direction once, and twice more for a typing error. */
const MOST_TURNS = 3;
const SCREENED_ROWS = 400;
/** How far, as a share of the result's spread, the points may lie from a line before constants are tried. */
const LINE_SLACK = 0.02;
/** Points this close to a line, beyond their rounding, are straight. */
const STRAIGHT_SHARE = 1e-4;
/** Rounding down merges inputs, by more than typing errors add to them. */
const LEAST_MERGING = 1.1;
const POWERS = [2, 3, 4, 0.5, 1 / 3, -1, -2];

/** Adopts columns that are a logarithm, a power, an absolute value, a cap or a rounding down of another. */
export function findFunctions(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const columns = sample.columns.filter(
    ({ field, values }) => field.isNumber && !field.clock && values.length >= LEAST_VALUES,
  );
  const pairs = columns.flatMap((input) => {
    const rows = spreadRows(input);
    return columns
      .filter((result) => result !== input && isSmooth(result, rows))
      .map((result) => ({ input, result, rows }));
  });
  const found = pairs.flatMap(({ input, result, rows }) => {
    if (adopted.areTied(input.name, result.name)) return [];
    const points = rows
      .map((row): Point => [input.numbers[row], result.numbers[row]])
      .filter(([, y]) => !Number.isNaN(y));
    return fitFunction(sample, input, result, points) ?? [];
  });
  // Of a function and its inverse, the one with the finer result is the stricter rule.
  const coarseness = ({ column }: FunctionRule) => {
    const { field, sorted } = sample.column(column);
    return field.step(quantile(sorted, 0.5)) / (sorted[sorted.length - 1] - sorted[0]);
  };
  found.sort((a, b) => Number(a.rounded ?? 0) - Number(b.rounded ?? 0) || coarseness(a) - coarseness(b));
  for (const rule of found) {
    if (!adopted.decided.has(rule.column) && !adopted.areTied(rule.column, rule.from)) adopted.add(rule);
  }
}

/** One row each for values from all over the column, in ascending order. */
function spreadRows({ order, sorted }: SampleColumn): number[] {
  const firsts = order.filter((_, rank) => rank === 0 || sorted[rank] !== sorted[rank - 1]);
  const count = Math.min(POINTS, firsts.length);
  return Array.from({ length: count }, (_, i) => firsts[Math.floor(((i + 0.5) * firsts.length) / count)]);
}

function isSmooth({ numbers }: SampleColumn, rows: readonly number[]): boolean {
  let [turns, changes, direction, previous] = [0, 0, 0, Number.NaN];
  for (const row of rows) {
    if (Number.isNaN(numbers[row])) continue;
    const side = Math.sign(numbers[row] - previous) || 0;
    previous = numbers[row];
    if (side === 0) continue;
    if (side === -direction && ++turns > MOST_TURNS) return false;
    direction = side;
    changes++;
  }
  return changes >= Math.max(LEAST_VALUES - 2, 4 * turns);
}

function fitFunction(sample: RuleSearchSample, input: SampleColumn, result: SampleColumn, points: readonly Point[]) {
  const base = { kind: 'function', column: result.name, from: input.name } as const;
  const [low, high] = [0.1, 0.9].map((level) => quantile(result.sorted, level));
  const slack = 1.5 * result.field.step(high) + LINE_SLACK * (high - low);
  // Any curve can be stretched until it fits a straight line, and those are left to sums. Steps may still be found.
  const slope = robustSlope(points, true);
  const rounding = result.field.step(high) + Math.abs(slope) * input.field.step(points[points.length - 1][0]);
  const isStraight = spreadAround(points, slope, 0.03) <= 1.5 * rounding + STRAIGHT_SHARE * (high - low);
  // Steps with one input each are a line: a salary in thousands is no rounding down of its twelfth.
  const hasSteps = input.values.length > LEAST_MERGING * result.values.length;
  const drafts = shapesFor(points, input)
    .filter(({ apply }) => !isStraight || (apply === 'floor' && hasSteps))
    .flatMap((shape) => withLines({ ...base, ...shape }, points, slack));
  drafts.sort((a, b) => complexity(a) - complexity(b));
  for (const rounded of [false, true]) {
    const fits = drafts.flatMap((draft) => {
      const rule = rounded ? { ...draft, rounded } : draft;
      // Rounding down makes steps, and any slack would let them pass for a line.
      const screen = !(rounded && draft.apply === 'floor') && check(rule, input, result, SCREENED_ROWS);
      return screen ? { rule, breaches: screen.breaches } : [];
    });
    const fewest = Math.min(...fits.map(({ breaches }) => breaches));
    for (const { rule } of fits.filter(({ breaches }) => breaches <= fewest + 1).slice(0, 4)) {
      const evidence = check(rule, input, result, sample.rows);
      if (evidence && isSignificant(sample, [input, result], evidence, drafts.length)) return rule;
    }
  }
  return undefined;
}

/** The functions to try, with the shifts and parameters that the points suggest. */
function shapesFor(points: readonly Point[], { sorted }: SampleColumn): Shape[] {
  const shifted = (shape: Shape, shifts: readonly number[]) =>
    [...new Set(shifts)].filter(Number.isFinite).map((shift) => (shift === 0 ? shape : { ...shape, shift }));
  const slopeOf = (change: (point: Point) => Point) =>
    robustSlope(
      points.map(change).filter(([x, y]) => Number.isFinite(x + y)),
      true,
    );
  const forms = (value: number) => (Number.isFinite(value) ? shortForms(value).filter((form) => form !== 0) : []);

  // The slope of a parabola is a line that crosses zero at its vertex.
  const slopes = points
    .slice(1)
    .map(([x, y], i): Point => [(x + points[i][0]) / 2, (y - points[i][1]) / (x - points[i][0])]);
  const bend = robustSlope(slopes, true);
  const vertex = centre(slopes.map(([x, slope]) => x - slope / bend));
  // A corner is where the lines through the first and the last points meet.
  const [[x0, y0], [x1, y1]] = [points[0], points[points.length - 1]];
  const chord = (from: number, to: number) => (points[to][1] - points[from][1]) / (points[to][0] - points[from][0]);
  const [first, last] = [chord(0, 2), chord(points.length - 3, points.length - 1)];
  const corner = (y1 - y0 + first * x0 - last * x1) / (first - last);
  const isBend = (shift: number) =>
    sorted[COMMON_PEOPLE] < -shift && -shift < sorted[sorted.length - 1 - COMMON_PEOPLE];
  const rate = slopeOf(([x, y]) => [x, Math.log(y)]);
  const power = slopeOf(([x, y]) => [Math.log(x), Math.log(y)]);
  const jump = Math.min(...points.slice(1).map(([, y], i) => Math.abs(y - points[i][1]) || Infinity));
  const width = jump / Math.abs(slopeOf((point) => point));
  return [
    ...(['log', 'log10', 'log2'] as const).flatMap((apply) => shifted({ apply }, [0, 1])),
    { apply: 'exp' },
    ...forms(rate)
      .slice(0, 5)
      .map((parameter): Shape => ({ apply: 'exp', parameter })),
    ...[...new Set([...POWERS, ...forms(power).slice(0, 4)])]
      .filter((one) => one !== 1)
      .map((parameter): Shape => ({ apply: 'power', parameter })),
    ...shifted(
      { apply: 'power', parameter: 2 },
      forms(-vertex).filter((shift) => Math.abs(shift + (x0 + x1) / 2) < 3 * (x1 - x0)),
    ),
    ...(['abs', 'positivePart', 'negativePart'] as const).flatMap((apply) =>
      shifted({ apply }, [0, ...forms(-corner).slice(0, 4)].filter(isBend)),
    ),
    ...[...new Set([1, jump, ...forms(width).slice(0, 2)])]
      .filter(Number.isFinite)
      .map((parameter): Shape => ({ apply: 'floor', parameter: Number(parameter.toPrecision(6)) })),
  ];
}

/** The draft with each scale and constant that may fit, if the points lie within `slack` of a line. */
function withLines(draft: FunctionRule, points: readonly Point[], slack: number): FunctionRule[] {
  const [forward] = FUNCTIONS[draft.apply];
  const line = points
    .map(([x, y]): Point => [forward(x + (draft.shift ?? 0), draft.parameter ?? 1), y])
    .filter(([x]) => Number.isFinite(x));
  const slope = line.length >= 0.8 * points.length ? robustSlope(line, true) : Number.NaN;
  if (!Number.isFinite(slope) || slope === 0) return [];
  if (spreadAround(line, slope, 0.15) > slack) return [];
  return shortForms(slope).flatMap((scale) => {
    const scaled = scale === 1 ? draft : { ...draft, scale };
    const constants = shortForms(centre(line.map(([x, y]) => y - scale * x))).filter(
      (constant) => constant !== 0 && Number.isFinite(constant),
    );
    return [scaled, ...constants.map((constant) => ({ ...scaled, constant }))];
  });
}

/** How far apart the points lie around a line, leaving out a share at each side. */
function spreadAround(points: readonly Point[], slope: number, trimmed: number): number {
  const residuals = sortedNumbers(points.map(([x, y]) => y - slope * x));
  return quantile(residuals, 1 - trimmed) - quantile(residuals, trimmed);
}

/** How many characters a rule's constants take. */
function complexity({ parameter, shift, scale, constant }: FunctionRule): number {
  return [parameter === 1 / 3 ? 3 : parameter, shift, scale, constant].join('').length;
}

/** Chance is measured by giving each row the result of the one before. */
function check(rule: FunctionRule, input: SampleColumn, result: SampleColumn, most: number): Evidence | undefined {
  const { evaluate, matches } = curveOf(rule, result.field, input.field);
  let [rows, breaches, byChance, previous] = [0, 0, 0, Number.NaN];
  for (let row = 0; row < input.numbers.length && rows < most; row++) {
    const [x, y] = [input.numbers[row], result.numbers[row]];
    if (!Number.isFinite(evaluate(x) + y)) continue;
    if (!matches(x, y) && hasTooManyBreaches(rows, ++breaches)) return undefined;
    if (!matches(x, previous)) byChance++;
    previous = y;
    rows++;
  }
  return { rows, breaches, chance: byChance / Math.max(1, rows) };
}
