import type { Metric } from './metric.js';

/** A difference between the tables, set against sampling noise. */
export interface Difference {
  readonly size: number;
  /** The largest `size` that chance gives, allowing for how many were looked at and for rows that share a person. */
  readonly chance: number;
  /** `size` − `chance`. Above 0, the difference is established. It orders the worst first. */
  readonly beyondChance: number;
}

export interface ColumnResult {
  readonly name: string;
  readonly kind: 'number' | 'category';
  /** In %: Kolmogorov–Smirnov for numbers, total variation for categories. */
  readonly shapeError: Metric;
  /** In % of rows, counting missing cells too. `null` where the tables are too small. */
  readonly difference: Difference | null;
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

export interface RuleResult {
  /** In words, such as `total = fee + extras`. */
  readonly rule: string;
  readonly columns: readonly string[];
  /** The shares of each table's rows that break it. */
  readonly real: number;
  readonly synthetic: number;
  /** In % of rows. */
  readonly difference: Difference;
}

export interface Detection {
  /** The real rows that the synthetic ones were told from. */
  readonly against: 'holdout' | 'real';
  /** From each table. */
  readonly rows: number;
  /** The columns that the trees leaned on most, with their shares of the gain. Empty if they only guessed. */
  readonly giveaways: readonly { readonly name: string; readonly share: number }[];
  /** Small groups of related columns, each tested by itself. Highest AUC first. */
  readonly groups: readonly { readonly columns: readonly string[]; readonly auc: Metric }[];
}
