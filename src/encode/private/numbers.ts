import { clamp, cumulative, sum } from '../../math/arrays.js';
import { addScaled } from '../../math/lbfgs.js';
import type { Precision } from '../../schema/feature.js';
import { nearestPiece } from '../domain.js';
import type { Piece } from '../tails.js';
import { denoiser } from './denoise.js';
import { type Cell, Density, spreadOver } from './density.js';
import { endsOf, NumberLine, type Span } from './number-line.js';
import { roundnessIn } from './roundness.js';
import { shareOut } from './share-out.js';

/** What is public, or already paid for, about a feature's numbers. */
export interface NumberFacts {
  readonly precision: Precision;
  readonly range?: readonly [number, number];
  readonly points: readonly number[];
}

/** One release: noisy counts of the people in each of `size` cells. Those whose cell is −1 have no place. */
export type CountCells = (cellOf: (value: number) => number, size: number) => Float64Array;

/** What a cell is counted by in one round: parts that cover it, or in a search some values and then all the rest. */
interface Division {
  readonly parts: readonly Span[];
  /** What each part is expected to hold. */
  readonly shares: readonly number[];
  readonly isSearch: boolean;
}

/** In deviations of the noise: the count that shows a cell to be in use, anywhere or beside one that is. */
const SURE = 4.5;
const LIKELY = 1.75;
/** The same for a point that nobody listed, where there are people around it. */
const NEAR_POINT = 1;
/** Cells are split into parts of about this many deviations. */
const LEAST_PART = 6;
const MOST_PARTS = 16;
const MOST_CELLS = 128;
/** Octaves of so few numbers need no splitting before they are counted number by number. */
const FEW_NUMBERS = 16;
/**
 * A cell of at `least` so many deviations is searched among so many of its roundest `values`, unless it has over
 * `mostShare` of the people, whose spread then matters more. Under `leastTotal` in all, no heap could be seen.
 */
const SEARCH = { least: 2, leastTotal: 25, values: 64, mostShare: 0.15 };
/** More `values` are searched in a cell that has `excess` deviations more than its neighbours suggest. */
const DEEP_SEARCH = { excess: 3, values: 2048, mostCells: 8 };
/** A value is kept apart from its range if it holds so many `times` its share, and at `least` so many people more. */
const HEAP = { times: 2, least: 0.5 };
/** Counts are read as if they had this much noise at least, so that at any epsilon one person's number makes no heap. */
const LEAST_DEVIATION = 2;
const OCTAVES = { lowest: -30, highest: 60 };

/** How many releases `privatePieces` makes. */
export function roundsFor(facts: NumberFacts): number {
  if (!facts.range) return 4;
  const line = new NumberLine(facts.precision);
  return firstGrid(facts, line).octaves.every((span) => line.sizeOf(span) <= FEW_NUMBERS) ? 2 : 3;
}

/**
 * A histogram that owes nothing to any one value. It starts on the powers of two, and each further round splits the
 * cells that many people were found in. Values beyond the cells count towards the nearest one. Point masses are counted
 * apart in every round, so that they do not cut the cells into parts too light to be seen.
 */
