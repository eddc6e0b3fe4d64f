import { reportProgress } from '../../base/task.js';
import { indices, mean, sum } from '../../math/arrays.js';
import { normalCdf } from '../../math/normal.js';
import { mix32, Random } from '../../math/random.js';
import { quantile, sortedNumbers } from '../../math/sorting.js';
import { tQuantile } from '../../math/student-t.js';
import { againstChance, criticalZ } from '../chance.js';
import { type ComparedTables, type FeatureTable, realPeople, rowCount } from '../compared-tables.js';
import { around, Z_95 } from '../intervals.js';
import { beside, type Measured, type MeasureOptions, unmeasured, unmeasuredAll } from '../metric.js';
import type { ChangedEffect, Findings } from '../result.js';
import { covariances, freeVariables, type Moments, momentsOf, type Regressions, regress } from './regression.js';
import { type Regressor, regressorsOf } from './terms.js';

const KEYS = ['findingsKept', 'findingsInvented', 'effectSize'] as const;

export interface MeasuredFindings extends Measured<(typeof KEYS)[number]> {
  readonly details: Findings | null;
  /** For each real column, the largest adjusted R² among its terms. */
  readonly predictability: readonly number[];
}

/** A table's regressions, and the same with each part of its people left out in turn. */
interface Fit extends Regressions {
  readonly rows: number;
  readonly jackknife: readonly Float64Array[];
}

/** An effect is found in the real rows at p < 0.01, and absent from them within one standard error of 0. */
const FOUND_Z = 2.58;
const ABSENT_Z = 1;
const PARTS = 20;
const MOST_TERMS = 100;
const ROWS_PER_TERM = 4;
const MOST_ROWS = 50_000;
/** An effect counts towards `strength` from the first z, in both tables together, and fully from the second. */
const CLEAR_Z = [2.5, 6];
/** An effect with less than this part of its size left has vanished. */
const VANISHED = 0.25;
const MOST_CHANGES = 50;

/** Regresses each column on all the others in both tables, and compares the coefficients. */
export async function measureFindings(
  sides: ComparedTables,
  options: MeasureOptions & { readonly target?: string },
): Promise<MeasuredFindings> {
  await reportProgress(options, { id: 'evaluating', stage: 'Comparing findings', done: 0, total: 1 });
  const fewest = Math.min(rowCount(sides.real), rowCount(sides.synthetic));
  const target = sides.real.findIndex(({ name }) => name === options.target);
  const most = Math.min(MOST_TERMS, Math.floor(fewest / ROWS_PER_TERM));
  const { regressors, available } = regressorsOf(sides.real, realPeople(sides), most, target);
  const random = new Random(options.seed, 'findings');
  const partsOf = (table: FeatureTable, people: Uint32Array | undefined) => {
    const [rows, salt] = [random.choose(rowCount(table), MOST_ROWS).sort(), random.bits()];
    const parts = Array.from({ length: PARTS }, (): number[] => []);
    for (const row of rows) parts[mix32((people?.[row] ?? row) ^ salt) % PARTS].push(row);
    return parts.map((part) => momentsOf(table, regressors, Uint32Array.from(part)));
  };
  const realParts = partsOf(sides.real, sides.people);
  const { terms, fit } = modelOf(regressors, total(realParts));
  if (new Set(terms.map(({ column }) => column)).size < 2 || fewest < 2 * PARTS) {
    const reason = `It needs ${2 * PARTS} rows of each table, and two columns that vary and do not repeat each other.`;
    return { metrics: unmeasuredAll(KEYS, reason), details: null, predictability: [], notes: [] };
  }
  const real = fit(realParts, true);
  await reportProgress(options);
  const synthetic = fit(partsOf(sides.synthetic, sides.syntheticPeople), true);
  // A finding recurs less often in fewer rows, so only a holdout of about the same size gives a reference.
  const { holdout } = sides;
  const isAlike = holdout && Math.abs(Math.log(rowCount(holdout) / rowCount(sides.synthetic))) < Math.log(1.25);
  const reference = isAlike ? score(real, fit(partsOf(holdout, undefined), false)) : undefined;
  const scores = score(real, synthetic);
  const metricOf = (key: (typeof KEYS)[number]) =>
    Number.isNaN(scores[key])
      ? unmeasured(`The real table has no effect that is clearly ${key === 'findingsInvented' ? 'absent' : 'present'}.`)
      : beside(
          { value: scores[key] },
          reference ? { value: reference[key] } : 'Its reference needs a `holdout` of the synthetic table’s size.',
        );
  const adjustment = real.rows / (real.rows - terms.length);
  return {
    metrics: {
      findingsKept: metricOf('findingsKept'),
      findingsInvented: metricOf('findingsInvented'),
      effectSize: metricOf('effectSize'),
    },
    details: {
      found: scores.found,
      kept: scores.kept,
      ...strengthOf(real, synthetic, terms),
      changes: changesOf(real, synthetic, terms, target),
    },
    predictability: sides.real.map((_, own) =>
      Math.max(0, ...terms.map(({ column }, i) => (column === own ? 1 - adjustment * real.residuals[i] : 0))),
    ),
    notes: available > most ? [`Findings were compared on ${most} of the table's ${available} regression terms.`] : [],
  };
}

