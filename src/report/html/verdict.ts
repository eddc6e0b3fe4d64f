import { ASPECTS, USE_ASPECTS } from '../../evaluate/aspects.js';
import { leftOutOf } from '../../evaluate/measures.js';
import type { Evaluation, Grade, OverallVerdict, Problem } from '../../evaluate/result.js';
import { ASPECT_TITLES, afterProblems, byRemedy, count, GRADES, nameOf, QUESTIONS, SHARING } from '../wording.js';
import { columnLink } from './columns.js';
import { html, type Markup, sentence } from './markup.js';

const MOST_COLUMNS = 12;

const USES: Readonly<Record<Grade, string>> = {
  good: 'Good for analysis',
  fair: 'Use with care',
  poor: 'Analyses will mislead',
  inconclusive: 'Too few rows to say',
  unmeasured: 'Not measured',
};

/** Whether the table may be shared, and what it is good for. */
export function answers(verdict: OverallVerdict, leftOut?: Evaluation['leftOut']): Markup {
  const { grade, title } = SHARING[verdict.sharing.answer];
  const use = useGrade(verdict, leftOut);
  // A table that must not be shared gets no praise.
  const isBarred = grade === 'poor' && use === 'good';
  const card = (id: keyof typeof QUESTIONS, grade: Grade, answer: string) => html`<div class="card ${grade}" id="${id}">
    <h2>${QUESTIONS[id]}</h2><strong class="grade">${answer}</strong><p>${sentence(verdict[id].summary)}</p>
  </div>`;
  return html`<div class="grid answers">${card('sharing', grade, title)}${isBarred ? card('use', 'unmeasured', 'Mend the leak first') : card('use', use, USES[use])}</div>`;
}

export function problemList(evaluation: Evaluation): Markup | false {
  const { problems } = evaluation.verdict;
  const positions = new Map(evaluation.columns.map(({ name }, index) => [name, index]));
  const tag = (name: string) => {
    const index = positions.get(name);
    return html`<span class="tag">${index === undefined ? html`<bdi>${nameOf(name)}</bdi>` : columnLink(evaluation, index)}</span>`;
  };
  const item = ({ aspect, grade, columns, summary }: Problem) => {
    const rest = columns.length > MOST_COLUMNS && html`<small>and ${count(columns.length - MOST_COLUMNS)} more</small>`;
    return html`<li><p><span class="grade ${grade}">${GRADES[grade]}</span> <small>${aspect}</small></p>
      <p>${sentence(summary)} ${columns.slice(0, MOST_COLUMNS).map(tag)}${rest}</p></li>`;
  };
  const groups = byRemedy(problems).map(
    (group) =>
      html`<ul>${group.problems.map(item)}<li class="next"><p><b>Next</b></p><p>${sentence(group.remedy)}</p></li></ul>`,
  );
  return groups.length > 0 && html`<div id="problems"><h2>Problems, and what to do next</h2>${groups}</div>`;
}

export function aspectCards(verdict: OverallVerdict, followsProblems = false): Markup {
  return html`<div class="grid aspects">${ASPECTS.map((aspect) => {
    const { grade } = verdict.aspects[aspect];
    const summary = followsProblems ? afterProblems(verdict, aspect) : verdict.aspects[aspect].summary;
    return html`<div class="card ${grade}">
      <h3>${ASPECT_TITLES[aspect]} <span class="grade">${GRADES[grade]}</span></h3><p>${sentence(summary)}</p>
    </div>`;
  })}</div>`;
}

/** The worst grade of the aspects that bear on use, among those that could be judged. One that was left out bars a good one. */
function useGrade({ aspects }: OverallVerdict, leftOut: Evaluation['leftOut']): Grade {
  const grades = USE_ASPECTS.map((aspect) => aspects[aspect].grade);
  const order =
    leftOutOf(USE_ASPECTS, leftOut).length > 0
      ? (['poor', 'fair'] as const)
      : (['poor', 'fair', 'good', 'inconclusive'] as const);
  return order.find((grade) => grades.includes(grade)) ?? 'unmeasured';
}
