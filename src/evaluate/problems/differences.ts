import type { ChangedEffect, Difference, Measurements, MissingGroup, Problem } from '../result.js';
import { gradeShortfall, type Limits, shortfall } from './figures.js';
import { list, percent, quoted, REMEDIES, termName } from './wording.js';

/** What is large enough to matter. Columns, groups and rules are in % of rows; links and effects, like correlations. */
export const LIMITS = {
  column: [3, 10],
  link: [0.1, 0.25],
  group: [0.5, 3],
  rule: [1, 5],
  effect: [0.1, 0.25],
  /** A reversed effect gives the opposite conclusion, even where the outcome is rare and its coefficient small. */
  reversal: [0.04, 0.06],
  /** The share by which effects have shrunk on the whole. A mild shrinkage matters only where findings are lost by it. */
  shrinkage: [0.25, 0.4],
  shrinkageWithLosses: [0.15, 0.4],
  /** In % of AUC or RMSE, and then in skill, since a near-perfect model's small error is easily doubled. */
  gap: [3, 10],
  skill: [0.02, 0.1],
} as const satisfies Record<string, Limits>;

/** Findings are lost where under this share of them recur. */
const ENOUGH_KEPT = 0.75;

/** In a small table whatever is established is also large, so to be poor it must be this many times what chance gives. */
const POOR_MARGIN = 1.4;

/** Of each kind of problem, the worst few are listed. The evaluation has the figures of all. */
const LISTED = 3;

/** The columns, links, groups, rules, effects and predictions that differ beyond chance, and enough to matter. */
export function differenceProblems(measurements: Measurements): Problem[] {
  const kinds = [ruleProblems, groupProblems, columnProblems, linkProblems, effectProblems, predictionProblems];
  return kinds.flatMap((find) => worstFew(find(measurements)));
}

export function worstFew(problems: Problem[]): Problem[] {
  return problems.sort((a, b) => Number(b.grade === 'poor') - Number(a.grade === 'poor')).slice(0, LISTED);
}

/** The items whose difference counts, worst first. */
export function graded<Item extends { difference: Difference | null }>(items: readonly Item[], [fair, poor]: Limits) {
  return items
    .flatMap((item) => {
      const { size = 0, chance = 0, beyondChance = 0 } = item.difference ?? {};
      if (beyondChance <= 0 || size <= fair) return [];
      const grade: Problem['grade'] = size > poor && size > POOR_MARGIN * chance ? 'poor' : 'fair';
      return [{ ...item, grade, size, beyondChance }];
    })
    .sort((a, b) => b.beyondChance - a.beyondChance);
}

function ruleProblems({ impossibleRows }: Measurements): Problem[] {
  return graded(impossibleRows, LIMITS.rule).map(({ grade, columns, rule, synthetic }) => ({
    aspect: 'fidelity',
    grade,
    columns,
    summary: `${percent(synthetic)} of the rows are impossible: they break the real table's rule that ${rule}.`,
    remedy: REMEDIES.rule,
  }));
}

function groupProblems({ missingGroups }: Measurements): Problem[] {
  const keyOf = ({ columns }: MissingGroup) => JSON.stringify(columns);
  return [...new Set(missingGroups.map(keyOf))].flatMap((key): Problem[] => {
    const groups = missingGroups.filter((group) => keyOf(group) === key);
    const [real, synthetic] = (['real', 'synthetic'] as const).map((table) =>
      groups.reduce((total, group) => total + group[table], 0),
    );
    const lost = 100 * (real - synthetic);
    if (lost <= LIMITS.group[0]) return [];
    const { columns } = groups[0];
    const where =
      columns.length === 1
        ? `"${columns[0]}" is ${list(groups.map(({ labels }) => labels[0])).replace(/ and (?!.* and )/, ' or ')}`
        : columns.map((name, i) => `"${name}" is ${groups[0].labels[i]}`).join(' and ') +
          (groups.length > 1 ? `, or in ${groups.length - 1} more such groups,` : '');
    const summary = `Rows where ${where} are ${percent(real)} of the real table, but ${percent(synthetic)} of this one.`;
    const grade = lost > LIMITS.group[1] ? 'poor' : 'fair';
    return [{ aspect: 'diversity', grade, columns, summary, remedy: REMEDIES.group }];
  });
}

