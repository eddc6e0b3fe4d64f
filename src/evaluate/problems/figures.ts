import { isAboutPeople } from '../aspects.js';
import { METRICS, type MetricKey } from '../catalogue.js';
import { difference } from '../intervals.js';
import type { Estimate, Metric } from '../metric.js';
import { worstOf } from '../related/pooled.js';
import type { Measurements, Problem, TextResult } from '../result.js';
import { RUN } from '../text/copied-runs.js';
import { percent, quoted, REMEDIES, unitOf } from './wording.js';

/** Shortfalls beyond these are fair and poor. */
export type Limits = readonly [fair: number, poor: number];

/** A figure is graded by its shortfall: how much worse it is than for real rows, in its own unit. */
interface Check {
  readonly key: MetricKey;
  readonly limits: Limits;
  /** Stands in for the figure itself. */
  readonly metric?: (measurements: Measurements) => Metric;
  /** Stands in for the reference where theory gives it exactly. */
  readonly ideal?: number | ((measurements: Measurements) => number | undefined);
  /** Any faithful table fails it if the held-out rows come from another population, so it then proves no leak. */
  readonly needsAlikeHoldout?: true;
  readonly remedy: string;
  columns?(value: number, measurements: Measurements): readonly string[];
  /** `names` are the columns, in words. */
  summary(value: number, names: string, unit: 'rows' | 'subjects'): string;
}

export const DCR_LIMITS: Limits = [0.05, 0.15];

const CHECKS: readonly Check[] = [
  {
    key: 'detectionAuc',
    limits: [0.08, 0.2],
    // Told from the training rows themselves, honest rows score 0.5 however the holdout differs.
    ideal: ({ detection }) => (detection?.against === 'real' ? 0.5 : undefined),
    remedy: REMEDIES.refit,
    columns: (_, { detection }) => (detection?.giveaways ?? []).slice(0, 3).map(({ name }) => name),
    summary: (auc, names, unit) =>
      `A classifier tells synthetic ${unit} from real ones (AUC ${auc.toFixed(2)})${names && `, mostly by ${names}`}.`,
  },
  {
    key: 'shapeError',
    limits: [2, 6],
    remedy: REMEDIES.refit,
    summary: (error) => `Columns are off by ${error.toFixed(1)}% on average.`,
  },
  {
    key: 'trendError',
    limits: [3, 8],
    remedy: REMEDIES.refit,
    summary: (error) => `Links between columns are off by ${error.toFixed(1)}% on average.`,
  },
  {
    key: 'parentTrendError',
    limits: [3, 8],
    remedy: REMEDIES.related,
    summary: (error) => `Links between rows and their parents are off by ${error.toFixed(1)}% on average.`,
  },
  {
    key: 'lagTrendError',
    limits: [3, 8],
    remedy: REMEDIES.related,
    summary: (error) => `Links between one row and the next are off by ${error.toFixed(1)}% on average.`,
  },
  {
    key: 'alphaPrecision',
    limits: [0.08, 0.25],
    remedy: REMEDIES.refit,
    summary: (score, _, unit) => `Typical and unusual ${unit} are out of proportion (α-Precision ${score.toFixed(2)}).`,
  },
  {
    key: 'betaRecall',
    limits: [0.08, 0.2],
    remedy: REMEDIES.refit,
    summary: (score, _, unit) =>
      `Some kinds of real ${unit} have no synthetic counterpart (β-Recall ${score.toFixed(2)}).`,
  },
  {
    key: 'copiedShare',
    limits: [0.04, 0.15],
    ideal: 0,
    needsAlikeHoldout: true,
    remedy: REMEDIES.copies,
    summary: (share, _, unit) => `About ${percent(share)} of the ${unit} are copies or near-copies of real ${unit}.`,
  },
  {
    key: 'exactCopies',
    limits: [0.001, 0.05],
    needsAlikeHoldout: true,
    remedy: REMEDIES.copies,
    summary: (share, _, unit) =>
      `${percent(share)} of the ${unit} equal a real ${unit.slice(0, -1)}, more than chance explains.`,
  },
  {
    key: 'copiedIdentifiers',
    limits: [0.001, 0.001],
    metric: worstIdentifier,
    // Where held-out rows carry real values too, the column is no identifier.
    ideal: (measurements) => (worstIdentifier(measurements).reference ? undefined : 0),
    remedy: REMEDIES.identifiers,
    columns: (share, measurements) =>
      identifiersOf(measurements)
        .filter(({ copied }) => (copied.value ?? 0) >= share / 2)
        .map(({ name }) => name),
    summary: (share, names) => `${percent(share)} of the rows carry a real value of ${names}.`,
  },
  {
    key: 'membershipAuc',
    limits: [0.03, 0.1],
    ideal: 0.5,
    needsAlikeHoldout: true,
    remedy: REMEDIES.attack,
    summary: (auc) =>
      `An attack can tell who was in the training data better than by guessing (AUC ${auc.toFixed(2)}).`,
  },
  {
    key: 'dcrShare',
    limits: DCR_LIMITS,
    ideal: 0.5,
    needsAlikeHoldout: true,
    remedy: REMEDIES.attack,
    summary: (share, _, unit) =>
      `${unit === 'rows' ? 'Rows' : 'Subjects'} lie closer to the training ${unit} than to held-out ones (${share.toFixed(2)}, where 0.5 is ideal).`,
  },
  {
    key: 'rareValues',
    limits: [3, 20],
    ideal: 0,
    needsAlikeHoldout: true,
    remedy: REMEDIES.attack,
    summary: (points) => `Values that one person holds reappear ${points.toFixed(0)} points more often than by chance.`,
  },
  {
    key: 'attributeInference',
    limits: [0.03, 0.12],
    ideal: 0,
    needsAlikeHoldout: true,
    remedy: REMEDIES.attack,
    columns: (_, { inference }) => (inference?.secrets ?? []).slice(0, 2).map(({ name }) => name),
    summary: (_, names) =>
      `Hidden cells${names && ` such as ${names}`} are easier to guess for people in the training data than for others.`,
  },
];

