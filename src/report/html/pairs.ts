import type { Evaluation, PairResult } from '../../evaluate/result.js';
import { beyondChance } from '../listings.js';
import { count } from '../wording.js';
import { columnLink, MANY_COLUMNS } from './columns.js';
import { html } from './markup.js';
import type { Section } from './page.js';
import { fold, scrolling, table } from './tables.js';

/** The colour scale reaches at least this far beyond chance, so that small changes look small. */
const LEAST_HEAT = 0.3;
/** Any pair beyond chance has at least this part of the full colour, to set it apart from those within it. */
const FAINTEST = 0.2;
/** In pixels: a cell holds a figure such as 0.12. */
const WIDTHS = { names: 160, cell: 36 };

/** A heat map as a table, so that each pair's figure is there to be read. */
export function pairsSection(evaluation: Evaluation, positions = [...evaluation.columns.keys()]): Section | undefined {
  const isAmong = new Set(positions);
  const pairs = evaluation.pairs.filter(({ first }) => isAmong.has(first));
  if (pairs.length === 0) return undefined;
  const worst = beyondChance(pairs).map((index) => pairs[index]);
  const inWorst = new Set<number>();
  for (const { first, second } of worst) inWorst.add(first).add(second);
  const shown = [...new Set([...inWorst, ...positions])].slice(0, MANY_COLUMNS).sort((a, b) => a - b);
  const places = new Map(shown.map((index, place) => [index, place]));
  const grid = shown.map((): (PairResult | undefined)[] => []);
  for (const pair of pairs) {
    const [column, row] = [places.get(pair.first), places.get(pair.second)];
    if (row !== undefined && column !== undefined) grid[row][column] = pair;
  }

  const top = Math.max(LEAST_HEAT, worst[0]?.difference?.beyondChance ?? 0);
  const heads = shown.slice(0, -1).map((_, place) => place + 1);
  const map = (title: string, text: (pair: PairResult) => string | undefined) => {
    const cell = (pair: PairResult | undefined) => {
      if (!pair) return html`<td>`;
      const excess = pair.difference?.beyondChance ?? 0;
      if (excess <= 0) return html`<td style="--h:0%">${text(pair)}`;
      return html`<td style="--h:${Math.round(100 * Math.max(FAINTEST, excess / top))}%"><b>${text(pair)}</b>`;
    };
    const rows = shown.map(
      (index, row) =>
        html`<th>${row + 1}. ${columnLink(evaluation, index)}${heads.map((_, column) => cell(grid[row][column]))}`,
    );
    return scrolling(title, WIDTHS.names + WIDTHS.cell * heads.length, table('heat', [title, ...heads], rows));
  };
  const errors = map('Pair error, %', ({ error }) => error.toFixed(1));
  const selection =
    shown.length < positions.length
      ? ` These are ${shown.length} of the ${count(positions.length)} columns: those in the worst pairs, then the first. Every column’s plot names its own worst pair, if that is beyond chance.`
      : '';
  return {
    id: 'pairs',
    title: 'Pairs of columns',
    lead: `How far the link between each two columns is from the real one. Pairs beyond chance are coloured and in bold; a blank one has no score.${selection}`,
    body: pairs.some(({ difference }) => difference)
      ? html`${map('Change in correlation', ({ difference }) => difference?.size.toFixed(2))}
          ${fold('The errors that “Column pair error” averages', errors)}`
      : errors,
  };
}
