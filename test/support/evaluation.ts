import { ASPECTS, type Aspect } from '../../src/evaluate/aspects.js';
import { METRIC_KEYS, type MetricKey } from '../../src/evaluate/catalogue.js';
import { type Metric, unmeasured } from '../../src/evaluate/metric.js';
import type { ColumnResult, Evaluation, Grade } from '../../src/evaluate/result.js';

export interface Invention {
  readonly metrics?: Partial<Record<MetricKey, Metric>>;
  readonly grades?: Partial<Record<Aspect, Grade>>;
  readonly columnCount?: number;
  /** Goes wherever a table's own text can. */
  readonly text?: string;
}

export function metric(value: number, reference: number, margin = 0.01): Metric {
  return { value, reference, interval: [value - margin, value + margin] };
}

/** An evaluation with every part filled in, for testing what is done with one. */
export function inventEvaluation({
  metrics = {},
  grades = {},
  columnCount = 4,
  text = 'age',
}: Invention = {}): Evaluation {
  const columns = Array.from(
    { length: columnCount },
    (_, i): ColumnResult => ({
      name: `${text}${i}`,
      kind: i % 2 ? 'category' : 'number',
      shapeError: metric(1 + i, 0.5),
      difference: { size: 1 + i, chance: 1.5, beyondChance: i - 0.5 },
      ks: 0.01,
      totalVariation: null,
      hellinger: 0.02,
      wasserstein: 0.03,
      missing: { real: 0, synthetic: 0 },
      plot: {
        kind: i % 2 ? 'categories' : 'histogram',
        labels: ['1', '2', text],
        real: [0.2, 0.5, 0.3],
        synthetic: [0.3, 0.4, 0.3],
      },
    }),
  );
  const curve = { levels: [0, 0.5, 1], values: [0, 0.4, 1], reference: [0, 0.5, 1] };
  const score = metric(0.81, 0.9);
  const difference = { size: 0.3, chance: 0.1, beyondChance: 0.2 };
  const aspects = ASPECTS.map((aspect) => [aspect, { grade: grades[aspect] ?? 'good', summary: `About ${text}.` }]);
  return {
    rows: { real: 4000, synthetic: 4000, holdout: 1000 },
    protocol: 'default',
    verdict: {
      grade: 'fair',
      summary: `The column ${text} is off.`,
      sharing: { answer: grades.privacy === 'poor' ? 'leaks' : 'no-leak-found', summary: 'No leak was found.' },
      use: { summary: `It is good for all but "${text}".` },
      problems: [
        {
          aspect: 'fidelity',
          grade: 'fair',
          columns: [text],
          summary: `"${text}" is off.`,
          remedy: 'Try `effort: best`.',
        },
      ],
      aspects: Object.fromEntries(aspects),
    },
    guarantee: null,
    metrics: Object.fromEntries(
      METRIC_KEYS.map((key) => [key, metrics[key] ?? unmeasured('It needs more rows.')]),
    ) as Evaluation['metrics'],
    columns,
    replacedColumns: [{ name: text, copied: metric(0, 0) }],
    pairs: columns.flatMap((_, second) =>
      columns
        .slice(0, second)
        .map((_, first) => ({ first, second, error: 1 + ((first * second) % 13), reference: 1, difference })),
    ),
    missingGroups: [{ columns: [text], labels: [text], real: 0.12, synthetic: 0 }],
    impossibleRows: [{ rule: `${text} = a + b`, columns: [text], real: 0, synthetic: 0.1, difference }],
    findings: {
      found: 9,
      kept: 8,
      strength: score,
      changes: [
        {
          change: 'flipped',
          response: { column: text },
          predictor: { column: 'drug', label: text },
          real: 0.3,
          synthetic: -0.2,
          difference,
        },
      ],
    },
    copies: { established: true, people: 60, exact: 20, chance: 0.5, columns: [{ name: text, share: 0.5 }] },
    predictions: [{ target: text, task: 'binary', gap: metric(10, 0), skill: score }],
    curves: { alphaPrecision: curve, betaRecall: curve },
    detection: {
      against: 'holdout',
      rows: 1000,
      giveaways: [{ name: text, share: 0.6 }],
      groups: [{ columns: [text, 'zip'], auc: score }],
    },
    utility: {
      target: text,
      task: 'binary',
      testedOn: 'holdout',
      testRows: 1000,
      scores: [{ model: 'boosted', measure: 'auc', score }],
      byGroup: { column: text, groups: [{ label: text, testRows: 50, score, gap: metric(10, 0) }] },
    },
    inference: { rows: 1000, secrets: [{ name: text, success: score }] },
    notes: [`A note on ${text}.`],
  };
}
