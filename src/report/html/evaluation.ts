import { ASPECTS } from '../../evaluate/aspects.js';
import { METRICS } from '../../evaluate/catalogue.js';
import type { Evaluation, Guarantee } from '../../evaluate/result.js';
import { attackListings, copyListings, detectionListings, differenceListings, utilityListings } from '../listings.js';
import type { ReportOptions } from '../options.js';
import { copySearchListings } from '../related.js';
import { copiedTextListings } from '../texts.js';
import { describeRows, figure, NOT_ANONYMOUS, referenceTitle } from '../wording.js';
import { curveChart } from './charts.js';
import { columnsSection, MANY_COLUMNS } from './columns.js';
import { html } from './markup.js';
import { noteList, page, type Section } from './page.js';
import { pairsSection } from './pairs.js';
import { betweenRowsSection, childrenSection, tableSections, tablesSection } from './related.js';
import { legend, listingGrid, metricTable } from './tables.js';
import { textsSection } from './texts.js';
import { answers, aspectCards, problemList } from './verdict.js';

const INTERVALS = 'A range under a figure is its 95% interval.';

export function evaluationPage(evaluation: Evaluation, options: ReportOptions): string {
  const { verdict, guarantee, columns } = evaluation;
  const isDatabase = evaluation.related?.kind === 'tables';
  const rest = [textsSection, rowsSection, utilitySection, privacySection, figuresSection];
  // Pages of plots must not bury utility and privacy.
  const [before, after] = isDatabase
    ? [[tablesSection, childrenSection, betweenRowsSection, differencesSection], [tableSections]]
    : columns.length > MANY_COLUMNS
      ? [[differencesSection, childrenSection, betweenRowsSection, pairsSection], [columnsSection]]
      : [[differencesSection, childrenSection, betweenRowsSection, columnsSection, pairsSection], []];
  return page(
    {
      title: 'Synthetic data report',
      warning: guarantee ? outsideGuarantee(guarantee) : undefined,
      rows: describeRows(evaluation),
      summary: html`${answers(verdict, evaluation.leftOut)}${problemList(evaluation)}${aspectCards(verdict, true)}`,
      sections: [...before, ...rest, ...after].flatMap((section) => section(evaluation) ?? []),
    },
    options,
  );
}

function outsideGuarantee({ epsilon, delta }: Guarantee): string {
  return (
    `This page is outside the privacy guarantee: do not release it. The model and its table are differentially ` +
    `private, with ε = ${epsilon} and δ = ${delta.toExponential()}, but the figures here read the real rows without noise.`
  );
}

function differencesSection(evaluation: Evaluation): Section | undefined {
  if (evaluation.columns.length === 0 && !evaluation.leftOut) return undefined;
  const body = listingGrid([...differenceListings(evaluation), ...detectionListings(evaluation)]);
  if (!body) return undefined;
  return {
    id: 'differences',
    title: 'Largest differences',
    lead: 'Even real rows differ a little from each other, so what counts is the difference beyond the most that chance gives.',
    body,
  };
}

function rowsSection(evaluation: Evaluation): Section | undefined {
  const { curves, metrics } = evaluation;
  if (!curves) return undefined;
  const card = (key: keyof typeof curves, question: string, x: string, y: string) => {
    const [value, reference] = [metrics[key].value, metrics[key].reference].map((score) => figure(score, 'share'));
    return html`<figure class="card">
      <figcaption>${question}<small>${METRICS[key].title} ${value}; real rows ${reference}</small></figcaption>
      ${curveChart(curves[key], x, y)}
    </figure>`;
  };
  return {
    id: 'rows',
    title: evaluation.related?.kind === 'tables' ? 'Whole subjects' : 'Whole rows',
    lead: 'Each curve goes from the most typical rows out to all of them. The dashed diagonal is ideal, and real rows show how near to it one can come.',
    body: html`${legend({ synthetic: 'Synthetic', real: curves.alphaPrecision.reference !== null && referenceTitle(evaluation) })}
      <div class="grid">
        ${card('alphaPrecision', 'Are the synthetic rows realistic?', 'The most typical share of real rows (α)', 'Synthetic rows among them')}
        ${card('betaRecall', 'Are all kinds of real rows covered?', 'The most typical share of synthetic rows (β)', 'Real rows that they cover')}
      </div>`,
  };
}

function utilitySection(evaluation: Evaluation): Section {
  return {
    id: 'utility',
    title: 'Utility',
    lead: `Do analyses of the synthetic table find what they would find in the real one, and do models that learn from it work on real rows? ${INTERVALS}`,
    body: html`${listingGrid(utilityListings(evaluation))}${metricTable('utility', evaluation)}`,
  };
}

function privacySection(evaluation: Evaluation): Section {
  const control = evaluation.leftOut?.includes('attacks')
    ? 'The attacks were left out.'
    : evaluation.metrics.membershipAuc.value === null
      ? 'The attacks need real people whom the generator never saw, so not all of them could be run.'
      : 'Each attack is also tried on real people whom the generator never saw; only the difference is a leak.';
  return {
    id: 'privacy',
    title: 'Privacy',
    lead: `${control} ${NOT_ANONYMOUS}`,
    body: html`${listingGrid([...copyListings(evaluation), ...copySearchListings(evaluation), ...copiedTextListings(evaluation)])}${metricTable('privacy', evaluation)}${listingGrid(attackListings(evaluation))}`,
  };
}

function figuresSection(evaluation: Evaluation): Section {
  const others = ASPECTS.filter((aspect) => aspect !== 'utility' && aspect !== 'privacy');
  const reference =
    evaluation.rows.holdout === null
      ? 'some of the real rows score against the rest'
      : 'held-out real rows score in the synthetic table’s place';
  return {
    id: 'figures',
    title: 'Other figures and notes',
    lead: `Each figure stands beside what ${reference}, which is what a perfect generator would score. ${INTERVALS}`,
    body: html`${others.map((aspect) => metricTable(aspect, evaluation))}${noteList(evaluation.notes)}`,
  };
}
