import { clamp, cumulative, sum } from '../../math/arrays.js';
import { normalQuantile } from '../../math/normal.js';
import type { Precision } from '../../schema/feature.js';
import { nearestPiece } from '../domain.js';
import type { Piece } from '../tails.js';
import { denoiser } from './denoise.js';
import { type Cell, Density } from './density.js';
import { endsOf, NumberLine, type Span } from './number-line.js';

/** What is public, or already paid for, about a feature's numbers. */
export interface NumberFacts {
  readonly precision: Precision;
  readonly range?: readonly [number, number];
  readonly points: readonly number[];
}

/** One release: noisy counts of the people in each of `size` cells. Those whose cell is −1 are left out. */
export type CountCells = (cellOf: (value: number) => number, size: number) => Float64Array;

/** What a cell is counted by in one round: parts that cover it, or only some values that may be heaps. */
interface Division {
  readonly parts: readonly Span[];
  readonly isSearch: boolean;
}

/** In deviations of the noise: the count that shows a cell to be in use, anywhere or beside one that is. */
const SURE = 4.5;
const LIKELY = 1.75;
/** Cells are split into parts of about this many deviations. */
const LEAST_PART = 1.5;
const MOST_PARTS = 16;
const MOST_CELLS = 128;
/** In the last round, a cell of so few numbers is counted number by number. */
const FEW_NUMBERS = 16;
/**
 * A cell that has `excess` deviations more than its neighbours suggest is searched for heaps among so many `values`,
 * unless it has over `mostShare` of the people, whose spread then matters more. Noise makes a false heap with `chance`.
 */
const HEAPS = { excess: 3, values: 2048, mostCells: 8, mostShare: 0.15, chance: 0.01 };
/** Where a family's counts are ragged, a part with under this many deviations is taken to be empty. */
const EMPTY = 0.25;
/** From this trust in a family's counts on, its light ranges may be mere noise. */
const RAGGED = 0.5;
/** Of a part's estimate, in units of one release's: a smooth density is never quite right. */
const LEAST_VARIANCE = 0.05;
const OCTAVES = { lowest: -30, highest: 60 };

/** How many releases `privatePieces` makes. */
export function roundsFor(facts: NumberFacts): number {
  if (!facts.range) return 4;
  const line = new NumberLine(facts.precision);
  return line.spans(...firstGrid(facts, line)).every((span) => line.sizeOf(span) <= FEW_NUMBERS) ? 2 : 3;
}

/**
 * A histogram that owes nothing to any one value. It starts on the powers of two, and each further round splits the
 * cells that many people were found in. Values beyond the cells count towards the nearest one.
 */
export function privatePieces(facts: NumberFacts, deviation: number, countCells: CountCells): Piece[] {
  const line = new NumberLine(facts.precision);
  const octaves = line.spans(...firstGrid(facts, line));
  const [counts] = countParts([joined(octaves)], [{ parts: octaves, isSearch: false }], line, countCells);
  let cells = firstCells(octaves, counts, facts, deviation);
  for (let left = roundsFor(facts) - 1; left > 0; left--) {
    const density = new Density(cells, line, deviation);
    const divisions = divide(density, left === 1);
    const measured = countParts(cells, divisions, line, countCells);
    const denoised = denoiser(
      measured.flatMap((of, i) => (divisions[i].isSearch ? [] : [...of])),
      deviation,
    );
    cells = divisions.flatMap(({ parts, isSearch }, i) =>
      isSearch ? withHeaps(density, i, parts, measured[i]) : shareOut(density, i, parts, measured[i], denoised),
    );
  }
  return new Density(cells, line, deviation).pieces();
}

