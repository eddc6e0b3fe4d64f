import { reportProgress } from '../../base/task.js';
import { clamp, sum } from '../../math/arrays.js';
import type { Counter } from '../../privacy/accountant.js';
import type { Field } from '../../rules/fields.js';
import { featureOf } from '../../rules/values.js';
import { type Feature, featureLength, type Labelled, NO_LABEL } from '../../schema/feature.js';
import { labelPattern } from '../../schema/kinds/pattern.js';
import { Domain } from '../domain.js';
import { denoiser } from './denoise.js';
import { type NumberFacts, privatePieces, roundsFor } from './numbers.js';
import type { PrivateRun } from './people.js';
import { reweigh } from './reweigh.js';
import { byName } from './schema.js';

/** All that is known of a feature without looking at a row. */
interface Facts {
  readonly name: string;
  readonly labels: readonly string[];
  readonly numbers?: NumberFacts;
}

/**
 * The `least` and the `most` of the budget that is left, and the `noise` to aim for between them, as a share of the people.
 * An error in one column's shares is also one in each of its pairs.
 */
const HISTOGRAMS = { least: 0.3, most: 0.45, noise: 1 / 500 };
/** The ranks of a feature's numbers get the budget of this many histograms. */
const RANK_RELEASES = 1.5;
/** In deviations of the noise: the count from which missing cells, or unlisted labels, are taken to exist. */
const EXISTS = 4;
/** The weight of a listed label that nobody seems to hold, which lets conditions ask for it. */
const LEAST_WEIGHT = 0.25;
/** Unlisted labels get stand-ins from this share of the people on. Below it they are left out. */
const POOL_SHARE = 0.01;
const MOST_STAND_INS = 20;

/**
 * Each feature's domain, from noisy counts. `features` have one row for each person. `blanks` are the same features
 * without rows, so that their labels are those that the schema alone implies.
 */
export async function privateDomains(
  features: readonly Feature[],
  blanks: readonly Feature[],
  fields: readonly Field[],
  { accountant, people, task }: PrivateRun,
): Promise<Domain[]> {
  if (features.length === 0) return [];
  const declared = byName(fields.flatMap(factsOfColumn));
  const facts = blanks.map((blank) => declared(blank.name) ?? factsOf(blank));
  const times = sum(facts.map(({ labels, numbers }) => (numbers ? roundsFor(numbers) : repeatsFor(labels))));
  const wanted = accountant.priceOf(times, HISTOGRAMS.noise * people) / accountant.left;
  // With little noise, the histograms alone are as close as ranks would make them.
  const forRanks = wanted > HISTOGRAMS.least ? RANK_RELEASES : 0;
  const releases = times + forRanks * facts.filter(({ numbers }) => numbers).length;
  const each = (clamp(wanted, HISTOGRAMS.least, HISTOGRAMS.most) * accountant.left) / releases;
  const counter = accountant.counts('one-column histograms, with ranges and bins', each * times, times);

  const domains: Domain[] = [];
  for (const [index, feature] of features.entries()) {
    domains.push(domainOf(feature, facts[index], people, counter));
    await reportProgress(task);
  }
  const spread = features.flatMap((feature, index) => {
    const domain = domains[index];
    return feature.kind === 'number' && domain.numberPieces > 1 ? [{ index, domain, values: feature.values }] : [];
  });
  if (spread.length === 0 || forRanks === 0) return domains;
  const summer = accountant.sums('ranks of numbers', each * forRanks * spread.length, 1);
  for (const [i, domain] of reweigh(spread, counter.deviation, summer).entries()) domains[spread[i].index] = domain;
  return domains;
}

/** Many labels are counted up to four times. The total error is least with budgets in proportion to their number to the ⅔. */
function repeatsFor(labels: readonly string[]): number {
  return clamp(Math.round(labels.length ** (2 / 3) / 3), 1, 4);
}

function factsOfColumn(field: Field): Facts[] {
  const { schema, model, codec } = field;
  if (!model) return [];
  const spellings = [
    ...(codec.replaced ? ['any value'] : (schema.categories ?? [])),
    ...(('labels' in schema && schema.labels) || []),
    ...(('otherMissing' in schema && schema.otherMissing) || []),
  ];
  const values = field.read(spellings);
  const [first, ...others] = field.split(featureOf(model, values)).map(factsOf);
  if (!first.numbers) return [first, ...others];
  // A date's range carries over to its first part, the week. Its single days do not.
  const [ends] = field.split(featureOf(model, schema.range ?? []));
  const [low, high] = ends.kind === 'number' ? ends.values : [];
  const common = values.filter((value) => typeof value === 'number').filter((value) => !(value < low || value > high));
  const points = [...(schema.pointMasses ?? []), ...common];
  const range = low <= high ? ([low, high] as const) : undefined;
  return [{ ...first, numbers: { ...first.numbers, range, points: codec.parts ? [] : points } }, ...others];
}

