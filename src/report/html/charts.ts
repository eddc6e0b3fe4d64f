import { rangeCount } from '../../evaluate/distributions/plots.js';
import type { Summary } from '../../evaluate/ranking.js';
import type { ColumnPlot, Curve } from '../../evaluate/result.js';
import { clamp } from '../../math/arrays.js';
import { displayWidth } from '../layout.js';
import { figure, nameOf, type Unit } from '../wording.js';
import { html, type Markup } from './markup.js';
import { fold, table } from './tables.js';

// Labels and figures are HTML beside the marks, never SVG text or tooltips: they then wrap in any script, and can be
// searched, read aloud and printed.

/** Fewer ranges than this read better as labelled rows than as a histogram. */
const FEWEST_RANGES = 7;
/** About as many characters fit under a histogram. */
const AXIS_CHARACTERS = 38;
/** A label up to this wide stands beside its bar, and a longer one above it. */
const SHORT_LABEL = 16;

/** Wide grey bars for the real table, with narrow ones for the synthetic table inside them. */
export function columnChart(plot: ColumnPlot): Markup {
  const ranges = rangeCount(plot) < FEWEST_RANGES ? 0 : rangeCount(plot);
  const bars = [...plot.labels.keys()];
  if (ranges === 0) return shareBars(plot, bars);
  const rows = bars
    .slice(0, ranges)
    .map((bar) => html`<th>${plot.labels[bar]}<td>${percent(plot.real[bar])}<td>${percent(plot.synthetic[bar])}`);
  return html`${histogram(plot, ranges)}${ranges < bars.length && shareBars(plot, bars.slice(ranges))}
    ${fold('Figures', table('ranges', ['Range', 'Real', 'Synthetic'], rows))}`;
}

function shareBars({ labels, real, synthetic }: ColumnPlot, bars: readonly number[]): Markup {
  const longest = Math.max(...real, ...synthetic);
  const width = (share: number) => ((100 * share) / longest).toFixed(1);
  const isLong = bars.some((bar) => displayWidth(labels[bar]) > SHORT_LABEL);
  return html`<div class="shares ${isLong && 'stacked'}" role="table">
    <p role="row" class="note"><span role="columnheader"></span><i></i><span role="columnheader">Real</span><span role="columnheader">Synth.</span></p>
    ${bars.map(
      (bar) =>
        html`<p role="row"><bdi role="rowheader">${nameOf(labels[bar])}</bdi><i style="--r:${width(real[bar])}%;--s:${width(synthetic[bar])}%"></i><span role="cell">${percent(real[bar])}</span><span role="cell">${percent(synthetic[bar])}</span></p>`,
    )}</div>`;
}

function histogram({ labels, real, synthetic }: ColumnPlot, ranges: number): Markup {
  const [reals, synthetics] = [real.slice(0, ranges), synthetic.slice(0, ranges)];
  // The top of the scale is an even percentage, so that the line at half of it is a whole one.
  const top = 2 * Math.ceil(50 * Math.max(...reals, ...synthetics, 0.01));
  const path = (shares: number[]) =>
    shares.map((share, bar) => `M${bar + 0.5} 0v-${Number(((1e4 * share) / top).toFixed(1))}`).join(' ');
  return html`<div class="histogram" style="--bars:${ranges}">
    <p><span>${top}%</span><span>${top / 2}%</span><span>0%</span></p>
    <svg viewBox="0 -100 ${ranges} 100" preserveAspectRatio="none" role="img" aria-label="Shares of real and synthetic rows">
    <path d="${path(reals)}"/><path d="${path(synthetics)}"/></svg>
    <div>${axisLabels(labels.slice(0, ranges))}</div>
  </div>`;
}

/** Ticks where ranges start, as many as fit, and the label of the last range at the far end. */
function axisLabels(ranges: readonly string[]): Markup {
  const starts = ranges.map((label) => label.replace(/ to < .*/, ''));
  const characters = Math.max(...starts.map(displayWidth));
  const stride = Math.min(Math.ceil(((characters + 1) * ranges.length) / AXIS_CHARACTERS), (ranges.length - 1) >> 1);
  const end = ranges.length - stride;
  const ticks = [...starts.keys()].filter((bar) => (bar - 1) % stride === 0 && bar > 0 && bar + stride <= end);
  const label = (bar: number, text: string) => html`<span style="grid-column:${bar + 1}/span ${stride}">${text}</span>`;
  return html`${ticks.map((bar) => label(bar, starts[bar]))}${label(end, ranges[ranges.length - 1])}`;
}

export function curveChart({ levels, values, reference }: Curve, x: string, y: string): Markup {
  const line = (heights: readonly number[], className: string) => {
    const points = levels.map((level, i) => `${(100 * level).toFixed(1)},${(-100 * heights[i]).toFixed(1)}`);
    return html`<polyline class="${className}" points="${points.join(' ')}"/>`;
  };
  return html`<p class="note">${y}</p><div class="curve">
    <p><span>100%</span><span>50%</span><span>0%</span></p>
    <svg viewBox="0 -100 100 100" preserveAspectRatio="none" role="img" aria-label="${y}, against ${x}">
    ${line(levels, 'ideal')}${reference && line(reference, 'real')}${line(values, 'synthetic')}</svg>
    <div><span>0%</span><span>${x}</span><span>100%</span></div>
  </div>`;
}

/** A dot with its interval for each row, and a tick at its reference. */
export function rangeChart(rows: readonly (Summary & { readonly name: string })[], unit: Unit): Markup {
  const isShare = (unit === 'share' || unit === 'auc') && rows.every(({ value }) => (value ?? 0) >= 0);
  const end = (value: number) => (isShare ? clamp(value, 0, 1) : value);
  const points = rows.flatMap(({ value, margin, reference }) =>
    value === null ? [] : [end(value - margin), end(value + margin), reference ?? value],
  );
  const [least, most] = [Math.min(...points), Math.max(...points)];
  const at = (value: number) => (most > least ? (100 * (value - least)) / (most - least) : 50).toFixed(1);
  const marks = ({ value, margin, reference }: Summary) =>
    value !== null &&
    html`<i style="left:${at(end(value - margin))}%;right:calc(100% - ${at(end(value + margin))}%)"></i>
      ${reference !== null && html`<b style="left:${at(reference)}%"></b>`}<u style="left:${at(value)}%"></u>`;
  const isLong = rows.some(({ name }) => displayWidth(name) > SHORT_LABEL + 3);
  return html`<div class="intervals ${isLong && 'stacked'}">${rows.map(
    (row) =>
      html`<p><bdi>${row.name}</bdi><span class="track">${marks(row)}</span><span>${figure(row.value, unit)}</span></p>`,
  )}</div>`;
}

function percent(share: number): string {
  return share > 0 && share < 0.0005 ? '<0.1%' : `${(100 * share).toFixed(1)}%`;
}