export function privatePieces(facts: NumberFacts, added: number, countCells: CountCells): Piece[] {
  const deviation = Math.max(added, LEAST_DEVIATION);
  const line = new NumberLine(facts.precision);
  const { span, octaves, points } = firstGrid(facts, line);
  const places = new Map(points.map((point, place) => [point, place]));
  const rounds = roundsFor(facts);
  const atPoints = new Float64Array(points.length);
  const countOthers: CountCells = (cellOf, size) => {
    const counts = countCells((value) => {
      const rounded = line.round(clamp(value, span.low, span.high));
      return places.get(rounded) ?? (size > 0 ? points.length + cellOf(rounded) : -1);
    }, points.length + size);
    addScaled(atPoints, counts.subarray(0, points.length), 1 / rounds);
    return counts.subarray(points.length);
  };

  const [counts] = countParts([span], [{ parts: octaves, isSearch: false }], countOthers);
  const listed = new Set(facts.points.map((point) => line.round(point)));
  // A few numbers beside a listed one are likely to be held, and could not be far out if they were not.
  const isBesideListed = ({ low, high }: Span) =>
    [...listed].some((point) => line.sizeOf({ low: Math.min(low, point), high: Math.max(high, point) }) <= FEW_NUMBERS);
  let cells = firstCells(octaves, counts, facts, deviation).map(
    (cell): Cell => ({ ...cell, isPlausible: isBesideListed(cell) }),
  );
  for (let done = 1; done < rounds; done++) {
    const density = new Density(cells, line, deviation, (sum(atPoints) * rounds) / done);
    cells = refine(density, divide(density, done === rounds - 1, places), countOthers);
  }

  const density = new Density(cells, line, deviation, sum(atPoints));
  const noise = deviation / Math.sqrt(rounds);
  const denoised = denoiser([...atPoints.filter((_, i) => listed.has(points[i]))], noise);
  const masses = points.flatMap((point, i): [number, number][] => {
    if (listed.has(point)) return [[point, denoised(atPoints[i])]];
    return atPoints[i] >= (density.reaches(point) ? NEAR_POINT : SURE) * noise ? [[point, atPoints[i]]] : [];
  });
  return density.pieces(new Map(masses));
}

/** One round after the first. */
function refine(density: Density, divisions: readonly Division[], countCells: CountCells): Cell[] {
  const { cells, line, deviation } = density;
  const measured = countParts(cells, divisions, countCells);
  const families = divisions.map((division, i) => ({ ...division, parent: cells[i], counts: measured[i] }));
  const favourOf = roundnessIn(
    families.filter(({ isSearch }) => isSearch),
    deviation,
  );
  return families.flatMap((family) => {
    if (!family.isSearch) return shareOut(family, density).parts;
    const shares = family.shares.map((share, i) => share * favourOf(family.parts[i]));
    const { whole, parts } = shareOut({ ...family, shares }, density);
    return withHeaps(whole, parts, family.shares, line);
  });
}

/** One release, in which each value counts towards at most one part. Gives the counts of each cell's parts. */
function countParts(cells: readonly Span[], divisions: readonly Omit<Division, 'shares'>[], countCells: CountCells) {
  const outer = endsOf(cells);
  const inner = divisions.map(({ parts, isSearch }) => endsOf(isSearch ? parts.slice(0, -1) : parts));
  const starts = cumulative(divisions.map(({ parts }) => parts.length));
  const counts = countCells((value) => {
    const cell = nearestPiece(outer, value);
    const part = nearestPiece(inner[cell], value);
    return divisions[cell].isSearch && inner[cell].lows[part] !== value ? starts[cell + 1] - 1 : starts[cell] + part;
  }, starts[cells.length]);
  return cells.map((_, i) => counts.subarray(starts[i], starts[i + 1]));
}

/** All numbers that can come out, those that may be point masses, and the octaves that hold any others. */
function firstGrid({ range, points: listed }: NumberFacts, line: NumberLine) {
  const limit = 2 ** OCTAVES.highest;
  const ends = [...(range ?? [-limit, limit]), ...listed].map((end) => line.round(end));
  const span = { low: ends.reduce((a, b) => Math.min(a, b)), high: ends.reduce((a, b) => Math.max(a, b)) };
  // Within a known range, octaves far below its size would add noise and hold next to nobody.
  const lowest = range ? Math.floor(Math.log2(Math.max(-span.low, span.high, 1e-30))) - 12 : OCTAVES.lowest;
  const highest = range ? lowest + 12 : OCTAVES.highest;
  const powers = Array.from({ length: highest - lowest + 1 }, (_, i) => 2 ** (lowest + i));
  // Zero, and the ends at which values are cut off, are often point masses though nobody said so.
  const points = [...new Set([...listed, 0, ...(range ?? [])].map((point) => line.round(point)))].filter(
    (point) => point >= span.low && point <= span.high,
  );
  const octaves = line
    .spans(span, [0, line.beside(0, 1), ...powers, ...powers.map((power) => -power)])
    .filter((octave) => line.sizeOf(octave) > points.filter((at) => at >= octave.low && at <= octave.high).length);
  return { span, octaves, points };
}

