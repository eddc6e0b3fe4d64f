import type { Aspect, Measure } from './aspects.js';
import type { MetricKey } from './catalogue.js';
import type { Metric } from './metric.js';
import type { Copies } from './privacy/copies.js';
import type { CopySearch, Related } from './related/result.js';

import type { ColumnResult, Detection, Difference, RuleResult } from './result-parts.js';
import type { TextResult } from './text/result.js';

export type * from './related/result.js';
export type * from './result-parts.js';
export type * from './text/result.js';
export type { Copies };

/** What `evaluate` returns and `--json` prints. It holds no real row, rare category or extreme value. */
export interface Evaluation {
  /** For related tables these count subjects, and every column is named `TABLE.COLUMN`. */
  readonly rows: { readonly real: number; readonly synthetic: number; readonly holdout: number | null };
  readonly protocol: Protocol;
  readonly verdict: OverallVerdict;
  /** The differential privacy of the model that made the table, where `synth` knows of it. */
  readonly guarantee: Guarantee | null;
  readonly metrics: Readonly<Record<MetricKey, Metric>>;
  /** Only where `measures` left some out. Their metrics and details are `null` or empty. */
  readonly leftOut?: readonly Measure[];
  /** The learned columns, in the real table's order. */
  readonly columns: readonly ColumnResult[];
  /** Identifiers, names and free text, each checked for copied values. */
  readonly replacedColumns: readonly ReplacedColumnResult[];
  /** Only where the real table has free text. */
  readonly texts?: readonly TextResult[];
  /** Every pair of learned columns that has a score. */
  readonly pairs: readonly PairResult[];
  /** Groups of real rows that have all but vanished, beyond chance. Largest loss first. */
  readonly missingGroups: readonly MissingGroup[];
  /** One entry for each rule of the real table, most broken first. */
  readonly impossibleRows: readonly RuleResult[];
  /** Whether regressions find the same effects in both tables. `null` where `metrics.findingsKept` says why not. */
  readonly findings: Findings | null;
  /** `null` for vectors, images and series. */
  readonly copies: Copies | CopySearch | null;
  /** `null` where the tables are too small. */
  readonly curves: { readonly alphaPrecision: Curve; readonly betaRecall: Curve } | null;
  /** These two are `null` where their metrics are. */
  readonly detection: Detection | null;
  readonly inference: Inference | null;
  /** The models of `target`. `null` without one. */
  readonly utility: Utility | null;
  /** The columns behind `metrics.mleGap`: `target`, or else a few that can be predicted. */
  readonly predictions: readonly Prediction[];
  /** Only for related tables, and for one table with several rows for each person. */
  readonly related?: Related;
  /** What was sampled, left out or could not be worked out. */
  readonly notes: readonly string[];
  /** Only on request. */
  readonly rowScores?: RowScores;
}

/** All that was measured, before it is judged. */
export type Measurements = Omit<Evaluation, 'verdict'>;

export type Protocol = 'default' | 'paper';

/**
 * `inconclusive`: measured, but too few rows to tell. `unmeasured`: a holdout is lacking, nothing can be predicted, or
 * a measure was left out.
 */
export type Grade = 'good' | 'fair' | 'poor' | 'inconclusive' | 'unmeasured';

export interface Verdict {
  readonly grade: Grade;
  /** One or two plain sentences. They may quote column names. */
  readonly summary: string;
}

/** `grade` and `summary` cover the aspects that could be judged. Whether the table may be shared is a separate answer. */
export interface OverallVerdict extends Verdict {
  readonly sharing: Sharing;
  /** What the table is good for, in one plain sentence. */
  readonly use: { readonly summary: string };
  /** Leaks first, then the poor before the fair. */
  readonly problems: readonly Problem[];
  readonly aspects: Readonly<Record<Aspect, Verdict>>;
}

export interface Sharing {
  /** `unknown`: the attacks could not be run, had too few rows, or found a weak sign of a leak. */
  readonly answer: 'leaks' | 'no-leak-found' | 'unknown';
  readonly summary: string;
}

/** A fault that chance does not explain. */
export interface Problem {
  readonly aspect: Aspect;
  readonly grade: 'fair' | 'poor';
  /** Empty where it concerns whole rows. */
  readonly columns: readonly string[];
  readonly summary: string;
  /** What to do next. Options are in backticks, as the library spells them. */
  readonly remedy: string;
}

