import { countCodes, cumulative, indices, sum } from '../../math/arrays.js';
import { countAtMost } from '../../math/sorting.js';
import type { Feature } from '../../schema/feature.js';
import type { People } from '../../schema/people/people.js';
import { learnBins } from '../../trees/bins.js';
import { designEffect } from '../chance.js';
import { MISSING, NUMBER, statesOf } from '../compared-tables.js';

type Both<Item> = readonly [real: Item, synthetic: Item];

/**
 * One column of both tables, cut into ranges of numbers, then labels, then a pool of the rare labels. The cuts ignore which
 * table a row is from. Cuts chosen on the real rows alone would fit their luck, and make honest rows look different.
 */
export interface PooledLevels {
  readonly name: string;
  readonly codes: Both<Int32Array>;
  readonly counts: Both<Float64Array>;
  /** How many of the levels, from the first, are ranges. */
  readonly ranges: number;
  /** The pool has none. A range is named by rank, since its ends are some people's values. */
  readonly labels: readonly (string | undefined)[];
}

/** Enough to place the cuts. */
const CUT_ROWS = 4000;
/** A label that is expected in fewer real rows than this is pooled, so that a rare label's stand-in counts as that label. */
const LEAST_EXPECTED = 5;

/** The rows of both features must be in random order. */
export function pooledLevels(features: Both<Feature>, mostRanges: number, mostLabels: number): PooledLevels {
  const [real] = features;
  const states = features.map(statesOf);
  const sizes = states.map(({ codes }) => codes.length);
  const realShare = sizes[0] / (sizes[0] + sizes[1]);
  const numbers = features.map((feature) => (feature.kind === 'number' ? feature.values : new Float64Array()));
  const sample = numbers.flatMap((values, table) => [
    ...values.subarray(0, Math.ceil(CUT_ROWS * (table === 0 ? realShare : 1 - realShare))),
  ]);
  const cuts = learnBins({ ordered: true, values: sample }, mostRanges + 1).points;
  const ranges = real.kind === 'number' ? cuts.length + 1 : 0;

  const [inReal, inSynthetic] = states.map(({ codes, count }) => countCodes(codes, count));
  const held = inReal.map((count, state) => (ranges > 0 && state === NUMBER ? 0 : count + inSynthetic[state]));
  const common = Array.from(indices(held.length))
    .filter((state) => held[state] * realShare >= LEAST_EXPECTED)
    .sort((a, b) => held[b] - held[a])
    .slice(0, mostLabels);
  const levelOf = new Int32Array(held.length).fill(ranges + common.length);
  for (const [place, state] of common.entries()) levelOf[state] = ranges + place;

  const [realCodes, syntheticCodes] = states.map(({ codes }, table) => {
    const values = numbers[table];
    for (let row = 0; row < codes.length; row++) {
      codes[row] = ranges > 0 && codes[row] === NUMBER ? countAtMost(cuts, values[row]) : levelOf[codes[row]];
    }
    return codes;
  });
  const count = ranges + common.length + 1;
  const counts = [countCodes(realCodes, count), countCodes(syntheticCodes, count)] as const;
  const below = cumulative(counts[0].subarray(0, ranges));
  const percentile = (level: number) => Math.round((100 * below[level]) / below[ranges]) || 0;
  const wordOf = (state: number) =>
    real.kind === 'category' ? real.labels[state - 1] : real.words?.labels[state - NUMBER - 1];
  const labels = [
    ...Array.from({ length: ranges }, (_, level) => `in percentiles ${percentile(level)}–${percentile(level + 1)}`),
    ...common.map((state) => (state === MISSING ? '(missing)' : wordOf(state))),
    undefined,
  ];
  return { name: real.name, codes: [realCodes, syntheticCodes], counts, ranges, labels };
}

/** Each range's mid-rank in both tables together, centred on 0. Other levels get 0. */
export function rankScores({ counts: [real, synthetic], ranges }: PooledLevels): Float64Array {
  const below = cumulative(real.subarray(0, ranges).map((count, level) => count + synthetic[level]));
  return real.map((_, level) =>
    level < ranges ? (below[level] + below[level + 1]) / (2 * below[ranges]) - 0.5 || 0 : 0,
  );
}

/** The design effect is read from this many levels, which are the commonest where they are labels. */
const CLUSTERED_LEVELS = 8;

/** Below this, the largest design effect that the people's sizes allow is used as it is. */
const SLIGHT_CLUSTERING = 1.05;

/** For each real column, the largest design effect among its ranks and levels. The synthetic table is allowed as much. */
export function clustering(columns: readonly PooledLevels[], { ids, count }: People): number[] {
  const sizes = countCodes(ids, count);
  const largest = sum(sizes.map((size) => size ** 2)) / sum(sizes);
  return columns.map((levels) => {
    if (largest < SLIGHT_CLUSTERING) return largest;
    const [codes] = levels.codes;
    const flags = Array.from(indices(Math.min(levels.labels.length, levels.ranges + CLUSTERED_LEVELS)), (flagged) =>
      levels.counts[0].map((_, level) => Number(level === flagged)),
    );
    return Math.max(
      ...[rankScores(levels), ...flags].map((scores) => designEffect((row) => scores[codes[row]], codes.length, ids)),
    );
  });
}

/** Pearson's χ² for two tables of counts having the same shares, and how many cells hold any row. */
export function homogeneity(real: Float64Array, synthetic: Float64Array, [n, m]: Both<number>) {
  let [total, cells] = [0, 0];
  for (let cell = 0; cell < real.length; cell++) {
    const both = real[cell] + synthetic[cell];
    if (both === 0) continue;
    total += (real[cell] / n - synthetic[cell] / m) ** 2 / both;
    cells++;
  }
  return { chiSquare: total * n * m, cells };
}

export function sizesOf({ codes }: PooledLevels): Both<number> {
  return [codes[0].length, codes[1].length];
}