/** Chooses the terms and their units on the real rows. */
function modelOf(regressors: readonly Regressor[], real: Moments) {
  const all = Array.from(indices(regressors.length));
  const units = all.map((i) => Math.sqrt(Math.max(0, covariances(real, [i])[0])));
  const varying = all.filter((i) => units[i] > 1e-6);
  const free = freeVariables(covariances(real, varying, units)).map((place) => varying[place]);
  const terms = free.map((i) => regressors[i]);
  const columns = terms.map(({ column }) => column);
  const regressOn = (moments: Moments) => regress(covariances(moments, free, units), columns, moments[0]);
  const fit = (parts: readonly Moments[], withJackknife: boolean): Fit => {
    const whole = total(parts);
    const leftOut = withJackknife ? parts.filter(([rows]) => rows > 0 && rows < whole[0]) : [];
    const jackknife = leftOut.map((part) => regressOn(whole.map((value, i) => value - part[i])).slopes);
    return { ...regressOn(whole), rows: whole[0], jackknife };
  };
  return { terms, fit };
}

function total(parts: readonly Moments[]): Moments {
  return parts.reduce((sums, part) => sums.map((value, i) => value + part[i]));
}

/** The entries that are effects: a term has none on the terms of its own column. */
function effectsOf({ errors }: Fit): number[] {
  return [...errors.keys()].filter((effect) => errors[effect] > 0);
}

function zOf({ slopes, errors }: Fit, effect: number): number {
  return slopes[effect] / errors[effect];
}

function score(real: Fit, other: Fit) {
  const found = effectsOf(real).filter((effect) => Math.abs(zOf(real, effect)) > FOUND_Z);
  const absent = effectsOf(real).filter((effect) => Math.abs(zOf(real, effect)) < ABSENT_Z);
  const kept = found.filter((effect) => zOf(other, effect) * Math.sign(real.slopes[effect]) > Z_95).length;
  return {
    found: found.length,
    kept,
    findingsKept: (100 * kept) / found.length,
    findingsInvented: 100 * mean(absent.map((effect) => Number(Math.abs(zOf(other, effect)) > FOUND_Z))),
    effectSize: quantile(sortedNumbers(found.map((effect) => other.slopes[effect] / real.slopes[effect])), 0.5),
  };
}

/** Unlike ordinary standard errors, this holds for skewed numbers, rare labels and rows that share a person. */
function jackknifeVariance({ jackknife }: Fit, figureOf: (slopes: Float64Array) => number): number {
  const figures = jackknife.map(figureOf);
  const centre = mean(figures);
  return (figures.length - 1) * mean(figures.map((figure) => (figure - centre) ** 2)) || 0;
}

/**
 * The slope of the synthetic coefficients on the real ones. Noise in the real ones would flatten it even for honest rows,
 * so their variance is taken off, and the effects are picked and weighted by both tables together.
 */
