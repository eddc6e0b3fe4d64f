import { argmax, clamp, mean, sum } from '../../math/arrays.js';
import { nearestPiece } from '../domain.js';
import type { Piece } from '../tails.js';
import { endsOf, type NumberLine, type Span } from './number-line.js';

/** A span, with an estimate of how many people it holds. */
export interface Cell extends Span {
  readonly count: number;
  /** Of the estimate, in units of one release's. */
  readonly variance: number;
  /** Whether any count at all shows it to be in use, as for a share of a cell that surely is. */
  readonly isPlausible?: boolean;
  /** Exact numbers in it, each with its part of the count. */
  readonly heaps?: ReadonlyMap<number, number>;
}

/**
 * In deviations of its own noise: the count that shows a cell to be in use `anywhere`, and `beside` one that is. The lower
 * bar is for cells with this `share` of the people, whose loss would cost more than a false cell, unless they have over
 * so many times the `length` of all sure ones.
 */
const CONFIRMED = { anywhere: 3.2, beside: 1.5, share: 0.02, length: 3 };
/** A cell with this share of the people needs no sure neighbour, since a small table may have none. */
const MAIN_SHARE = 0.25;
/** The steepest change in log-density across a cell that lies between two others. */
const STEEPEST = 1.5;
/** A tail ends where its density has fallen by this many nats. */
const TAIL_NATS = 4;
/** Cells are cut into about so many pieces in all, which lets bins have equal weight and the density change gradually. */
const PIECES = { all: 96, perNat: 2, most: 16 };
/** In people. A lighter piece is left out. */
const LEAST_PIECE = 0.01;
/** The count of one exact number says something of a neighbour only if that holds no more numbers than this. */
const SHORT = 4;

/** A density that is exponential within each cell, and that follows the neighbouring cells. It reads only noisy counts. */
export class Density {
  readonly total: number;
  private readonly confirmed: ReadonlySet<Cell>;

  constructor(
    readonly cells: readonly Cell[],
    readonly line: NumberLine,
    readonly deviation: number,
    /** How many people are at point masses, and so in no cell. */
    atPoints: number,
  ) {
    this.total = sum(cells.map(({ count }) => Math.max(count, 0))) + Math.max(atPoints, 0);
    this.confirmed = this.confirm();
  }

  /** How many more people a cell has than the thinner of its neighbours would suggest. */
  excessOf(place: number): number {
    const cell = this.cells[place];
    const heights = this.neighboursOf(place).map(({ other }) => this.heightOf(other));
    return cell.count - (heights.length > 0 ? Math.min(...heights) * this.line.lengthOf(cell) : 0);
  }

  /** The share of a cell's people that each of its parts should have. */
  sharesOf(place: number, parts: readonly Span[], slope = this.slopeOf(place)): number[] {
    const { line } = this;
    const cell = this.cells[place];
    const before = (value: number) => shareBefore(clamp((value - cell.low) / line.lengthOf(cell), 0, 1), slope);
    return parts.map((part) => before(part.low + line.lengthOf(part)) - before(part.low));
  }

  /** Whether a number lies among the people, or right beside them. */
  reaches(value: number): boolean {
    const { cells, line } = this;
    return [...cells.keys()]
      .filter((place) => this.isInUse(place))
      .map((place) => this.spanOf(place))
      .some(({ low, high }) => value >= line.beside(low, -1) && value <= line.beside(high, 1));
  }

  /**
   * The cells that seem to be in use, as pieces of even density around their heaps and the `masses` at points. The other
   * cells count towards the nearest of them.
   */
  pieces(masses: ReadonlyMap<number, number>): Piece[] {
    const { cells, line } = this;
    const kept = [...cells.keys()].filter((place) => this.isInUse(place));
    // Where noise drowns every cell, a guess is better than a column with no numbers.
    if (kept.length + masses.size === 0 && this.total > 0 && cells.length > 0)
      kept.push(argmax(cells.map(({ count }) => count)));
    const ends = endsOf(kept.map((place) => cells[place]));
    const counts = new Float64Array(kept.length);
    for (const { low, count } of cells) counts[nearestPiece(ends, low)] += count;
    const pieces = kept.flatMap((place, k) => {
      const cell = cells[place];
      const slope = this.slopeOf(place);
      const span = this.spanOf(place);
      const wanted = Math.max(
        (PIECES.all * cell.count) / (this.total || 1),
        PIECES.perNat * Math.min(Math.abs(slope), TAIL_NATS),
      );
      const heaps = [...(cell.heaps ?? [])];
      const exact = new Set([...heaps.map(([value]) => value), ...masses.keys()]);
      const starts = line.split(span, clamp(Math.round(wanted), 1, PIECES.most)).map(({ low }) => low);
      const parts = line
        .spans(span, [...starts, ...[...exact].flatMap((value) => [value, line.beside(value, 1)])])
        .filter(({ low }) => !exact.has(low));
      const shares = this.sharesOf(place, parts, slope);
      const each = (Math.max(counts[k], 1) - sum(heaps.map(([, count]) => count))) / sum(shares);
      return [...parts.map((part, i) => ({ ...line.widen(part), weight: each * shares[i] })), ...heaps.map(pieceAt)];
    });
    return [...pieces, ...[...masses].map(pieceAt)]
      .filter(({ weight }) => weight >= LEAST_PIECE)
      .sort((a, b) => a.low - b.low);
  }

