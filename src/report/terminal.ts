import { ASPECTS } from '../evaluate/aspects.js';
import { METRIC_KEYS, METRICS } from '../evaluate/catalogue.js';
import type { Evaluation, Problem } from '../evaluate/result.js';
import { withFlagsIn } from './flags.js';
import { aligned, paragraphs, titledRows, wrapped } from './layout.js';
import { copyListings, detectionListings, differenceListings, type Listing, utilityListings } from './listings.js';
import { checkReportOptions, type ReportOptions } from './options.js';
import { betweenRowsListings, structureListings } from './related.js';
import { copiedTextListings, textFigureListings, textPredictionListings } from './texts.js';
import {
  ASPECT_TITLES,
  afterProblems,
  byRemedy,
  count,
  describeRows,
  figure,
  GRADES,
  harmless,
  isInSummary,
  NOT_ANONYMOUS,
  nameOf,
  QUESTIONS,
  range,
  referenceTitle,
} from './wording.js';

/** The page has the other rows of a listing. */
const MOST_ROWS = 5;
const MOST_COLUMNS = 12;

/** The two answers, each problem with its remedy, then the grades and figures. It has no final line break. */
export function formatEvaluation(result: Evaluation, options: ReportOptions = {}): string {
  checkReportOptions(options);
  const evaluation = withFlagsIn(result);
  const { verdict, notes } = evaluation;
  const listings = [
    copyListings,
    (each: Evaluation) => copiedTextListings(each, ({ excess, memorised }) => excess !== null || memorised),
    structureListings,
    betweenRowsListings,
    differenceListings,
    detectionListings,
    utilityListings,
    // The headline figures are those of the worst column of text, and so of the only one.
    ...((evaluation.texts?.length ?? 0) > 1 ? [textFigureListings] : []),
    textPredictionListings,
  ].flatMap((listingsOf) => listingsOf(evaluation));
  return paragraphs(
    options.label ? wrapped('', harmless(options.label)) : [],
    hanging([
      [[QUESTIONS.sharing], verdict.sharing.summary],
      [[QUESTIONS.use], verdict.use.summary],
    ]),
    ...byRemedy(verdict.problems).map(({ problems, remedy }) => [
      ...problems.flatMap(problemLines),
      ...wrapped('Next: ', harmless(remedy)),
    ]),
    hanging(
      ASPECTS.map((aspect) => [
        [ASPECT_TITLES[aspect], GRADES[verdict.aspects[aspect].grade].toLowerCase()],
        afterProblems(verdict, aspect),
      ]),
    ),
    [...wrapped('', describeRows(evaluation)), ...headlines(evaluation)],
    hanging(listings.flatMap(({ title, rows, none }) => (rows.length === 0 && none ? [[[`${title}:`], none]] : []))),
    ...listings.map(listingLines),
    [...unmeasured(evaluation), ...notes, NOT_ANONYMOUS].flatMap((note) => wrapped('- ', harmless(note))),
  );
}

/** Texts that each wrap to the right of their aligned leads. */
function hanging(entries: readonly (readonly [leads: string[], text: string])[]): string[] {
  if (entries.length === 0) return [];
  const leads = aligned(
    entries.map(([cells]) => cells),
    [0, 1],
  );
  const width = Math.max(...leads.map((lead) => lead.length));
  return entries.flatMap(([, text], index) => wrapped(leads[index].padEnd(width + 2), harmless(text)));
}

function problemLines({ grade, columns, summary }: Problem): string[] {
  const rest = columns.length > MOST_COLUMNS ? ` and ${count(columns.length - MOST_COLUMNS)} more` : '';
  const isNamed = columns.every((name) => summary.includes(name));
  return [
    ...wrapped(`${GRADES[grade]}: `, harmless(summary)),
    ...(isNamed ? [] : wrapped('      Columns: ', columns.slice(0, MOST_COLUMNS).map(nameOf).join(', ') + rest)),
  ];
}

function headlines(evaluation: Evaluation): string[] {
  const { metrics } = evaluation;
  const rows = METRIC_KEYS.filter((key) => isInSummary(key) && metrics[key].value !== null).map((key) => {
    const [{ title, unit }, { value, interval, reference }] = [METRICS[key], metrics[key]];
    return [title, figure(value, unit), range(interval, unit), figure(reference, unit), key];
  });
  return titledRows([['', 'Synthetic', '95% interval', referenceTitle(evaluation), 'Key'], ...rows], [4]);
}

function listingLines({ title, heads, rows, total = rows.length }: Listing): string[] {
  if (rows.length === 0) return [];
  const shown = rows
    .slice(0, MOST_ROWS)
    .map((row) => [
      `  ${harmless(row.title)}`,
      ...row.cells.map((cell) => (typeof cell === 'string' ? cell : cell[0] + (cell[1] && ` (${cell[1]})`))),
    ]);
  const rest = total - shown.length;
  return [...titledRows([[title, ...heads.slice(1)], ...shown]), ...(rest > 0 ? [`  and ${count(rest)} more`] : [])];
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