function factsOf(feature: Feature): Facts {
  const numbers = feature.kind === 'number' ? { precision: feature.precision, points: [] } : undefined;
  return { name: feature.name, labels: labelledOf(feature)?.labels ?? [], numbers };
}

function labelledOf(feature: Feature): Labelled | undefined {
  return feature.kind === 'number' ? feature.words : feature;
}

function domainOf(feature: Feature, facts: Facts, people: number, counter: Counter): Domain {
  const { name, labels, numbers } = facts;
  const { deviation } = counter;
  const [missing, unlisted, firstCell] = [labels.length, labels.length + 1, labels.length + 2];
  const places = new Map(labels.map((label, place) => [label, place]));
  const labelled = labelledOf(feature);
  const placeOfCode = labelled?.labels.map((label) => places.get(label) ?? unlisted) ?? [];

  // Labels are counted along with each round of numbers, as nobody is in both.
  const rounds: Float64Array[] = [];
  const countCells = (cellOf: (value: number) => number, size: number) => {
    const codes = new Int32Array(featureLength(feature)).map((_, row) => {
      const value = feature.kind === 'number' ? feature.values[row] : Number.NaN;
      if (!Number.isNaN(value)) {
        const cell = cellOf(value);
        return cell < 0 ? unlisted : firstCell + cell;
      }
      const code = labelled?.codes[row] ?? NO_LABEL;
      return code === NO_LABEL ? missing : placeOfCode[code];
    });
    const counts = counter.release({ codes, size: firstCell + size });
    rounds.push(counts);
    return counts.subarray(firstCell);
  };
  const pieces = numbers ? privatePieces(numbers, deviation, countCells) : [];
  while (!numbers && rounds.length < repeatsFor(labels)) countCells(() => 0, 0);
  const countAt = (place: number) => sum(rounds.map((counts) => counts[place])) / rounds.length;
  const exists = (place: number) => countAt(place) >= (EXISTS * deviation) / Math.sqrt(rounds.length);

  const pooled = !numbers && exists(unlisted) && countAt(unlisted) >= POOL_SHARE * people;
  const hasMissing = exists(missing) || (pieces.length + labels.length === 0 && !pooled);
  const named = labels.map((_, place) => place).sort((a, b) => countAt(b) - countAt(a));
  const kept = [...named, ...(hasMissing ? [missing] : []), ...(pooled ? [unlisted] : [])];
  const counts = kept.map(countAt);
  const denoised = counts.map(denoiser(counts, deviation / Math.sqrt(rounds.length)));
  const weights = (numbers ? denoised : fitTotal(denoised, people)).map((count) => Math.max(count, LEAST_WEIGHT));
  const standIns = clamp(Math.round(countAt(unlisted) / (EXISTS * deviation)), 1, MOST_STAND_INS);
  return new Domain({
    name,
    kind: feature.kind,
    precision: numbers?.precision ?? {},
    lows: Float64Array.from(pieces, ({ low }) => low),
    highs: Float64Array.from(pieces, ({ high }) => high),
    labels: kept.filter((place) => place !== unlisted).map((place) => labels[place] ?? null),
    pool: pooled ? { pattern: labelPattern(labels.length > 0 ? labels : ['other']), count: standIns } : undefined,
    weights: Float64Array.from([...pieces.map(({ weight }) => weight), ...weights]),
    withheld: exists(unlisted) ? Number(Math.min(countAt(unlisted) / people, 1).toPrecision(2)) : 0,
  });
}

/** Lowers all counts alike until those above 0 add up to no more than the total. Else noise would inflate light labels. */
function fitTotal(counts: readonly number[], total: number): number[] {
  let [running, cut] = [0, 0];
  for (const [i, count] of counts.toSorted((a, b) => b - a).entries()) {
    running += count;
    cut = Math.max(cut, (running - total) / (i + 1));
  }
  return counts.map((count) => count - cut);
}
