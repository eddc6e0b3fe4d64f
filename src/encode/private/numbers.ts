import { clamp, sum } from '../../math/arrays.js';
import { sortedNumbers } from '../../math/sorting.js';
import { unitAt } from '../../math/spacing.js';
import { type Precision, roundTo } from '../../schema/feature.js';
import { nearestPiece } from '../domain.js';
import type { Piece } from '../tails.js';

/** What is public, or already paid for, about a feature's numbers. */
export interface NumberFacts {
  readonly precision: Precision;
  readonly range?: readonly [number, number];
  readonly points: readonly number[];
}

/** The values from `low` to `high`, with an estimate of how many people hold them. */
interface Cell {
  readonly low: number;
  readonly high: number;
  readonly count: number;
  /** Of the estimate, in units of one release's. */
  readonly variance: number;
}

/** One release: noisy counts of the people in each of `size` cells. */
export type CountCells = (cellOf: (value: number) => number, size: number) => Float64Array;

/** In deviations of the noise: the count that shows a cell to be in use, anywhere or beside one that is. */
const SURE = 4.5;
const LIKELY = 1.75;
/** A cell that noise let in falls below this once the later rounds have counted it again. */
const CONFIRMED = 1.6;
/** Cells are split into parts of at least this many deviations. */
const LEAST_PART = 3;
const MOST_PARTS = 16;
const MOST_CELLS = 128;
const OCTAVES = { lowest: -30, highest: 60 };

/** How many releases `privatePieces` makes. */
export function roundsFor({ range }: NumberFacts): number {
  return range ? 3 : 4;
}

/**
 * A histogram that owes nothing to any one value. It starts on the powers of two, and each further round splits the
 * cells that many people were found in. Values in a cell too light to keep count towards the nearest kept one.
 */
export function privatePieces(facts: NumberFacts, deviation: number, countCells: CountCells): Piece[] {
  const line = new NumberLine(facts.precision);
  const measure = (spans: readonly Span[]) => {
    const ends = {
      lows: Float64Array.from(spans, ({ low }) => low),
      highs: Float64Array.from(spans, ({ high }) => high),
    };
    return countCells((value) => (spans.length > 0 ? nearestPiece(ends, line.round(value)) : -1), spans.length);
  };

  const octaves = line.spans(...firstGrid(facts, line));
  const counts = measure(octaves);
  const first = octaves.map((span, i) => ({ ...span, count: counts[i], variance: 1 }));
  let cells = inUse(first, facts, deviation);
  if (cells.length === 0 && facts.range && sum(counts) > 0) {
    cells = [{ low: octaves[0].low, high: octaves[octaves.length - 1].high, count: 0, variance: 1e6 }];
  }
  for (let round = 1; round < roundsFor(facts); round++) {
    const least = Math.max(LEAST_PART * deviation, sum(cells.map(({ count }) => count)) / MOST_CELLS);
    const families = cells.map((cell) => line.split(cell, clamp(Math.floor(cell.count / least), 1, MOST_PARTS)));
    const measured = measure(families.flat());
    let next = 0;
    cells = cells.flatMap((parent, i) => {
      const start = next;
      next += families[i].length;
      return shareOut(parent, families[i], measured.subarray(start, next), deviation);
    });
  }
  const least = Math.min(CONFIRMED * deviation, Math.max(...cells.map(({ count }) => count)));
  return cells
    .filter(({ count }) => count >= least)
    .map((cell) => ({ ...line.widen(cell), weight: Math.max(cell.count, 1) }));
}

type Span = Pick<Cell, 'low' | 'high'>;

/** The numbers that a feature can hold. */
class NumberLine {
  constructor(private readonly precision: Precision) {}

  round(value: number): number {
    return roundTo(value, this.precision);
  }

  step(value: number): number {
    return Math.max(unitAt(value, this.precision), Math.abs(value) * 1e-12, 1e-30);
  }

  beside(value: number, side: 1 | -1): number {
    return this.round(value + side * this.step(value));
  }

  /** Cuts a span so that a new one begins at each of `starts`. */
  spans({ low, high }: Span, starts: readonly number[]): Span[] {
    const inside = starts.map((start) => this.round(start)).filter((start) => start > low && start <= high);
    const lows = [low, ...sortedNumbers([...new Set(inside)])];
    return lows.map((start, i) => {
      const end = i + 1 < lows.length ? this.beside(lows[i + 1], -1) : high;
      return { low: start, high: end - start < this.step(start) / 2 ? start : end };
    });
  }

  split(span: Span, parts: number): Span[] {
    const length = span.high - span.low + this.step(span.high);
    return this.spans(
      span,
      Array.from({ length: parts }, (_, part) => span.low + (length * part) / parts),
    );
  }

  /** Takes in the numbers that round to a span's ends, so that those get their full share. */
  widen({ low, high }: Span): Span {
    return low === high ? { low, high } : { low: low - 0.49 * this.step(low), high: high + 0.49 * this.step(high) };
  }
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

/** Without a range most cells are empty, and one that noise let in could lie a trillion times too far out. */
function inUse(cells: readonly Cell[], { range, points }: NumberFacts, deviation: number): Cell[] {
  const likely = cells.map(({ count }) => count >= LIKELY * deviation);
  const kept = cells.map(
    ({ low, count }, i) => likely[i] && (range || count >= SURE * deviation || points.includes(low)),
  );
  const adjoinsKept = (i: number, side: number) => likely[i] && (kept[i + side] || kept[i + 2 * side]);
  for (let i = 0; i < cells.length; i++) kept[i] ||= adjoinsKept(i, -1);
  for (let i = cells.length - 1; i >= 0; i--) kept[i] ||= adjoinsKept(i, 1);
  return cells.filter((_, i) => kept[i]);
}

/** Weighs a cell's earlier count against the new ones of its parts, and shares it among those that are in use. */
function shareOut(parent: Cell, parts: readonly Span[], counts: Float64Array, deviation: number): Cell[] {
  const spread = parent.variance + parts.length;
  const total = sum(counts) + ((parent.count - sum(counts)) * parts.length) / spread;
  const least = Math.min(LIKELY * deviation, Math.max(...counts));
  const used = parts.flatMap((part, i) => (counts[i] >= least ? [{ ...part, count: counts[i] }] : []));
  const shift = (total - sum(used.map(({ count }) => count))) / used.length;
  return used.map((part) => ({ ...part, count: Math.max(part.count + shift, 0), variance: 1 - 1 / spread }));
}
