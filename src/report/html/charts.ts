import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { Summary } from '../../evaluate/ranking.js';
import type { ColumnPlot, Curve } from '../../evaluate/result.js';
import { clamp } from '../../math/arrays.js';
import { figure, shortName, type Unit } from '../wording.js';
import { Markup } from './markup.js';

const { document } = parseHTML('<html></html>');

const REAL = 'var(--real)';
const SYNTHETIC = 'var(--synthetic)';
const CARD_WIDTH = 300;
/** The width of a character, generously, as a share of the font size. */
const CHARACTER = 0.6;
const FONT = 11;

const percent = (share: number) => `${Number((100 * share).toPrecision(3))}%`;

/** Wide grey bars for the real table, with narrow ones for the synthetic table inside them. */
export function columnChart({ kind, labels, real, synthetic }: ColumnPlot): Markup {
  const bars = [...labels.keys()];
  const title = (bar: number) =>
    `${shortName(labels[bar])}: real ${percent(real[bar])}, synthetic ${percent(synthetic[bar])}`;
  const shares = { label: null, ticks: 3, tickSize: 0, grid: true, tickFormat: percent, zero: true };
  const description = 'The share of real and of synthetic rows with each value';
  if (kind === 'categories') {
    const names = labels.map((label) => shortName(label, 18));
    const step = Math.max(15, Math.min(50, 150 / bars.length));
    return draw(description, {
      width: CARD_WIDTH,
      height: 22 + step * bars.length,
      marginTop: 2,
      marginBottom: 20,
      marginRight: 16,
      marginLeft: textWidth(names) + 14,
      x: shares,
      y: { type: 'band', domain: bars, label: null, tickSize: 0, tickFormat: (bar: number) => names[bar] },
      marks: [
        Plot.barX(bars, { x: real, y: bars, fill: REAL, title }),
        Plot.barX(bars, { x: synthetic, y: bars, fill: SYNTHETIC, title, insetTop: step / 4, insetBottom: step / 4 }),
      ],
    });
  }
  // A range is marked by where it starts. States such as "(missing)" come last and always keep their label.
  const names = labels.map((label) => shortName(label.replace(/ to < .*/, ''), 16));
  const step = (CARD_WIDTH - 44) / bars.length;
  const slanted = textWidth(names) > step;
  const every = slanted ? Math.ceil(20 / step) : 1;
  const ticks = bars.filter((bar) => (bars.length - 1 - bar) % every === 0);
  return draw(description, {
    width: CARD_WIDTH,
    height: 175,
    marginTop: 8,
    marginLeft: 40,
    marginRight: 4,
    marginBottom: slanted ? 20 + 0.7 * textWidth(names) : 22,
    x: {
      type: 'band',
      domain: bars,
      label: null,
      ticks,
      tickSize: 3,
      tickRotate: slanted ? -45 : 0,
      tickFormat: (bar: number) => names[bar],
    },
    y: shares,
    marks: [
      Plot.barY(bars, { x: bars, y: real, fill: REAL, title }),
      Plot.barY(bars, { x: bars, y: synthetic, fill: SYNTHETIC, title, insetLeft: step / 4, insetRight: step / 4 }),
    ],
  });
}

export interface HeatCell {
  readonly row: number;
  readonly column: number;
  readonly error: number;
}

