import { int32Shape } from '../base/array-shapes.js';
import { clamp, cumulative, indices, sum, take } from '../math/arrays.js';
import { countAtMost, isPermutation } from '../math/sorting.js';
import type { AllowedRegion } from './allowed-region.js';
import { type Domain, LAST_FRACTION, type Positions } from './domain.js';

/** The token of a cell that is not known. */
export const UNKNOWN = -1;

export const edgesShape = int32Shape;

/** A feature's pieces in groups, each of which a generator treats as one token. */
export class Bins {
  readonly count: number;
  /** How many of the tokens are numbers. They come first, ascending. */
  readonly numberCount: number;
  private readonly tokenOfPiece: Int32Array;
  /** The pieces, token by token, and the weight before each. */
  private readonly pieces: Int32Array;
  private readonly masses: Float64Array;

  /**
   * Token `t` covers the pieces from `edges[t]` up to `edges[t + 1]`. `labelOrder` first rearranges the pieces that
   * follow the numbers, so that any labels can share a token. Models save both.
   */
  constructor(
    readonly domain: Domain,
    readonly edges: Int32Array,
    readonly labelOrder?: Int32Array,
  ) {
    this.count = edges.length - 1;
    this.numberCount = edges.indexOf(domain.numberPieces);
    const ascending = edges.every((edge, token) => (token === 0 ? edge === 0 : edge > edges[token - 1]));
    this.pieces = Int32Array.from(
      labelOrder ? [...indices(domain.numberPieces), ...labelOrder] : indices(domain.pieces),
    );
    const hasEachOnce = isPermutation(this.pieces, domain.pieces);
    if (!ascending || !hasEachOnce || this.numberCount < 0 || edges[this.count] !== domain.pieces) {
      throw new RangeError(`The bins of "${domain.data.name}" do not cover its values`);
    }
    this.tokenOfPiece = new Int32Array(domain.pieces);
    for (let token = 0; token < this.count; token++) {
      for (const piece of this.piecesOf(token)) this.tokenOfPiece[piece] = token;
    }
    this.masses = cumulative(take(domain.data.weights, this.pieces));
  }

  /** About `numberBins` tokens for the numbers; one for each label, unless there are more than `labelBins`. */
  static cut(domain: Domain, numberBins: number, labelBins: number): Bins {
    const { labels, weights } = domain.data;
    const named = domain.numberPieces + labels.filter((label) => label !== null).length;
    const edges = [
      ...startsOfBins(weights.subarray(0, domain.numberPieces), numberBins),
      ...startsOfBins(weights.subarray(domain.numberPieces, named), labelBins).map(
        (start) => start + domain.numberPieces,
      ),
      ...indices(domain.pieces + 1).subarray(named),
    ];
    return new Bins(domain, Int32Array.from(edges));
  }

  tokenAt(position: number): number {
    return Number.isNaN(position) ? UNKNOWN : this.tokenOfPiece[Math.floor(position)];
  }

  tokensAt(positions: Positions): Int32Array {
    const tokens = new Int32Array(positions.length);
    for (let row = 0; row < tokens.length; row++) tokens[row] = this.tokenAt(positions[row]);
    return tokens;
  }

  piecesOf(token: number): Int32Array {
    return this.pieces.subarray(this.edges[token], this.edges[token + 1]);
  }

  /** The weight of the pieces before a token. */
  massBefore(token: number): number {
    return this.masses[this.edges[token]];
  }

  weight(token: number): number {
    return this.massBefore(token + 1) - this.massBefore(token);
  }

  /** Each token's share of all rows. */
  frequencies(): Float64Array {
    return Float64Array.from({ length: this.count }, (_, token) => this.weight(token) / this.domain.totalMass);
  }

  /** The position that lies `fraction` of the way through a token's weight, or through its allowed part. */
  positionIn(token: number, fraction: number, allowedRegion?: AllowedRegion): number {
    if (!allowedRegion)
      return this.positionAt(this.massBefore(token) + fraction * this.weight(token), token, token + 1);
    const runs = this.runsOf(token);
    if (runs.length === 1) return allowedRegion.positionIn(...runs[0], fraction);
    const masses = cumulative(runs.map((run) => allowedRegion.massBetween(...run)));
    const mass = Math.min(fraction, LAST_FRACTION) * masses[runs.length];
    const run = Math.min(countAtMost(masses, mass), runs.length) - 1;
    return allowedRegion.positionIn(...runs[run], (mass - masses[run]) / (masses[run + 1] - masses[run] || 1));
  }

  /** The position with this weight before it, kept to the tokens from `first` up to but not including `end`. */
  positionAt(mass: number, first: number, end: number): number {
    const place = countAtMost(this.masses, mass, this.edges[first] + 1, this.edges[end]) - 1;
    const piece = this.pieces[place];
    return piece + clamp((mass - this.masses[place]) / this.domain.data.weights[piece], 0, LAST_FRACTION);
  }

  /** How much of each token's weight is allowed, from 0 to 1. */
  allowedShares(allowedRegion: AllowedRegion): Float64Array {
    return Float64Array.from({ length: this.count }, (_, token) => {
      return sum(this.runsOf(token).map((run) => allowedRegion.massBetween(...run))) / this.weight(token);
    });
  }

  /** A token's pieces as stretches of the domain, each with its first piece and its end. */
  private runsOf(token: number): [number, number][] {
    if (!this.labelOrder || token < this.numberCount) return [[this.edges[token], this.edges[token + 1]]];
    return Array.from(this.piecesOf(token), (piece) => [piece, piece + 1]);
  }
}

/** A piece with three quarters of a bin's share gets a bin to itself; the rest are cut into bins of that share. */
function startsOfBins(weights: Float64Array, binCount: number): number[] {
  if (weights.length <= binCount) return [...indices(weights.length)];
  if (binCount === 1) return [0];
  const total = weights.reduce((sum, weight) => sum + weight);
  let share = total / binCount;
  for (let round = 0; round < 3; round++) {
    const heavy = weights.filter((weight) => weight >= 0.75 * share);
    const rest = heavy.reduce((sum, weight) => sum - weight, total);
    share = Math.max(rest / Math.max(binCount - heavy.length, binCount / 2), total / binCount / 64);
  }
  const starts: number[] = [];
  let filled = Number.POSITIVE_INFINITY;
  for (const [piece, weight] of weights.entries()) {
    const alone = weight >= 0.75 * share;
    if (alone || filled + weight / 2 > share) {
      starts.push(piece);
      filled = 0;
    }
    filled = alone ? Number.POSITIVE_INFINITY : filled + weight;
  }
  return starts;
}