/** One release, in which each value counts towards at most one part. Gives the counts of each cell's parts. */
function countParts(cells: readonly Span[], divisions: readonly Division[], line: NumberLine, countCells: CountCells) {
  const outer = endsOf(cells);
  const inner = divisions.map(({ parts }) => endsOf(parts));
  const starts = cumulative(divisions.map(({ parts }) => parts.length));
  const counts = countCells((value) => {
    if (cells.length === 0) return -1;
    const rounded = line.round(value);
    const cell = nearestPiece(outer, rounded);
    const part = nearestPiece(inner[cell], rounded);
    return divisions[cell].isSearch && inner[cell].lows[part] !== rounded ? -1 : starts[cell] + part;
  }, starts[cells.length]);
  return cells.map((_, i) => counts.subarray(starts[i], starts[i + 1]));
}

function firstGrid({ range, points }: NumberFacts, line: NumberLine): [Span, number[]] {
  const limit = 2 ** OCTAVES.highest;
  const exact = points.map((point) => line.round(point));
  const ends = [...(range ?? [-limit, limit]).map((end) => line.round(end)), ...exact];
  const span = { low: ends.reduce((a, b) => Math.min(a, b)), high: ends.reduce((a, b) => Math.max(a, b)) };
  // Within a known range, octaves far below its size would add noise and hold next to nobody.
  const lowest = range ? Math.floor(Math.log2(Math.max(-span.low, span.high, 1e-30))) - 12 : OCTAVES.lowest;
  const highest = range ? lowest + 12 : OCTAVES.highest;
  const powers = Array.from({ length: highest - lowest + 1 }, (_, i) => 2 ** (lowest + i));
  // Zero, and the ends at which values are cut off, are often point masses though nobody said so.
  const singles = [...exact, 0, ...(range ?? []).map((end) => line.round(end))].flatMap((point) => [
    point,
    line.beside(point, 1),
  ]);
  return [span, [0, ...powers, ...powers.map((power) => -power), ...singles]];
}

