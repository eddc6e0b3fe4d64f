import { argmax } from '../../math/arrays.js';
import type { RuleOf } from '../../schema/rule.js';
import { stepTest } from '../kinds/step.js';
import type { AdoptedRules } from './adopted.js';
import { MARGIN_NATS, toleratedBreaches } from './evidence.js';
import type { RuleSearchSample, SampleColumn } from './search-sample.js';

type Step = RuleOf<'step'>;

/** Generators draw a column with fewer values, all of them common, exactly. */
const LEAST_VALUES = 20;
/** Neighbouring values are taken in runs of this many, so that a typing error spoils only one run's divisor. */
const RUN = 8;
const MOST_RUNS = 100;
/** Steps that no decimal spells: thirds, days in weeks, months in years, minutes in hours and the like. */
const DIVISORS = [3, 6, 7, 12, 24, 52, 60, 365, 365.25];
const MOST_ENDINGS = 4;
const MOST_EXCEPTIONS = 3;

/** Adopts numbers that keep to a step, such as salaries in 500s and prices that end in .99. */
export function findSteps(sample: RuleSearchSample, adopted: AdoptedRules): void {
  const declared = new Set(adopted.rules.flatMap((rule) => (rule.kind === 'step' ? [rule.column] : [])));
  for (const column of sample.columns) {
    const { field, name, values, isCommon } = column;
    if (!field.isNumber || field.clock || declared.has(name) || adopted.decided.has(name)) continue;
    if (values.length < LEAST_VALUES && isCommon.every(Boolean)) continue;
    const distinct = column.sorted.filter((value, i, sorted) => i === 0 || value !== sorted[i - 1]);
    const fits = draftsOf(column, distinct).flatMap((draft) => fitted(draft, column, distinct, sample) ?? []);
    const [best] = fits.sort((a, b) => spacingOf(b) - spacingOf(a));
    if (best) adopted.add(best);
  }
}

/** The mean distance between the points of a grid. The power breaks ties in favour of fewer endings. */
function spacingOf({ step, endings = [0] }: Step): number {
  return step / endings.length ** 1.001;
}

function draftsOf({ name, field }: SampleColumn, distinct: Float64Array): Step[] {
  const rule = { kind: 'step', column: name } as const;
  const drafts: Step[] = DIVISORS.map((divisor) => ({ ...rule, step: 1 / divisor }));
  const scale = 10 ** Math.min(Math.max(field.precision.decimals ?? 6, 0), 6);
  const units = distinct.map((value) => Math.round(value * scale));
  if (!units.every(Number.isSafeInteger)) return drafts;

  const stride = Math.max(RUN, Math.floor(units.length / MOST_RUNS));
  const divisors: number[] = [];
  for (let first = 0; first === 0 || first + RUN <= units.length; first += stride) {
    divisors.push(units.subarray(first, first + RUN).reduce((divisor, unit) => gcd(divisor, unit - units[first]), 0));
  }
  const withEndings = (step: number, most: number): Step => {
    const remainders = byFrequency(Array.from(units, (unit) => ((unit % step) + step) % step));
    const endings = remainders.slice(0, most).filter(([, count], i) => i === 0 || count > MOST_EXCEPTIONS + 1);
    const listed = endings.map(([remainder]) => remainder / scale).sort((a, b) => a - b);
    return { ...rule, step: step / scale, ...(listed.some((ending) => ending > 0) && { endings: listed }) };
  };
  const steps = [
    ...byFrequency(divisors)
      .slice(0, 2)
      .map(([divisor]) => divisor),
    divisors.reduce(gcd, 0),
  ];
  return [
    ...[...new Set(steps)].filter((step) => step > 1).map((step) => withEndings(step, 1)),
    withEndings(100, MOST_ENDINGS),
    ...drafts,
  ];
}

/** The draft with the common values that are exempt from it, if the other values keep to it beyond chance. */
function fitted(draft: Step, column: SampleColumn, distinct: Float64Array, sample: RuleSearchSample): Step | undefined {
  const { field, values, counts, isCommon, present } = column;
  const isOnStep = stepTest(draft, field);
  // A heap such as 0 is on every step.
  const tolerated = toleratedBreaches(present - counts[argmax(counts)]);
  const except: number[] = [];
  let [breaches, strays] = [0, 0];
  for (const [code, value] of values.entries()) {
    if (typeof value !== 'number' || isOnStep(value)) continue;
    strays++;
    if (isCommon[code]) except.push(value);
    else breaches += counts[code];
    if (except.length > MOST_EXCEPTIONS || breaches > tolerated) return undefined;
  }
  // Each different value is one piece of evidence, but for those that fix the step and its endings.
  const chance = field.step(distinct[distinct.length >> 1]) / spacingOf(draft);
  const evidence = (distinct.length - 4 * strays - 1 - 2 * (draft.endings?.length ?? 0)) * -Math.log(chance);
  const isSpread = distinct[distinct.length - 1] - distinct[0] >= 4 * draft.step;
  if (!isSpread || chance > 0.501 || !(evidence >= MARGIN_NATS + 2 * Math.log(sample.columns.length + 10)))
    return undefined;
  return except.length > 0 ? { ...draft, except: except.sort((a, b) => a - b) } : draft;
}

function gcd(a: number, b: number): number {
  return b === 0 ? a : gcd(b, a % b);
}

function byFrequency(values: readonly number[]): [value: number, count: number][] {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
}
