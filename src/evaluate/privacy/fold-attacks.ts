import { mean } from '../../math/arrays.js';
import type { Table } from '../../table/table.js';
import type { ComparedTables } from '../compared-tables.js';
import type { EvaluationSettings, Provenance } from '../evaluation.js';
import type { Clouds } from '../geometry/cloud.js';
import { around } from '../intervals.js';
import { measureInference } from '../learning/inference.js';
import { beside, type Estimate, type Interval, type MeasureOptions, type Metric } from '../metric.js';
import { DCR_LIMITS } from '../problems/figures.js';
import { shareWords } from '../reader.js';
import type { Inference } from '../result.js';
import { probe } from '../samples/probe.js';
import { learnView } from '../view.js';
import { closerToTraining, membershipAttack } from './distances.js';
import { rareValues } from './rare-values.js';

/** One model of a cross-fit: the rows that it learned from, and those that it never saw. */
export interface Fold {
  readonly training: Table;
  readonly holdout: Table;
  /** Each draw, counted from 0, gives other rows. */
  sample(draw: number): Promise<Table>;
}

export type Attacks = NonNullable<Provenance['attacks']>;
export type Attacked = Awaited<ReturnType<typeof attack>>;

const ATTACKS = ['membershipAuc', 'dcrShare', 'rareValues', 'attributeInference'] as const;
/** Of each fold, where the interval of `dcrShare` from one spans its limit. The luck of a draw is then halved. */
const DRAWS_IN_DOUBT = 4;

/** Runs the attacks that need a holdout on every fold, and averages them. */
export async function attackFolds(folds: readonly Fold[], settings: EvaluationSettings): Promise<Attacks> {
  const results: Attacked[] = [];
  const redraws: ((draw: number) => Promise<Metric>)[] = [];
  for (const fold of folds) {
    const view = await learnView(fold.training, settings);
    const seen = [
      view.real,
      await view.see(await fold.sample(0), 'synthetic'),
      await view.see(fold.holdout, 'holdout'),
    ];
    const [real, synthetic, holdout] = shareWords(seen.map(({ side }) => side));
    const [people, , holdoutPeople] = seen.map((each) => new Uint32Array(each.people.ids));
    const clouds = { real: seen[0].cloud, synthetic: seen[1].cloud, holdout: seen[2].cloud };
    results.push(await attack({ real, synthetic, holdout, people, holdoutPeople }, clouds, settings));
    redraws.push(async (draw) => {
      const again = { ...clouds, synthetic: (await view.see(await fold.sample(draw), 'synthetic')).cloud };
      return closerToTraining(again, await probe(again, settings), settings);
    });
  }
  const attacks = averageAttacks(results);
  const first = averaged(results.map(({ dcrShare }) => dcrShare));
  const [low, high] = first.interval ?? [0, 0];
  if (0.5 + DCR_LIMITS[0] < low || 0.5 + DCR_LIMITS[0] > high) return attacks;
  const draws = [first];
  while (draws.length < DRAWS_IN_DOUBT)
    draws.push(averaged(await Array.fromAsync(redraws, (redraw) => redraw(draws.length))));
  // The people are the same in every draw, so the interval is not narrowed.
  const value = mean(draws.map((draw) => draw.value ?? Number.NaN));
  const margin = mean(draws.map(({ interval = [0, 1] }) => (interval[1] - interval[0]) / 2));
  return { ...attacks, metrics: { ...attacks.metrics, dcrShare: { ...first, ...around(value, margin, [0, 1]) } } };
}

export function averageAttacks(results: readonly Attacked[]): Attacks {
  return {
    metrics: Object.fromEntries(ATTACKS.map((key) => [key, averaged(results.map((result) => result[key]))])),
    inference: averagedInference(results.flatMap(({ inference }) => inference.details ?? [])),
    notes: [...new Set(results.flatMap(({ inference }) => inference.notes))],
  };
}

export async function attack(sides: ComparedTables, clouds: Clouds, settings: MeasureOptions) {
  const probed = await probe(clouds, settings);
  const inference = await measureInference(sides, settings);
  return {
    membershipAuc: await membershipAttack(clouds, probed, settings),
    dcrShare: await closerToTraining(clouds, probed, settings),
    rareValues: rareValues([sides]),
    attributeInference: inference.metrics.attributeInference,
    inference,
  };
}

function averagedInference(folds: readonly Inference[]): Inference | null {
  if (folds.length === 0) return null;
  const all = folds.flatMap(({ secrets }) => secrets);
  const excess = ({ value, reference }: Metric) => (value ?? 0) - (reference ?? 0);
  const secrets = Array.from(new Set(all.map(({ name }) => name)), (name) => ({
    name,
    success: averaged(all.filter((secret) => secret.name === name).map(({ success }) => success)),
  }));
  return {
    rows: folds.reduce((total, { rows }) => total + rows, 0),
    secrets: secrets.sort((a, b) => excess(b.success) - excess(a.success)),
  };
}

/** The mean over the folds in which a figure could be measured. */
function averaged(folds: readonly Metric[]): Metric {
  const known = (value: number | null, interval?: Interval) => (value === null ? [] : [{ value, interval }]);
  const values = folds.flatMap(({ value, interval }) => known(value, interval));
  const references = folds.flatMap(({ reference, referenceInterval }) => known(reference, referenceInterval));
  return values.length === 0 ? folds[0] : beside(meanEstimate(values), meanEstimate(references));
}

/**
 * The folds' errors are taken as independent. Each person is a member in one fold and an outsider in another, so luck
 * in the split cancels rather than adds up.
 */
function meanEstimate(estimates: readonly Estimate[]): Estimate {
  const value = mean(estimates.map((estimate) => estimate.value));
  const margin = (end: 0 | 1) =>
    Math.hypot(...estimates.map((each) => (each.interval?.[end] ?? Number.NaN) - each.value)) / estimates.length;
  return { value, interval: [value - margin(0), value + margin(1)] };
}
