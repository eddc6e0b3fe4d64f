import { ASPECTS, type Aspect, isAboutPeople, USE_ASPECTS } from './aspects.js';
import { leftOutOf } from './measures.js';
import type { Metric } from './metric.js';
import { differenceProblems } from './problems/differences.js';
import { figureProblems, gradeShortfall, leakSigns, shortfall } from './problems/figures.js';
import { relatedProblems } from './problems/related.js';
import { textProblems } from './problems/texts.js';
import { list, percent, quoted, RELATED_REMEDIES, REMEDIES, unitOf } from './problems/wording.js';
import type {
  Difference,
  Grade,
  Measurements,
  OverallVerdict,
  Problem,
  Sharing,
  TableResult,
  Verdict,
} from './result.js';

/** With fewer rows than this in either table, even the loss of a strong link can pass for chance. */
const FEWEST_ROWS = 100;
/** Fewer subjects will do where they own many rows. */
const FEWEST_OWNERS = { subjects: 50, rows: 1000 };
/** A membership attack whose interval reaches this far above its value could miss a gross leak. */
const WIDEST_ATTACK_MARGIN = 0.15;
/** A guarantee with a larger epsilon bounds no attack usefully. */
const LARGEST_USEFUL_EPSILON = 10;

const NOTICEABLE_SHRINKAGE = 0.1;

const NOT_PROOF = 'Tests cannot prove that there is none.';

/** Turns figures into grades, the two answers and next steps. It reads nothing but the figures. */
export function judge(measurements: Measurements): OverallVerdict {
  const rank = (problem: Problem) => (isLeak(problem) ? 0 : problem.grade === 'poor' ? 1 : 2);
  const remedies = measurements.related ? RELATED_REMEDIES[measurements.related.kind] : {};
  const problems = [copyProblems, relatedProblems, differenceProblems, figureProblems, textProblems]
    .flatMap((find) => find(measurements))
    .map((problem) => ({ ...problem, remedy: remedies[problem.remedy] ?? problem.remedy }))
    .map((problem) =>
      measurements.guarantee && !isAboutPeople(problem.aspect) ? { ...problem, remedy: REMEDIES.noise } : problem,
    )
    .sort((a, b) => rank(a) - rank(b));
  const doubts = leakSigns(measurements).map(({ aspect, summary }) => ({
    aspect,
    summary: `${summary} But there are too few ${unitOf(measurements)} to be sure.`,
  }));
  const aspects = Object.fromEntries(
    ASPECTS.map((aspect) => {
      // Copies are one problem, but the rows are then not new either.
      const own = problems.filter((problem) => problem.aspect === aspect);
      if (aspect === 'authenticity') own.unshift(...copyProblems(measurements));
      const gap = gapIn([aspect], measurements);
      const doubt = doubts.find((each) => each.aspect === aspect);
      if (own.length === 0 && doubt) return [aspect, { grade: 'inconclusive', summary: doubt.summary }];
      if (own.length === 0)
        return [aspect, gap ? { grade: 'unmeasured', summary: gap } : WITHOUT_PROBLEMS[aspect](measurements)];
      const summaries = own.slice(0, 2).map(({ summary }) => summary);
      return [aspect, { grade: own[0].grade, summary: summaries.join(' ') }];
    }),
  ) as OverallVerdict['aspects'];
  const faultless = measurements.leftOut ? 'unmeasured' : hasEnoughRows(measurements) ? 'good' : 'inconclusive';
  const grade = problems[0]?.grade ?? faultless;
  return {
    grade,
    summary: summarise(grade, aspects, nounOf(measurements)),
    sharing: sharingOf(problems, doubts[0]?.summary, aspects.privacy, measurements),
    use: { summary: useOf(problems, measurements) },
    problems,
    aspects,
  };
}

/** Says what was left out of the measures that some aspects rest on. Finding no fault then vouches for nothing. */
function gapIn(aspects: readonly Aspect[], { leftOut }: Measurements): string | undefined {
  const missing = leftOutOf(aspects, leftOut);
  return missing.length > 0 ? `\`measures\` left out ${new Intl.ListFormat('en-GB').format(missing)}.` : undefined;
}

function isLeak(problem: Problem): boolean {
  return isAboutPeople(problem.aspect) && problem.grade === 'poor';
}

function hasEnoughRows({ rows, related }: Measurements): boolean {
  if (related?.kind === 'tables' && Math.min(rows.real, rows.synthetic) >= FEWEST_OWNERS.subjects) {
    const isLarge = (table: TableResult) => Math.min(table.rows.real, table.rows.synthetic) >= FEWEST_OWNERS.rows;
    if (related.tables.some((table) => table.role === 'owned' && isLarge(table))) return true;
  }
  return Math.min(rows.real, rows.synthetic) >= FEWEST_ROWS;
}

