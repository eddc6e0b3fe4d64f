import { InputError } from '../base/errors.js';
import { mean, variance } from '../math/arrays.js';
import { ASPECTS, type Aspect } from './aspects.js';
import { METRIC_KEYS, METRICS, type MetricKey } from './catalogue.js';
import { tMargin } from './intervals.js';
import type { Metric } from './metric.js';
import type { Evaluation, Grade } from './result.js';

export type RankKey = 'overall' | Aspect | 'time' | MetricKey;

/** What `compare --json` prints. */
export interface Comparison {
  readonly rankBy: RankKey;
  readonly repeats: number;
  /** Never one that leaks. `null` if every candidate failed or leaks, or none has the figure to rank by. */
  readonly winner: string | null;
  /** Whether the winner is ahead of every other candidate by more than the noise. */
  readonly decisive: boolean;
  /** The others that are within noise of the winner, best first. Empty unless it is a tie. */
  readonly tied: readonly string[];
  /** Plain sentences: who won and why, or that it is a tie, or why there is no winner. They quote candidates' names. */
  readonly reason: string;
  /** Best first. */
  readonly candidates: readonly Candidate[];
  readonly failures: readonly Failure[];
  readonly notes: readonly string[];
}

export interface Candidate {
  readonly name: string;
  /** 1 is best. Candidates within noise of each other share a rank; `null` is not measured. */
  readonly ranks: Readonly<Record<Aspect | 'time', number | null>>;
  /** Its verdict found a leak in some run. It then comes last, whatever is ranked by, and cannot win. */
  readonly leaks: boolean;
  /** To fit and to sample. `null` for a finished table. */
  readonly seconds: number | null;
  readonly metrics: Readonly<Record<MetricKey, Summary>>;
  /** One run in full: the first, unless a later one had a worse grade for privacy. */
  readonly evaluation: Evaluation;
}

/** Means over the runs. */
export interface Summary {
  readonly value: number | null;
  readonly reference: number | null;
  /** The standard deviation between runs, if there are several. */
  readonly deviation: number | null;
  /** Half the width of a 95% interval that covers both the sampling of rows and the spread between runs. */
  readonly margin: number;
}

export interface Failure {
  readonly name: string;
  readonly error: string;
}

export interface Entrant {
  readonly name: string;
  readonly runs: readonly { readonly evaluation: Evaluation; readonly seconds: number | null }[];
}

/** Lower is better. */
type Standing = { readonly loss: number; readonly margin: number } | undefined;

type Summarised = Omit<Candidate, 'ranks'> & { readonly privacyRisk: number };

const LIST = new Intl.ListFormat('en-GB');
const PRIVACY_RISKS: Readonly<Record<Grade, number>> = { good: 0, unmeasured: 1, inconclusive: 1, fair: 2, poor: 3 };

export function parseRankKey(text: string): RankKey {
  const keys: readonly RankKey[] = ['overall', ...ASPECTS, 'time', ...METRIC_KEYS];
  const key = keys.find((each) => each === text);
  if (!key) throw new InputError('option', `Cannot rank by "${text}". The choices are: ${keys.join(', ')}.`);
  return key;
}

/** Ranks entrants that each have at least one run. */
export function rank(
  entrants: readonly Entrant[],
  rankBy: RankKey,
): Omit<Comparison, 'rankBy' | 'repeats' | 'failures' | 'notes'> {
  const summaries = entrants.map(summarise);
  const byTime = ranksOf(summaries.map(timeStanding));
  const byAspect = ASPECTS.map((aspect) => [aspect, ranksOf(aspectStandings(summaries, aspect, false))] as const);
  const all = summaries.map(({ privacyRisk: _, ...summary }, i): Candidate => {
    const ranks = Object.fromEntries(byAspect.map(([aspect, each]) => [aspect, each[i]])) as Record<
      Aspect,
      number | null
    >;
    return { ...summary, ranks: { ...ranks, time: byTime[i] } };
  });

  // Those that leak are ranked apart, so that a copy of the real table cannot shift the order of the others.
  const [eligible, leaking] = [false, true].map((leaks) =>
    inOrder(
      summaries.filter((each) => each.leaks === leaks),
      rankBy,
    ),
  );
  const candidates = [...eligible, ...leaking].map(({ summary }) => all[summaries.indexOf(summary)]);
  const leaders = candidates.slice(0, eligible.filter(({ place }) => place === 1).length);
  const [winner = null, ...tied] = leaders.map(({ name }) => name);
  return {
    winner,
    decisive: winner !== null && tied.length === 0,
    tied,
    reason: explainRanking(candidates, leaders.length, rankBy),
    candidates,
  };
}