function columnProblems({ columns }: Measurements): Problem[] {
  return graded(columns, LIMITS.column).map(({ grade, name, size, missing }) => {
    const isBlanks = 200 * Math.abs(missing.real - missing.synthetic) > size;
    const blanks = ` It is missing in ${percent(missing.synthetic)} of them, against ${percent(missing.real)}.`;
    return {
      aspect: 'fidelity',
      grade,
      columns: [name],
      summary: `The distribution of "${name}" is off by ${percent(size / 100)} of the rows.${isBlanks ? blanks : ''}`,
      remedy: REMEDIES.column,
    };
  });
}

function linkProblems({ pairs, columns }: Measurements): Problem[] {
  return graded(pairs, LIMITS.link).map(({ grade, first, second, size }) => {
    const names = [columns[first].name, columns[second].name];
    return {
      aspect: 'fidelity',
      grade,
      columns: names,
      summary: `The link between ${quoted(names)} is off by ${size.toFixed(2)}, on the scale of a correlation.`,
      remedy: REMEDIES.refit,
    };
  });
}

const CHANGES: Readonly<Record<ChangedEffect['change'], string>> = {
  shrank: 'shrank',
  vanished: 'vanished',
  flipped: 'is reversed',
  appeared: 'is invented',
  grew: 'grew',
};

function effectProblems({ findings }: Measurements): Problem[] {
  if (!findings) return [];
  const common = { aspect: 'utility', remedy: REMEDIES.effects } as const;
  const single = [
    ...graded(
      findings.changes.filter(({ change }) => change === 'flipped'),
      LIMITS.reversal,
    ),
    ...graded(
      findings.changes.filter(({ change }) => change !== 'flipped'),
      LIMITS.effect,
    ),
  ].map(({ grade, change, response, predictor, ...effect }) => ({
    ...common,
    grade,
    columns: [predictor.column, response.column],
    summary:
      `The effect of ${termName(predictor)} on ${termName(response)} ${CHANGES[change]}: ` +
      `${effect.real.toFixed(2)} in the real rows, ${effect.synthetic.toFixed(2)} in these.`,
  }));
  const limits = findings.kept < ENOUGH_KEPT * findings.found ? LIMITS.shrinkageWithLosses : LIMITS.shrinkage;
  const grade = gradeShortfall(shortfall(findings.strength, true, 1), limits);
  if (!grade) return single;
  const summary =
    `Effects are only ${percent(Math.max(0, findings.strength.value ?? 0))} of their real size on the whole, ` +
    `and those of ${quoted(findings.weakened)} lost most. Of ${findings.found} real findings, ${findings.kept} are kept.`;
  return [{ ...common, grade, columns: findings.weakened, summary }, ...single];
}

/** One outlier or a few rows of a class can spoil a model, so its loss is poor only where some other test agrees. */
function predictionProblems(measurements: Measurements): Problem[] {
  const { predictions, metrics } = measurements;
  const others = [columnProblems, linkProblems, effectProblems, groupProblems].flatMap((find) => find(measurements));
  const isDetected = (metrics.detectionAuc.interval?.[0] ?? 0) > 0.5;
  return predictions.flatMap(({ target, gap, skill, luck }): Problem[] => {
    const byGap = gradeShortfall(shortfall(gap, false), LIMITS.gap);
    const lost = (skill.reference ?? 0) - (skill.value ?? 0) - luck;
    if (!byGap || lost <= LIMITS.skill[0]) return [];
    const summary = `A model of "${target}" does ${gap.value?.toFixed(1)}% worse when it learns from the synthetic rows.`;
    const grade = lost > LIMITS.skill[1] && (others.length > 0 || isDetected) ? byGap : 'fair';
    return [{ aspect: 'utility', grade, columns: [target], summary, remedy: REMEDIES.refit }];
  });
}
