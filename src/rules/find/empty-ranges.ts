import { countAtMost } from '../../math/sorting.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { countBelow } from '../values.js';
import { EXCEPTION_SHARE, MOST_NATS_PER_ROW, type Proposal, proposalOf, type RegionSort, SORTS } from './proposals.js';
import { type Bound, boundWithin, type RowSet, rangeOf, type Tokens } from './row-sets.js';
import type { SampleColumn } from './search-sample.js';

/**
 * An edge is sharp if the anchor's rows are about as dense beside it as further on: each test compares the `near`
 * first of them with those up to the `far`-th.
 */
const DENSITY_TESTS = [
  { near: 8, far: 40, least: 0.6 },
  { near: 24, far: 100, least: 0.7 },
];
/** Five rows on the very last value make an edge too, unless the next values are this many times as dense. */
const VALUE_EDGE_RATIO = 3;
/** So many of a tail's rows that lie nearest to a corner show whether they run along its whole side. */
const SIDE_ROWS = 16;

/** Numbers that come in clumps leave many narrow gaps, which mean nothing. A gap must span this share of the rows. */
const NARROWEST_GAP = 0.08;

/** A column with so few values has no trend finer than its values. */
const FEW_VALUES = 16;
/** Among the many corners of finer columns, a sharp one needs this many times the evidence. */
const CORNER_DOUBT = 1.5;

/** Where an empty range ends. */
interface Edge {
  readonly bound: Bound;
  readonly sort: RegionSort;
}

/** Proposes the low and high ends of a column of numbers that the rows of `anchor` do not reach. */
export function emptyEnds(anchor: RowSet, column: SampleColumn, leastNats: number): Proposal[] {
  const { order } = column;
  const share = anchor.size / column.codes.length;
  const proposals: Proposal[] = [];
  for (const side of [1, -1] as const) {
    // The first row of the anchor from this end, and the first after those that lie so far out that they are errors.
    const starts: { rank: number; passed: number; observed: number }[] = [];
    for (let passed = 0, observed = 0; passed < order.length && observed <= 2 + (passed * share) / 20; passed++) {
      const rank = side === 1 ? passed : order.length - 1 - passed;
      if (!anchor.has(order[rank])) continue;
      const isFar =
        observed === 0 || (observed <= EXCEPTION_SHARE * passed * share && passed > 1.5 * (starts.at(-1)?.passed ?? 0));
      if (isFar && MOST_NATS_PER_ROW * passed * share >= SORTS.valueEdge.doubt * leastNats)
        starts.push({ rank, passed, observed });
      if (++observed > EXCEPTION_SHARE * anchor.size) break;
    }
    for (const { rank, observed } of starts) {
      const edge = edgeAt(anchor, column, rank, side);
      if (!edge) continue;
      const range = side === 1 ? rangeOf(column, undefined, edge.bound) : rangeOf(column, edge.bound);
      proposals.push(...proposalOf(anchor, range, observed, edge.sort));
    }
  }
  return proposals.filter(({ nats }) => nats >= leastNats);
}

/** Proposes ranges within a column of numbers that the rows with some token skip. */
export function emptyGaps(
  tokens: Tokens,
  anchors: ReadonlyMap<number, RowSet>,
  column: SampleColumn,
  leastNats: number,
): Proposal[] {
  const { order } = column;
  const { codes, counts } = tokens;
  // Each of a token's rows starts a gap, and so is one more chance of a long one.
  const natsFor = (token: number) => leastNats + Math.log(counts[token]);
  const shortest = counts.map((count, token) =>
    anchors.has(token)
      ? Math.max(natsFor(token) / -Math.log(1 - count / (codes.length + 1)), NARROWEST_GAP * order.length)
      : Infinity,
  );
  const last = new Int32Array(counts.length).fill(-1);
  const proposals: Proposal[] = [];
  for (let rank = 0; rank < order.length; rank++) {
    const token = codes[order[rank]];
    const previous = last[token];
    last[token] = rank;
    const anchor = previous >= 0 && rank - previous > shortest[token] && anchors.get(token);
    if (!anchor) continue;
    const [low, high] = [edgeAt(anchor, column, previous, -1), edgeAt(anchor, column, rank, 1)];
    if (!low || !high) continue;
    const sort = { risk: low.sort.risk + high.sort.risk, doubt: Math.max(low.sort.doubt, high.sort.doubt) };
    const found = proposalOf(anchor, rangeOf(column, low.bound, high.bound), 0, sort);
    proposals.push(...found.filter(({ nats }) => nats >= natsFor(token)));
  }
  return proposals;
}

