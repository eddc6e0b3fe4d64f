import { ASPECTS, type Aspect, METRICS, type MetricKey } from './catalogue.js';
import { difference } from './intervals.js';
import type { Metric } from './metric.js';
import type { Evaluation, Grade, Verdict } from './result.js';

type Measurements = Omit<Evaluation, 'verdict'>;

/** A figure is graded by its shortfall: how much worse it is than for real rows, in its own unit. */
interface Check {
  readonly key: MetricKey;
  /** Shortfalls beyond these are fair and poor. */
  readonly limits: readonly [fair: number, poor: number];
  /** Stands in for the reference where theory gives it exactly. */
  readonly ideal?: number;
  fault(value: number, measurements: Measurements): string;
}

const CHECKS: readonly Check[] = [
  {
    key: 'detectionAuc',
    limits: [0.1, 0.3],
    fault: (auc, { detection }) =>
      `A classifier tells synthetic rows from real ones (AUC ${auc.toFixed(2)})${naming(', mostly by', detection?.giveaways ?? [])}.`,
  },
  {
    key: 'shapeError',
    limits: [2, 6],
    fault: (error, { columns }) =>
      `Columns differ from the real ones by ${error.toFixed(1)}% on average${naming(
        ', most of all',
        columns.toSorted((a, b) => excess(b.shapeError) - excess(a.shapeError)),
      )}.`,
  },
  {
    key: 'trendError',
    limits: [3, 8],
    fault: (error) => `Links between columns are off by ${error.toFixed(1)}% on average.`,
  },
  {
    key: 'alphaPrecision',
    limits: [0.08, 0.25],
    fault: (score) => `Typical and unusual rows are out of proportion (α-Precision ${score.toFixed(2)}).`,
  },
  {
    key: 'betaRecall',
    limits: [0.08, 0.2],
    fault: (score) => `Some kinds of real rows have no synthetic counterpart (β-Recall ${score.toFixed(2)}).`,
  },
  {
    key: 'copiedShare',
    limits: [0.04, 0.15],
    ideal: 0,
    fault: (share) => `About ${percent(share)} of the rows are copies or near-copies of real rows.`,
  },
  {
    key: 'mleGap',
    limits: [3, 10],
    fault: (gap, { utility }) =>
      `A model of "${utility?.target}" does ${gap.toFixed(1)}% worse when it learns from the synthetic rows.`,
  },
  {
    key: 'exactCopies',
    limits: [0.001, 0.05],
    fault: (share) => `${percent(share)} of the rows equal a real row, more than chance explains.`,
  },
  {
    key: 'copiedIdentifiers',
    limits: [0.001, 0.05],
    ideal: 0,
    fault: (share, { replacedColumns }) =>
      `${percent(share)} of the rows carry a real value${naming(
        ' of',
        replacedColumns.filter(({ copied }) => copied.value === share),
      )}.`,
  },
  {
    key: 'membershipAuc',
    limits: [0.03, 0.1],
    ideal: 0.5,
    fault: (auc) => `The table gives away who was in the training data (attack AUC ${auc.toFixed(2)}).`,
  },
  {
    key: 'dcrShare',
    limits: [0.05, 0.15],
    ideal: 0.5,
    fault: (share) =>
      `Rows lie closer to the training rows than to held-out ones (${share.toFixed(2)}, where 0.5 is ideal).`,
  },
  {
    key: 'rareValues',
    limits: [3, 20],
    ideal: 0,
    fault: (points) => `Values that one person holds reappear ${points.toFixed(0)} points more often than by chance.`,
  },
  {
    key: 'attributeInference',
    limits: [0.03, 0.12],
    ideal: 0,
    fault: () => 'Hidden cells are easier to guess for people in the training data than for others.',
  },
];

const GOOD: Readonly<Record<Aspect, string>> = {
  fidelity: 'The synthetic rows resemble the real ones about as closely as other real rows do.',
  diversity: 'The synthetic rows cover the real ones about as well as other real rows do.',
  authenticity: 'The rows are new: they lie about as far from the real rows as other real rows do.',
  utility: 'A model learns about as much from the synthetic rows as from real ones.',
  privacy: 'None of the attacks tried found a leak. That does not make the table anonymous.',
};

