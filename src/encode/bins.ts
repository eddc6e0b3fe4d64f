import { int32Shape } from '../base/array-shapes.js';
import { indices } from '../math/arrays.js';
import type { AllowedRegion } from './allowed-region.js';
import type { Domain, Positions } from './domain.js';

/** The token of a cell that is not known. */
export const UNKNOWN = -1;

export const edgesShape = int32Shape;

/** A feature's pieces in consecutive groups, each of which a generator treats as one token. */
export class Bins {
  readonly count: number;
  /** How many of the tokens are numbers. They come first, ascending. */
  readonly numberCount: number;
  private readonly tokenOfPiece: Int32Array;

  /** Token `t` covers the pieces from `edges[t]` up to `edges[t + 1]`. Models save the edges. */
  constructor(
    readonly domain: Domain,
    readonly edges: Int32Array,
  ) {
    this.count = edges.length - 1;
    this.numberCount = edges.indexOf(domain.numberPieces);
    const ascending = edges.every((edge, token) => (token === 0 ? edge === 0 : edge > edges[token - 1]));
    if (!ascending || this.numberCount < 0 || edges[this.count] !== domain.pieces) {
      throw new RangeError(`The bins of "${domain.data.name}" do not cover its values`);
    }
    this.tokenOfPiece = new Int32Array(domain.pieces);
    for (let token = 0; token < this.count; token++) this.tokenOfPiece.fill(token, edges[token], edges[token + 1]);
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

  /** The weight of the pieces before a token. */
  massBefore(token: number): number {
    return this.domain.masses[this.edges[token]];
  }

  weight(token: number): number {
    return this.massBefore(token + 1) - this.massBefore(token);
  }

  /** Each token's share of all rows. */
  frequencies(): Float64Array {
    return Float64Array.from({ length: this.count }, (_, token) => this.weight(token) / this.domain.totalMass);
  }

  /** The position that lies `fraction` of the way through a token's weight, or through its allowed part. */
  positionIn(token: number, fraction: number, allowance?: AllowedRegion): number {
    const first = this.edges[token];
    const end = this.edges[token + 1];
    if (allowance) return allowance.positionIn(first, end, fraction);
    return this.domain.positionAt(this.massBefore(token) + fraction * this.weight(token), first, end);
  }

  /** How much of each token's weight is allowed, from 0 to 1. */
  allowedShares(allowance: AllowedRegion): Float64Array {
    return Float64Array.from({ length: this.count }, (_, token) => {
      return allowance.massBetween(this.edges[token], this.edges[token + 1]) / this.weight(token);
    });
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