  /** The part of a cell that its people are put in. */
  private spanOf(place: number): Span {
    const { line } = this;
    const cell = this.cells[place];
    const slope = this.slopeOf(place);
    const reach = line.lengthOf(cell) * Math.min(TAIL_NATS / Math.abs(slope), 1);
    return slope < 0
      ? { low: cell.low, high: Math.min(line.round(cell.low + reach), cell.high) }
      : { low: Math.max(line.round(cell.high - reach), cell.low), high: cell.high };
  }

  /** A light cell stays where it continues its neighbours: as their tail, or between them with much their density. */
  private isInUse(place: number): boolean {
    const cell = this.cells[place];
    if (this.isConfirmed(cell)) return true;
    if (cell.count < 1) return false;
    const sure = this.neighboursOf(place).filter(({ other }) => this.isConfirmed(other));
    if (sure.length !== 1) return sure.length === 2 && this.excessOf(place) > -CONFIRMED.anywhere * this.noiseOf(cell);
    // A neighbour whose density dies out before it gets here has no tail here.
    const [{ other, side }] = sure;
    return side * this.slopeOf(this.cells.indexOf(other)) <= TAIL_NATS;
  }

  isConfirmed(cell: Cell): boolean {
    return this.confirmed.has(cell);
  }

  private confirm(): Set<Cell> {
    const { cells, line, total } = this;
    const passes = (cell: Cell, bar: number) => cell.count >= (cell.isPlausible ? 1 : bar * this.noiseOf(cell));
    const sure = cells.map((cell) =>
      passes(cell, cell.count >= MAIN_SHARE * total ? CONFIRMED.beside : CONFIRMED.anywhere),
    );
    const longest = CONFIRMED.length * sum(cells.map((cell, place) => (sure[place] ? line.lengthOf(cell) : 0)));
    const likely = cells.map(
      (cell) =>
        passes(cell, CONFIRMED.beside) && cell.count >= CONFIRMED.share * total && line.lengthOf(cell) <= longest,
    );
    const kept = spreadOver(sure, likely, 1);
    return new Set(cells.filter((_, place) => kept[place]));
  }

  private noiseOf({ variance }: Cell): number {
    return this.deviation * Math.sqrt(variance);
  }

  /** The rise in log-density from a cell's low end to its high one, such that it meets its neighbours. */
  private slopeOf(place: number): number {
    const { line } = this;
    const cell = this.cells[place];
    const near = this.neighboursOf(place);
    const sure = near.filter(({ other }) => this.isConfirmed(other));
    // A neighbour that may be mere noise must not flatten a tail.
    const slopes = (sure.length > 0 ? sure : near).map(({ other, side }) => {
      const pull = line.lengthOf(cell) / (line.lengthOf(cell) + line.lengthOf(other));
      const atEdge = (this.heightOf(other) / this.heightOf(cell)) ** pull;
      // An exponential with this slope is about `atEdge` times its mean at that end.
      return side * (atEdge > 1 ? atEdge - 1 / atEdge : Math.max(2 * Math.log(atEdge), -1));
    });
    if (slopes.length === 2) return clamp(mean(slopes), -STEEPEST, STEEPEST);
    if (sure.length === 0 || this.isConfirmed(cell)) return slopes[0] ?? 0;
    // A tail that may be mere noise stays close, since a few people far out would swamp the column's variance.
    const [{ other, side }] = sure;
    return side * Math.max(side * slopes[0], (TAIL_NATS * line.lengthOf(cell)) / line.lengthOf(other));
  }

  /** The nearest cell on either side that says something of this one's density. An exact number may be a heap. */
  private neighboursOf(place: number) {
    const isShort = this.line.sizeOf(this.cells[place]) <= SHORT;
    return [-1, 1].flatMap((side) => {
      const near = [this.cells[place + side], this.cells[place + 2 * side]];
      const other = near.find((cell) => cell && (isShort || cell.low < cell.high));
      return other && other.count >= 1 ? [{ other, side }] : [];
    });
  }

  private heightOf(cell: Cell): number {
    return Math.max(cell.count, this.noiseOf(cell) / 4, 1) / this.line.lengthOf(cell);
  }
}

/** Adds to the `sure` places every `likely` one that steps of at most `reach` through likely ones lead to. */
export function spreadOver(sure: readonly boolean[], likely: readonly boolean[], reach: number): boolean[] {
  const kept = [...sure];
  const adjoins = (i: number) => likely[i] && kept.slice(Math.max(i - reach, 0), i + reach + 1).includes(true);
  for (const i of [...kept.keys(), ...[...kept.keys()].reverse()]) kept[i] ||= adjoins(i);
  return kept;
}

function pieceAt([value, weight]: readonly [number, number]): Piece {
  return { low: value, high: value, weight };
}

/** The share of an exponential density on [0, 1] that lies before `x`. */
function shareBefore(x: number, slope: number): number {
  if (slope > 0) return 1 - shareBefore(1 - x, -slope);
  return slope === 0 ? x : Math.expm1(slope * x) / Math.expm1(slope);
}
