import { countCodes, cumulative, sum } from '../math/arrays.js';
import { rankedNumbers } from '../math/distinct-numbers.js';
import type { Random } from '../math/random.js';
import { countAtMost, rowsByCode, sortedNumbers } from '../math/sorting.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { Crowd, kindsOf, type Owners, type People } from '../schema/people/people.js';
import { nearestPiece } from './domain.js';
import { AVERAGED_ROWS, type Holding, type Piece, rowsOf, withoutExtremes } from './tails.js';

type Kinds = readonly Owners[];

const MAX_KNOTS = 2000;
/** Numbers are steady ones where each person holds theirs in this many rows, on average. */
const STEADY_ROWS = 2;

/**
 * The releasable outline of a numeric feature. Common values stay exact. The rest lose their extremes, and
 * are replaced by ranges between knots that each average eight or more of them.
 */
export function numberPieces(values: Float64Array, people: People, keepRare: boolean, random: Random) {
  const kinds = kindsOf(people);
  const all = holdingsOf(values, kinds);
  const { holdings, tails } = keepRare ? { holdings: all, tails: [] } : withoutExtremes(all, kinds, random);
  const rareRows = rowsOf(holdings.filter(({ common }) => !common));
  const knotRows = Math.max(AVERAGED_ROWS, Math.ceil(rareRows / MAX_KNOTS));
  const points = holdings.filter(({ common }) => common).map(pointAt);
  const ranges: Piece[] = [];
  let strays: Holding[] = [];
  for (const run of rareRuns(holdings)) {
    if (hidesItsValues(run, AVERAGED_ROWS, kinds)) ranges.push(...rangesOver(run, knotRows, keepRare, kinds));
    else if (keepRare) points.push(...run.map(pointAt));
    else strays.push(...run);
  }
  if (points.length + ranges.length === 0 && hidesItsValues(strays, AVERAGED_ROWS, kinds)) {
    ranges.push(...rangesOver(strays, knotRows, keepRare, kinds));
    strays = [];
  }

  const pieces = merge(points, [...ranges, ...tails]);
  if (pieces.length > 0) {
    const ends = {
      lows: Float64Array.from(pieces, ({ low }) => low),
      highs: Float64Array.from(pieces, ({ high }) => high),
    };
    for (const stray of strays) pieces[nearestPiece(ends, stray.value)].weight += stray.rows.length;
  }
  const levels = keepRare || ranges.length === 0 ? undefined : levelsFor(all, ranges.length, people);
  return { pieces, levels, rareRows: keepRare ? 0 : rareRows + sum(tails.map(({ weight }) => weight)) };
}

/**
 * Forty people with sixty rows each have forty birth dates. Were every row to get a new one, many real dates would come
 * up by chance, so such ranges give only as many different numbers as they stand for.
 */
function levelsFor(holdings: readonly Holding[], ranges: number, people: People): number | undefined {
  const rare = holdings.filter(({ common }) => !common);
  const rowsEach = (kind: Owners) =>
    rowsOf(rare) / sum(rare.map(({ rows }) => new Set(rows.map((row) => kind.ids[row])).size));
  const isSteady = kindsOf(people).some(
    (kind) => kind.count * STEADY_ROWS <= kind.ids.length && rowsEach(kind) >= STEADY_ROWS,
  );
  return isSteady ? Math.ceil(rare.length / ranges) : undefined;
}

function holdingsOf(values: Float64Array, kinds: Kinds): Holding[] {
  const { values: distinct, codes } = rankedNumbers(values);
  const rows = rowsByCode(codes, distinct.length);
  const starts = cumulative(countCodes(codes, distinct.length));
  return Array.from(distinct, (value, code) => {
    const holders: number[] = [];
    for (let i = starts[code]; i < starts[code + 1]; i++) holders.push(rows[i]);
    return { value, rows: holders, common: holders.length >= COMMON_PEOPLE && new Crowd(kinds).reaches(holders) };
  });
}

/** Rare values in stretches that may be averaged: none spans several common values, or a gap such as a sentinel's. */
function rareRuns(holdings: readonly Holding[]): Holding[][] {
  const places = holdings.flatMap(({ common }, place) => (common ? [] : [place]));
  const valueAt = (i: number) => holdings[places[Math.min(Math.max(i, 0), places.length - 1)]].value;
  const runs: Holding[][] = [];
  for (const [i, place] of places.entries()) {
    const spread = Math.max(valueAt(i - 1) - valueAt(i - AVERAGED_ROWS), valueAt(i + AVERAGED_ROWS - 1) - valueAt(i));
    if (i === 0 || place - places[i - 1] > 3 || valueAt(i) - valueAt(i - 1) > 5 * spread) runs.push([]);
    runs[runs.length - 1].push(holdings[place]);
  }
  return runs;
}

function rangesOver(run: readonly Holding[], knotRows: number, exactEnds: boolean, kinds: Kinds): Piece[] {
  const groups: Holding[][] = [[]];
  let groupRows = 0;
  for (const holding of run) {
    const group = groups[groups.length - 1];
    group.push(holding);
    groupRows += holding.rows.length;
    // Counting the group's rows again for each value would take time in the square of its size.
    if (groupRows < knotRows || !hidesItsValues(group, knotRows, kinds)) continue;
    groups.push([]);
    groupRows = 0;
  }
  const rest = groups.pop() ?? [];
  groups.push([...(groups.pop() ?? []), ...rest]);

  const rows = groups.map(rowsOf);
  const knots = groups.map((group, i) => sum(group.map((holding) => holding.value * holding.rows.length)) / rows[i]);
  const end = (knot: number, value: number) => (exactEnds ? value : knot + shortOf(value - knot));
  const edges = [end(knots[0], run[0].value), ...knots, end(knots[knots.length - 1], run[run.length - 1].value)];
  return edges.slice(1).map((high, i) => ({
    low: Math.min(edges[i], high),
    high,
    weight: ((rows[i - 1] ?? 0) + (rows[i] ?? 0)) / 2,
  }));
}

/** A little less than a distance, and too coarse to tell the value at its far end. */
function shortOf(distance: number): number {
  if (distance === 0) return 0;
  const step = 10 ** Math.floor(Math.log10(Math.abs(distance)));
  return 0.95 * step * Math.trunc(distance / step);
}

/** One ascending list, with ranges cut wherever an exact value lies inside. */
function merge(points: Piece[], ranges: readonly Piece[]): Piece[] {
  const cuts = sortedNumbers(points.map(({ low }) => low));
  const parts = ranges.flatMap((range) => {
    const { low, high, weight } = range;
    const inside = cuts.subarray(countAtMost(cuts, low), countAtMost(cuts, high)).filter((cut) => cut < high);
    if (inside.length === 0) return [range];
    const edges = [low, ...inside, high];
    return edges
      .slice(1)
      .map((edge, i) => ({ low: edges[i], high: edge, weight: (weight * (edge - edges[i])) / (high - low) }));
  });
  return points.concat(parts).sort((a, b) => a.low - b.low || a.high - b.high);
}

function pointAt({ value, rows }: Holding): Piece {
  return { low: value, high: value, weight: rows.length };
}

/** Whether the mean of these values is nobody's own. */
function hidesItsValues(holdings: readonly Holding[], leastRows: number, kinds: Kinds): boolean {
  if (holdings.length < 2 || rowsOf(holdings) < leastRows) return false;
  const crowd = new Crowd(kinds);
  return holdings.some(({ rows }) => crowd.reaches(rows));
}
