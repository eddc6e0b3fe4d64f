import { clamp, cumulative } from '../math/arrays.js';
import { countAtMost } from '../math/sorting.js';
import { unitAt } from '../math/spacing.js';
import { type Allowed, type Precision, roundTo } from '../schema/feature.js';
import { type Domain, LAST_FRACTION } from './domain.js';

/** Keeps a condition that singles out one unrounded number possible. */
const LEAST_SHARE = 1e-7;

/** The part of a domain that meets a condition. */
export class AllowedRegion {
  /** The allowed ranges, narrowed to ends that the feature's precision can spell. */
  private readonly ranges: (readonly [number, number])[];
  /** For each piece, where its allowed part starts and how long it is, as fractions. */
  private readonly starts: Float64Array;
  private readonly shares: Float64Array;
  private readonly masses: Float64Array;

  constructor(
    private readonly domain: Domain,
    { ranges, labels, missing, shares }: Allowed,
  ) {
    const { precision, lows, highs, weights, pool } = domain.data;
    this.ranges = ranges
      .map(([low, high]) => [roundInward(low, 1, precision), roundInward(high, -1, precision)] as const)
      .filter(([low, high]) => low <= high);
    this.starts = new Float64Array(domain.pieces);
    this.shares = new Float64Array(domain.pieces);
    for (let piece = 0; piece < domain.numberPieces; piece++) {
      const [low, high] = [lows[piece], highs[piece]];
      if (low === high) this.shares[piece] = Number(ranges.some(([from, to]) => from <= low && low <= to));
      else this.overlap(piece, low, high);
    }
    const named = new Set('only' in labels ? labels.only : labels.except);
    for (const [index, label] of domain.data.labels.entries()) {
      const isAllowed = label === null ? missing : named.has(label) === 'only' in labels;
      this.shares[domain.numberPieces + index] = isAllowed ? (shares?.get(label ?? '') ?? 1) : 0;
    }
    if (pool) this.shares[domain.pieces - 1] = Number('except' in labels);
    this.masses = cumulative(this.shares.map((share, piece) => share * weights[piece]));
  }

  get isEmpty(): boolean {
    return this.massBetween(0, this.domain.pieces) === 0;
  }

  /** The allowed weight in the pieces from `first` up to but not including `end`. */
  massBetween(first: number, end: number): number {
    return this.masses[end] - this.masses[first];
  }

  /** The position `fraction` of the way through that weight. */
  positionIn(first: number, end: number, fraction: number): number {
    const mass = this.masses[first] + Math.min(fraction, LAST_FRACTION) * this.massBetween(first, end);
    const piece = clamp(countAtMost(this.masses, mass) - 1, first, end - 1);
    const within = (mass - this.masses[piece]) / (this.massBetween(piece, piece + 1) || 1);
    return piece + clamp(this.starts[piece] + within * this.shares[piece], 0, LAST_FRACTION);
  }

  /** The nearest allowed number, for one that rounding has pushed out. */
  confine(value: number): number {
    let nearest = Number.POSITIVE_INFINITY;
    for (const [low, high] of this.ranges) {
      const candidate = clamp(value, low, high);
      if (Math.abs(candidate - value) < Math.abs(nearest - value)) nearest = candidate;
    }
    return Number.isFinite(nearest) ? nearest : value;
  }

  /** A number is allowed if it rounds into a range, so each range reaches half a unit further. */
  private overlap(piece: number, low: number, high: number): void {
    const { precision } = this.domain.data;
    let [from, to] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const [least, most] of this.ranges) {
      const start = Math.max(low, least - unitAt(least, precision) / 2);
      const end = Math.min(high, most + unitAt(most, precision) / 2);
      if (start <= end) [from, to] = [Math.min(from, start), Math.max(to, end)];
    }
    if (from > to) return;
    this.starts[piece] = (from - low) / (high - low);
    this.shares[piece] = Math.max((to - from) / (high - low), LEAST_SHARE);
  }
}

function roundInward(bound: number, inward: 1 | -1, precision: Precision): number {
  if (!Number.isFinite(bound)) return bound;
  const rounded = roundTo(bound, precision);
  return (rounded - bound) * inward >= 0 ? rounded : roundTo(rounded + inward * unitAt(bound, precision), precision);
}
