import { ASPECTS } from '../../evaluate/catalogue.js';
import type { Evaluation, Grade, OverallVerdict } from '../../evaluate/result.js';
import { ASPECT_TITLES, count, GRADES, nameOf, QUESTIONS, remedyAt, SHARING } from '../wording.js';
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

/** Whether the table may be shared, and what it is good for. Neither answer colours the other. */
export function answers(verdict: OverallVerdict): Markup {
  const { grade, title } = SHARING[verdict.sharing.answer];
  const use = useGrade(verdict);
  const card = (id: keyof typeof QUESTIONS, grade: Grade, answer: string) => html`<div class="card ${grade}" id="${id}">
    <h2>${QUESTIONS[id]}</h2><strong class="grade">${answer}</strong><p>${sentence(verdict[id].summary)}</p>
  </div>`;
  return html`<div class="grid answers">${card('sharing', grade, title)}${card('use', use, USES[use])}</div>`;
}

export function problemList(evaluation: Evaluation): Markup | false {
  const { problems } = evaluation.verdict;
  const positions = new Map(evaluation.columns.map(({ name }, index) => [name, index]));
  const tag = (name: string) => {
    const index = positions.get(name);
    return html`<span class="tag">${index === undefined ? html`<bdi>${nameOf(name)}</bdi>` : columnLink(evaluation, index)}</span>`;
  };
  const items = problems.map(({ aspect, grade, columns, summary }, index) => {
    const rest = columns.length > MOST_COLUMNS && ` and ${count(columns.length - MOST_COLUMNS)} more`;
    return html`<li class="${grade}">
      <p>${index + 1}. <span class="grade">${GRADES[grade]}</span> <small>${ASPECT_TITLES[aspect]}</small></p>
      <div><p>${sentence(summary)}</p>
      ${columns.length > 0 && html`<p class="note">Columns: ${columns.slice(0, MOST_COLUMNS).map(tag)}${rest}</p>`}
      <p class="next"><b>Next:</b> ${sentence(remedyAt(problems, index))}</p></div>
    </li>`;
  });
  return items.length > 0 && html`<div id="problems"><h2>Problems, and what to do next</h2><ol>${items}</ol></div>`;
}

export function aspectCards({ aspects }: OverallVerdict): Markup {
  return html`<div class="grid aspects">${ASPECTS.map((aspect) => {
    const { grade, summary } = aspects[aspect];
    return html`<div class="card ${grade}">
      <h3>${ASPECT_TITLES[aspect]} <span class="grade">${GRADES[grade]}</span></h3><p>${sentence(summary)}</p>
    </div>`;
  })}</div>`;
}

/** The worst grade of the aspects that bear on use, among those that could be judged. */
function useGrade({ aspects: { fidelity, diversity, utility } }: OverallVerdict): Grade {
  const grades = [fidelity.grade, diversity.grade, utility.grade];
  return (['poor', 'fair', 'good', 'inconclusive'] as const).find((grade) => grades.includes(grade)) ?? 'unmeasured';
}
