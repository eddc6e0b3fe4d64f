import { METRICS, type MetricKey } from '../../evaluate/catalogue.js';
import type { Metric } from '../../evaluate/metric.js';
import { figure, range, type Unit } from '../wording.js';
import { type Content, html, type Markup } from './markup.js';

export interface FigureRow {
  readonly title: string;
  readonly meaning?: string;
  readonly metric: Metric;
  readonly unit: Unit;
}

export interface Bar {
  readonly name: string;
  readonly value: number;
  readonly reference?: number | null;
}

const DIRECTIONS = {
  lower: 'Lower is better.',
  higher: 'Higher is better.',
  reference: 'Closer to held-out rows is better.',
};

export function table(className: string, heads: readonly Content[], rows: readonly Content[]): Markup {
  return html`<table class="${className}">
    <thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells}</tr>`)}</tbody>
  </table>`;
}

/** Figures beside their references, each above its interval. One that is missing says why. */
export function figureTable(heads: readonly [string, string, string], rows: readonly FigureRow[]): Markup {
  return table(
    'figures',
    heads,
    rows.map(({ title, meaning, metric, unit }) => {
      const reason = metric.value === null && html`<small><em>Not measured. ${metric.reason}</em></small>`;
      return html`<th scope="row">${title}<small>${meaning}</small>${reason}</th>
        <td>${figure(metric.value, unit)}<small>${range(metric.interval, unit)}</small></td>
        <td>${figure(metric.reference, unit)}<small>${range(metric.referenceInterval, unit)}</small></td>`;
    }),
  );
}

export function metricTable(head: string, keys: readonly MetricKey[], metrics: Readonly<Record<MetricKey, Metric>>) {
  return figureTable(
    [head, 'Synthetic', 'Held-out real'],
    keys.map((key) => {
      const { title, meaning, better, unit } = METRICS[key];
      return { title, meaning: `${meaning} ${DIRECTIONS[better]}`, metric: metrics[key], unit };
    }),
  );
}

/** Percentages as bars, with a tick at each reference. Plain HTML, so that long names wrap on a phone. */
export function barTable(heads: readonly [string, string], bars: readonly Bar[]): Markup {
  const longest = Math.max(...bars.map(({ value, reference }) => Math.max(value, reference ?? 0))) || 1;
  const length = (value: number) => ((98 * value) / longest).toFixed(1);
  return table(
    'bars',
    [...heads, ''],
    bars.map(({ name, value, reference }) => {
      const tick =
        typeof reference === 'number' &&
        html`<b style="left:${length(reference)}%" title="${figure(reference, 'percent')}"></b>`;
      return html`<th scope="row">${name}</th><td>${figure(value, 'percent')}</td>
        <td><div class="bar"><i style="width:${length(value)}%"></i>${tick}</div></td>`;
    }),
  );
}

/** A legend. Each key is the class of a swatch. */
export function legend(entries: Readonly<Partial<Record<'real' | 'synthetic' | 'tick', string | false>>>): Markup {
  const items = Object.entries(entries).map(
    ([swatch, text]) => text && html`<span><i class="${swatch}"></i>${text}</span>`,
  );
  return html`<p class="key note">${items}</p>`;
}
