import type { Aspect } from '../../evaluate/aspects.js';
import { METRIC_KEYS, METRICS, type MetricKey } from '../../evaluate/catalogue.js';
import type { Evaluation } from '../../evaluate/result.js';
import { type Cell, type Listing, type ListingRow, MOST_LISTED, pairOf } from '../listings.js';
import { ASPECT_TITLES, count, referenceTitle } from '../wording.js';
import { type Content, html, type Markup, sentence } from './markup.js';

/** A listing shows this many rows, and folds the next ones away. */
const OPEN_ROWS = 10;

const DIRECTIONS = {
  lower: 'Lower is better.',
  higher: 'Higher is better.',
  reference: 'Closer to real rows is better.',
};

/** End tags that HTML lets go are left out of rows, of which a wide table has tens of thousands. */
export function table(className: string, heads: readonly Content[], rows: readonly Content[]): Markup {
  return html`<table class="${className}">
    <thead><tr>${heads.map((head) => html`<th>${head}`)}</thead>
    <tbody>${rows.map((cells) => html`<tr>${cells}`)}</tbody>
  </table>`;
}

/** For a table that needs `least` pixels. On a narrower screen it says that it scrolls, also by keyboard. */
export function scrolling(title: string, least: number, content: Markup): Markup {
  return html`<div class="wide" style="--least:${least}px"><p class="hint">Scroll sideways for more →</p>
    <div class="scroll" tabindex="0" role="region" aria-label="${title}">${content}</div></div>`;
}

/** Closed on screen and open on paper. The content follows the `details`, as older browsers cannot print a closed one. */
export function fold(title: string, content: Content): Markup {
  return html`<details><summary>${title}</summary></details><div class="fold">${content}</div>`;
}

/** An aspect's figures beside their references. One that is missing says why. */
export function metricTable(aspect: Aspect, evaluation: Evaluation): Markup {
  const applies = (key: MetricKey) =>
    !(METRICS[key].related || METRICS[key].text) || evaluation.metrics[key].value !== null;
  const rows = METRIC_KEYS.filter((key) => METRICS[key].aspect === aspect && applies(key)).map((key) => {
    const [{ title, meaning, better, unit }, metric] = [METRICS[key], evaluation.metrics[key]];
    const reason = metric.value === null && html`<small><em>Not measured. ${sentence(metric.reason)}</em></small>`;
    return html`<th>${title}<small>${meaning} ${DIRECTIONS[better]}</small>${reason}${pairOf(metric, unit).map(cell)}`;
  });
  return table('figures', [ASPECT_TITLES[aspect], 'Synthetic', referenceTitle(evaluation)], rows);
}

export function listingGrid(listings: readonly Listing[]): Markup | false {
  const panels = listings.flatMap(({ title, meaning, heads, rows, total = rows.length, none }) => {
    if (rows.length === 0)
      return none ? html`<div class="listing"><h3>${title}</h3><p>${sentence(none)}</p></div>` : [];
    const part = (from: number, to: number) => table('', heads, rows.slice(from, to).map(listingRow));
    const [more, unlisted] = [total - OPEN_ROWS, total - MOST_LISTED];
    const folded = html`${part(OPEN_ROWS, MOST_LISTED)}${unlisted > 0 && html`<small>The last ${count(unlisted)} are only in the JSON.</small>`}`;
    return html`<div class="listing"><h3>${title}</h3>${meaning && html`<p class="note">${meaning}</p>`}
      ${part(0, OPEN_ROWS)}${more > 0 && fold(`${count(more)} more`, folded)}</div>`;
  });
  return panels.length > 0 && html`<div class="grid">${panels}</div>`;
}

function listingRow({ title, column, cells }: ListingRow): Markup {
  return html`<th>${column === undefined ? title : html`<a href="#${columnId(column)}">${title}</a>`}${cells.map(cell)}`;
}

export function columnId(position: number): string {
  return `column-${position + 1}`;
}

function cell(content: Cell): Markup {
  return typeof content === 'string' ? html`<td>${content}` : html`<td>${content[0]}<small>${content[1]}</small>`;
}

/** A legend. Each key is the class of a swatch. */
export function legend(entries: Readonly<Partial<Record<'real' | 'synthetic' | 'tick', string | false>>>): Markup {
  const items = Object.entries(entries).map(
    ([swatch, text]) => text && html`<span><i class="${swatch}"></i>${text}</span>`,
  );
  return html`<p class="key note">${items}</p>`;
}
