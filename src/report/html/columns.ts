import type { ColumnResult, Evaluation, PairResult, Problem } from '../../evaluate/result.js';
import { beyondChance } from '../listings.js';
import { count, figure, nameOf } from '../wording.js';
import { columnChart } from './charts.js';
import { html, type Markup, sentence } from './markup.js';
import type { Section } from './page.js';
import { columnId, fold, legend, scrolling, table } from './tables.js';

/** More columns than this are too many to take in at once. */
export const MANY_COLUMNS = 24;
/** A plot with more bars takes several rows of the grid, so that others can stand beside it. */
const BARS_PER_ROW = 14;

export const PLOTS_LEAD =
  'The share of rows with each value. Rare values are pooled and the outer ranges are open, to hide individuals.';

/** A plot of every column. */
export function columnsSection(evaluation: Evaluation): Section | undefined {
  const { columns } = evaluation;
  if (columns.length === 0) return undefined;
  const selection =
    columns.length > MANY_COLUMNS
      ? ` All ${count(columns.length)} are drawn, and any that are worse than chance come first.`
      : '';
  return {
    id: 'columns',
    title: 'Columns',
    lead: PLOTS_LEAD + selection,
    body: columnPlots(evaluation, [...columns.keys()]),
  };
}

/** The plots and distances of the columns at some positions. */
export function columnPlots(evaluation: Evaluation, positions: readonly number[]): Markup {
  const { columns, pairs } = evaluation;
  const worst = beyondChance(positions.map((index) => columns[index])).map((place) => positions[place]);
  const order = positions.length > MANY_COLUMNS ? [...new Set([...worst, ...positions])] : positions;
  const worstPairOf = new Map<number, PairResult>();
  for (const index of beyondChance(pairs).reverse()) {
    const pair = pairs[index];
    worstPairOf.set(pair.first, pair).set(pair.second, pair);
  }
  const card = (index: number) => {
    const { name, plot } = columns[index];
    const span = plot?.kind === 'categories' ? Math.ceil(plot.labels.length / BARS_PER_ROW) : 1;
    // In a large table, a difference can be beyond chance and still too small to matter.
    const problem = evaluation.verdict.problems.find((one) => one.columns.length === 1 && one.columns[0] === name);
    const pair = worstPairOf.get(index);
    const partner = pair && columnLink(evaluation, pair.first === index ? pair.second : pair.first);
    return html`<figure class="card" id="${columnId(index)}" style="--span:${span}">
      <figcaption><bdi>${nameOf(name)}</bdi>${errorLine(columns[index], problem)}
      ${pair && html`<small>Its link with ${partner} is off by ${pair.difference?.size.toFixed(2)}</small>`}</figcaption>
      ${plot?.labels.length ? columnChart(plot) : html`<p class="note">Too few people have a value here for it to be shown.</p>`}
    </figure>`;
  };
  return html`${fold('Find a column, with its distances', distanceTable(evaluation, positions))}
      ${legend({ real: 'Real', synthetic: 'Synthetic' })}<div class="grid plots">${order.map(card)}</div>`;
}

/** A column's name, which leads to its plot. */
export function columnLink({ columns }: Evaluation, index: number): Markup {
  return html`<a href="#${columnId(index)}"><bdi>${nameOf(columns[index].name)}</bdi></a>`;
}

export function errorLine({ difference, shapeError }: ColumnResult, problem: Problem | undefined): Markup {
  if (!difference)
    return html`<small>${shapeError.value === null ? sentence(shapeError.reason) : 'Too few rows to judge'}</small>`;
  if (difference.beyondChance <= 0) return html`<small>No worse than chance</small>`;
  const [size, chance] = [difference.size, difference.chance].map((value) => figure(value, 'percent'));
  return html`<small class="${problem && `grade ${problem.grade}`}">Off by ${size}; chance gives ${chance}</small>`;
}

function distanceTable(evaluation: Evaluation, positions: readonly number[]): Markup {
  const heads = [
    'Shape error',
    'Kolmogorov–Smirnov',
    'Total variation',
    'Hellinger',
    'Wasserstein',
    'Missing, real',
    'Missing, synthetic',
  ];
  const rows = positions.map((index) => {
    const { shapeError, ks, totalVariation, hellinger, wasserstein, missing } = evaluation.columns[index];
    const values = [ks, totalVariation, hellinger, wasserstein, missing.real, missing.synthetic];
    return html`<th>${columnLink(evaluation, index)}<td>${figure(shapeError.value, 'percent')}${values.map((value) => html`<td>${figure(value, 'share')}`)}`;
  });
  return scrolling('Distances for every column', 840, table('compact', ['Column', ...heads], rows));
}
