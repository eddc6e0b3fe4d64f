import { countCodes, indices, mean, sum } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { learnBins, toBins } from '../../trees/bins.js';
import { type Input, thinned } from './labelled-data.js';

/** A column in the cells by which rows are said to agree, and how often two random rows do. */
interface Coded {
  readonly feature: number;
  readonly codes: Int32Array;
  readonly chance: number;
}

/** Numbers agree if they share one of so many bins. */
const SEARCH_BINS = 32;
const SEARCH_ROWS = 3000;
/** Every three of at most so many columns are tried. */
const MOST_COLUMNS = 32;
/** Agreement is counted on at most so many pairs of rows, and shrunk as if `PRIOR_PAIRS` more had shown none. */
const MOST_PAIRS = 250;
const PRIOR_PAIRS = 20;
/** The three columns of a group must determine each other this much on average, from 0 to 1. */
const LEAST_DEPENDENCE = 0.15;
/** A member on which the others say no more than this is left out, so that it is not blamed. */
const UNRELATED = 0.06;

/**
 * Up to `most` groups of two or three features that say much about each other, as with a postcode, a latitude and a
 * longitude. `inputs` hold the rows of both tables, so that the choice is blind to which table a row is from.
 */
export function relatedColumns(inputs: readonly Input[], most: number): number[][] {
  const all = inputs.filter(({ feature }, i) => inputs[i - 1]?.feature !== feature).map(coded);
  if (all.length <= 3) return [];
  const columns = all.length > MOST_COLUMNS ? mostRelated(all) : all;
  const triples = new Map<string, Map<number, number>>();
  for (const [place, a] of columns.entries()) {
    for (const b of columns.slice(0, place)) {
      const pairs = agreeingRows([a, b]);
      for (const c of columns.filter((other) => other !== a && other !== b)) {
        const key = [a, b, c]
          .map(({ feature }) => feature)
          .sort()
          .join();
        triples.set(key, (triples.get(key) ?? new Map()).set(c.feature, dependence(c, pairs)));
      }
    }
  }
  const scored = [...triples.values()].map((members) => ({
    features: [...members.keys()].filter((feature) => (members.get(feature) ?? 0) > UNRELATED).sort((a, b) => a - b),
    score: mean([...members.values()]),
  }));
  const groups: number[][] = [];
  for (const { features, score } of scored.sort((a, b) => b.score - a.score)) {
    if (features.length < 2) continue;
    if (groups.length === most || score < LEAST_DEPENDENCE) break;
    if (groups.every((group) => features.filter((feature) => group.includes(feature)).length < 2))
      groups.push(features);
  }
  return groups;
}

/**
 * For each row, how many other people's rows have the same values. Trees are slow to learn which combinations occur, and
 * quick to learn that the synthetic rows are the ones in combinations that nobody else has.
 */
export function combinationCounts(inputs: readonly Input[], people: ArrayLike<number>): Input {
  const keys = new Int32Array(people.length);
  for (const input of inputs) {
    const codes = input.ordered ? toBins(learnBins(input), input.values).bins : input.values;
    for (let row = 0; row < keys.length; row++) keys[row] = mix32(keys[row] + (codes[row] + 1 || 0));
  }
  const holders = new Map<number, Set<number>>();
  for (const [row, key] of keys.entries()) holders.set(key, (holders.get(key) ?? new Set<number>()).add(people[row]));
  return { feature: -1, ordered: true, values: Float64Array.from(keys, (key) => (holders.get(key)?.size ?? 1) - 1) };
}

function coded(input: Input): Coded {
  const values = thinned(input.values, SEARCH_ROWS);
  const codes = input.ordered
    ? new Int32Array(toBins(learnBins({ ordered: true, values }, SEARCH_BINS), values).bins)
    : Int32Array.from(values, (code) => code + 1 || 0);
  const counts = countCodes(codes, codes.reduce((a, b) => Math.max(a, b)) + 1);
  return { feature: input.feature, codes, chance: sum(counts.map((count) => (count / codes.length) ** 2)) };
}

function mostRelated(columns: readonly Coded[]): Coded[] {
  const strongest = new Float64Array(columns.length);
  for (const [i, key] of columns.entries()) {
    const pairs = agreeingRows([key]);
    for (const [j, other] of columns.entries()) {
      const score = i === j ? 0 : dependence(other, pairs);
      for (const each of [i, j]) strongest[each] = Math.max(strongest[each], score);
    }
  }
  const order = Array.from(indices(columns.length)).sort((a, b) => strongest[b] - strongest[a]);
  return order.slice(0, MOST_COLUMNS).map((i) => columns[i]);
}

/** Pairs of rows that agree in all of `keys`, as one flat list. */
function agreeingRows(keys: readonly Coded[]): number[] {
  const lastRow = new Map<number, number>();
  const pairs: number[] = [];
  for (let row = 0; row < keys[0].codes.length && pairs.length < 2 * MOST_PAIRS; row++) {
    const key = keys.reduce((hash, { codes }) => mix32(hash + codes[row]) >>> 2, 0);
    const earlier = lastRow.get(key);
    if (earlier !== undefined) pairs.push(earlier, row);
    lastRow.set(key, row);
  }
  return pairs;
}

/** How much more often than by chance the pairs agree in a column too: 1 if they always do (Cohen's κ). */
function dependence({ codes, chance }: Coded, pairs: readonly number[]): number {
  let agreeing = 0;
  for (let i = 0; i < pairs.length; i += 2) agreeing += Number(codes[pairs[i]] === codes[pairs[i + 1]]);
  const count = pairs.length / 2;
  return (agreeing - chance * count) / ((1 - chance) * count + PRIOR_PAIRS);
}
