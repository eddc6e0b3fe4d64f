import type { Aspect, MetricKey } from './catalogue.js';
import type { Metric } from './metric.js';

/** What `evaluate` returns and `--json` prints. It holds no real row, rare category or extreme value. */
export interface Evaluation {
  readonly rows: { readonly real: number; readonly synthetic: number; readonly holdout: number | null };
  readonly protocol: Protocol;
  readonly verdict: Verdict & { readonly aspects: Readonly<Record<Aspect, Verdict>> };
  readonly metrics: Readonly<Record<MetricKey, Metric>>;
  /** The learned columns, in the real table's order. */
  readonly columns: readonly ColumnResult[];
  /** Identifiers, names and free text, which are only checked for copied values. */
  readonly replacedColumns: readonly ReplacedColumnResult[];
  /** Every pair of learned columns that has a score. */
  readonly pairs: readonly PairResult[];
  /** `null` where the tables are too small. */
  readonly curves: { readonly alphaPrecision: Curve; readonly betaRecall: Curve } | null;
  /** These three are `null` where their metrics are. */
  readonly detection: Detection | null;
  readonly utility: Utility | null;
  readonly inference: Inference | null;
  /** What was sampled, left out or could not be worked out. */
  readonly notes: readonly string[];
  /** Only on request. */
  readonly rowScores?: RowScores;
}

export type Protocol = 'default' | 'paper';

/** `inconclusive`: measured, but too few rows to tell. `unmeasured`: a holdout or a target is lacking. */
export type Grade = 'good' | 'fair' | 'poor' | 'inconclusive' | 'unmeasured';

export interface Verdict {
  readonly grade: Grade;
  /** One or two plain sentences. They may quote column names. */
  readonly summary: string;
}

export interface ColumnResult {
  readonly name: string;
  readonly kind: 'number' | 'category';
  /** In %: Kolmogorov–Smirnov for numbers, total variation for categories. */
  readonly shapeError: Metric;
  /** These four run from 0 to 1, but `wasserstein`, in real ranges, may exceed it. `null` where they do not apply. */
  readonly ks: number | null;
  readonly totalVariation: number | null;
  readonly hellinger: number | null;
  readonly wasserstein: number | null;
  readonly missing: { readonly real: number; readonly synthetic: number };
  /** `null` where nothing can be shown without giving a person away. */
  readonly plot: ColumnPlot | null;
}

/** Shares of each table's rows, one for each label. Rare categories are pooled and the outer bins are open-ended. */
export interface ColumnPlot {
  /** A histogram's bars are in ascending order, followed by those for words and missing cells. */
  readonly kind: 'histogram' | 'categories';
  readonly labels: readonly string[];
  readonly real: readonly number[];
  readonly synthetic: readonly number[];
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
}

/** The ideal curve is the diagonal, `values` = `levels`. */
export interface Curve {
  readonly levels: readonly number[];
  readonly values: readonly number[];
  readonly reference: readonly number[] | null;
}

export interface Detection {
  /** The real rows that the synthetic ones were told from. */
  readonly against: 'holdout' | 'real';
  /** From each table. */
  readonly rows: number;
  /** The columns that the trees leaned on most, with their shares of the gain. Empty if they only guessed. */
  readonly giveaways: readonly { readonly name: string; readonly share: number }[];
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