/** Best first. Candidates that share a `place` are within noise, and are ordered by their figures without the margins. */
function inOrder(summaries: readonly Summarised[], rankBy: RankKey): { summary: Summarised; place: number | null }[] {
  const standings = (exact: boolean): Standing[] => {
    if (rankBy === 'time') return summaries.map(timeStanding);
    if (rankBy === 'overall')
      return meanRanks(ASPECTS.map((aspect) => ranksOf(aspectStandings(summaries, aspect, exact))));
    if (isAspect(rankBy)) return aspectStandings(summaries, rankBy, exact);
    return summaries.map(({ metrics }) => standing(rankBy, metrics[rankBy], false));
  };
  const [rough, exact] = [standings(false), standings(true)];
  const places = ranksOf(rough);
  const loss = (each: Standing) => each?.loss ?? Number.MAX_VALUE;
  return [...summaries.keys()]
    .sort(
      (a, b) =>
        Number(places[b] === 1) - Number(places[a] === 1) ||
        loss(rough[a]) - loss(rough[b]) ||
        loss(exact[a]) - loss(exact[b]),
    )
    .map((i) => ({ summary: summaries[i], place: places[i] }));
}

/** The mean rank on an aspect's headline figures. For privacy, the verdict comes first and the figures second. */
function aspectStandings(summaries: readonly Summarised[], aspect: Aspect, exact: boolean): Standing[] {
  const onFigures = meanRanks(
    headlines(aspect).map((key) =>
      ranksOf(
        summaries.map(({ metrics }) => standing(key, metrics[key], true)),
        exact,
      ),
    ),
  );
  if (aspect !== 'privacy') return onFigures;
  return summaries.map(({ privacyRisk }, i) => ({
    loss: privacyRisk * (summaries.length + 1) + (onFigures[i]?.loss ?? 0),
    margin: 0,
  }));
}

function timeStanding({ seconds }: Summarised): Standing {
  return seconds === null ? undefined : { loss: seconds, margin: 0 };
}

/** The first `leaders` of the candidates share first place. */
function explainRanking(candidates: readonly Candidate[], leaders: number, rankBy: RankKey): string {
  if (candidates.length === 0) return 'Every candidate failed.';
  const names = (some: readonly Candidate[]) => LIST.format(some.map(({ name }) => name));
  const [eligible, leaking] = [false, true].map((leaks) => candidates.filter((each) => each.leaks === leaks));
  if (eligible.length === 0) return 'There is no winner, since every candidate gives real people away.';
  const excluded = leaking.length > 0 ? ` ${names(leaking)} cannot win, for giving real people away.` : '';
  if (leaders === 0) return `There is no winner, since ${rankBy} could not be measured.${excluded}`;
  const [winner, next] = eligible;
  if (!next)
    return `${winner.name} is the only candidate ${excluded ? 'in which no leak was found' : 'with a result'}.${excluded}`;
  const isMetric = rankBy !== 'overall' && rankBy !== 'time' && !isAspect(rankBy);
  const basis = rankBy === 'overall' ? 'overall' : `on ${rankBy}${isMetric ? ` (${METRICS[rankBy].title})` : ''}`;
  if (leaders > 1) {
    const trade =
      advantages(winner, next).length > 0 && rankBy === 'overall'
        ? `${winner.name} ${compared(winner, next)}`
        : 'they are within noise of each other';
    return `It is a tie ${basis} between ${names(eligible.slice(0, leaders))}: ${trade}.${excluded}`;
  }
  const [own, other] = [winner, next].map(({ seconds, metrics }) => (isMetric ? metrics[rankBy].value : seconds));
  const figure = (value: number | null) =>
    value === null ? 'no figure' : `${Number(value.toPrecision(3))}${isMetric ? '' : ' s'}`;
  if (isMetric || rankBy === 'time')
    return `${winner.name} ranks first ${basis}, with ${figure(own)} against ${figure(other)} for ${next.name}.${excluded}`;
  return `${winner.name} ranks first ${basis}: it ${compared(winner, next, rankBy === 'overall' ? undefined : rankBy)}.${excluded}`;
}

