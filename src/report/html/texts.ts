import type { Evaluation, TextResult } from '../../evaluate/result.js';
import { textFigureListings, textPredictionListings } from '../texts.js';
import { nameOf } from '../wording.js';
import { columnChart } from './charts.js';
import { errorLine } from './columns.js';
import { html } from './markup.js';
import type { Section } from './page.js';
import { legend, listingGrid } from './tables.js';

const UNGRADED: Readonly<Record<TextResult['content'], string>> = {
  filler: 'holds filler, which says nothing about the rows. It is not graded.',
  empty: 'is empty in the synthetic table.',
  text: 'has too few texts to be compared.',
};

export function textsSection(evaluation: Evaluation): Section | undefined {
  const { texts } = evaluation;
  if (!texts) return undefined;
  const cards = texts.flatMap(({ name, quality }) => {
    if (!quality) return [];
    const { length, meanWords, vocabulary } = quality;
    return html`<figure class="card">
        <figcaption><bdi>${nameOf(name)}</bdi>: words in a cell${errorLine(length, undefined)}
        <small>${meanWords.synthetic.toFixed(1)} on average; real ${meanWords.real.toFixed(1)}</small></figcaption>
        ${length.plot?.labels.length ? columnChart(length.plot) : html`<p class="note">Too few people for a plot.</p>`}
      </figure>
      <figure class="card">
        <figcaption><bdi>${nameOf(name)}</bdi>: vocabulary
        <small>Shares of all words. A common one is used by five real people or more.</small></figcaption>
        ${columnChart(vocabulary)}
      </figure>`;
  });
  const ungraded = texts.map(
    ({ name, content, quality }) => !quality && html`<p><bdi>${nameOf(name)}</bdi> ${UNGRADED[content]}</p>`,
  );
  return {
    id: 'texts',
    title: 'Free text',
    lead: 'This page quotes no word of any text. Copied words are under Privacy.',
    body: html`${ungraded}${cards.length > 0 && html`${legend({ real: 'Real', synthetic: 'Synthetic' })}<div class="grid">${cards}</div>`}
      ${listingGrid([...textFigureListings(evaluation), ...textPredictionListings(evaluation)])}`,
  };
}
