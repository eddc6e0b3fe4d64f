import { ASPECTS, METRIC_KEYS, METRICS, type MetricKey } from '../../evaluate/catalogue.js';
import { type Comparison, standing } from '../../evaluate/ranking.js';
import {
  describeOutcome,
  isMeasured,
  RANK_HEADS,
  RANKS_MEANING,
  rankCells,
  referenceText,
  summaryText,
} from '../comparison.js';
import type { ReportOptions } from '../options.js';
import { ASPECT_TITLES, describeRows, NOT_ANONYMOUS, shortName } from '../wording.js';
import { rangeChart } from './charts.js';
import { aspectCards, noteList } from './evaluation.js';
import { html, type Markup } from './markup.js';
import { page, type Section } from './page.js';
import { legend, table } from './tables.js';

export function comparisonPage(comparison: Comparison, { label }: ReportOptions): string {
  const { winner, candidates, failures, notes } = comparison;
  const sections =
    candidates.length > 0 ? [headlineSection(comparison), verdictSection(comparison), figureSection(comparison)] : [];
  // An error may quote a cell, and this page is passed on.
  const failed = failures.map(({ name }) => `${name} failed. The command’s own output says why.`);
  return page({
    title: 'Comparison of synthetic tables',
    label,
    headline: winner === null ? 'There is no winner' : `${shortName(winner)} ranks first`,
    summary: html`<p class="summary">${describeOutcome(comparison)}</p>
      ${candidates.length > 0 && html`<p class="note">${describeRows(candidates[0].evaluation)} ${RANKS_MEANING}</p>${rankTable(comparison)}`}
      ${noteList([...failed, ...notes])}`,
    sections,
  });
}

function rankTable({ candidates }: Comparison): Markup {
  const rows = candidates.map((candidate, place) => {
    const ranks = [...ASPECTS, 'time' as const].map((aspect) => candidate.ranks[aspect]);
    return html`<th scope="row">${place + 1}. ${shortName(candidate.name)}
      ${candidate.leaks && html`<small><span class="grade poor">Gives real rows away</span></small>`}</th>
      ${rankCells(candidate).map((cell, i) => html`<td class="${ranks[i] === 1 && 'best'}">${cell}</td>`)}`;
  });
  return html`<div class="scroll">${table('ranks', ['Candidate', ...RANK_HEADS], rows)}</div>`;
}

function headlineSection(comparison: Comparison): Section {
  const { candidates, rankBy } = comparison;
  const keys = METRIC_KEYS.filter((key) => (METRICS[key].headline || key === rankBy) && isMeasured(comparison, key));
  const card = (key: MetricKey) => {
    const { title, better, meaning, unit } = METRICS[key];
    const rows = candidates.map(({ name, metrics }, place) => ({ name: `${place + 1}. ${name}`, ...metrics[key] }));
    return html`<figure class="card">
      <figcaption><span>${title}</span><small>${better !== 'reference' && `${better} is better`}</small></figcaption>
      ${rangeChart(title, rows, unit)}<p class="note">${meaning}</p>
    </figure>`;
  };
  return {
    id: 'headlines',
    title: 'Main figures',
    lead: 'A perfect generator scores what held-out real rows do. Where the lines overlap, the difference may be chance.',
    body: html`${legend({ synthetic: 'Candidate, with its 95% interval', tick: 'Held-out real rows' })}
      <div class="grid plots">${keys.map(card)}</div>`,
  };
}

function verdictSection({ candidates, repeats }: Comparison): Section {
  return {
    id: 'verdicts',
    title: 'Verdicts',
    lead: `The best of a poor field is still poor, so each candidate is also graded alone${repeats > 1 ? ', on its first run' : ''}. ${NOT_ANONYMOUS}`,
    body: candidates.map(
      ({ name, evaluation }, place) =>
        html`<div class="verdict"><h3>${place + 1}. ${shortName(name)}</h3>${aspectCards(evaluation)}</div>`,
    ),
  };
}

function figureSection(comparison: Comparison): Section {
  const { candidates } = comparison;
  const row = (key: MetricKey) => {
    const losses = candidates.map(({ metrics }) => standing(key, metrics[key], true)?.loss ?? Infinity);
    const cells = candidates.map(
      ({ metrics }, i) =>
        html`<td class="${losses[i] === Math.min(...losses) && 'best'}">${summaryText(metrics[key], key)}</td>`,
    );
    return html`<th scope="row">${METRICS[key].title}<small>${ASPECT_TITLES[METRICS[key].aspect]}</small></th>
      ${cells}<td>${referenceText(comparison, key)}</td>`;
  };
  const heads = ['Figure', ...candidates.map(({ name }) => shortName(name, 30)), 'Held-out real'];
  return {
    id: 'figures',
    title: 'All figures',
    lead: 'The best figure of each row is in bold, as is any that is as good as held-out real rows.',
    body: html`<div class="scroll">${table('all', heads, METRIC_KEYS.filter((key) => isMeasured(comparison, key)).map(row))}</div>`,
  };
}
