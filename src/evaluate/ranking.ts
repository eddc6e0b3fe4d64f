import { InputError } from '../base/errors.js';
import { mean, variance } from '../math/arrays.js';
import { ASPECTS, type Aspect, METRIC_KEYS, METRICS, type MetricKey } from './catalogue.js';
import { Z_95 } from './intervals.js';
import type { Metric } from './metric.js';
import type { Evaluation } from './result.js';

export type RankKey = 'overall' | Aspect | 'time' | MetricKey;

/** What `compare --json` prints. */
export interface Comparison {
  readonly rankBy: RankKey;
  readonly repeats: number;
  /** `null` if every candidate failed, or none has the figure to rank by. */
  readonly winner: string | null;
  /** Whether the winner is ahead of the next by more than the noise. */
  readonly decisive: boolean;
  /** Best first. */
  readonly candidates: readonly Candidate[];
  readonly failures: readonly Failure[];
  readonly notes: readonly string[];
}

export interface Candidate {
  readonly name: string;
  /** 1 is best. Candidates within noise of each other share a rank; `null` is not measured. */
  readonly ranks: Readonly<Record<Aspect | 'time', number | null>>;
  /** Its privacy or authenticity was graded poor in some run, which puts it last overall. */
  readonly leaks: boolean;
  /** To fit and to sample. `null` for a finished table. */
  readonly seconds: number | null;
  readonly metrics: Readonly<Record<MetricKey, Summary>>;
  /** The first run in full. */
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
): Pick<Comparison, 'winner' | 'decisive' | 'candidates'> {
  const summaries = entrants.map(summarise);
  const on = (key: MetricKey, capped: boolean) => summaries.map(({ metrics }) => standing(key, metrics[key], capped));
  const time = summaries.map(({ seconds }) => (seconds === null ? undefined : { loss: seconds, margin: 0 }));
  const onAspect = (aspect: Aspect, exact: boolean) =>
    meanRanks(
      METRIC_KEYS.filter((key) => METRICS[key].aspect === aspect && METRICS[key].headline).map((key) =>
        ranksOf(on(key, true), exact),
      ),
    );
  const standings = (exact: boolean): Standing[] => {
    if (rankBy === 'time') return time;
    if (rankBy !== 'overall') return isAspect(rankBy) ? onAspect(rankBy, exact) : on(rankBy, false);
    // A copy of the real table would otherwise win on three aspects of the five.
    return meanRanks(ASPECTS.map((aspect) => ranksOf(onAspect(aspect, exact)))).map(
      (each, i) => each && { ...each, loss: each.loss + (summaries[i].leaks ? entrants.length : 0) },
    );
  };

  const byAspect = ASPECTS.map((aspect) => ranksOf(onAspect(aspect, false)));
  const [rough, exact] = [standings(false), standings(true)];
  const loss = (each: Standing) => each?.loss ?? Number.MAX_VALUE;
  const order = [...entrants.keys()].sort((a, b) => loss(rough[a]) - loss(rough[b]) || loss(exact[a]) - loss(exact[b]));
  const candidates = order.map((i) => {
    const ranks = Object.fromEntries(ASPECTS.map((aspect, a) => [aspect, byAspect[a][i]])) as Record<
      Aspect,
      number | null
    >;
    return { ...summaries[i], ranks: { ...ranks, time: ranksOf(time)[i] } };
  });
  const winner = rough[order[0]] ? candidates[0].name : null;
  return { winner, decisive: winner !== null && ranksOf(rough)[order[1]] !== 1, candidates };
}

export function isAspect(key: RankKey): key is Aspect {
  return ASPECTS.some((aspect) => aspect === key);
}

function summarise({ name, runs }: Entrant): Omit<Candidate, 'ranks'> {
  const evaluations = runs.map((run) => run.evaluation);
  const metrics = METRIC_KEYS.map((key) => [key, summariseMetric(evaluations.map((each) => each.metrics[key]))]);
  return {
    name,
    leaks: evaluations.some(
      ({ verdict: { aspects } }) => aspects.privacy.grade === 'poor' || aspects.authenticity.grade === 'poor',
    ),
    seconds: meanOfKnown(runs.map((run) => run.seconds)),
    metrics: Object.fromEntries(metrics),
    evaluation: evaluations[0],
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
    margin: Math.hypot(sampling, deviation === null ? 0 : (Z_95 * deviation) / Math.sqrt(values.length)),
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
