import { clamp, mean, sum } from '../../math/arrays.js';
import { nearestPiece } from '../domain.js';
import type { Piece } from '../tails.js';
import { endsOf, type NumberLine, type Span } from './number-line.js';

/** A span, with an estimate of how many people it holds. */
export interface Cell extends Span {
  readonly count: number;
  /** Of the estimate, in units of one release's. */
  readonly variance: number;
  /** Whether its count, however small, is a share of a larger cell's that is surely in use. */
  readonly isShare?: boolean;
}

/** In deviations of its own noise: the count that shows a cell to be in use whatever its neighbours hold. */
const CONFIRMED = 3.2;
/** The steepest change in log-density across a cell that lies between two others. */
const STEEPEST = 3;
/** A tail ends where its density has fallen by this many nats. */
const TAIL_NATS = 4;
/** Cells are cut into about so many pieces in all, which lets bins have equal weight and the density change gradually. */
const PIECES = { all: 96, perNat: 2, most: 16 };
/** The count of one exact number says something of a neighbour only if that holds no more numbers than this. */
const SHORT = 4;

/** A density that is exponential within each cell, and that follows the neighbouring cells. It reads only noisy counts. */
export class Density {
  readonly total: number;

  constructor(
    readonly cells: readonly Cell[],
    readonly line: NumberLine,
    readonly deviation: number,
  ) {
    this.total = sum(cells.map(({ count }) => Math.max(count, 0)));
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
    return parts.map(({ low }, i) => (i + 1 < parts.length ? before(parts[i + 1].low) : 1) - before(low));
  }

  /** The cells that seem to be in use, as pieces of even density. The others count towards the nearest of them. */
  pieces(): Piece[] {
    const { cells, line } = this;
    const heaviest = Math.max(...cells.map(({ count }) => count));
    const kept = [...cells.keys()].filter((place) => cells[place].count === heaviest || this.isInUse(place));
    const ends = endsOf(kept.map((place) => cells[place]));
    const counts = new Float64Array(kept.length);
    for (const { low, count } of cells) counts[nearestPiece(ends, low)] += count;
    return kept.flatMap((place, k) => {
      const cell = cells[place];
      const slope = this.slopeOf(place);
      const reach = line.lengthOf(cell) * Math.min(TAIL_NATS / Math.abs(slope), 1);
      const span =
        slope < 0
          ? { low: cell.low, high: Math.min(line.round(cell.low + reach), cell.high) }
          : { low: Math.max(line.round(cell.high - reach), cell.low), high: cell.high };
      const wanted = Math.max(
        (PIECES.all * cell.count) / (this.total || 1),
        PIECES.perNat * Math.min(Math.abs(slope), TAIL_NATS),
      );
      const parts = line.split(span, clamp(Math.round(wanted), 1, PIECES.most));
      const shares = this.sharesOf(place, parts, slope);
      return parts.map((part, i) => ({
        ...line.widen(part),
        weight: Math.max(counts[k], 1) * Math.max(shares[i], 1e-3),
      }));
    });
  }

  /** A light cell stays where it continues its neighbours: as their tail, or between them with much their density. */
  private isInUse(place: number): boolean {
    const cell = this.cells[place];
    if (this.isConfirmed(cell)) return true;
    if (cell.count < 1) return false;
    const sides = this.neighboursOf(place).filter(({ other }) => this.isConfirmed(other)).length;
    return sides === 1 || (sides === 2 && this.excessOf(place) > -CONFIRMED * this.noiseOf(cell));
  }

  isConfirmed(cell: Cell): boolean {
    return cell.count >= (cell.isShare ? 1 : CONFIRMED * this.noiseOf(cell));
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

/** The share of an exponential density on [0, 1] that lies before `x`. */
function shareBefore(x: number, slope: number): number {
  if (slope > 0) return 1 - shareBefore(1 - x, -slope);
  return slope === 0 ? x : Math.expm1(slope * x) / Math.expm1(slope);
}