/** The octaves that are in use, and one cell for each run of the others, whose people may then be enough to see. */
function firstCells(octaves: readonly Span[], counts: Float64Array, facts: NumberFacts, deviation: number): Cell[] {
  const used = inUse(octaves, counts, facts, deviation);
  const [first, last] = [used.indexOf(true), used.lastIndexOf(true)];
  if (first < 0) return facts.range && octaves.length > 0 ? [{ ...joined(octaves), count: 0, variance: 1e6 }] : [];
  // Without a range, a tail runs on for two octaves, and not past zero.
  const isNear = ({ low, high }: Span, i: number) =>
    i >= first - 2 && i <= last + 2 && (low >= 0 || octaves[first].low < 0) && (high <= 0 || octaves[last].high > 0);
  const cells: Cell[] = [];
  for (const [i, span] of octaves.entries()) {
    if (!facts.range && !isNear(span, i)) continue;
    const run = used[i] || used[i - 1] ? undefined : cells.pop();
    const [count, variance] = [counts[i] + (run?.count ?? 0), 1 + (run?.variance ?? 0)];
    cells.push({ ...joined([run ?? span, span]), count, variance });
  }
  return cells;
}

/** Without a range most cells are empty, and one that noise let in could lie a trillion times too far out. */
function inUse(cells: readonly Span[], counts: Float64Array, { range }: NumberFacts, deviation: number) {
  const likely = cells.map((_, i) => counts[i] >= LIKELY * deviation);
  const sure = range ? likely : cells.map((_, i) => counts[i] >= SURE * deviation);
  return spreadOver(sure, likely, 2);
}

function joined(spans: readonly Span[]): Span {
  return { low: spans[0].low, high: spans[spans.length - 1].high };
}

/** Cells are split until the last round, in which the round numbers of all but the heaviest are counted one by one. */
function divide(density: Density, isLast: boolean, points: ReadonlyMap<number, unknown>): Division[] {
  const { cells, line, deviation, total } = density;
  const least = Math.max(LEAST_PART * deviation, total / MOST_CELLS);
  const suspects = [...cells.keys()]
    .filter((i) => line.sizeOf(cells[i]) > SEARCH.values && cells[i].count <= SEARCH.mostShare * total)
    .filter((i) => density.excessOf(i) >= DEEP_SEARCH.excess * deviation)
    .sort((a, b) => density.excessOf(b) - density.excessOf(a))
    .slice(0, DEEP_SEARCH.mostCells);
  return cells.map((cell, i) => {
    // A cell whose count is the sum of many noisy ones is counted again as a whole.
    const sure = cell.count - Math.sqrt(Math.max(cell.variance - 1, 0)) * deviation;
    const parts = clamp(Math.floor(sure / least), 1, MOST_PARTS);
    const isHeavy = parts > 1 && cell.count > SEARCH.mostShare * total && line.sizeOf(cell) > SEARCH.values;
    const isLight = sure < SEARCH.least * deviation || total < SEARCH.leastTotal * deviation;
    if (!isLast || isHeavy || isLight || cell.low === cell.high) {
      const spans = line.split(cell, parts);
      return { parts: spans, shares: density.sharesOf(i, spans), isSearch: false };
    }
    const values = line
      .roundNumbers(cell, suspects.includes(i) ? DEEP_SEARCH.values : SEARCH.values)
      .map((low) => ({ low, high: low }));
    const others = values.filter(({ low }) => !points.has(low));
    const shares = [...density.sharesOf(i, others), Math.max(1 - sum(density.sharesOf(i, values)), 0)];
    const whole = sum(shares) || 1;
    return { parts: [...others, cell], shares: shares.map((share) => share / whole), isSearch: true };
  });
}

/** A searched cell, with those of its values that hold clearly more than their `even` share. */
function withHeaps(cell: Cell, parts: readonly Cell[], even: readonly number[], line: NumberLine): Cell {
  const values = parts.slice(0, -1);
  const isWhole = line.sizeOf(cell) <= SEARCH.values && even[values.length] < 1e-6;
  const heaps = values.filter(({ count }, i) => isWhole || count >= HEAP.least + HEAP.times * even[i] * cell.count);
  return { ...cell, heaps: new Map(heaps.map(({ low, count }) => [low, count])) };
}
