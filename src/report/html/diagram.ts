import type { Related } from '../../evaluate/result.js';
import { html, type Markup } from './markup.js';

// The tables stand in one column, and their links run in lanes beside it, as in a graph of commits. Unlike boxes spread
// over a plane, that fits a phone and breaks over pages whatever their number. Each row has a drawing of its own, as
// tall as its box, so that names can be HTML and wrap.

/** In pixels: between lanes, before the boxes, and down to a row's outgoing and incoming line. */
const SIZES = { lane: 14, narrowestLane: 7, allLanes: 84, arrow: 20, outgoing: 18, incoming: 38 };

/** The line of one parent, from the first to the last row that it touches. */
interface Lane {
  readonly parent: string;
  readonly first: number;
  readonly last: number;
  place: number;
}

/** `box` draws the table at a position in `tables`. */
export function diagram(related: Related, box: (place: number) => Markup): Markup {
  const { tables, links } = related;
  const order = orderOf(related);
  const lanes = lanesOf(related, order);
  const count = Math.max(1, ...lanes.map(({ place }) => place + 1));
  const step = Math.max(SIZES.narrowestLane, Math.min(SIZES.lane, Math.floor(SIZES.allLanes / count)));
  const width = step * count + SIZES.arrow;
  const xOf = ({ place }: Lane) => step * (count - place - 0.5);

  const drawRow = (name: string, row: number) => {
    const linksTo = ({ parent }: Lane) => links.filter((link) => link.table === name && link.parent === parent);
    const marks = lanes
      .filter(({ first, last }) => first <= row && row <= last)
      .map((lane) => {
        const [x, own] = [xOf(lane), linksTo(lane)];
        const ys = [...(own.length > 0 ? [SIZES.outgoing] : []), ...(lane.parent === name ? [SIZES.incoming] : [])];
        const [top, bottom] = [row === lane.first ? ys[0] : 0, row === lane.last ? ys.at(-1) : '100%'];
        return {
          lines: html`<line x1="${x}" x2="${x}" y1="${top}" y2="${bottom}"/>
            ${own.length > 0 && html`<path d="M${x} ${SIZES.outgoing}H${width}"/>`}
            ${lane.parent === name && html`<path d="M${x} ${SIZES.incoming}H${width - 1}m-6 -4l6 4l-6 4"/>`}`,
          dot:
            own.length > 0 &&
            html`<circle cx="${x}" cy="${SIZES.outgoing}" r="3.5" class="${own.some(({ isOwner }) => isOwner) && 'owner'}"/>`,
        };
      });
    return html`<li><svg aria-hidden="true">${marks.map(({ lines }) => lines)}${marks.map(({ dot }) => dot)}</svg>
      ${box(tables.findIndex((table) => table.name === name))}</li>`;
  };
  return html`<ul class="diagram" style="--lanes:${width}px">${order.map(drawRow)}</ul>`;
}

/** The subjects first. A table is followed by the lists that it refers to, then by its children, which keeps lines short. */
function orderOf({ subject, tables, links }: Related): string[] {
  const order = new Set<string>();
  const isApart = (name: string) => tables.some((table) => table.name === name && table.role !== 'owned');
  const visit = (name: string) => {
    if (order.has(name)) return;
    order.add(name);
    for (const { table, parent, isOwner } of links) if (table === name && (isOwner || isApart(parent))) visit(parent);
    for (const { table, parent, isOwner } of links) if (parent === name && isOwner) visit(table);
  };
  for (const name of [subject, ...tables.map((table) => table.name)]) visit(name);
  return [...order];
}

/** Short lines get the places nearest the boxes. */
function lanesOf({ links }: Related, order: readonly string[]): Lane[] {
  const lanes = Array.from(
    Map.groupBy(links, ({ parent }) => parent),
    ([parent, own]): Lane => {
      const rows = [parent, ...own.map(({ table }) => table)].map((name) => order.indexOf(name));
      return { parent, first: Math.min(...rows), last: Math.max(...rows), place: 0 };
    },
  ).sort((a, b) => a.last - a.first - (b.last - b.first));
  for (const [index, lane] of lanes.entries()) {
    const crossing = lanes.slice(0, index).filter(({ first, last }) => first <= lane.last && lane.first <= last);
    while (crossing.some(({ place }) => place === lane.place)) lane.place++;
  }
  return lanes;
}
