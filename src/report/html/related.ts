import type { Evaluation, LinkResult, Problem, Related } from '../../evaluate/result.js';
import { betweenRowsListings, linkTitle, meanRows, ROLES, rowDetectionListings } from '../related.js';
import { count, GRADES, nameOf } from '../wording.js';
import { columnChart } from './charts.js';
import { columnPlots, errorLine, PLOTS_LEAD } from './columns.js';
import { diagram } from './diagram.js';
import { html, sentence } from './markup.js';
import type { Section } from './page.js';
import { pairsSection } from './pairs.js';
import { fold, legend, listingGrid } from './tables.js';

/** The tables and their links, drawn. */
export function tablesSection({ related, verdict }: Evaluation): Section | undefined {
  if (!related) return undefined;
  const { tables, links } = related;
  const box = (place: number) => {
    const { name, role, rows, columns } = tables[place];
    const [problem] = problemsOf(verdict.problems, name);
    const title = html`<bdi>${nameOf(name)}</bdi>`;
    const keys = links
      .filter(({ table }) => table === name)
      .map(
        (link) =>
          html`<span><bdi>${link.columns.map(nameOf).join(', ')}</bdi> → <bdi>${nameOf(link.parent)}</bdi></span>`,
      );
    return html`<div class="box ${role} ${problem?.grade}">
      <p><b>${columns.length > 0 ? html`<a href="#${tableId(place)}">${title}</a>` : title}</b> <small>${ROLES[role]}</small>
      ${problem && html` <small class="grade">${GRADES[problem.grade]}</small>`}</p>
      <p><small>${count(rows.synthetic)} synthetic rows, ${count(rows.real)} real</small></p>
      ${keys.length > 0 && html`<p class="keys note">${keys}</p>`}</div>`;
  };
  return {
    id: 'tables',
    title: 'Tables and links',
    lead: 'A line leads from each dot to the table that its key refers to. A full dot says whose the rows are. Rare values, holdouts and attacks are counted by subject, in every table.',
    body: diagram(related, box),
  };
}

export function childrenSection({ related, verdict }: Evaluation): Section | undefined {
  if (!related?.links.some(({ children }) => children)) return undefined;
  const card = (link: LinkResult) => {
    const { children, mean } = link;
    if (!children) return false;
    const key = link.columns.map((column) => `${link.table}.${column}`).join();
    const problem = verdict.problems.find(({ columns, aspect }) => aspect === 'fidelity' && columns.join() === key);
    return html`<figure class="card">
      <figcaption><bdi>${linkTitle(related, link)}</bdi>${errorLine(children, problem)}
      <small>${meanRows(mean.synthetic)} on average; real ${meanRows(mean.real)}</small></figcaption>
      ${children.plot?.labels.length ? columnChart(children.plot) : html`<p class="note">Too few parents for a plot.</p>`}
    </figure>`;
  };
  return {
    id: 'children',
    title: related.kind === 'tables' ? 'Children per parent' : 'Length of histories',
    lead: `The share of ${related.kind === 'tables' ? 'parents' : 'people'} with each number of rows.`,
    body: html`${legend({ real: 'Real', synthetic: 'Synthetic' })}<div class="grid plots">${related.links.map(card)}</div>`,
  };
}

export function betweenRowsSection(evaluation: Evaluation): Section | undefined {
  const body = listingGrid([...betweenRowsListings(evaluation), ...rowDetectionListings(evaluation)]);
  if (!body) return undefined;
  return {
    id: 'between',
    title: 'Between rows',
    lead: 'Whether each row fits its parent, its children and the row before it as real rows do. Chance allows for one person’s rows being alike.',
    body,
  };
}

/** A section for each table that has learned columns: its problems, plots and pairs. */
export function tableSections(evaluation: Evaluation): Section[] {
  const tables: Related['tables'] = evaluation.related?.tables ?? [];
  const [first] = tables.filter(({ columns }) => columns.length > 0);
  return tables.flatMap((table, place) => {
    const { name, role, rows, columns } = table;
    if (columns.length === 0) return [];
    const problems = problemsOf(evaluation.verdict.problems, name).map(
      ({ grade, summary }) => html`<li><span class="grade ${grade}">${GRADES[grade]}</span> ${sentence(summary)}</li>`,
    );
    const pairs = pairsSection(evaluation, [...columns]);
    return {
      id: tableId(place),
      title: nameOf(name),
      lead: `${count(rows.synthetic)} synthetic rows, ${count(rows.real)} real; ${ROLES[role]}.${table === first ? ` ${PLOTS_LEAD}` : ''}`,
      body: html`${problems.length > 0 && html`<ul>${problems}</ul>`}${columnPlots(evaluation, columns)}
        ${pairs && fold(pairs.title, html`<p class="note">${pairs.lead}</p>${pairs.body}`)}`,
    };
  });
}

/** The problems that name a table or one of its columns, worst first. */
function problemsOf(problems: readonly Problem[], table: string): Problem[] {
  const isOwn = (column: string) => ` ${column}`.includes(` ${table}.`);
  return problems.filter(({ columns, summary }) => columns.some(isOwn) || summary.includes(`"${table}"`));
}

function tableId(place: number): string {
  return `table-${place + 1}`;
}
