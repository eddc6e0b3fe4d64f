import type { ColumnResult, Evaluation } from '../../evaluate/result.js';
import { count, excessError, excessPairError, figure, shortName, worst } from '../wording.js';
import { columnChart, heatMap } from './charts.js';
import { html, type Markup } from './markup.js';
import type { Section } from './page.js';
import { barTable, legend, table } from './tables.js';

/** More columns than this are too many to take in at once. */
export const MANY_COLUMNS = 24;

const MOST_BARS = 6;
const MOST_PLOTS = 120;
/** The colour scale reaches at least this many percent, so that small errors look small. */
const LEAST_HEAT = 10;

export function differencesSection({ columns, pairs, detection }: Evaluation): Section | undefined {
  if (columns.length === 0) return undefined;
  const name = (index: number) => shortName(columns[index].name, 40);
  const columnBars = worst(columns, MOST_BARS, excessError).flatMap(({ name, shapeError: { value, reference } }) =>
    value === null ? [] : [{ name: shortName(name), value, reference }],
  );
  const pairBars = worst(pairs, MOST_BARS, excessPairError).map(({ first, second, error, reference }) => ({
    name: `${name(first)} × ${name(second)}`,
    value: error,
    reference,
  }));
  const giveaways = (detection?.giveaways ?? [])
    .slice(0, MOST_BARS)
    .map(({ name, share }) => ({ name: shortName(name), value: 100 * share }));
  const panel = (title: string, body: Markup) => html`<div><h3>${title}</h3>${body}</div>`;
  return {
    id: 'differences',
    title: 'Largest differences',
    lead: 'Look here first if your work rests on particular columns. Even real rows differ a little from each other, so what matters is the error beyond theirs.',
    body: html`${columnBars.some(({ reference }) => reference !== null) && legend({ synthetic: 'Synthetic', tick: 'Held-out real rows' })}
      <div class="grid">
        ${panel('Worst columns', barTable(['Column', 'Error'], columnBars))}
        ${pairBars.length > 0 && panel('Worst pairs', barTable(['Pair', 'Error'], pairBars))}
        ${giveaways.length > 0 && panel('What gives the table away', barTable(['Column the classifier used', 'Weight'], giveaways))}
      </div>`,
  };
}

export function columnsSection({ columns }: Evaluation): Section | undefined {
  if (columns.length === 0) return undefined;
  const isWide = columns.length > MANY_COLUMNS;
  const shown = isWide ? worst(columns, MOST_PLOTS, excessError) : columns;
  const cut = shown.length < columns.length ? `, and only ${shown.length} of ${count(columns.length)} are drawn` : '';
  const selection = isWide ? ` The worst columns come first${cut}.` : '';
  return {
    id: 'columns',
    title: 'Columns',
    lead: `The share of rows with each value. Rare categories are pooled and the outer ranges are open, so that no one stands out.${selection}`,
    body: html`${legend({ real: 'Real', synthetic: 'Synthetic' })}
      <div class="grid plots">${shown.map(columnCard)}</div>
      <details><summary>Distances for every column</summary><div class="scroll">${distanceTable(columns)}</div></details>`,
  };
}

export function pairsSection({ columns, pairs }: Evaluation): Section | undefined {
  if (pairs.length === 0) return undefined;
  const totals = columns.map(() => 0);
  for (const pair of pairs) for (const index of [pair.first, pair.second]) totals[index] += excessPairError(pair);
  const shown = worst([...columns.keys()], MANY_COLUMNS, (index) => totals[index]).sort((a, b) => a - b);
  const places = new Map(shown.map((index, place) => [index, place]));
  const top = Math.ceil(pairs.reduce((most, { error }) => Math.max(most, error), LEAST_HEAT));
  const names = shown.map((index) => columns[index].name);
  const map = (title: string, key: 'error' | 'reference') => {
    const cells = pairs.flatMap(({ first, second, [key]: error }) => {
      const [row, column] = [places.get(first), places.get(second)];
      if (row === undefined || column === undefined || error === null) return [];
      return [
        { row, column, error },
        { row: column, column: row, error },
      ];
    });
    return cells.length > 0 && html`<figure><figcaption>${title}</figcaption>${heatMap(names, cells, top)}</figure>`;
  };
  const selection =
    shown.length < columns.length
      ? ` These are the ${shown.length} of ${count(columns.length)} columns with the worst pairs.`
      : '';
  return {
    id: 'pairs',
    title: 'Pairs of columns',
    lead: `How far the link between each two columns is from the real one. The stronger the colour, the larger the error; a blank pair has no score.${selection}`,
    body: html`<p class="key note"><span>0%<i class="ramp"></i>${top}%</span></p>
      <div class="grid">${map('Synthetic', 'error')}${map('Held-out real rows: the error of chance alone', 'reference')}</div>`,
  };
}

function columnCard({ name, shapeError, plot }: ColumnResult): Markup {
  const reference = shapeError.reference === null ? '' : `, held-out ${figure(shapeError.reference, 'percent')}`;
  const error =
    shapeError.value === null ? shapeError.reason : `error ${figure(shapeError.value, 'percent')}${reference}`;
  return html`<figure class="card">
    <figcaption><span>${shortName(name)}</span><small>${error}</small></figcaption>
    ${plot?.labels.length ? columnChart(plot) : html`<p class="note">Too few people have a value here for it to be shown.</p>`}
  </figure>`;
}

function distanceTable(columns: readonly ColumnResult[]): Markup {
  return table(
    'distances',
    [
      'Column',
      'Kolmogorov–Smirnov',
      'Total variation',
      'Hellinger',
      'Wasserstein',
      'Missing, real',
      'Missing, synthetic',
    ],
    columns.map(({ name, ks, totalVariation, hellinger, wasserstein, missing }) => {
      const values = [ks, totalVariation, hellinger, wasserstein, missing.real, missing.synthetic];
      return html`<th scope="row">${shortName(name)}</th>${values.map((value) => html`<td>${figure(value, 'share')}</td>`)}`;
    }),
  );
}