/**
 * Proposes corners of two columns of numbers. Along a trend each tail has its own sharp edge, which says little, so
 * a sharp corner must have rows along the whole of its side.
 */
export function emptyCorners(tail: RowSet, column: SampleColumn, leastNats: number): Proposal[] {
  const isBox = ({ regions: [[own, range]], nats }: Proposal) =>
    own.column.values.length <= FEW_VALUES || (nats >= CORNER_DOUBT * leastNats && runsAlong(own, range));
  const corners = emptyEnds(tail, column, leastNats).filter(isBox);
  // A tail is cut at a quantile. The sharp edge on the other side then shows where the true cut is.
  const refined = corners.flatMap(({ regions }) => emptyEnds(regions[0][1], tail.column, leastNats));
  return [...corners, ...refined.filter(isBox)];
}

/** Whether the rows of a tail that lie nearest to an empty range come from both halves of the tail. */
function runsAlong(tail: RowSet, range: RowSet): boolean {
  const { order } = range.column;
  const { numbers, sorted } = tail.column;
  const middle = sorted[tail.has(tail.column.order[0]) ? tail.size >> 1 : sorted.length - 1 - (tail.size >> 1)];
  const isLow = range.has(order[0]);
  let [seen, above] = [0, 0];
  for (let passed = range.size; passed < order.length && seen < SIDE_ROWS; passed++) {
    const row = order[isLow ? passed : order.length - 1 - passed];
    if (!tail.has(row)) continue;
    seen++;
    if (numbers[row] > middle) above++;
  }
  return Math.min(above, seen - above) >= SIDE_ROWS / 4;
}

/** The edge where the anchor's rows start at `rank` and go on towards `side`, unless they only thin out there. */
function edgeAt(anchor: RowSet, column: SampleColumn, rank: number, side: 1 | -1): Edge | undefined {
  const { sorted, order, codes, isCommon } = column;
  const value = sorted[rank];
  const start = side === 1 ? countBelow(sorted, value) : countAtMost(sorted, value) - 1;
  // Running totals of rows and of the anchor's rows, after each value that the anchor has.
  const totals: { rows: number; members: number; value: number }[] = [];
  for (let at = start, members = 0, counted = -1; at >= 0 && at < order.length; at += side) {
    if (anchor.has(order[at])) members++;
    if (members === counted || (at + side >= 0 && at + side < sorted.length && sorted[at + side] === sorted[at]))
      continue;
    counted = members;
    totals.push({ rows: Math.abs(at - start) + 1, members, value: sorted[at] });
    if (members >= totals[0].members + DENSITY_TESTS[1].far) break;
  }
  const after = (members: number) => totals.find((total) => total.members >= members) ?? totals[totals.length - 1];
  const densityRatio = (near: number, far: number) => {
    const [a, b] = [after(near), after(after(near).members + far - near)];
    return a === b ? Number.NaN : a.members / a.rows / ((b.members - a.members) / (b.rows - a.rows));
  };
  const edge = (bound: number | undefined, sort: RegionSort) =>
    bound === undefined ? undefined : { bound: { value: bound, isIncluded: false }, sort };
  const isStorable = isCommon[codes[order[rank]]];
  if (
    isStorable &&
    totals[0].members >= COMMON_PEOPLE &&
    !(densityRatio(1, DENSITY_TESTS[0].far) < 1 / VALUE_EDGE_RATIO)
  ) {
    return edge(value, totals[0].members >= 3 * COMMON_PEOPLE ? SORTS.valueEdge : SORTS.thinValueEdge);
  }

  const isSharp =
    after(Infinity).members >= DENSITY_TESTS[0].far &&
    DENSITY_TESTS.every(({ near, far, least }) => !(densityRatio(near, far) < least));
  if (!isSharp) return undefined;
  const mirrored = 2 * value - after(COMMON_PEOPLE).value;
  const bound = isStorable ? value : boundWithin(column, Math.min(value, mirrored), Math.max(value, mirrored));
  return edge(bound, SORTS.sharpEdge);
}
