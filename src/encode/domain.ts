import { z } from 'zod';
import { float64Shape } from '../base/array-shapes.js';
import { clamp, cumulative } from '../math/arrays.js';
import { countAtMost } from '../math/sorting.js';
import { isPattern } from '../schema/kinds/pattern-sequence.js';
import { LIMITS } from '../table/limits.js';

const numbers = float64Shape.refine((values) => values.every(Number.isFinite));

export const domainShape = z
  .object({
    name: z.string(),
    kind: z.enum(['number', 'category']),
    precision: z.object({ decimals: z.int().optional(), significantDigits: z.int().positive().optional() }),
    /** Pieces of the number line, ascending. A piece with equal ends is one exact value. */
    lows: numbers,
    highs: numbers,
    /** How many different numbers each range comes out as. Any number, if absent. */
    levels: z.int().positive().optional(),
    /** The pieces after the numbers. `null` is the missing cell. */
    labels: z.array(z.string().nullable()),
    /** A last piece for all rare categories, which comes out as `count` made-up labels. */
    pool: z.object({ pattern: z.string().refine(isPattern), count: z.int().positive().max(LIMITS.rows) }).optional(),
    /** Roughly how many rows each piece had. */
    weights: numbers.refine((values) => values.length > 0 && values.every((weight) => weight > 0)),
    /** The share of rows whose exact value is not released. */
    withheld: z.number(),
  })
  .refine(({ lows, highs, labels, pool, weights }) => {
    const ascending = lows.every((low, piece) => low <= highs[piece] && (piece === 0 || lows[piece - 1] <= low));
    return ascending && lows.length === highs.length && weights.length === lows.length + labels.length + (pool ? 1 : 0);
  });

export type DomainData = z.infer<typeof domainShape>;

/**
 * A cell is a piece's index plus how far into that piece it lies; among ties that fraction is random.
 * Generators read and write nothing but positions, so none can release what its domains leave out.
 */
export type Positions = Float64Array;

/** Keeps a position inside its piece. */
export const LAST_FRACTION = 1 - 1e-9;

/** Counts and ages change smoothly from one number to the next. Codes often `jump`, here by a factor of two. */
const CODES = { few: 12, most: 100, jump: Math.LN2 };

/** All that may be released about one feature: a list of pieces, each with its weight. */
export class Domain {
  /** The weight before each piece, and then the total. */
  readonly masses: Float64Array;
  /** How many of the pieces are numbers. */
  readonly numberPieces: number;

  constructor(readonly data: DomainData) {
    this.masses = cumulative(data.weights);
    this.numberPieces = data.lows.length;
  }

  get pieces(): number {
    return this.data.weights.length;
  }

  /** False where every row is the same, so that there is nothing to learn. */
  get varies(): boolean {
    return this.pieces > 1 || this.data.lows[0] < this.data.highs[0];
  }

  /** Whether the numbers may be codes, whose mean means nothing: a few whole ones, or more with ragged weights. */
  get mayBeCodes(): boolean {
    const { lows, highs, weights } = this.data;
    if (lows.length > CODES.most || !lows.every((low, piece) => low === highs[piece] && Number.isInteger(low)))
      return false;
    const jumps = lows
      .subarray(1)
      .filter((_, piece) => Math.abs(Math.log(weights[piece + 1] / weights[piece])) > CODES.jump);
    return lows.length <= CODES.few || jumps.length > lows.length / 3;
  }

  get totalMass(): number {
    return this.masses[this.pieces];
  }

  get numberMass(): number {
    return this.masses[this.numberPieces];
  }

  /** The weight before a position. Divided by `numberMass`, it is a number's rank. */
  massAt(position: number): number {
    const piece = Math.floor(position);
    return this.masses[piece] + (position - piece) * this.data.weights[piece];
  }

  /** The inverse of `massAt`, kept to the pieces from `first` up to but not including `end`. */
  positionAt(mass: number, first = 0, end = this.pieces): number {
    const piece = end - first === 1 ? first : clamp(countAtMost(this.masses, mass) - 1, first, end - 1);
    return piece + clamp((mass - this.masses[piece]) / this.data.weights[piece], 0, LAST_FRACTION);
  }

  /** The unrounded number at a position among the number pieces. */
  valueAt(position: number): number {
    const piece = Math.floor(position);
    const low = this.data.lows[piece];
    return low + (position - piece) * (this.data.highs[piece] - low);
  }

  /** The position of a number, or of the nearest that the domain has. `tie` in [0, 1) places it among equals. */
  positionOf(value: number, tie: number): number {
    const { lows, highs } = this.data;
    const piece = nearestPiece(this.data, value);
    const length = highs[piece] - lows[piece];
    return piece + clamp(length === 0 ? tie : (value - lows[piece]) / length, 0, LAST_FRACTION);
  }
}

/** The number piece that holds a value or lies nearest to it. An exact value wins over a range that ends at it. */
export function nearestPiece({ lows, highs }: Pick<DomainData, 'lows' | 'highs'>, value: number): number {
  const below = countAtMost(lows, value) - 1;
  if (below < 0) return 0;
  if (below > 0 && lows[below - 1] === value) return below - 1;
  const nextIsNearer = below + 1 < lows.length && lows[below + 1] - value < value - highs[below];
  return nextIsNearer ? below + 1 : below;
}
