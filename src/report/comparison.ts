import { ASPECTS, METRIC_KEYS, METRICS, type MetricKey } from '../evaluate/catalogue.js';
import { type Candidate, type Comparison, isAspect, type Summary } from '../evaluate/ranking.js';
import { aligned, paragraphs, wrapped } from './layout.js';
import { checkReportOptions, type ReportOptions } from './options.js';
import { ASPECT_TITLES, describeRows, figure, harmless, NO_FIGURE, NOT_ANONYMOUS, shortName } from './wording.js';

export const RANK_HEADS = [...ASPECTS.map((aspect) => ASPECT_TITLES[aspect]), 'Time'];

export const RANKS_MEANING = 'Rank 1 is best, and candidates within noise of each other share a rank.';

/** Who won, the ranks, and the headline figures. It has no final line break. */
export function formatComparison(comparison: Comparison, options: ReportOptions = {}): string {
  checkReportOptions(options);
  const { label } = options;
  const { candidates, failures, notes, rankBy } = comparison;
  const keys = METRIC_KEYS.filter((key) => (METRICS[key].headline || key === rankBy) && isMeasured(comparison, key));
  const ranks = candidates.map((each, place) => [
    `${place + 1}. ${shortName(each.name, 40)}`,
    ...rankCells(each),
    each.leaks ? 'leaks' : '',
  ]);
  const figures = keys.map((key) => [
    key,
    ...candidates.map(({ metrics }) => summaryText(metrics[key], key)),
    referenceText(comparison, key),
  ]);
  const heads = candidates.map(({ name }, place) => `${place + 1}. ${shortName(name, 12)}`);
  const remarks = [...failures.map(({ name, error }) => `${name} failed: ${error}`), ...notes];
  if (candidates.length > 0) remarks.push(RANKS_MEANING, NOT_ANONYMOUS);
  return paragraphs(
    label ? wrapped('', harmless(label)) : [],
    [
      ...wrapped('', harmless(describeOutcome(comparison))),
      ...candidates.slice(0, 1).map((each) => describeRows(each.evaluation)),
    ],
    candidates.length > 0 ? aligned([['', ...RANK_HEADS, ''], ...ranks], [0]) : [],
    keys.length > 0 ? aligned([['', ...heads, 'Held-out real'], ...figures], [0]) : [],
    remarks.flatMap((remark) => wrapped('- ', harmless(remark))),
  );
}

export function describeOutcome({ winner, decisive, rankBy, repeats, candidates }: Comparison): string {
  if (candidates.length === 0) return 'Every candidate failed.';
  if (winner === null) return `There is no winner, since ${rankBy} could not be measured.`;
  const isPlain = rankBy === 'overall' || rankBy === 'time' || isAspect(rankBy);
  const basis = rankBy === 'overall' ? 'overall' : `on ${isPlain ? rankBy : `${rankBy} (${METRICS[rankBy].title})`}`;
  return [
    candidates.length === 1 ? `${winner} is the only candidate with a result.` : `${winner} ranks first ${basis}.`,
    !decisive && `It is within noise of ${candidates[1]?.name}.`,
    candidates[0].leaks && 'It gives real rows away, so do not release its output.',
    repeats > 1 && `Figures are the mean ± standard deviation of ${repeats} runs.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function rankCells({ ranks, seconds }: Candidate): string[] {
  const time = seconds === null ? NO_FIGURE : `${ranks.time} (${seconds.toFixed(seconds < 10 ? 1 : 0)} s)`;
  return [...ASPECTS.map((aspect) => String(ranks[aspect] ?? NO_FIGURE)), time];
}

export function isMeasured({ candidates }: Comparison, key: MetricKey): boolean {
  return candidates.some(({ metrics }) => metrics[key].value !== null);
}

export function summaryText({ value, deviation }: Summary, key: MetricKey): string {
  const { unit } = METRICS[key];
  return figure(value, unit) + (deviation === null ? '' : ` ±${figure(deviation, unit).replace('%', '')}`);
}

/** References are at matched sizes, so the one that is shown is that of the best candidate that has one. */
export function referenceText({ candidates }: Comparison, key: MetricKey): string {
  const references = candidates.flatMap(({ metrics }) => metrics[key].reference ?? []);
  return figure(references[0] ?? null, METRICS[key].unit);
}
