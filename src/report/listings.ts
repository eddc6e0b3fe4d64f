import type { Metric } from '../evaluate/metric.js';
import type { Difference, Evaluation, Term } from '../evaluate/result.js';
import { count, figure, nameOf, range, referenceTitle, scoreTitle, scoreUnit, type Unit } from './wording.js';

/** A table of an evaluation's details, worded once for the terminal and the page. The worst row comes first. */
export interface Listing {
  readonly title: string;
  /** How to read it. */
  readonly meaning?: string;
  /** The first stands over the rows' titles. */
  readonly heads: readonly string[];
  readonly rows: readonly ListingRow[];
  /** How many rows there are in all, where `rows` has only the first of them. */
  readonly total?: number;
  /** What it means that there are no rows. Without it, an empty listing is left out. */
  readonly none?: string;
}

export interface ListingRow {
  readonly title: string;
  /** The position of the column that the row is about. */
  readonly column?: number;
  readonly cells: readonly Cell[];
}

/** A figure may have its 95% interval. */
export type Cell = string | readonly [figure: string, interval: string];

/** No report shows more rows of a listing. A wide table may have half a million pairs. */
export const MOST_LISTED = 100;

const DIFFERENCE_HEADS = ['Off by', 'Chance', 'Beyond chance'];

/** The positions of the items that differ by more than chance gives, worst first. */
export function beyondChance(items: readonly { readonly difference: Difference | null }[]): number[] {
  const excess = Float64Array.from(items, ({ difference }) => difference?.beyondChance ?? 0);
  return [...excess.keys()].filter((index) => excess[index] > 0).sort((a, b) => excess[b] - excess[a]);
}

export function differenceListings({
  columns,
  pairs,
  missingGroups,
  impossibleRows,
  metrics,
  leftOut,
}: Evaluation): Listing[] {
  if (columns.length === 0 && impossibleRows.length === 0) return [];
  const name = (index: number) => nameOf(columns[index].name);
  const none = (items: readonly { difference: Difference | null }[]) =>
    items.some(({ difference }) => difference) ? 'None is worse than chance.' : 'There are too few rows to tell.';
  const shares = (row: { real: number; synthetic: number }) =>
    [row.real, row.synthetic].map((share) => figure(100 * share, 'percent'));
  const worstPairs = beyondChance(pairs);
  const broken = beyondChance(impossibleRows).map((index) => impossibleRows[index]);
  return [
    {
      title: 'Worst columns',
      meaning: 'The share of rows that would have to change for the column to match.',
      heads: ['Column', ...DIFFERENCE_HEADS],
      rows: beyondChance(columns).map((column) => ({
        title: name(column),
        column,
        cells: differenceCells(columns[column].difference, 'percent'),
      })),
      none: columns.length > 0 ? none(columns) : undefined,
    },
    {
      title: 'Worst pairs',
      meaning: 'The change in the link between two columns, on the scale of a correlation.',
      heads: ['Pair', ...DIFFERENCE_HEADS],
      total: worstPairs.length,
      rows: worstPairs.slice(0, MOST_LISTED).map((index) => {
        const { first, second, difference } = pairs[index];
        return { title: `${name(first)} × ${name(second)}`, cells: differenceCells(difference, 'share') };
      }),
      none: pairs.length > 0 ? none(pairs) : undefined,
    },
    {
      title: 'Missing groups',
      meaning: 'Kinds of real rows that have all but vanished.',
      heads: ['Rows where', 'Real', 'Synthetic'],
      rows: missingGroups.map((group) => ({
        title: group.columns.map((column, i) => `${nameOf(column)} is ${nameOf(group.labels[i])}`).join(' and '),
        cells: shares(group),
      })),
      none: columns.some(({ difference }) => difference)
        ? `None was found${leftOut?.includes('trend') ? ' within a column' : ''}.`
        : undefined,
    },
    {
      title: 'Impossible rows',
      meaning: 'The share of rows that break a rule of the real table.',
      heads: ['Rule', 'Real', 'Synthetic'],
      rows: broken.map((result) => ({ title: result.rule, cells: shares(result) })),
      none:
        impossibleRows.length === 0
          ? (metrics.impossibleRows.reason ?? 'No rule was found in the real table.')
          : `No rule is broken beyond chance (${count(impossibleRows.length)} checked).`,
    },
  ];
}

export function detectionListings(evaluation: Evaluation): Listing[] {
  const { giveaways = [], groups = [] } = evaluation.detection ?? {};
  return [
    {
      title: 'What gives the table away',
      meaning: 'The columns by which a classifier tells synthetic rows from real ones.',
      heads: ['Column', 'Weight'],
      rows: giveaways.map(({ name, share }) => ({ title: nameOf(name), cells: [figure(100 * share, 'percent')] })),
    },
    {
      title: 'Related columns',
      meaning: 'The AUC of a classifier that sees only these columns; 0.5 is guessing.',
      heads: ['Columns', 'Synthetic', referenceTitle(evaluation)],
      rows: groups.map(({ columns, auc }) => ({ title: columns.map(nameOf).join(', '), cells: pairOf(auc, 'auc') })),
    },
  ];
}

