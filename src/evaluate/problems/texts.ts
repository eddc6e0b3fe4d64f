import type { Metric } from '../metric.js';
import type { Measurements, Problem, RunSearch, TextQuality, TextResult } from '../result.js';
import { graded, LIMITS, worstFew } from './differences.js';
import { doubtful, gradeShortfall, isHoldoutShifted, type Limits, shortfall } from './figures.js';
import { percent, REMEDIES } from './wording.js';

/** Wider than for a column: names and rare words are meant to be gone, and a classifier of words is a keen one. */
const TEXT_LIMITS = {
  /** In % of texts. */
  length: [8, 25],
  /** In points above honest texts. */
  vocabulary: [5, 15],
  detection: [0.1, 0.25],
  /** In shares of texts, as for `rareValues`. */
  reappearing: [0.03, 0.2],
} as const satisfies Record<string, Limits>;

/** Free text that copies real people's, or falls short of it beyond chance and enough to matter. */
export function textProblems({ texts = [], metrics }: Measurements): Problem[] {
  return [
    ...worstFew(texts.flatMap((text) => leakProblem(text, metrics) ?? [])),
    ...worstFew(texts.flatMap(({ name, quality }) => (quality ? fidelityProblems(name, quality) : []))),
    ...worstFew(texts.flatMap(({ name, quality }) => (quality ? predictionProblems(name, quality) : []))),
  ];
}

/** One for the column, from its most telling search: runs before whole texts, and single words last. */
function leakProblem({ name, searches, quality }: TextResult, metrics: Measurements['metrics']): Problem | undefined {
  const problem = (search: RunSearch, grade: Problem['grade'], summary: string): Problem => ({
    ...{ aspect: 'privacy', grade, columns: [name], summary },
    remedy: search.words === 1 ? REMEDIES.words : REMEDIES.runs,
  });
  const ordered = [...searches.slice(1), ...searches.slice(0, 1)];
  const copied = ordered.flatMap((search) => {
    const { words, excess } = search;
    if (!excess) return [];
    const who = excess.holders === 1 ? 'one real person alone' : 'under five real people';
    const summary =
      `In "${name}", ${percent(excess.share)} of the texts ${words === 'all' ? 'repeat' : 'have'} ${runOf(words)} that ` +
      `${who} wrote; chance would give ${percent(excess.chance)}.`;
    return problem(search, 'poor', summary);
  });
  const attacked = ordered.flatMap((search) => {
    const { words, reappearing, memorised } = search;
    const grade = memorised ? 'poor' : gradeShortfall(shortfall(reappearing, false), TEXT_LIMITS.reappearing, true);
    if (!grade) return [];
    const summary =
      `In "${name}", ${runOf(words)} that one person alone wrote reappears for ${percent(reappearing.value ?? 0)} of ` +
      `the real texts, and for ${percent(reappearing.reference ?? 0)} of the held-out ones.`;
    const isShifted = isHoldoutShifted(metrics) || (quality && isHoldoutShifted(quality));
    return isShifted ? doubtful(problem(search, grade, summary)) : problem(search, grade, summary);
  });
  return worstFew([...copied, ...attacked])[0];
}

function runOf(words: RunSearch['words']): string {
  return words === 'all' ? 'a whole text' : words === 1 ? 'a word' : `a run of ${words} words`;
}

function fidelityProblems(name: string, { length, meanWords, vocabularyError, detectionAuc }: TextQuality): Problem[] {
  const above = (metric: Metric, limits: Limits) => gradeShortfall(shortfall(metric, false), limits);
  const [lengths] = graded([length], TEXT_LIMITS.length);
  const found = [
    [
      above(detectionAuc, TEXT_LIMITS.detection),
      `A classifier tells the synthetic texts of "${name}" from real ones by their words (AUC ${detectionAuc.value?.toFixed(2)}).`,
    ],
    [
      above(vocabularyError, TEXT_LIMITS.vocabulary),
      `The frequencies of the common words of "${name}" are off by ${vocabularyError.value?.toFixed(0)}%, and those of other real texts by ${vocabularyError.reference?.toFixed(0)}%.`,
    ],
    [
      lengths?.grade,
      `The length of ${percent(lengths?.size / 100)} of the texts of "${name}" is off: they have ${meanWords.synthetic.toFixed(1)} words on average, and real ones ${meanWords.real.toFixed(1)}.`,
    ],
  ] as const;
  return found.flatMap(([grade, summary]) =>
    grade ? { aspect: 'fidelity', grade, columns: [name], summary, remedy: REMEDIES.text } : [],
  );
}

function predictionProblems(name: string, { predictions }: TextQuality): Problem[] {
  return predictions.flatMap(({ target, auc, gap, luck }) => {
    const byGap = gradeShortfall(shortfall(gap, false), LIMITS.gap);
    const lost = 2 * ((auc.reference ?? 0) - (auc.value ?? 0)) - luck;
    if (!byGap || lost <= LIMITS.skill[0]) return [];
    const summary = `A model that reads "${name}" to predict "${target}" does ${gap.value?.toFixed(1)}% worse when it learns from the synthetic texts.`;
    const grade = lost > LIMITS.skill[1] ? byGap : 'fair';
    return { aspect: 'utility', grade, columns: [name], summary, remedy: REMEDIES.text };
  });
}
