import { ASPECTS, type Aspect, METRIC_KEYS, METRICS } from '../../evaluate/catalogue.js';
import type { Evaluation, Grade } from '../../evaluate/result.js';
import type { ReportOptions } from '../options.js';
import {
  ASPECT_TITLES,
  count,
  describeRows,
  figure,
  GRADES,
  NOT_ANONYMOUS,
  range,
  scoreTitle,
  scoreUnit,
  shortName,
} from '../wording.js';
import { curveChart } from './charts.js';
import { columnsSection, differencesSection, MANY_COLUMNS, pairsSection } from './distributions.js';
import { html, type Markup } from './markup.js';
import { page, type Section } from './page.js';
import { figureTable, legend, metricTable } from './tables.js';

const HEADLINES: Readonly<Record<Grade, readonly [lead: string, word: string]>> = {
  good: ['This synthetic table looks', 'good'],
  fair: ['This synthetic table is', 'fair'],
  poor: ['This synthetic table is', 'poor'],
  inconclusive: ['The verdict is', 'inconclusive'],
  unmeasured: ['This synthetic table is', 'not fully measured'],
};

export function evaluationPage(evaluation: Evaluation, { label }: ReportOptions): string {
  const { grade, summary } = evaluation.verdict;
  const [lead, word] = HEADLINES[grade];
  const middle = [pairsSection, rowsSection, utilitySection, privacySection];
  // Pages of plots must not bury utility and privacy.
  const body = evaluation.columns.length > MANY_COLUMNS ? [...middle, columnsSection] : [columnsSection, ...middle];
  const sections = [differencesSection, ...body, figuresSection];
  return page({
    title: 'Synthetic data report',
    label,
    headline: html`${lead} <span class="grade ${grade}">${word}</span>`,
    summary: html`<p class="summary">${summary}</p><p class="note">${describeRows(evaluation)} A range under a figure is its 95% interval.</p>${aspectCards(evaluation)}`,
    sections: sections.flatMap((section) => section(evaluation) ?? []),
  });
}

export function aspectCards({ verdict }: Evaluation): Markup {
  return html`<div class="grid aspects">${ASPECTS.map((aspect) => {
    const { grade, summary } = verdict.aspects[aspect];
    return html`<div class="card ${grade}">
      <h3>${ASPECT_TITLES[aspect]} <span class="grade">${GRADES[grade]}</span></h3><p>${summary}</p>
    </div>`;
  })}</div>`;
}

function aspectTable(aspect: Aspect, { metrics }: Evaluation): Markup {
  return metricTable(
    ASPECT_TITLES[aspect],
    METRIC_KEYS.filter((key) => METRICS[key].aspect === aspect),
    metrics,
  );
}

function rowsSection({ curves, metrics }: Evaluation): Section | undefined {
  if (!curves) return undefined;
  const card = (key: keyof typeof curves, question: string, x: string, y: string) => html`<figure class="card">
    <figcaption><span>${question}</span><small>${METRICS[key].title} ${figure(metrics[key].value, 'share')}</small></figcaption>
    ${curveChart(curves[key], x, y)}
  </figure>`;
  return {
    id: 'rows',
    title: 'Whole rows',
    lead: 'Each curve goes from the most typical rows out to all of them. The dashed diagonal is ideal, and real rows show how near to it one can come.',
    body: html`${legend({ synthetic: 'Synthetic', real: curves.alphaPrecision.reference !== null && 'Held-out real rows' })}
      <div class="grid">
        ${card('alphaPrecision', 'Are the synthetic rows realistic?', 'The most typical share of real rows (α)', 'Synthetic rows among them')}
        ${card('betaRecall', 'Are all kinds of real rows covered?', 'The most typical share of synthetic rows (β)', 'Real rows that they cover')}
      </div>`,
  };
}

function utilitySection(evaluation: Evaluation): Section {
  const { utility } = evaluation;
  const section = {
    id: 'utility',
    title: 'Utility',
    lead: 'Does a model that learns from the synthetic table work on real rows?',
  };
  if (!utility) return { ...section, body: html`<p>Not measured. ${evaluation.metrics.mleGap.reason}</p>` };
  const { target, task, testRows, scores, byGroup } = utility;
  const heads = ['Trained on synthetic', 'Trained on real'] as const;
  const overall = figureTable(
    ['All test rows', ...heads],
    scores.map((entry) => ({ title: scoreTitle(entry), metric: entry.score, unit: scoreUnit(entry) })),
  );
  const groups =
    byGroup &&
    figureTable(
      [`${scoreTitle(scores[0])}, by ${shortName(byGroup.column)}`, ...heads],
      byGroup.groups.map(({ label, testRows, score, gap }) => {
        const interval = range(gap.interval, 'percent');
        const lost = gap.value === null ? '' : `; loss ${figure(gap.value, 'percent')}${interval && ` (${interval})`}`;
        return {
          title: shortName(label),
          meaning: `${count(testRows)} rows${lost}`,
          metric: score,
          unit: scoreUnit(scores[0]),
        };
      }),
    );
  const reading =
    task === 'regression'
      ? 'RMSE is the typical error, so lower is better.'
      : 'AUC and F1 are 1 for a perfect model; an AUC of 0.5 is guessing.';
  return {
    ...section,
    lead: `${section.lead} Models predicted “${shortName(target)}” for ${count(testRows)} real rows. ${reading}`,
    body: html`${aspectTable('utility', evaluation)}<div class="grid"><div>${overall}</div>${groups && html`<div>${groups}</div>`}</div>`,
  };
}

function privacySection(evaluation: Evaluation): Section {
  const { inference, replacedColumns } = evaluation;
  const secrets =
    inference &&
    figureTable(
      ['Share of hidden cells guessed', 'People trained on', 'Held-out people'],
      inference.secrets
        .slice(0, 5)
        .map(({ name, success }) => ({ title: shortName(name), metric: success, unit: 'share' })),
    );
  const identifiers =
    replacedColumns.length > 0 &&
    figureTable(
      ['Share of rows with a real identifier or text', 'Synthetic', 'Held-out real'],
      replacedColumns.map(({ name, copied }) => ({ title: shortName(name), metric: copied, unit: 'share' })),
    );
  return {
    id: 'privacy',
    title: 'Privacy',
    lead: `Each attack is also tried on real people whom the generator never saw; only the difference is a leak. ${NOT_ANONYMOUS}`,
    body: html`${aspectTable('privacy', evaluation)}
      <div class="grid">${[secrets, identifiers].map((part) => part && html`<div>${part}</div>`)}</div>`,
  };
}

function figuresSection(evaluation: Evaluation): Section {
  const others = ASPECTS.filter((aspect) => aspect !== 'utility' && aspect !== 'privacy');
  return {
    id: 'figures',
    title: 'Other figures and notes',
    lead: 'Each figure stands beside what held-out real rows score in the synthetic table’s place, which is what a perfect generator would score.',
    body: html`${others.map((aspect) => aspectTable(aspect, evaluation))}${noteList(evaluation.notes)}`,
  };
}

export function noteList(notes: readonly string[]): Markup | false {
  return notes.length > 0 && html`<h3>Notes</h3><ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>`;
}
