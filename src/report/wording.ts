import type { Aspect } from '../evaluate/aspects.js';
import { METRICS, type MetricInfo, type MetricKey } from '../evaluate/catalogue.js';
import type { Interval } from '../evaluate/metric.js';
import type { Evaluation, Grade, OverallVerdict, Problem, Sharing, UtilityScore } from '../evaluate/result.js';
import { sum } from '../math/arrays.js';

export type Unit = MetricInfo['unit'];

export const NO_FIGURE = '–';

export const NOT_ANONYMOUS =
  'These tests can find a leak but cannot prove that there is none: passing them does not make a table anonymous.';

export const QUESTIONS = { sharing: 'May it be shared?', use: 'What is it good for?' } as const;

/** `grade` gives the colour. What is not known must not look good. */
export const SHARING: Readonly<Record<Sharing['answer'], { title: string; short: string; grade: Grade }>> = {
  leaks: { title: 'Leaks: do not share', short: 'leaks', grade: 'poor' },
  'no-leak-found': { title: 'No leak found', short: 'none found', grade: 'good' },
  unknown: { title: 'Privacy not established', short: 'not known', grade: 'fair' },
};

export const GRADES: Readonly<Record<Grade, string>> = {
  good: 'Good',
  fair: 'Fair',
  poor: 'Poor',
  inconclusive: 'Inconclusive',
  unmeasured: 'Not measured',
};

export const ASPECT_TITLES: Readonly<Record<Aspect, string>> = {
  fidelity: 'Fidelity',
  diversity: 'Diversity',
  authenticity: 'Authenticity',
  utility: 'Utility',
  privacy: 'Privacy',
};

const numberFormat = (options: Intl.NumberFormatOptions) =>
  new Intl.NumberFormat('en', { ...options, signDisplay: 'negative' });
const decimals = (digits: number) => numberFormat({ minimumFractionDigits: digits, maximumFractionDigits: digits });

const FORMATS = {
  percent: decimals(2),
  share: decimals(3),
  auc: decimals(3),
  number: numberFormat({ maximumSignificantDigits: 4 }),
  extreme: numberFormat({ maximumSignificantDigits: 4, notation: 'scientific' }),
};

/** Makes control characters, which could move the cursor or reverse the text around them, visible and harmless. */
export function harmless(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A name or label from the user's table, in full. Spaces that would not show are drawn, as they tell labels apart. */
export function nameOf(name: string): string {
  return name === '' ? '(blank)' : harmless(name).replace(/^\s+|\s+$|\s{2,}/g, (spaces) => '␣'.repeat(spaces.length));
}

/** What the figures stand beside. With no holdout, it is one part of the real table scored against another. */
export function referenceTitle({ rows }: Evaluation): string {
  return rows.holdout === null ? 'Other real rows' : 'Held-out real';
}

/** In the unit that JSON and `--require` use. */
export function figure(value: number | null, unit: Unit): string {
  if (value === null) return NO_FIGURE;
  const size = Math.abs(value);
  const extreme = size >= 1e7 || (unit === 'number' && size > 0 && size < 1e-3);
  const format = extreme ? FORMATS.extreme : FORMATS[unit];
  return format.format(value) + (unit === 'percent' ? '%' : '');
}

export function range(interval: Interval | undefined, unit: Unit): string {
  if (!interval || interval[0] === interval[1]) return '';
  return `${figure(interval[0], unit)} to ${figure(interval[1], unit)}`;
}

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function describeRows({ rows, columns, replacedColumns, protocol, metrics, related }: Evaluation): string {
  const none = metrics.membershipAuc.value === null ? 'none held out' : 'each held out once for the attacks';
  const holdout = rows.holdout === null ? none : `${count(rows.holdout)} held out`;
  if (related?.kind === 'tables') {
    const [synthetic, real] = (['synthetic', 'real'] as const).map((side) =>
      count(sum(related.tables.map((table) => table.rows[side]))),
    );
    const subjects = `${count(rows.synthetic)} synthetic subjects in ${nameOf(related.subject)}, ${count(rows.real)} real, ${holdout}`;
    return `${subjects}; ${synthetic} synthetic rows and ${real} real in ${related.tables.length} tables.`;
  }
  const width = columns.length + replacedColumns.length;
  const sizes = `${count(rows.synthetic)} synthetic rows, ${count(rows.real)} real, ${holdout}`;
  const breadth = columns.length === 0 ? '' : `; ${count(width)} column${width === 1 ? '' : 's'}`;
  const people = related
    ? `; ${count(related.subjects.synthetic)} synthetic people, ${count(related.subjects.real)} real`
    : '';
  return `${sizes}${people}${breadth}${protocol === 'paper' ? '; the papers’ protocol' : ''}.`;
}

export function scoreTitle({ model, measure }: UtilityScore): string {
  return `${measure.toUpperCase()}, ${model === 'boosted' ? 'boosted trees' : 'linear model'}`;
}

export function scoreUnit({ measure }: UtilityScore): Unit {
  return measure === 'rmse' ? 'number' : 'share';
}

/** The figures of a short report: those that rank candidates, and those that an analyst asks for first. */
export function isInSummary(key: MetricKey): boolean {
  return (
    METRICS[key].headline === true ||
    METRICS[key].related === true ||
    METRICS[key].text === true ||
    key === 'impossibleRows' ||
    key === 'findingsKept'
  );
}

/** Each remedy with the problems that it mends, in the order of their worst. */
export function byRemedy(problems: readonly Problem[]): { remedy: string; problems: Problem[] }[] {
  const remedies = [...new Set(problems.map(({ remedy }) => remedy))];
  return remedies.map((remedy) => ({ remedy, problems: problems.filter((problem) => problem.remedy === remedy) }));
}

/** An aspect's summary for a report that has already listed the problems, which are not said twice. */
export function afterProblems({ aspects, problems }: OverallVerdict, aspect: Aspect): string {
  const { summary } = aspects[aspect];
  return problems.some((problem) => summary.startsWith(problem.summary)) ? 'See the problems above.' : summary;
}
