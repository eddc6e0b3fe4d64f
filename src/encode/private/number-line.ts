import { sortedNumbers } from '../../math/sorting.js';
import { unitAt } from '../../math/spacing.js';
import { type Precision, roundTo } from '../../schema/feature.js';

/** The numbers from `low` to `high`, both included. */
export interface Span {
  readonly low: number;
  readonly high: number;
}

/** The numbers that a feature can hold. */
export class NumberLine {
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

  lengthOf({ low, high }: Span): number {
    return high - low + this.step(high);
  }

  /** About how many numbers a span holds. */
  sizeOf(span: Span): number {
    return Math.round(this.lengthOf(span) / Math.min(this.step(span.low), this.step(span.high)));
  }

  /** The multiples in a span of the least power of ten that gives at most `most` of them. */
  roundNumbers({ low, high }: Span, most: number): number[] {
    const unit = 10 ** Math.ceil(Math.log10((high - low) / most));
    const multiples = Array.from({ length: Math.ceil((high - low) / unit) + 1 }, (_, i) =>
      this.round(Number(((Math.floor(low / unit) + i) * unit).toPrecision(15))),
    );
    return [...new Set(multiples)].filter((value) => value >= low && value <= high);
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
    const length = this.lengthOf(span);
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

export function endsOf(spans: readonly Span[]): { lows: Float64Array; highs: Float64Array } {
  return { lows: Float64Array.from(spans, ({ low }) => low), highs: Float64Array.from(spans, ({ high }) => high) };
}