/** Where `a` is ahead of `b` by more than the noise and where behind: by aspect, or by the figures of one aspect. */
function compared(a: Candidate, b: Candidate, aspect?: Aspect): string {
  const [ahead, behind] = [advantages(a, b, aspect), advantages(b, a, aspect)];
  if (ahead.length === 0) return `has a better mean rank than ${b.name}`;
  return `is ahead of ${b.name} in ${LIST.format(ahead)}${behind.length > 0 ? `, and behind in ${LIST.format(behind)}` : ''}`;
}

function advantages(a: Candidate, b: Candidate, aspect?: Aspect): string[] {
  if (!aspect) return ASPECTS.filter((each) => (a.ranks[each] ?? Infinity) < (b.ranks[each] ?? Infinity));
  return headlines(aspect).filter(
    (key) => ranksOf([a, b].map(({ metrics }) => standing(key, metrics[key], true)))[1] === 2,
  );
}

/** Those of histories count wherever they are measured: the others cannot tell whether a person's rows stay together. */
function headlines(aspect: Aspect): MetricKey[] {
  return METRIC_KEYS.filter((key) => METRICS[key].aspect === aspect && (METRICS[key].headline || METRICS[key].related));
}

export function isAspect(key: RankKey): key is Aspect {
  return ASPECTS.some((aspect) => aspect === key);
}

function summarise({ name, runs }: Entrant): Summarised {
  const evaluations = runs.map((run) => run.evaluation);
  const metrics = METRIC_KEYS.map((key) => [key, summariseMetric(evaluations.map((each) => each.metrics[key]))]);
  const risks = evaluations.map(({ verdict }) =>
    verdict.sharing.answer === 'leaks' ? PRIVACY_RISKS.poor : PRIVACY_RISKS[verdict.aspects.privacy.grade],
  );
  const privacyRisk = Math.max(...risks);
  return {
    name,
    privacyRisk,
    leaks: privacyRisk === PRIVACY_RISKS.poor,
    seconds: meanOfKnown(runs.map((run) => run.seconds)),
    metrics: Object.fromEntries(metrics),
    evaluation: evaluations[risks.indexOf(privacyRisk)],
  };
}

function summariseMetric(runs: readonly Metric[]): Summary {
  const values = runs.flatMap(({ value }) => value ?? []);
  const deviation = values.length > 1 ? Math.sqrt(variance(values)) : null;
  const sampling = meanOfKnown(runs.map(({ interval }) => (interval ? (interval[1] - interval[0]) / 2 : null))) ?? 0;
  return {
    value: meanOfKnown(values),
    reference: meanOfKnown(runs.map(({ reference }) => reference)),
    deviation,
    margin: Math.hypot(sampling, deviation === null ? 0 : tMargin(values)),
  };
}

/** If `capped`, beating held-out rows earns nothing: only copying or noise can do that. */
export function standing(key: MetricKey, { value, reference, margin }: Summary, capped: boolean): Standing {
  if (value === null) return undefined;
  const { better } = METRICS[key];
  if (better === 'reference') return { loss: Math.abs(value - (reference ?? 1)), margin };
  const sign = better === 'lower' ? 1 : -1;
  if (!capped || reference === null) return { loss: sign * value, margin };
  return { loss: Math.max(sign * value, sign * reference), margin };
}

/** One more than the number of others that are clearly better, or if `exact`, better at all. */
function ranksOf(standings: readonly Standing[], exact = false): (number | null)[] {
  return standings.map((own) => {
    if (!own) return null;
    const beats = (other: Standing) =>
      other && own.loss - other.loss > (exact ? 0 : Math.hypot(own.margin, other.margin));
    return 1 + standings.filter(beats).length;
  });
}

/** A candidate that lacks a figure which others have, say for want of a usable target, is last on it. */
function meanRanks(lists: readonly (readonly (number | null)[])[]): Standing[] {
  const measured = lists.filter((ranks) => ranks.some((each) => each !== null));
  return lists[0].map((_, i) =>
    measured.length === 0 ? undefined : { loss: mean(measured.map((ranks) => ranks[i] ?? ranks.length)), margin: 0 },
  );
}

function meanOfKnown(values: readonly (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? mean(known) : null;
}
