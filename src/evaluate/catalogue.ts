export const ASPECTS = ['fidelity', 'diversity', 'authenticity', 'utility', 'privacy'] as const;

export type Aspect = (typeof ASPECTS)[number];

/** The parts of an evaluation that can be run by themselves. */
export const MEASURES = [
  'shape',
  'trend',
  'rules',
  'detection',
  'rows',
  'findings',
  'prediction',
  'copies',
  'attacks',
  'text',
] as const;

export type Measure = (typeof MEASURES)[number];

/** A poor grade in these aspects is a leak. */
export function isAboutPeople(aspect: Aspect): boolean {
  return aspect === 'privacy' || aspect === 'authenticity';
}

/** These say what a table is good for. */
export const USE_ASPECTS = ASPECTS.filter((aspect) => !isAboutPeople(aspect));

export interface MetricInfo {
  readonly title: string;
  readonly aspect: Aspect;
  readonly measure: Measure;
  /** `percent` is already multiplied by 100; `share` runs from 0 to 1. */
  readonly unit: 'percent' | 'share' | 'auc' | 'number';
  /** `reference` means that a figure on either side of the held-out rows' is worse. */
  readonly better: 'lower' | 'higher' | 'reference';
  /** One plain sentence for people who do not know the measure. */
  readonly meaning: string;
  /** Shown in short summaries. */
  readonly headline?: true;
  /** It applies only to related tables and histories. Reports show it wherever it was measured. */
  readonly related?: true;
  /** It applies only to free text, and is that of the worst column. Reports show it wherever it was measured. */
  readonly text?: true;
}

