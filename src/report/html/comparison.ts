import { ASPECTS } from '../../evaluate/aspects.js';
import { METRICS, type MetricKey } from '../../evaluate/catalogue.js';
import { type Candidate, type Comparison, standing } from '../../evaluate/ranking.js';
import {
  describeOutcome,
  mainKeys,
  measuredKeys,
  placedName,
  placesAcross,
  RANKS_MEANING,
  rankCells,
  rankHeads,
  referenceText,
  sharingOf,
  summaryText,
} from '../comparison.js';
import type { ReportOptions } from '../options.js';
import {
  ASPECT_TITLES,
  describeRows,
  GRADES,
  NO_FIGURE,
  NOT_ANONYMOUS,
  nameOf,
  QUESTIONS,
  referenceTitle,
  SHARING,
} from '../wording.js';
import { rangeChart } from './charts.js';
import { html, type Markup, sentence } from './markup.js';
import { noteList, page, type Section } from './page.js';
import { legend, scrolling, table } from './tables.js';
import { aspectCards } from './verdict.js';

/** In pixels. */
const WIDTHS = { ranks: 720, titles: 150, figure: 100 };

export function comparisonPage(comparison: Comparison, options: ReportOptions): string {
  const { candidates, failures, notes } = comparison;
  const sections = candidates.length > 0 ? [verdictSection, mainSection, figureSection] : [];
  // An error may quote a cell, and this page is passed on.
  const failed = failures.map(({ name }) => `${name} failed. The command’s own output says why.`);
  return page(
    {
      title: 'Comparison of synthetic tables',
      rows: candidates.length > 0 ? describeRows(candidates[0].evaluation) : undefined,
      summary: html`${outcome(comparison)}${candidates.length > 0 && rankTable(comparison)}${noteList([...failed, ...notes])}`,
      sections: sections.map((section) => section(comparison)),
    },
    options,
  );
}

function outcome(comparison: Comparison): Markup {
  const { winner, tied, candidates } = comparison;
  const [first] = candidates;
  const tie = tied.length > 0 ? `, in a tie of ${tied.length + 1}` : '';
  const headline = winner === null ? 'There is no winner' : `${nameOf(winner)} ranks first${tie}`;
  // Coming first is no endorsement: it is green only where the winner's own verdict is good, and privacy was measured.
  const own = first?.leaks ? 'poor' : (first?.evaluation.verdict.grade ?? 'unmeasured');
  const grade = own === 'good' && (winner === null || sharingOf(first) === 'unknown') ? 'unmeasured' : own;
  return html`<div class="grid answers"><div class="card ${grade}" id="outcome">
    <h2>Which is best?</h2><strong class="grade">${headline}</strong>
    <p>${sentence(describeOutcome(comparison))}</p>
    ${winner !== null && html`${tied.length > 0 && html`<h3>${placedName(first, 0)}</h3>`}${answerLines(first)}`}
  </div></div>`;
}

function answerLines({ evaluation: { verdict } }: Candidate): Markup {
  return html`${(['sharing', 'use'] as const).map(
    (key) => html`<p class="answer"><b>${QUESTIONS[key]}</b> ${sentence(verdict[key].summary)}</p>`,
  )}`;
}

/** Each rank stands above the candidate's own grade, and takes its colour: the best of a poor field is still poor. */
function rankTable(comparison: Comparison): Markup {
  const rows = comparison.candidates.map((candidate, place) => {
    const grades = ASPECTS.map((aspect) => candidate.evaluation.verdict.aspects[aspect].grade);
    const sharing = SHARING[sharingOf(candidate)];
    const cells = rankCells(candidate, comparison).map(
      (cell, i) =>
        html`<td>${cell}${grades[i] && html`<small class="grade ${grades[i]}">${GRADES[grades[i]]}</small>`}`,
    );
    return html`<th><a href="#candidate-${place + 1}"><bdi>${placedName(candidate, place)}</bdi></a>
      <small class="grade ${sharing.grade}">${sharing.title}</small>${cells}`;
  });
  return html`${scrolling('Ranks', WIDTHS.ranks, table('ranks', ['Candidate', ...rankHeads(comparison)], rows))}
    <p class="note">${RANKS_MEANING} Under each rank is the candidate’s own grade.</p>`;
}

function verdictSection({ candidates, repeats }: Comparison): Section {
  return {
    id: 'verdicts',
    title: 'Verdicts',
    lead: `The best of a poor field is still poor, so each candidate is also graded alone${repeats > 1 ? ', on its least private run' : ''}. ${NOT_ANONYMOUS}`,
    body: candidates.map(
      (candidate, place) => html`<div class="verdict" id="candidate-${place + 1}">
        <h3><bdi>${placedName(candidate, place)}</bdi></h3>${answerLines(candidate)}${aspectCards(candidate.evaluation.verdict)}
      </div>`,
    ),
  };
}

function mainSection(comparison: Comparison): Section {
  const { candidates } = comparison;
  const card = (key: MetricKey) => {
    const { title, better, meaning, unit } = METRICS[key];
    const rows = candidates.map((each, place) => ({ name: placedName(each, place), ...each.metrics[key] }));
    const reference = referenceText(comparison, key);
    const hints = [
      better !== 'reference' && `${better} is better`,
      reference !== NO_FIGURE && `real rows score ${reference}`,
    ];
    return html`<figure class="card">
      <figcaption>${title}<small>${hints.filter(Boolean).join('; ')}</small></figcaption>
      ${rangeChart(rows, unit)}<p class="note">${meaning}</p>
    </figure>`;
  };
  return {
    id: 'headlines',
    title: 'Main figures',
    lead: 'A perfect generator scores what real rows do. Where the lines overlap, the difference may be chance.',
    body: html`${legend({ synthetic: 'Candidate, with its 95% interval', tick: referenceTitle(candidates[0].evaluation) })}
      <div class="grid plots">${mainKeys(comparison).map(card)}</div>`,
  };
}

function figureSection(comparison: Comparison): Section {
  const { candidates } = comparison;
  const row = (key: MetricKey, places: readonly number[]) => {
    const losses = candidates.map(({ metrics, leaks }) =>
      leaks ? undefined : standing(key, metrics[key], true)?.loss,
    );
    const least = Math.min(...losses.map((loss) => loss ?? Infinity));
    const cells = places.map(
      (place) =>
        html`<td class="${losses[place] === least && 'best'}">${summaryText(candidates[place].metrics[key], key)}`,
    );
    return html`<th>${METRICS[key].title}<small>${ASPECT_TITLES[METRICS[key].aspect]}</small>
      ${cells}<td>${referenceText(comparison, key)}`;
  };
  const part = (places: readonly number[]) => {
    const names = places.map((place) => html`<bdi>${placedName(candidates[place], place)}</bdi>`);
    const heads = ['Figure', ...names, referenceTitle(candidates[0].evaluation)];
    const rows = measuredKeys(comparison).map((key) => row(key, places));
    return scrolling('All figures', WIDTHS.titles + WIDTHS.figure * (places.length + 1), table('all', heads, rows));
  };
  return {
    id: 'figures',
    title: 'All figures',
    lead: 'Among the candidates that do not leak, the best figure of each row is in bold, as is any that is as good as real rows.',
    body: placesAcross(comparison).map(part),
  };
}
