import { InputError } from '../base/errors.js';
import { checkedLater, checkOptions } from '../base/options.js';
import { mean, variance } from '../math/arrays.js';
import { normalQuantile } from '../math/normal.js';
import { tQuantile } from '../math/student-t.js';

/** One analysis of one table. */
export interface Estimate {
  readonly estimate: number;
  /** The squared standard error. */
  readonly variance: number;
}

export interface CombinedEstimate extends Estimate {
  readonly standardError: number;
  /** Infinite where the rule uses the normal distribution. */
  readonly degreesOfFreedom: number;
  readonly interval: readonly [low: number, high: number];
}

export interface CombineOptions {
  /** How the tables were made. The rules are not interchangeable, so there is no default. */
  readonly rule: CombiningRule;
  /** The interval's coverage. Defaults to 0.95. */
  readonly level?: number;
  /** The rows of each synthetic table, divided by the rows of the real one. Defaults to 1. */
  readonly sizeRatio?: number;
}

interface Spread {
  /** The number of tables. */
  readonly m: number;
  /** ū: the mean of the variances. */
  readonly within: number;
  /** b: the variance of the estimates. */
  readonly between: number;
  readonly sizeRatio: number;
}

interface Rule {
  readonly minTables: number;
  total(spread: Spread): readonly [variance: number, degreesOfFreedom: number];
}

const NORMAL = Number.POSITIVE_INFINITY;

const RULES = {
  /** Missing cells filled in several times (Rubin 1987). */
  imputed: { minTables: 2, total: ({ m, within, between }) => withStudent(m, within, (1 + 1 / m) * between) },
  /** Whole tables sampled from one fitted model (Raab et al. 2016). */
  synthetic: { minTables: 1, total: ({ m, within, sizeRatio }) => [within * (sizeRatio + 1 / m), NORMAL] },
  /** Whole tables, each from a model fitted on its own bootstrap sample (Raab et al. 2016). */
  'synthetic-proper': {
    minTables: 1,
    total: ({ m, within, sizeRatio }) => [within * (sizeRatio + (1 + sizeRatio) / m), NORMAL],
  },
  /** The same tables, with the variance taken from the spread between them (Raghunathan et al. 2003). */
  'synthetic-between': {
    minTables: 2,
    total({ m, within, between, sizeRatio }) {
      const [total, freedom] = withStudent(m, -within, (1 + 1 / m) * between);
      return total > 0 ? [total, freedom] : [within * sizeRatio, NORMAL];
    },
  },
  /** Real rows with some columns replaced (Reiter 2003). */
  'partly-synthetic': { minTables: 2, total: ({ m, within, between }) => withStudent(m, within, between / m) },
} satisfies Record<string, Rule>;

export type CombiningRule = keyof typeof RULES;

/** Pools the same analysis of several imputed or synthetic tables into one estimate and interval. */
export function combine(estimates: readonly Estimate[], options: CombineOptions): CombinedEstimate {
  checkOptions(options, { rule: checkedLater, level: checkedLater, sizeRatio: checkedLater });
  const { rule, level = 0.95, sizeRatio = 1 } = options;
  check(estimates, rule, level, sizeRatio);
  const values = estimates.map(({ estimate }) => estimate);
  const within = mean(estimates.map((one) => one.variance));
  const spread = { m: estimates.length, within, between: variance(values), sizeRatio };
  const [total, degreesOfFreedom] = RULES[rule].total(spread);
  const upper = (1 + level) / 2;
  const criticalValue = degreesOfFreedom === NORMAL ? normalQuantile(upper) : tQuantile(upper, degreesOfFreedom);
  const estimate = mean(values);
  const standardError = Math.sqrt(total);
  const interval = [estimate - criticalValue * standardError, estimate + criticalValue * standardError] as const;
  return { estimate, variance: total, standardError, degreesOfFreedom, interval };
}

/** The sum of a part taken as known and a part estimated from m tables, with Satterthwaite's degrees of freedom. */
function withStudent(m: number, known: number, estimated: number): readonly [number, number] {
  return [known + estimated, estimated === 0 ? NORMAL : (m - 1) * (1 + known / estimated) ** 2];
}

function check(estimates: readonly Estimate[], rule: CombiningRule, level: number, sizeRatio: number): void {
  if (!Object.hasOwn(RULES, rule)) {
    throw new InputError(
      'option',
      `There is no combining rule "${rule}". The rules are: ${Object.keys(RULES).join(', ')}.`,
    );
  }
  const { minTables } = RULES[rule];
  if (estimates.length < minTables) {
    throw new InputError(
      'option',
      `The rule "${rule}" needs ${minTables} or more estimates, but got ${estimates.length}.`,
    );
  }
  const bad = estimates.findIndex((one) => ![one.estimate, one.variance].every(Number.isFinite) || one.variance < 0);
  if (bad >= 0)
    throw new InputError('option', `Estimate ${bad + 1} needs a finite value and a finite variance of 0 or more.`);
  if (!(level > 0 && level < 1))
    throw new InputError('option', `The level must lie between 0 and 1, such as 0.95, not ${level}.`);
  if (!(sizeRatio > 0 && Number.isFinite(sizeRatio))) {
    throw new InputError('option', `The size ratio must be a positive number, not ${sizeRatio}.`);
  }
}