// Worst first. Where the data cannot rule out "poor", a milder fault must not pass for the whole truth.
const SEVERITY: readonly Grade[] = ['poor', 'inconclusive', 'fair', 'good', 'unmeasured'];

export function judge(measurements: Measurements): Evaluation['verdict'] {
  const aspects = Object.fromEntries(ASPECTS.map((aspect) => [aspect, judgeAspect(aspect, measurements)])) as Record<
    Aspect,
    Verdict
  >;
  const graded = (grade: Grade) => list(ASPECTS.filter((aspect) => aspects[aspect].grade === grade));
  const grade = worstOf(Object.values(aspects));
  const sentences = [
    graded('poor') && `Do not rely on or release this table as it is: it is poor in ${graded('poor')}.`,
    graded('fair') && `It falls somewhat short of real rows in ${graded('fair')}.`,
    graded('inconclusive') && `There are too few rows to judge its ${graded('inconclusive')}.`,
    grade === 'good' && `The table does about as well as real rows in ${graded('good')}.`,
    graded('unmeasured') && `Not measured: ${graded('unmeasured')}.`,
  ].filter(Boolean);
  return { grade, summary: sentences.join(' ').replace(/^It falls/, 'The table falls'), aspects };
}

function judgeAspect(aspect: Aspect, measurements: Measurements): Verdict {
  const { metrics } = measurements;
  const checks = CHECKS.filter(({ key }) => METRICS[key].aspect === aspect);
  const results = checks.map((check) => ({ check, grade: gradeOf(check, metrics[check.key]) }));
  const faults = (['poor', 'fair'] as const).flatMap((grade) =>
    results
      .filter((result) => result.grade === grade)
      .map(({ check }) => check.fault(metrics[check.key].value ?? 0, measurements)),
  );
  const grade = worstOf(results);
  if (grade === 'unmeasured') return { grade, summary: metrics[checks[0].key].reason ?? '' };
  if (faults.length > 0 && grade !== 'inconclusive') return { grade, summary: faults.slice(0, 2).join(' ') };
  // Finding no copies is too little to call privacy good.
  if (aspect === 'privacy' && metrics.membershipAuc.value === null && faults.length === 0) {
    return {
      grade: 'unmeasured',
      summary: `No excess of exact copies was found, but the membership attack was not run. ${metrics.membershipAuc.reason}`,
    };
  }
  if (grade === 'good') return { grade, summary: GOOD[aspect] };
  const unsure = results.filter((result) => result.grade === grade).map(({ check }) => `“${METRICS[check.key].title}”`);
  return {
    grade,
    summary: [...faults.slice(0, 1), `There are too few rows to rule out a poor result for ${list(unsure)}.`].join(' '),
  };
}

function gradeOf({ key, limits: [fair, poor], ideal }: Check, metric: Metric): Grade {
  if (metric.value === null) return 'unmeasured';
  const { better, unit } = METRICS[key];
  const real = { value: metric.value, interval: metric.interval };
  const baseline =
    ideal === undefined && metric.reference !== null
      ? { value: metric.reference, interval: metric.referenceInterval }
      : { value: ideal ?? (unit === 'auc' ? 0.5 : 0) };
  const { value, interval } = better === 'higher' ? difference(baseline, real) : difference(real, baseline);
  const [least, most] = interval;
  // Every graded figure is an estimate, and lacks an interval only where there were too few rows to find one.
  if (!metric.interval) return 'inconclusive';
  if (least > fair) return value > poor ? 'poor' : 'fair';
  if (most > poor) return 'inconclusive';
  return value > fair && least > 0 ? 'fair' : 'good';
}

function worstOf(results: readonly { grade: Grade }[]): Grade {
  return SEVERITY.find((grade) => results.some((result) => result.grade === grade)) ?? 'unmeasured';
}

function excess({ value, reference }: Metric): number {
  return (value ?? 0) - (reference ?? 0);
}

function naming(lead: string, columns: readonly { name: string }[]): string {
  return columns.length > 0 ? `${lead} ${list(columns.slice(0, 2).map(({ name }) => `"${name}"`))}` : '';
}

function percent(share: number): string {
  return `${(100 * share).toFixed(share < 0.095 ? 1 : 0)}%`;
}

function list(items: readonly string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}
