import { z } from 'zod';
import { clamp } from '../math/arrays.js';
import { normalCdf, normalQuantile } from '../math/normal.js';
import type { Random } from '../math/random.js';
import { Bins, edgesShape, UNKNOWN } from './bins.js';
import type { Domain, Positions } from './domain.js';

/**
 * `normal` is the quantile transform with tied values spread at random over their ranks; `normal-tied` puts them at
 * their middle rank. `unit` maps the smallest value to 0 and the largest to 1, and `signed` to −1 and 1.
 */
const scaleShape = z.enum(['normal', 'normal-tied', 'unit', 'signed']);
export type Scale = z.infer<typeof scaleShape>;

export const mixedViewShape = z.object({ scale: scaleShape, edges: z.array(edgesShape) });

/** Row by row. NaN and `UNKNOWN` stand for cells that are not known. */
export interface MixedRows {
  readonly rows: number;
  /** [rows, numberCount] */
  readonly numbers: Float32Array;
  /** [rows, categorySizes.length] */
  readonly categories: Int32Array;
}

/** Where one feature stands in the rows. A constant has neither part; numbers with gaps or words have both. */
export interface MixedPart {
  readonly bins: Bins;
  readonly number?: number;
  readonly category?: number;
}

/** Beyond this many labels, infrequent neighbours share a code and are told apart by their frequencies. */
const MAX_LABELS = 200;
const LEAST_RANK = 1e-7;

/** Features as scaled numbers and category codes, for generators that work on continuous values. */
export class MixedView {
  readonly parts: readonly MixedPart[];
  readonly numberCount: number;
  readonly categorySizes: readonly number[];

  constructor(
    domains: readonly Domain[],
    readonly saved: { readonly scale: Scale; readonly edges: Int32Array[] },
  ) {
    if (saved.edges.length !== domains.length) throw new RangeError('its bins do not match its features');
    const sizes: number[] = [];
    let numberCount = 0;
    this.parts = domains.map((domain, feature) => {
      const bins = new Bins(domain, saved.edges[feature]);
      const varies = domain.data.lows[0] < domain.data.highs[domain.numberPieces - 1];
      return {
        bins,
        number: varies ? numberCount++ : undefined,
        category: bins.count > 1 ? sizes.push(bins.count) - 1 : undefined,
      };
    });
    this.numberCount = numberCount;
    this.categorySizes = sizes;
  }

  static of(domains: readonly Domain[], scale: Scale, maxLabels = MAX_LABELS): MixedView {
    return new MixedView(domains, { scale, edges: domains.map((domain) => Bins.cut(domain, 1, maxLabels).edges) });
  }

  /** Where a cell is missing or a word, its number is drawn from the feature's numbers, and so tells nothing. */
  encode(positions: readonly Positions[], random: Random): MixedRows {
    const rows = positions[0].length;
    const width = this.categorySizes.length;
    const numbers = new Float32Array(rows * this.numberCount).fill(Number.NaN);
    const categories = new Int32Array(rows * width).fill(UNKNOWN);
    for (const [feature, { bins, number, category }] of this.parts.entries()) {
      for (let row = 0; row < rows; row++) {
        const position = positions[feature][row];
        const token = bins.tokenAt(position);
        if (category !== undefined) categories[row * width + category] = token;
        if (number === undefined || token === UNKNOWN) continue;
        numbers[row * this.numberCount + number] = this.scaled(
          bins.domain,
          token === 0 ? position : bins.positionIn(0, random.uniform()),
        );
      }
    }
    return { rows, numbers, categories };
  }

  decode({ rows, numbers, categories }: MixedRows, random: Random): Positions[] {
    return this.parts.map(({ bins, number, category }) => {
      const positions = new Float64Array(rows);
      for (let row = 0; row < rows; row++) {
        const token = category === undefined ? 0 : categories[row * this.categorySizes.length + category];
        const scaled = number === undefined || token > 0 ? Number.NaN : numbers[row * this.numberCount + number];
        positions[row] = Number.isNaN(scaled)
          ? bins.positionIn(token, random.uniform())
          : this.unscaled(bins.domain, scaled);
      }
      return positions;
    });
  }

  /** The scaled number at a position among a domain's number pieces. */
  scaled(domain: Domain, position: number): number {
    const { lows, highs } = domain.data;
    if (this.isLinear) {
      const share = (domain.valueAt(position) - lows[0]) / (highs[highs.length - 1] - lows[0]);
      return this.saved.scale === 'signed' ? 2 * share - 1 : share;
    }
    const piece = Math.floor(position);
    const tied = this.saved.scale === 'normal-tied' && lows[piece] === highs[piece];
    // The published transform sends ties at either end to its far tails, not to their middle rank.
    const middle = piece === 0 ? 0 : piece === lows.length - 1 ? 1 : 0.5;
    const rank = domain.massAt(tied ? piece : position) + (tied ? middle * domain.data.weights[piece] : 0);
    return normalQuantile(clamp(rank / domain.numberMass, LEAST_RANK, 1 - LEAST_RANK));
  }

  unscaled(domain: Domain, scaled: number): number {
    const { lows, highs } = domain.data;
    if (this.isLinear) {
      const share = this.saved.scale === 'signed' ? (scaled + 1) / 2 : scaled;
      return domain.positionOf(lows[0] + share * (highs[highs.length - 1] - lows[0]), 0.5);
    }
    return domain.positionAt(normalCdf(scaled) * domain.numberMass, 0, domain.numberPieces);
  }

  private get isLinear(): boolean {
    return this.saved.scale === 'unit' || this.saved.scale === 'signed';
  }
}
