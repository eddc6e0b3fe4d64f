import type { Metric } from '../metric.js';
import type { ColumnPlot, ColumnResult } from '../result-parts.js';

/** One column of free text. It holds figures alone, and not one word of any table. */
export interface TextResult {
  readonly name: string;
  /** `filler` has next to none of the real text's words. It is not meant to resemble it, and is not graded. */
  readonly content: 'text' | 'filler' | 'empty';
  /** `null` unless the column holds text, and both tables have enough of it. */
  readonly quality: TextQuality | null;
  /** A search for each length of run, shortest first. None where every cell is this project's own filler. */
  readonly searches: readonly RunSearch[];
}

export interface TextQuality {
  /** The number of words in a text, compared as a column of numbers is. */
  readonly length: ColumnResult;
  readonly meanWords: { readonly real: number; readonly synthetic: number };
  /** In %: the total variation between the frequencies of the words that five real people use. */
  readonly vocabularyError: Metric;
  /** The share of all words in each band, from the commonest real words to those that no real text has. */
  readonly vocabulary: ColumnPlot;
  readonly detectionAuc: Metric;
  /** The columns that the real text says most about. */
  readonly predictions: readonly TextPrediction[];
}

/** Tested on real texts. A `reference` is for the model that learned from as many real texts. */
export interface TextPrediction {
  readonly target: string;
  readonly accuracy: Metric;
  readonly auc: Metric;
  /** The % of the AUC that is lost. */
  readonly gap: Metric;
  /** The skill (2·AUC − 1) that honest texts can lose in training, which the interval of `gap` leaves out. */
  readonly luck: number;
}

export interface RunSearch {
  /** How many words in a row have to match, or all of a text's. */
  readonly words: number | 'all';
  /** The share of texts with such a run that one to four real people wrote. */
  readonly matched: Metric;
  /** How many real people wrote those runs. */
  readonly people: number;
  /**
   * Only where it is established: the `share` of texts with a run that at most `holders` people wrote, and that of an
   * honest table with as many stock phrases or new words.
   */
  readonly excess: { readonly holders: number; readonly share: number; readonly chance: number } | null;
  /** Of real texts with a run that nobody else wrote, the share for which one reappears. The reference is for held-out texts. */
  readonly reappearing: Metric;
  /** Runs too long to come about by luck reappear, surely over twice as often for those who were trained on. */
  readonly memorised: boolean;
}
