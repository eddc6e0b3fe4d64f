import { ASPECTS, METRIC_KEYS, METRICS } from '../evaluate/catalogue.js';
import type { Metric } from '../evaluate/metric.js';
import type { Evaluation } from '../evaluate/result.js';
import { aligned, paragraphs, wrapped } from './layout.js';
import { checkReportOptions, type ReportOptions } from './options.js';
import {
  ASPECT_TITLES,
  describeRows,
  excessError,
  excessPairError,
  figure,
  GRADES,
  harmless,
  NOT_ANONYMOUS,
  range,
  scoreTitle,
  scoreUnit,
  shortName,
  type Unit,
  worst,
} from './wording.js';

/** The verdict in plain words, then the headline figures beside their references. It has no final line break. */
export function formatEvaluation(evaluation: Evaluation, options: ReportOptions = {}): string {
  checkReportOptions(options);
  const { label } = options;
  const { verdict } = evaluation;
  const leads = aligned(
    ASPECTS.map((aspect) => [ASPECT_TITLES[aspect], GRADES[verdict.aspects[aspect].grade].toLowerCase()]),
    [0, 1],
  );
  const width = Math.max(...leads.map((lead) => lead.length));
  return paragraphs(
    label ? wrapped('', harmless(label)) : [],
    [...wrapped('', `${GRADES[verdict.grade]}. ${harmless(verdict.summary)}`), describeRows(evaluation)],
    ASPECTS.flatMap((aspect, i) => wrapped(`  ${leads[i].padEnd(width)}  `, harmless(verdict.aspects[aspect].summary))),
    headlines(evaluation),
    weakSpots(evaluation),
    utility(evaluation),
    [...unmeasured(evaluation), ...evaluation.notes, NOT_ANONYMOUS].flatMap((note) => wrapped('- ', harmless(note))),
  );
}

function cells({ value, interval, reference }: Metric, unit: Unit): string[] {
  return [figure(value, unit), range(interval, unit), figure(reference, unit)];
}

function headlines({ metrics }: Evaluation): string[] {
  const keys = METRIC_KEYS.filter((key) => METRICS[key].headline && metrics[key].value !== null);
  const rows = keys.map((key) => [METRICS[key].title, ...cells(metrics[key], METRICS[key].unit), key]);
  return aligned([['', 'Synthetic', '95% interval', 'Held-out real', 'Key'], ...rows], [0, 4]);
}

function weakSpots({ columns, pairs, detection }: Evaluation): string[] {
  const name = (index: number) => shortName(columns[index].name, 30);
  const error = (value: number | null, reference: number | null) =>
    figure(value, 'percent') + (reference === null ? '' : ` (held-out ${figure(reference, 'percent')})`);
  const lists = {
    'Worst columns': worst(columns, 3, excessError)
      .filter((column) => excessError(column) > 0)
      .map(({ name, shapeError }) => `${shortName(name, 30)} ${error(shapeError.value, shapeError.reference)}`),
    'Worst pairs': worst(pairs, 3, excessPairError)
      .filter((pair) => excessPairError(pair) > 0)
      .map((pair) => `${name(pair.first)} × ${name(pair.second)} ${error(pair.error, pair.reference)}`),
    'Given away by': (detection?.giveaways ?? []).slice(0, 3).map((column) => shortName(column.name, 30)),
  };
  return Object.entries(lists).flatMap(([title, items]) =>
    items.map((item, i) => (i === 0 ? `${title}:` : '').padEnd(15) + item),
  );
}

function utility({ utility }: Evaluation): string[] {
  if (!utility) return [];
  const { target, scores, byGroup } = utility;
  const groups = (byGroup?.groups ?? []).map(({ label, score }) => [
    `${scores[0].measure.toUpperCase()} where ${shortName(byGroup?.column ?? '', 20)} is ${shortName(label, 24)}`,
    ...cells(score, scoreUnit(scores[0])),
  ]);
  return aligned(
    [
      [`Predicting ${shortName(target, 30)}, trained on`, 'Synthetic', '95% interval', 'Real'],
      ...scores.map((entry) => [scoreTitle(entry), ...cells(entry.score, scoreUnit(entry))]),
      ...groups,
    ],
    [0],
  );
}

/** One line for each reason, naming the headline figures that it applies to. */
function unmeasured({ metrics }: Evaluation): string[] {
  const titles = new Map<string, string[]>();
  for (const key of METRIC_KEYS) {
    const { value, reason = '' } = metrics[key];
    if (value === null && METRICS[key].headline)
      titles.set(reason, [...(titles.get(reason) ?? []), METRICS[key].title]);
  }
  return [...titles].map(([reason, names]) => `Not measured: ${names.join('; ')}. ${reason}`);
}