const CATALOGUE = {
  shapeError: {
    title: 'Column shape error',
    aspect: 'fidelity',
    measure: 'shape',
    unit: 'percent',
    better: 'lower',
    headline: true,
    meaning: 'How far each column’s distribution is from the real one, on average.',
  },
  trendError: {
    title: 'Column pair error',
    aspect: 'fidelity',
    measure: 'trend',
    unit: 'percent',
    better: 'lower',
    headline: true,
    meaning: 'How far the link between two columns is from the real one, on average.',
  },
  trendErrorOwnBins: {
    title: 'Column pair error, own bins',
    aspect: 'fidelity',
    measure: 'trend',
    unit: 'percent',
    better: 'lower',
    meaning: 'The same with each table binned over its own range, as published benchmarks do.',
  },
  detectionAuc: {
    title: 'Detection by boosted trees',
    aspect: 'fidelity',
    measure: 'detection',
    unit: 'auc',
    better: 'lower',
    headline: true,
    meaning: 'How well a classifier tells synthetic rows from real ones; 0.5 is guessing.',
  },
  logisticDetectionAuc: {
    title: 'Detection by logistic regression',
    aspect: 'fidelity',
    measure: 'detection',
    unit: 'auc',
    better: 'lower',
    meaning: 'The same with a linear classifier, which sees only shifted averages.',
  },
  impossibleRows: {
    title: 'Impossible rows',
    aspect: 'fidelity',
    measure: 'rules',
    unit: 'share',
    better: 'lower',
    meaning: 'The share of synthetic rows that break a rule of the real table, such as a total or an order of dates.',
  },
  brokenKeys: {
    title: 'Broken keys',
    aspect: 'fidelity',
    measure: 'rules',
    unit: 'share',
    better: 'lower',
    related: true,
    meaning: 'The share of rows that repeat a key, or whose key names no row of its parent, where that is worst.',
  },
  brokenRules: {
    title: 'Broken rules between rows',
    aspect: 'fidelity',
    measure: 'rules',
    unit: 'share',
    better: 'lower',
    related: true,
    meaning: 'The share of rows that break the worst-kept rule between rows, such as a total or a steady column.',
  },
  backwardsTime: {
    title: 'Time running backwards',
    aspect: 'fidelity',
    measure: 'rules',
    unit: 'share',
    better: 'lower',
    related: true,
    meaning: 'The share of rows that are dated before the row above them in the same history.',
  },
  cardinalityError: {
    title: 'Children per parent error',
    aspect: 'fidelity',
    measure: 'shape',
    unit: 'percent',
    better: 'lower',
    related: true,
    meaning: 'How far the distribution of the number of rows that a parent has is from the real one, on average.',
  },
  parentTrendError: {
    title: 'Error across tables',
    aspect: 'fidelity',
    measure: 'trend',
    unit: 'percent',
    better: 'lower',
    related: true,
    meaning: 'How far the link between a column and one of the row’s parent is from the real one, on average.',
  },
  lagTrendError: {
    title: 'Error across time',
    aspect: 'fidelity',
    measure: 'trend',
    unit: 'percent',
    better: 'lower',
    related: true,
    meaning: 'How far the link between a cell and the one before it in its history is from the real one, on average.',
  },
  historyDetectionAuc: {
    title: 'Detection of whole histories',
    aspect: 'fidelity',
    measure: 'detection',
    unit: 'auc',
    better: 'lower',
    related: true,
    meaning: 'How well a classifier tells a synthetic person from a real one, by a summary of all their rows.',
  },
  rowDetectionAuc: {
    title: 'Detection of rows in context',
    aspect: 'fidelity',
    measure: 'detection',
    unit: 'auc',
    better: 'lower',
    related: true,
    meaning: 'How well a classifier tells rows apart beside their parent and the row before, in the worst table.',
  },
  textLengthError: {
    title: 'Text length error',
    aspect: 'fidelity',
    measure: 'text',
    unit: 'percent',
    better: 'lower',
    text: true,
    meaning: 'How far the distribution of the number of words in a text is from the real one.',
  },
  vocabularyError: {
    title: 'Vocabulary error',
    aspect: 'fidelity',
    measure: 'text',
    unit: 'percent',
    better: 'lower',
    text: true,
    meaning: 'The share of the common words that would have to change for their frequencies to match the real ones.',
  },
  textDetectionAuc: {
    title: 'Detection of texts',
    aspect: 'fidelity',
    measure: 'text',
    unit: 'auc',
    better: 'lower',
    text: true,
    meaning: 'How well a classifier tells synthetic texts from real ones by their words; 0.5 is guessing.',
  },
  alphaPrecision: {
    title: 'α-Precision',
    aspect: 'fidelity',
    measure: 'rows',
    unit: 'share',
    better: 'higher',
    headline: true,
    meaning: 'Whether synthetic rows are typical and unusual in the same proportions as real rows.',
  },
  precision: {
    title: 'Precision',
    aspect: 'fidelity',
    measure: 'rows',
    unit: 'share',
    better: 'higher',
    meaning: 'The share of synthetic rows that lie in the neighbourhood of some real row.',
  },
  density: {
    title: 'Density',
    aspect: 'fidelity',
    measure: 'rows',
    unit: 'number',
    better: 'reference',
    meaning: 'How crowded the real data is around synthetic rows; 1 is as crowded as around real rows.',
  },
  frechetDistance: {
    title: 'Fréchet distance',
    aspect: 'fidelity',
    measure: 'rows',
    unit: 'number',
    better: 'lower',
    meaning: 'The distance between the two tables’ means and covariances.',
  },
  wassersteinDistance: {
    title: 'Joint Wasserstein distance',
    aspect: 'fidelity',
    measure: 'rows',
    unit: 'number',
    better: 'lower',
    meaning: 'How far synthetic rows must move, on average, to pair off with real rows.',
  },
  betaRecall: {
    title: 'β-Recall',
    aspect: 'diversity',
    measure: 'rows',
    unit: 'share',
    better: 'higher',
    headline: true,
    meaning: 'Whether the synthetic rows cover all the kinds of real rows.',
  },
  recall: {
    title: 'Recall',
    aspect: 'diversity',
    measure: 'rows',
    unit: 'share',
    better: 'higher',
    meaning: 'The share of real rows that lie in the neighbourhood of some synthetic row.',
  },
  coverage: {
    title: 'Coverage',
    aspect: 'diversity',
    measure: 'rows',
    unit: 'share',
    better: 'higher',
    meaning: 'The share of real rows with a synthetic row in their own neighbourhood.',
  },
  parzenLogLikelihood: {
    title: 'Parzen log-likelihood',
    aspect: 'diversity',
    measure: 'rows',
    unit: 'number',
    better: 'higher',
    meaning: 'How likely real rows are under a smoothed copy of the synthetic table.',
  },
  authenticity: {
    title: 'Authenticity',
    aspect: 'authenticity',
    measure: 'copies',
    unit: 'share',
    better: 'higher',
    headline: true,
    meaning: 'The share of synthetic rows that are further from their nearest real row than its own neighbour is.',
  },
  copiedShare: {
    title: 'Estimated copied share',
    aspect: 'authenticity',
    measure: 'copies',
    unit: 'share',
    better: 'lower',
    headline: true,
    meaning: 'The share of synthetic rows that are copies or near-copies of real rows, beyond chance.',
  },
  mleGap: {
    title: 'Utility lost, boosted trees',
    aspect: 'utility',
    measure: 'prediction',
    unit: 'percent',
    better: 'lower',
    headline: true,
    meaning: 'How much worse a model predicts real rows when it learns from synthetic rows instead of real ones.',
  },
  linearMleGap: {
    title: 'Utility lost, linear model',
    aspect: 'utility',
    measure: 'prediction',
    unit: 'percent',
    better: 'lower',
    meaning: 'The same for logistic or linear regression.',
  },
  textMleGap: {
    title: 'Utility lost, text',
    aspect: 'utility',
    measure: 'text',
    unit: 'percent',
    better: 'lower',
    text: true,
    meaning: 'How much worse a model predicts other columns from real texts when it learns from synthetic ones.',
  },
  findingsKept: {
    title: 'Findings kept',
    aspect: 'utility',
    measure: 'findings',
    unit: 'percent',
    better: 'higher',
    meaning:
      'The share of the effects that regressions find in the real rows which they find in the synthetic rows too.',
  },
  findingsInvented: {
    title: 'Findings invented',
    aspect: 'utility',
    measure: 'findings',
    unit: 'percent',
    better: 'lower',
    meaning: 'The share of the effects that are absent from the real rows which the synthetic rows show.',
  },
  effectSize: {
    title: 'Size of effects',
    aspect: 'utility',
    measure: 'findings',
    unit: 'number',
    better: 'reference',
    meaning: 'How large the effects found in the real rows are in the synthetic rows, typically; 1 is as large.',
  },
  exactCopies: {
    title: 'Exact copies',
    aspect: 'privacy',
    measure: 'copies',
    unit: 'share',
    better: 'lower',
    headline: true,
    meaning: 'The share of synthetic rows that equal a real row in every learned column.',
  },
  copiedHistories: {
    title: 'Copied histories',
    aspect: 'privacy',
    measure: 'copies',
    unit: 'share',
    better: 'lower',
    related: true,
    meaning: 'The share of synthetic people who repeat a run of one real person’s rows that strangers seldom share.',
  },
  dcrShare: {
    title: 'Closer to training rows',
    aspect: 'privacy',
    measure: 'attacks',
    unit: 'share',
    better: 'lower',
    meaning: 'How often synthetic rows lie nearer to a training row than to a held-out one; 0.5 is ideal, 1 a copy.',
  },
  rareValues: {
    title: 'Rare values that reappear',
    aspect: 'privacy',
    measure: 'attacks',
    unit: 'percent',
    better: 'lower',
    meaning: 'How much more often a value held by one person reappears when that person was trained on.',
  },
  copiedIdentifiers: {
    title: 'Copied identifiers',
    aspect: 'privacy',
    measure: 'copies',
    unit: 'share',
    better: 'lower',
    meaning: 'The share of synthetic rows that carry a real identifier, name or text, beyond chance.',
  },
  rareRuns: {
    title: 'Texts with a rare real run',
    aspect: 'privacy',
    measure: 'text',
    unit: 'share',
    better: 'lower',
    text: true,
    meaning: 'The share of synthetic texts with eight words in a row that under five real people wrote.',
  },
  rareWords: {
    title: 'Texts with a rare real word',
    aspect: 'privacy',
    measure: 'text',
    unit: 'share',
    better: 'lower',
    text: true,
    meaning: 'The share of synthetic texts with a word that under five real people use.',
  },
  textMembership: {
    title: 'Own words that reappear',
    aspect: 'privacy',
    measure: 'text',
    unit: 'percent',
    better: 'lower',
    text: true,
    meaning: 'How much more often words that one person alone wrote reappear when that person was trained on.',
  },
  membershipAuc: {
    title: 'Membership attack',
    aspect: 'privacy',
    measure: 'attacks',
    unit: 'auc',
    better: 'lower',
    headline: true,
    meaning: 'How well closeness to a synthetic row reveals who was in the training data; 0.5 is guessing.',
  },
  attributeInference: {
    title: 'Attribute attack',
    aspect: 'privacy',
    measure: 'attacks',
    unit: 'share',
    better: 'lower',
    meaning: 'How much better a hidden cell is guessed for people in the training data than for held-out people.',
  },
} as const satisfies Record<string, MetricInfo>;

export type MetricKey = keyof typeof CATALOGUE;

/** Every figure of an evaluation, in the order in which reports show them. */
export const METRICS: Readonly<Record<MetricKey, MetricInfo>> = CATALOGUE;

export const METRIC_KEYS = Object.keys(CATALOGUE) as MetricKey[];