/** Rows are named and numbered, and columns only numbered, which stays legible on a phone. */
export function heatMap(names: readonly string[], cells: readonly HeatCell[], top: number): Markup {
  const places = [...names.keys()];
  const labels = names.map((name, place) => `${shortName(name, 18)} (${place + 1})`);
  const side = names.length * Math.max(17, Math.min(34, 400 / names.length));
  const marginLeft = textWidth(labels) + 14;
  const band = { type: 'band', domain: places, label: null, tickSize: 0, padding: 0.06 } as const;
  const title = ({ row, column, error }: HeatCell) =>
    `${shortName(names[row])} × ${shortName(names[column])}: ${figure(error, 'percent')}`;
  return draw('The error of each pair of columns', {
    width: marginLeft + side,
    height: side + 20,
    margin: 0,
    marginLeft,
    marginBottom: 20,
    x: {
      ...band,
      ticks: places.filter((place) => names.length <= 18 || place % 2 === 0),
      tickFormat: (place: number) => String(place + 1),
    },
    y: { ...band, tickFormat: (place: number) => labels[place] },
    opacity: { domain: [0, top], range: [0.04, 1], clamp: true },
    marks: [Plot.cell(cells, { x: 'column', y: 'row', fill: 'var(--heat)', fillOpacity: 'error', title })],
  });
}

export function curveChart({ levels, values, reference }: Curve, x: string, y: string): Markup {
  const axis = { domain: [0, 1], ticks: 5, labelArrow: false, labelAnchor: 'center' } as const;
  return draw(`${y}, against ${x}`, {
    width: 400,
    height: 290,
    marginTop: 10,
    marginLeft: 46,
    marginBottom: 38,
    grid: true,
    x: { ...axis, label: x },
    y: { ...axis, label: y },
    marks: [
      Plot.line([0, 1], { x: [0, 1], y: [0, 1], strokeDasharray: '3 4', strokeWidth: 1 }),
      reference && Plot.line(levels, { x: levels, y: reference, stroke: REAL, strokeWidth: 5 }),
      Plot.line(levels, { x: levels, y: values, stroke: SYNTHETIC, strokeWidth: 2 }),
    ],
  });
}

/** A dot with its interval for each row, and a tick at its reference. */
export function rangeChart(title: string, rows: readonly (Summary & { readonly name: string })[], unit: Unit): Markup {
  const names = rows.map(({ name }) => shortName(name, 22));
  const y = [...rows.keys()];
  const isShare = (unit === 'share' || unit === 'auc') && rows.every(({ value }) => (value ?? 0) >= 0);
  const [least, most] = isShare ? [0, 1] : [-Infinity, Infinity];
  const ends = (sign: number) =>
    rows.map(({ value, margin }) => (value === null ? null : clamp(value + sign * margin, least, most)));
  return draw(title, {
    width: CARD_WIDTH,
    height: 24 + 22 * rows.length,
    marginTop: 2,
    marginBottom: 22,
    marginRight: 16,
    marginLeft: textWidth(names) + 14,
    x: {
      label: null,
      ticks: 3,
      tickSize: 0,
      grid: true,
      inset: 6,
      tickFormat: (value: number) => `${value}${unit === 'percent' ? '%' : ''}`,
    },
    y: { type: 'band', domain: y, label: null, tickSize: 0, tickFormat: (row: number) => names[row] },
    marks: [
      Plot.tickX(rows, { x: 'reference', y, stroke: 'var(--ink)', strokeWidth: 1.5 }),
      Plot.ruleY(rows, { x1: ends(-1), x2: ends(1), y, stroke: SYNTHETIC, strokeWidth: 2 }),
      Plot.dot(rows, { x: 'value', y, fill: SYNTHETIC, r: 4, title: ({ value }: Summary) => figure(value, unit) }),
    ],
  });
}

/** Wide scripts such as Chinese take about twice the room. */
function textWidth(texts: readonly string[]): number {
  return FONT * CHARACTER * Math.max(...texts.map((text) => text.replace(/[^\0-\u2e7f]/gu, '..').length));
}

function draw(description: string, options: Plot.PlotOptions): Markup {
  const svg = Plot.plot({ ...options, document, ariaLabel: description });
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  svg.setAttribute('font-size', String(FONT));
  // A hundredth of a pixel is enough, and keeps the page small.
  for (const element of svg.querySelectorAll('rect, path, line, text')) {
    for (const { name, value } of [...element.attributes])
      element.setAttribute(name, value.replace(/(\.\d\d)\d+/g, '$1'));
  }
  return new Markup(svg.outerHTML);
}