function copyProblems({ copies, related }: Measurements): Problem[] {
  if (!copies?.established) return [];
  const { people, exact, chance } = copies;
  const columns = copies.columns.map(({ name }) => name);
  const nearly = `nearly${columns.length > 0 ? `, with changes to ${quoted(columns)}` : ''}`;
  const how =
    exact === people ? 'exactly' : exact === 0 ? nearly : `exactly (${exact.toLocaleString('en')}) or ${nearly}`;
  const expected = chance < 0.5 ? 'none' : `about ${Math.round(chance).toLocaleString('en')}`;
  const search = 'by' in copies ? copies : undefined;
  const table = related?.kind === 'tables' && search && search.by !== 'subjects' ? `"${search.table}" ` : '';
  const what = search?.by === 'runs' ? `Runs of the ${table}rows` : `The ${table}rows`;
  const dates = search?.by === 'runs' ? ', their dates aside' : '';
  const summary = `${what} of ${people.toLocaleString('en')} real people are copied ${how}${dates}; chance would match ${expected}.`;
  return [{ aspect: 'privacy', grade: 'poor', columns, summary, remedy: REMEDIES.copies }];
}

/** What can be said of an aspect in which nothing was established: how large a fault could have gone unseen. */
const WITHOUT_PROBLEMS: Readonly<Record<Aspect, (measurements: Measurements) => Verdict>> = {
  fidelity(measurements) {
    const [column, link] = [measurements.columns, measurements.pairs].map(typicalChance);
    const bounds = [
      column && `${percent(column / 100)} of the rows in a column`,
      link && `${link.toFixed(2)} in a link`,
    ];
    const unseen = column ? ` A change under about ${bounds.filter(Boolean).join(', or ')} would not show.` : '';
    const summary = `The synthetic rows resemble the real ones about as closely as other real rows do.${unseen}`;
    return ifJudged(measurements, measurements.metrics.alphaPrecision, summary);
  },
  diversity: (measurements) =>
    ifJudged(
      measurements,
      measurements.metrics.betaRecall,
      'The synthetic rows cover the real ones about as well as other real rows do.',
    ),
  authenticity(measurements) {
    const { copiedShare } = measurements.metrics;
    const unit = unitOf(measurements);
    const most = percent(copiedShare.interval?.[1] ?? 1);
    return ifJudged(
      measurements,
      copiedShare,
      `The ${unit} are new: beyond chance, at most ${most} of them lie very near a real ${unit.slice(0, -1)}.`,
    );
  },
  utility(measurements) {
    const { findings, predictions, metrics } = measurements;
    const sentences = [
      findings && `Regressions find the same effects, as far as chance allows${shrinkage(measurements)}.`,
      predictions.length > 0 &&
        `Models of ${quoted(predictions.map(({ target }) => target))} lose at most ` +
          `${Math.max(0, metrics.mleGap.interval?.[1] ?? 0).toFixed(1)}%${predictions.length > 1 ? ' on average' : ''} by learning from the synthetic rows.`,
      metrics.textMleGap.interval &&
        `Models that read the text lose at most ${Math.max(0, metrics.textMleGap.interval[1]).toFixed(1)}%.`,
    ];
    const figure = findings && metrics.mleGap.value === null ? metrics.findingsKept : metrics.mleGap;
    const isTextOnly = figure.value === null && metrics.textMleGap.value !== null;
    return ifJudged(measurements, isTextOnly ? metrics.textMleGap : figure, sentences.filter(Boolean).join(' '));
  },
  privacy({ metrics: { membershipAuc } }) {
    const { value, interval: [, most] = [0, 1], reason } = membershipAuc;
    // Finding no copies is too little to call privacy good.
    if (value === null) {
      return { grade: 'unmeasured', summary: `No copies were found, but the membership attack was not run. ${reason}` };
    }
    const bound = `the membership attack's AUC is at most ${Math.max(0.5, most).toFixed(2)}, where 0.5 is guessing`;
    return most - value <= WIDEST_ATTACK_MARGIN
      ? { grade: 'good', summary: `No attack found a leak: ${bound}. That does not make the table anonymous.` }
      : {
          grade: 'inconclusive',
          summary: `No copies were found, but too few people were held out to say more than that ${bound}.`,
        };
  },
};

function ifJudged(measurements: Measurements, { value, reason = '' }: Metric, summary: string): Verdict {
  if (value === null) return { grade: 'unmeasured', summary: reason };
  if (hasEnoughRows(measurements)) return { grade: 'good', summary };
  return {
    grade: 'inconclusive',
    summary: `No fault was found, but under ${FEWEST_ROWS} ${unitOf(measurements)} a large one can pass for chance.`,
  };
}