export interface Guarantee {
  readonly epsilon: number;
  readonly delta: number;
  /** The column whose values are protected. Without it, each row is. */
  readonly entity?: string;
}

export interface ReplacedColumnResult {
  readonly name: string;
  /** The share of synthetic rows that carry one of the column's rare real values, beyond chance. */
  readonly copied: Metric;
}

export interface PairResult {
  /** Positions in `columns`; `first` is the smaller. */
  readonly first: number;
  readonly second: number;
  /** In %. */
  readonly error: number;
  readonly reference: number | null;
  /** The change in the link alone, on the scale of a correlation. `null` where the tables are too small. */
  readonly difference: Difference | null;
}

/** The rows that have a label or a range of numbers, in one column or in two at once. Five real people or more are in it. */
export interface MissingGroup {
  readonly columns: readonly string[];
  /** One for each column. Numbers are named by rank, as `in percentiles 75–100`. */
  readonly labels: readonly string[];
  /** Shares of each table's rows. */
  readonly real: number;
  readonly synthetic: number;
}

/** Each column is regressed on all the others, in both tables. */
export interface Findings {
  /** How many effects the real rows show, at p < 0.01, and how many of them the synthetic rows show too, at p < 0.05. */
  readonly found: number;
  readonly kept: number;
  /** The size of the clear effects in the synthetic rows over that in the real rows. Honest rows score 1. */
  readonly strength: Metric;
  /** The columns whose clear effects lost most, which need not be beyond chance one by one. At most three. */
  readonly weakened: readonly string[];
  /** Effects that differ beyond chance, largest change first. */
  readonly changes: readonly ChangedEffect[];
}

export interface ChangedEffect {
  readonly change: 'shrank' | 'vanished' | 'flipped' | 'appeared' | 'grew';
  readonly response: Term;
  readonly predictor: Term;
  /** Coefficients, in real standard deviations of both terms. */
  readonly real: number;
  readonly synthetic: number;
  readonly difference: Difference;
}

/** A column's numbers, or with `label` whether a cell holds it. A missing cell has the label `(missing)`. */
export interface Term {
  readonly column: string;
  readonly label?: string;
}

/** The ideal curve is the diagonal, `values` = `levels`. */
export interface Curve {
  readonly levels: readonly number[];
  readonly values: readonly number[];
  readonly reference: readonly number[] | null;
}

export interface Prediction {
  readonly target: string;
  readonly task: Task;
  /** As `mleGap`. */
  readonly gap: Metric;
  /** Of the boosted trees: R² for numbers, else 2·AUC − 1. `reference` is for the model that learned from real rows. */
  readonly skill: Metric;
  /** The skill that honest rows can lose in ways that the interval of `gap` leaves out: in training, and in tiny classes. */
  readonly luck: number;
}

export type Task = 'binary' | 'multiclass' | 'regression';

export interface Utility {
  readonly target: string;
  readonly task: Task;
  /** `real` means rows that the models did not learn from, but the generator did. */
  readonly testedOn: 'holdout' | 'real';
  readonly testRows: number;
  readonly scores: readonly UtilityScore[];
  /** Boosted trees by AUC or RMSE within each group of the test rows. */
  readonly byGroup: { readonly column: string; readonly groups: readonly UtilityGroup[] } | null;
}

/** `score.value` is for the model that learned from synthetic rows, `score.reference` for the one from real rows. */
export interface UtilityScore {
  readonly model: 'boosted' | 'linear';
  readonly measure: 'auc' | 'f1' | 'rmse';
  readonly score: Metric;
}

export interface UtilityGroup {
  readonly label: string;
  readonly testRows: number;
  readonly score: Metric;
  /** As `mleGap`. */
  readonly gap: Metric;
}

export interface Inference {
  /** Attacked in each of the two groups. */
  readonly rows: number;
  /** The share of right guesses for training rows; the reference is that for held-out rows. Largest excess first. */
  readonly secrets: readonly { readonly name: string; readonly success: Metric }[];
}

/** One entry for each synthetic row, in order. */
export interface RowScores {
  /** The smallest α whose real α-support holds the row: near 0 is typical, 1 is beyond every real row. */
  readonly alpha: readonly number[];
  readonly authentic: readonly boolean[];
  /** The distance to the nearest real row. */
  readonly distance: readonly number[];
  /** That distance over the one from that real row to its own nearest neighbour. Authentic rows exceed 1. */
  readonly distanceRatio: readonly number[];
}