function strengthOf(real: Fit, synthetic: Fit, terms: readonly Regressor[]): Pick<Findings, 'strength' | 'weakened'> {
  const realShare = real.rows / (real.rows + synthetic.rows);
  const clear = effectsOf(real).flatMap((effect) => {
    const pooled = realShare * real.slopes[effect] + (1 - realShare) * synthetic.slopes[effect];
    const z = Math.abs(pooled) / (real.errors[effect] * Math.sqrt(realShare));
    if (z < CLEAR_Z[0]) return [];
    const noise = jackknifeVariance(real, (slopes) => slopes[effect]);
    return [{ effect, noise, weight: (Math.min(1, z / CLEAR_Z[1]) / pooled) ** 2 }];
  });
  const products = (a: Float64Array, b: Float64Array) =>
    sum(clear.map(({ effect, weight }) => weight * a[effect] * b[effect]));
  const noise = sum(clear.map(({ weight, noise }) => weight * noise));
  const signal = products(real.slopes, real.slopes) - noise;
  if (!(signal > noise))
    return { strength: unmeasured('The real table has too few effects that are clearly present.'), weakened: [] };
  const value = products(real.slopes, synthetic.slopes) / signal;
  const variance =
    jackknifeVariance(real, (slopes) => products(slopes, synthetic.slopes) - value * products(slopes, slopes)) +
    jackknifeVariance(synthetic, (slopes) => products(real.slopes, slopes));
  const margin = (tQuantile(0.975, 2 * (PARTS - 1)) * Math.sqrt(variance)) / signal;

  const losses = new Map<string, number>();
  for (const { effect, weight, noise } of clear) {
    const { column } = terms[effect % terms.length].term;
    const loss = weight * (real.slopes[effect] * (real.slopes[effect] - synthetic.slopes[effect]) - noise);
    losses.set(column, (losses.get(column) ?? 0) + loss);
  }
  const weakened = [...losses].filter(([, loss]) => loss > 0).sort((a, b) => b[1] - a[1]);
  return {
    strength: beside(around(value, margin, [-Infinity, Infinity]), { value: 1 }),
    weakened: weakened.slice(0, 3).map(([column]) => column),
  };
}

/** The effect of A on B and that of B on A are one finding. It is worded with the target, or the later column, as the response. */
function changesOf(real: Fit, synthetic: Fit, terms: readonly Regressor[], target: number): ChangedEffect[] {
  const termsOf = (effect: number) => [terms[Math.floor(effect / terms.length)], terms[effect % terms.length]];
  const lateness = ({ column }: Regressor) => (column === target ? Infinity : column);
  const effects = effectsOf(real).filter((effect) => lateness(termsOf(effect)[0]) > lateness(termsOf(effect)[1]));
  const critical = tQuantile(normalCdf(criticalZ(effects.length)), 2 * (PARTS - 1));
  const changes = effects.flatMap((effect): ChangedEffect[] => {
    // Both tables get at least the real table's ordinary error, since a term that became constant has none of its own.
    const floor = real.errors[effect] ** 2 * real.rows;
    const variance = sum(
      [real, synthetic].map((fit) =>
        Math.max(
          floor / fit.rows,
          jackknifeVariance(fit, (slopes) => slopes[effect]),
        ),
      ),
    );
    const [before, after] = [real.slopes[effect], synthetic.slopes[effect]];
    const difference = againstChance(Math.abs(after - before), critical * Math.sqrt(variance));
    if (difference.beyondChance <= 0) return [];
    const [response, predictor] = termsOf(effect).map(({ term }) => term);
    const change = changeOf(after / before, zOf(real, effect), zOf(synthetic, effect));
    return [{ change, response, predictor, real: before, synthetic: after, difference }];
  });
  return changes.sort((a, b) => b.difference.beyondChance - a.difference.beyondChance).slice(0, MOST_CHANGES);
}

function changeOf(ratio: number, realZ: number, syntheticZ: number): ChangedEffect['change'] {
  if (Math.abs(realZ) <= FOUND_Z) return 'appeared';
  if (ratio > 1) return 'grew';
  if (ratio < -VANISHED && Math.abs(syntheticZ) > Z_95) return 'flipped';
  return ratio < VANISHED ? 'vanished' : 'shrank';
}
