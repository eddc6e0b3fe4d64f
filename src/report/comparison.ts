import { ASPECTS } from '../evaluate/aspects.js';
import { METRIC_KEYS, METRICS, type MetricKey } from '../evaluate/catalogue.js';
import type { Candidate, Comparison, Summary } from '../evaluate/ranking.js';
import { withFlagsIn } from './flags.js';
import { displayWidth, paragraphs, titledRows, wrapped } from './layout.js';
import { checkReportOptions, type ReportOptions } from './options.js';
import {
  ASPECT_TITLES,
  describeRows,
  figure,
  harmless,
  isInSummary,
  NO_FIGURE,
  NOT_ANONYMOUS,
  nameOf,
  referenceTitle,
  SHARING,
} from './wording.js';

export const RANKS_MEANING = 'Rank 1 is best, and candidates within noise of each other share a rank.';

/** This many candidates' figures fit across a terminal or a sheet of A4. */
const CANDIDATES_ACROSS = 4;
/** Names that together are wider give way to numbers above the columns of figures. */
const ROOM_FOR_HEADS = 60;

/** Who won and why, the ranks, and the headline figures. It has no final line break. */
export function formatComparison(result: Comparison, options: ReportOptions = {}): string {
  checkReportOptions(options);
  const comparison = withFlagsIn(result);
  const { candidates, failures, notes } = comparison;
  const remarks = [...failures.map(({ name, error }) => `${name} failed: ${error}`), ...notes];
  if (candidates.length > 0) remarks.push(RANKS_MEANING, NOT_ANONYMOUS);
  const ranks = candidates.map((each, place) => [
    placedName(each, place),
    SHARING[sharingOf(each)].short,
    ...rankCells(each, comparison),
  ]);
  return paragraphs(
    options.label ? wrapped('', harmless(options.label)) : [],
    [
      ...wrapped('', harmless(describeOutcome(comparison))),
      ...candidates.slice(0, 1).map((each) => describeRows(each.evaluation)),
    ],
    candidates.length > 0 ? titledRows([['', 'Leak', ...rankHeads(comparison)], ...ranks], [1]) : [],
    ...placesAcross(comparison).map((places) => figureLines(comparison, places)),
    remarks.flatMap((remark) => wrapped('- ', harmless(remark))),
  );
}

function figureLines(comparison: Comparison, places: readonly number[]): string[] {
  const { candidates } = comparison;
  const names = places.map((place) => placedName(candidates[place], place));
  const heads = displayWidth(names.join('  ')) <= ROOM_FOR_HEADS ? names : places.map((place) => `No. ${place + 1}`);
  const rows = mainKeys(comparison).map((key) => [
    key,
    ...places.map((place) => summaryText(candidates[place].metrics[key], key)),
    referenceText(comparison, key),
  ]);
  return rows.length > 0 ? titledRows([['', ...heads, referenceTitle(candidates[0].evaluation)], ...rows]) : [];
}

export function describeOutcome({ reason, repeats }: Comparison): string {
  return repeats > 1 ? `${reason} Figures are the mean ± standard deviation of ${repeats} runs.` : reason;
}

export function placedName({ name }: Candidate, place: number): string {
  return `${place + 1}. ${nameOf(name)}`;
}

export function sharingOf({ leaks, evaluation }: Candidate): keyof typeof SHARING {
  return leaks ? 'leaks' : evaluation.verdict.sharing.answer;
}

/** The candidates' places, in even groups that each fit across a page. */
export function placesAcross({ candidates }: Comparison): number[][] {
  const groups = Math.ceil(candidates.length / CANDIDATES_ACROSS);
  const size = Math.ceil(candidates.length / groups);
  return Array.from({ length: groups }, (_, group) => [...candidates.keys()].slice(group * size, (group + 1) * size));
}

export function rankHeads(comparison: Comparison): string[] {
  return [...ASPECTS.map((aspect) => ASPECT_TITLES[aspect]), ...(isTimed(comparison) ? ['Time'] : [])];
}

/** An aspect that was not measured shows no rank, as a 1 would read as a pass. */
export function rankCells({ ranks, seconds, evaluation }: Candidate, comparison: Comparison): string[] {
  const cells = ASPECTS.map((aspect) =>
    evaluation.verdict.aspects[aspect].grade === 'unmeasured' ? NO_FIGURE : String(ranks[aspect] ?? NO_FIGURE),
  );
  const time = seconds === null ? NO_FIGURE : `${ranks.time} (${seconds.toFixed(seconds < 10 ? 1 : 0)} s)`;
  return isTimed(comparison) ? [...cells, time] : cells;
}

function isTimed({ candidates }: Comparison): boolean {
  return candidates.some(({ seconds }) => seconds !== null);
}

export function measuredKeys({ candidates }: Comparison): MetricKey[] {
  return METRIC_KEYS.filter((key) => candidates.some(({ metrics }) => metrics[key].value !== null));
}

export function mainKeys(comparison: Comparison): MetricKey[] {
  return measuredKeys(comparison).filter((key) => isInSummary(key) || key === comparison.rankBy);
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