/** A dozen figures are graded, so their 95% intervals are widened to about 99.7%, and for a leak to 99.99%. */
const WIDENING = { usual: 1.5, leak: 2 };

/** The figures of whole rows and of the attacks that fall short of real rows beyond chance. */
export function figureProblems(measurements: Measurements): Problem[] {
  return CHECKS.flatMap((check): Problem[] => {
    const { estimate, describe } = applyCheck(check, measurements);
    const grade = gradeShortfall(estimate, check.limits, isAboutPeople(METRICS[check.key].aspect));
    if (!grade) return [];
    const { aspect, columns, summary } = describe();
    const problem = { aspect, grade, columns, summary, remedy: check.remedy };
    return [check.needsAlikeHoldout && isHoldoutShifted(measurements.metrics) ? doubtful(problem) : problem];
  });
}

/**
 * The figures about people that point to a leak at the 95% level, for a shortfall that is surely more than slight or
 * probably large. Where one is too vague to establish a problem, it still rules out saying that nothing was found.
 */
export function leakSigns(measurements: Measurements): Pick<Problem, 'aspect' | 'summary'>[] {
  return CHECKS.filter(({ key }) => isAboutPeople(METRICS[key].aspect)).flatMap((check) => {
    const { estimate, describe } = applyCheck(check, measurements);
    const [fair, poor] = check.limits;
    return estimate && estimate.interval[0] > (estimate.value > poor ? 0 : fair) ? [describe()] : [];
  });
}

function applyCheck({ key, ideal, ...check }: Check, measurements: Measurements) {
  const { aspect, better } = METRICS[key];
  const metric = check.metric?.(measurements) ?? measurements.metrics[key];
  return {
    estimate: shortfall(metric, better === 'higher', typeof ideal === 'function' ? ideal(measurements) : ideal),
    describe() {
      const value = metric.value ?? Number.NaN;
      const columns = check.columns?.(value, measurements) ?? [];
      return { aspect, columns, summary: check.summary(value, quoted(columns), unitOf(measurements)) };
    },
  };
}

/** What is left of a sign of a leak that rests on a holdout from another population. */
export function doubtful(problem: Problem): Problem {
  const doubt = 'But the held-out rows differ from the real ones, which has the same effect.';
  return { ...problem, grade: 'fair', summary: `${problem.summary} ${doubt}`, remedy: REMEDIES.holdout };
}

/**
 * Short texts, and those of a form, are often written twice without any copying, and more often by a bland generator.
 * There the searches of `texts`, which allow for that, judge the column.
 */
function identifiersOf({ replacedColumns, texts = [] }: Measurements) {
  const mayCoincide = ({ searches }: TextResult) => {
    const [runs, whole] = [RUN, 'all'].map((words) => searches.find((search) => search.words === words)?.matched);
    return (whole?.reference ?? 0) > 0 || 2 * (runs?.value ?? 0) < (whole?.value ?? 0);
  };
  return replacedColumns.filter(({ name }) => !texts.some((text) => text.name === name && mayCoincide(text)));
}

function worstIdentifier(measurements: Measurements): Metric {
  const columns = identifiersOf(measurements);
  if (columns.length === measurements.replacedColumns.length) return measurements.metrics.copiedIdentifiers;
  return worstOf(
    columns.map(({ copied }) => copied),
    '',
    0,
  );
}

/** Real rows that a classifier tells from the held-out ones this well are not a fair control. */
const SHIFTED_AUC = 0.6;

export function isHoldoutShifted({ detectionAuc }: { readonly detectionAuc: Metric }): boolean {
  return (detectionAuc.referenceInterval?.[0] ?? 0) > SHIFTED_AUC;
}

/** How much worse a figure is than `ideal`, or else than its reference. Nothing if too few rows gave it no interval. */
export function shortfall(metric: Metric, higherIsBetter: boolean, ideal?: number): Required<Estimate> | undefined {
  if (metric.value === null || !metric.interval) return undefined;
  const own = { value: metric.value, interval: metric.interval };
  const baseline =
    ideal === undefined ? { value: metric.reference ?? 0, interval: metric.referenceInterval } : { value: ideal };
  return higherIsBetter ? difference(baseline, own) : difference(own, baseline);
}

/** A shortfall counts only if it is established. It is poor only if it is surely more than slight. */
export function gradeShortfall(
  estimate: Required<Estimate> | undefined,
  [fair, poor]: Limits,
  isLeak = false,
): Problem['grade'] | undefined {
  if (!estimate) return undefined;
  const { value, interval } = estimate;
  const least = (widening: number) => value - widening * (value - interval[0]);
  if (value > poor && least(isLeak ? WIDENING.leak : WIDENING.usual) > fair) return 'poor';
  return value > fair && least(WIDENING.usual) > 0 ? 'fair' : undefined;
}