/** The octaves that are in use, and one cell for each run of the others, whose people may then be enough to see. */
function firstCells(octaves: readonly Span[], counts: Float64Array, facts: NumberFacts, deviation: number): Cell[] {
  const used = inUse(octaves, counts, facts, deviation);
  const [first, last] = [used.indexOf(true), used.lastIndexOf(true)];
  if (first < 0) return facts.range && sum(counts) > 0 ? [{ ...joined(octaves), count: 0, variance: 1e6 }] : [];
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
function inUse(cells: readonly Span[], counts: Float64Array, { range, points }: NumberFacts, deviation: number) {
  const likely = cells.map((_, i) => counts[i] >= LIKELY * deviation);
  const kept = cells.map(
    ({ low }, i) => likely[i] && (range !== undefined || counts[i] >= SURE * deviation || points.includes(low)),
  );
  const adjoinsKept = (i: number, side: number) => likely[i] && Boolean(kept[i + side] || kept[i + 2 * side]);
  for (let i = 0; i < cells.length; i++) kept[i] ||= adjoinsKept(i, -1);
  for (let i = cells.length - 1; i >= 0; i--) kept[i] ||= adjoinsKept(i, 1);
  return kept;
}

function joined(spans: readonly Span[]): Span {
  return { low: spans[0].low, high: spans[spans.length - 1].high };
}

function divide(density: Density, isLast: boolean): Division[] {
  const { cells, line, deviation, total } = density;
  const least = Math.max(LEAST_PART * deviation, total / MOST_CELLS);
  const searched = [...cells.keys()]
    .filter((i) => isLast && line.sizeOf(cells[i]) > FEW_NUMBERS && cells[i].count <= HEAPS.mostShare * total)
    .filter((i) => density.excessOf(i) >= HEAPS.excess * deviation)
    .sort((a, b) => density.excessOf(b) - density.excessOf(a))
    .slice(0, HEAPS.mostCells);
  return cells.map((cell, i) => {
    if (searched.includes(i))
      return { parts: line.roundNumbers(cell, HEAPS.values).map((low) => ({ low, high: low })), isSearch: true };
    // A cell whose count is the sum of many noisy ones is counted again as a whole.
    const sure = cell.count - Math.sqrt(Math.max(cell.variance - 1, 0)) * deviation;
    const isSingly = isLast && line.sizeOf(cell) <= FEW_NUMBERS && sure >= 2 * LEAST_PART * deviation;
    // Twice as many cuts as numbers are sure to fall on each.
    const parts = isSingly ? 2 * line.sizeOf(cell) : clamp(Math.floor(sure / least), 1, MOST_PARTS);
    return { parts: line.split(cell, parts), isSearch: false };
  });
}

/** The excess that noise is unlikely to give to any of so many counts. */
function heapSize(counts: number, deviation: number): number {
  return -normalQuantile(HEAPS.chance / counts) * deviation;
}

/** How many of a cell's `total` are in none of its heaps. Often nobody is, so noise alone must not put anyone there. */
function besideHeaps({ variance }: Cell, total: number, heaps: readonly number[], deviation: number): number {
  const rest = total - sum(heaps);
  return rest > (heaps.length > 0 ? LIKELY * deviation * Math.sqrt(variance + heaps.length) : 0) ? rest : 0;
}

/** A cell, cut at those of its `values` whose counts stand out. */
function withHeaps(density: Density, place: number, values: readonly Span[], counts: Float64Array): Cell[] {
  const { cells, line, deviation } = density;
  const cell = cells[place];
  const least = cell.count / line.sizeOf(cell) + heapSize(values.length, deviation);
  const heaps = new Map(values.flatMap(({ low }, i) => (counts[i] >= least ? [[low, counts[i]]] : [])));
  if (heaps.size === 0) return [cell];
  const parts = line.spans(
    cell,
    [...heaps.keys()].flatMap((value) => [value, line.beside(value, 1)]),
  );
  const rest = besideHeaps(cell, cell.count, [...heaps.values()], deviation);
  return parts.map((part) => ({
    ...part,
    count: heaps.get(part.low) ?? (rest * line.lengthOf(part)) / line.lengthOf(cell),
    variance: 0,
  }));
}

/**
 * Weighs a cell's earlier count against the new ones of its parts, and shares it among them. Their counts are trusted
 * as far as they stray from a smooth density by more than noise would (James and Stein 1961), and a heap's in full.
 */
function shareOut(
  density: Density,
  place: number,
  parts: readonly Span[],
  counts: Float64Array,
  denoised: (count: number) => number,
): Cell[] {
  const { deviation } = density;
  const parent = density.cells[place];
  const spread = parent.variance + parts.length;
  const total = sum(counts) + ((parent.count - sum(counts)) * parts.length) / spread;
  if (parts.length === 1) return [{ ...parts[0], count: total, variance: 1 - 1 / spread }];

  const shares = density.sharesOf(place, parts);
  let isHeap = parts.map(() => false);
  let [rest, smooth] = [total, shares.map((share) => share * total)];
  const others = (values: ArrayLike<number>) => sum(Array.from(values, (value, i) => (isHeap[i] ? 0 : value)));
  // A small heap stands out only once the large ones no longer raise what is expected.
  for (let pass = 0; pass < 2; pass++) {
    isHeap = isHeap.map((was, i) => was || counts[i] - smooth[i] >= heapSize(parts.length, deviation));
    rest = besideHeaps(parent, total, [...counts.filter((_, i) => isHeap[i])], deviation);
    smooth = shares.map((share) => (rest * share) / (others(shares) || 1));
  }
  const scatter = others(counts.map((count, i) => ((count - smooth[i]) / deviation) ** 2));
  const trust = Math.max(1 - others(parts.map(() => 1)) / (scatter || 1), 0);
  const estimates = smooth
    .map((expected, i) => expected + trust * (denoised(counts[i]) - expected))
    .map((estimate) => (estimate < EMPTY * trust * deviation ? 0 : estimate));
  const scale = rest / (others(estimates) || 1);
  return parts.map((part, i) => ({
    ...part,
    count: isHeap[i] ? counts[i] : scale * estimates[i],
    variance: isHeap[i] ? 1 : Math.max(trust, LEAST_VARIANCE),
    isShare: density.isConfirmed(parent) && (trust < RAGGED || part.low === part.high),
  }));
}