export function utilityListings({ findings, predictions, utility }: Evaluation): Listing[] {
  const term = ({ column, label }: Term) => nameOf(column) + (label === undefined ? '' : ` = ${nameOf(label)}`);
  const trained = ['Trained on synthetic', 'Trained on real'];
  const kept = findings && `${count(findings.kept)} of the real table’s ${count(findings.found)} findings recur.`;
  const effects: Listing = {
    title: 'Effects that changed',
    meaning: `Each column is regressed on the others, and effects are in standard deviations. ${kept}`,
    heads: ['Effect of', 'Change', 'Real', 'Synthetic'],
    rows: (findings?.changes ?? []).map(({ predictor, response, change, real, synthetic }) => ({
      title: `${term(predictor)} on ${term(response)}`,
      cells: [change, figure(real, 'share'), figure(synthetic, 'share')],
    })),
    none: kept ? `None beyond chance. ${kept}` : undefined,
  };
  const skills: Listing = {
    title: 'Predictions',
    meaning: 'Skill on real rows is 1 for a perfect model and 0 for guessing. The loss is in AUC or RMSE.',
    heads: ['Column predicted', 'Skill, synthetic', 'Skill, real', 'Loss'],
    rows: predictions.map(({ target, skill, gap }) => ({
      title: nameOf(target),
      cells: [figure(skill.value, 'share'), figure(skill.reference, 'share'), pairOf(gap, 'percent')[0]],
    })),
  };
  if (!utility) return [effects, skills];
  const { target, task, testRows, scores, byGroup } = utility;
  const reading =
    task === 'regression'
      ? 'RMSE is the typical error, so lower is better.'
      : 'AUC and F1 are 1 for a perfect model; an AUC of 0.5 is guessing.';
  const models: Listing = {
    title: `Predicting ${nameOf(target)}`,
    meaning: `Tested on ${count(testRows)} real rows. ${reading}`,
    heads: ['Model', ...trained],
    rows: scores.map((entry) => ({ title: scoreTitle(entry), cells: pairOf(entry.score, scoreUnit(entry)) })),
  };
  const groups: Listing = {
    title: `${scoreTitle(scores[0])}, by ${nameOf(byGroup?.column ?? '')}`,
    heads: ['Group', ...trained, 'Loss'],
    rows: (byGroup?.groups ?? []).map(({ label, testRows, score, gap }) => ({
      title: `${nameOf(label)} (${count(testRows)} rows)`,
      cells: [...pairOf(score, scoreUnit(scores[0])), pairOf(gap, 'percent')[0]],
    })),
  };
  return [effects, skills, models, groups];
}

export function copyListings({ copies }: Evaluation): Listing[] {
  if (!copies) return [];
  const { established, people, exact, chance, columns } = copies;
  const expected = chance.toLocaleString('en', { maximumFractionDigits: 1 });
  const counts = {
    'With a copy, exact or near': count(people),
    'With an exact copy': count(exact),
    'Matched as closely by chance': expected,
  };
  return [
    {
      title: 'Copies of real people',
      heads: ['Real people', 'Count'],
      rows: established ? Object.entries(counts).map(([title, cell]) => ({ title, cells: [cell] })) : [],
      none: `No more than chance explains${people > 0 ? ` (close matches: ${count(people)}; expected: ${expected})` : ''}.`,
    },
    {
      title: 'Where the copies differ from their originals',
      heads: ['Column', 'Copies'],
      rows: (established ? columns : []).map(({ name, share }) => ({
        title: nameOf(name),
        cells: [figure(100 * share, 'percent')],
      })),
    },
  ];
}

export function attackListings(evaluation: Evaluation): Listing[] {
  const { inference, replacedColumns } = evaluation;
  return [
    {
      title: 'Guessing a hidden cell',
      meaning: 'The share of right guesses, by someone who knows a person’s other cells.',
      heads: ['Column', 'People trained on', 'Held-out people'],
      rows: (inference?.secrets ?? []).map(({ name, success }) => ({
        title: nameOf(name),
        cells: pairOf(success, 'share'),
      })),
    },
    {
      title: 'Identifiers, names and free text',
      meaning: 'The share of rows that carry a real value, beyond chance.',
      heads: ['Column', 'Synthetic', referenceTitle(evaluation)],
      rows: replacedColumns
        .toSorted((a, b) => (b.copied.value ?? 0) - (a.copied.value ?? 0))
        .map(({ name, copied }) => ({ title: nameOf(name), cells: pairOf(copied, 'share') })),
    },
  ];
}

function differenceCells(difference: Difference | null, unit: Unit): string[] {
  return difference ? [difference.size, difference.chance, difference.beyondChance].map((x) => figure(x, unit)) : [];
}

/** A figure and its reference. */
export function pairOf({ value, interval, reference, referenceInterval }: Metric, unit: Unit): Cell[] {
  return [
    [figure(value, unit), range(interval, unit)],
    [figure(reference, unit), range(referenceInterval, unit)],
  ];
}
