import { quoted } from '../../evaluate/problems/wording.js';
import type { Evaluation } from '../../evaluate/result.js';
import { writeAtomically } from '../../io/atomic.js';
import { columnPlots } from '../../report/html/columns.js';
import { html, type Markup } from '../../report/html/markup.js';
import { childrenSection } from '../../report/html/related.js';
import { textsSection } from '../../report/html/texts.js';
import { answers, aspectCards, problemList } from '../../report/html/verdict.js';
import { renderReport } from '../../report/html.js';
import type { ReportOptions } from '../../report/options.js';
import { describeRows, nameOf } from '../../report/wording.js';
import type { Fragment, VerdictView } from '../protocol.js';
import { plainly, plainRemedy } from './wording.js';

export const REPORT_FILE = 'report.html';

/** A longer list would push the downloads off the screen. */
const WORST_PROBLEMS = 3;

/** Writes the report, and gives the parts of it that the page shows. */
export async function presentVerdict(evaluation: Evaluation, run: ReportOptions): Promise<VerdictView> {
  await writeAtomically(REPORT_FILE, await renderReport(evaluation, run));
  const { sharing, aspects, problems } = evaluation.verdict;
  const worded = <Part extends { summary: string }>(part: Part) => ({ ...part, summary: plainly(part.summary) });
  const verdict = {
    ...evaluation.verdict,
    sharing: worded(sharing),
    aspects: Object.fromEntries(Object.entries(aspects).map(([key, part]) => [key, worded(part)])) as typeof aspects,
    problems: problems.map((problem) => ({
      ...problem,
      remedy: plainRemedy(problem.remedy, evaluation.related?.kind),
    })),
  };
  const listed = (most?: number) =>
    problemList({ ...evaluation, verdict: { ...verdict, problems: verdict.problems.slice(0, most) } });
  const isLong = problems.length > WORST_PROBLEMS + 1;
  const rest =
    isLong && html`<p class="note">These are the worst. All ${problems.length} problems are under Details.</p>`;
  return {
    leaks: sharing.answer === 'leaks',
    notes: [describeRows(evaluation), ...evaluation.notes.map(plainly)],
    answers: fragment(html`${answers(verdict)}${exemptions(run)}${listed(isLong ? WORST_PROBLEMS : undefined)}${rest}`),
    aspects: fragment(html`${isLong && listed()}${aspectCards(verdict, true)}`),
    plots: fragment(plots(evaluation)),
  };
}

/** The verdict takes the user's word for these, which someone who only clicked may not expect. */
function exemptions({ settings = {} }: ReportOptions): Markup | false {
  const names = [settings.public ?? [], settings.keep ?? []].flat() as string[];
  return (
    names.length > 0 &&
    html`<p class="label">You chose to release ${quoted(names)}. Real values there do not count as a leak, so make sure that they identify nobody.</p>`
  );
}

function plots(evaluation: Evaluation): Markup {
  const { related, columns } = evaluation;
  const tables = related?.kind === 'tables' ? related.tables.filter((table) => table.columns.length > 0) : undefined;
  const sections = [childrenSection(evaluation), textsSection(evaluation)].filter((section) => section !== undefined);
  return html`${
    tables?.map((table) => html`<h3><bdi>${nameOf(table.name)}</bdi></h3>${columnPlots(evaluation, table.columns)}`) ??
    columnPlots(evaluation, [...columns.keys()])
  }${sections.map(({ title, body }) => html`<h3>${title}</h3>${body}`)}`;
}

/** The page's policy forbids style attributes, so its script applies them. Escaped text holds no quote to match. */
function fragment({ source }: Markup): Fragment {
  return { markup: source.replaceAll(' style="', ' data-style="') };
}