/** A shrinkage that is too mild to be a problem is still stated, as the end of a sentence. */
function shrinkage({ findings }: Measurements): string {
  const strength = findings?.strength;
  if (!strength || !gradeShortfall(shortfall(strength, true, 1), [NOTICEABLE_SHRINKAGE, Infinity])) return '';
  return `, though effects come out about ${percent(1 - (strength.value ?? 1))} smaller than the real ones`;
}

function typicalChance(items: readonly { difference: Difference | null }[]): number | undefined {
  const chances = items.flatMap(({ difference }) => difference?.chance ?? []).sort((a, b) => a - b);
  return chances[chances.length >> 1];
}

function nounOf({ related }: Measurements) {
  return related?.kind === 'tables' ? 'database' : 'table';
}

function summarise(grade: Grade, aspects: OverallVerdict['aspects'], table: string): string {
  const graded = (wanted: Grade) =>
    new Intl.ListFormat('en-GB').format(ASPECTS.filter((aspect) => aspects[aspect].grade === wanted));
  const sentences = [
    graded('poor') && `Do not rely on this ${table} as it is: it is poor in ${graded('poor')}.`,
    graded('fair') &&
      `${grade === 'poor' ? 'It' : `The ${table}`} falls somewhat short of real rows in ${graded('fair')}.`,
    (grade === 'good' || grade === 'unmeasured') &&
      graded('good') &&
      `The ${table} does about as well as real rows in ${graded('good')}.`,
    graded('inconclusive') && `There are too few rows to judge its ${graded('inconclusive')}.`,
    graded('unmeasured') && `Not measured: ${graded('unmeasured')}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

function sharingOf(
  problems: readonly Problem[],
  doubt: string | undefined,
  privacy: Verdict,
  measurements: Measurements,
): Sharing {
  const [{ guarantee }, table] = [measurements, nounOf(measurements)];
  const worst = problems.find(({ aspect }) => isAboutPeople(aspect));
  const promise = guarantee
    ? ` The model is differentially private for each ${guarantee.entity === undefined ? 'row' : `"${guarantee.entity}"`}, ` +
      `with ε = ${guarantee.epsilon} and δ = ${guarantee.delta.toExponential()}.`
    : '';
  const answer = (answer: Sharing['answer'], summary: string): Sharing => ({ answer, summary: summary + promise });
  if (worst?.grade === 'poor') return answer('leaks', `Do not share this ${table}: it leaks. ${worst.summary}`);
  const isGuaranteed = guarantee && guarantee.epsilon <= LARGEST_USEFUL_EPSILON;
  // A guarantee is stronger evidence than a sign that chance can explain.
  const sign = worst?.summary ?? (isGuaranteed ? undefined : doubt);
  if (sign)
    return answer('unknown', `Whether this ${table} may be shared is unclear: there is a weak sign of a leak. ${sign}`);
  if (privacy.grade === 'good' && !doubt) {
    return answer(
      'no-leak-found',
      `No leak was found: no copies of real people beyond chance, and no attack that does much better than guessing. ${NOT_PROOF}`,
    );
  }
  if (isGuaranteed) return answer('no-leak-found', 'No leak was found.');
  return answer('unknown', `Whether this ${table} may be shared is not known. ${privacy.summary}`);
}

function useOf(problems: readonly Problem[], measurements: Measurements): string {
  const faults = problems.filter((problem) => !isAboutPeople(problem.aspect));
  const gap = gapIn(USE_ASPECTS, measurements);
  if (faults.length === 0) {
    if (gap) return `That is not known: ${gap}`;
    if (!hasEnoughRows(measurements))
      return `It will do for testing software; there are too few ${unitOf(measurements)} to vouch for an analysis.`;
    const { findings, predictions, columns } = measurements;
    const uses = [
      columns.length > 0 ? 'describing the data' : 'exploring the data',
      findings && 'trying out analyses',
      predictions.length > 0 && 'training models',
    ].filter((use) => typeof use === 'string');
    const lead = problems.some(isLeak) ? 'But for the leak, it would be' : 'It is';
    return `${lead} good for ${list(uses)}${shrinkage(measurements) || ', about as far as other real rows would be'}.`;
  }
  const { grade } = faults[0];
  const worst = faults.filter((problem) => problem.grade === grade);
  const names = [...new Set(worst.flatMap(({ columns }) => columns))];
  const involving = names.length > 0 ? ` that involve ${quoted(names)}` : '';
  if (gap)
    return `${grade === 'fair' ? `Results${involving} will be somewhat off` : `Analyses${involving} will mislead`}, and there may be other faults: ${gap}`;
  if (grade === 'fair')
    return `It is good for exploring the data and trying out analyses, but results${involving} will be somewhat off.`;
  return worst.every(({ aspect }) => aspect === 'utility')
    ? `It is good for describing columns and testing software, but regressions and models${involving} will mislead.`
    : `It will do for testing software, but analyses${involving} will mislead.`;
}
