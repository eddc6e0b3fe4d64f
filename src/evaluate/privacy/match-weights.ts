import { take } from '../../math/arrays.js';
import { argsort } from '../../math/sorting.js';
import type { RankedCells, RankScale } from './ranked-cells.js';

/** The chance that a copy has any value at all in a given column. */
const REPLACED = 0.1;
/** Noise is taken to move a number past any share of the real values up to about this one, every scale being as likely. */
const WIDEST_NOISE = 0.15;
/** Makes the density of that noise integrate to about 1 on tables of thousands of rows. */
const NOISE_DENSITY = 0.2;

const DIFFERENT = Math.log(REPLACED);
/** How many rows are enough to tell which columns have the rarest values. */
const SAMPLED_ROWS = 256;

/**
 * Weighs one row at a time against real rows, by the log-likelihood ratio of "copy" against "stranger", summed over
 * columns. Agreeing on a rare value counts for much, and a column that differs costs a bounded amount.
 */
export class MatchWeights {
  /** Columns with rare values first, since they rule strangers out soonest. The arrays below are in this order. */
  private readonly columns: Uint32Array;
  /** The weight of two unequal numbers, by how many ranks they span. */
  private readonly near: readonly Float32Array[];
  private readonly numbers: Int32Array;
  /** The loaded row's ranks, and the most that each of its cells can weigh. */
  private readonly lows: Int32Array;
  private readonly highs: Int32Array;
  private readonly most: Float64Array;
  private mostInAll = 0;
  private outsider = 0;
  /** Takes what `prefetch` reads, or the compiler would drop the reads. */
  private readonly sink = new Int32Array(1);

  constructor(
    private readonly scale: RankScale,
    private readonly real: RankedCells,
  ) {
    const width = scale.totals.length;
    const commonness = new Float64Array(width);
    for (let cell = 0; cell < Math.min(real.length / 2, SAMPLED_ROWS * width); cell++)
      commonness[cell % width] += Math.log((real[2 * cell + 1] - real[2 * cell]) / scale.totals[cell % width]);
    this.columns = argsort(commonness).filter((column) => scale.isEvidence[column]);
    const byTotal = new Map(Array.from(new Set(scale.totals), (total) => [total, nearWeights(total)]));
    this.near = Array.from(this.columns, (column) => byTotal.get(scale.totals[column]) as Float32Array);
    this.numbers = take(scale.numbers, this.columns);
    this.lows = new Int32Array(width);
    this.highs = new Int32Array(width);
    this.most = new Float64Array(width);
  }

  /** Takes the row to be weighed, and gives the most that it can weigh against any real row. */
  load(cells: RankedCells, row: number, isReal: boolean): number {
    const { columns, lows, highs, most } = this;
    // The ranks count a real row itself, so any other row adds one to be weighed alike.
    this.outsider = Number(!isReal);
    this.mostInAll = 0;
    for (let i = 0; i < columns.length; i++) {
      const at = 2 * (row * this.scale.totals.length + columns[i]);
      lows[i] = cells[at];
      highs[i] = cells[at + 1];
      const share = (highs[i] - lows[i] + this.outsider) / this.scale.totals[columns[i]];
      most[i] = highs[i] > lows[i] ? weightOf(1 / Math.min(1, share)) : this.near[i][1];
      this.mostInAll += most[i];
    }
    return this.mostInAll;
  }

  /** Reads some real rows into the processor's cache. In one tight loop, the waits for memory overlap. */
  prefetch(realRows: Uint32Array, count: number): void {
    const { real } = this;
    const stride = 2 * this.scale.totals.length;
    let bits = 0;
    for (let i = 0; i < count; i++) bits ^= real[realRows[i] * stride] ^ real[(realRows[i] + 1) * stride - 1];
    this.sink[0] = bits;
  }

  /** The weight of the pair. It stops early, with some value no higher than `least`, once it cannot exceed that. */
  against(realRow: number, least: number): number {
    const { columns, lows, highs, most, near, numbers, real, outsider } = this;
    const start = 2 * realRow * this.scale.totals.length;
    let weight = this.mostInAll;
    for (let i = 0; i < columns.length && weight > least; i++) {
      const at = start + 2 * columns[i];
      if (real[at] === lows[i] && real[at + 1] === highs[i]) continue;
      const high = Math.max(highs[i], real[at + 1]);
      weight += (high <= numbers[i] ? near[i][high - Math.min(lows[i], real[at]) + outsider] : DIFFERENT) - most[i];
    }
    return weight;
  }
}

function nearWeights(total: number): Float32Array {
  return new Float32Array(total + 2).map((_, span) => {
    // A stranger may be as near on either side, which doubles the share.
    const share = (2 * Math.max(1, span)) / total;
    return weightOf(NOISE_DENSITY / share / (1 + (share / WIDEST_NOISE) ** 2));
  });
}

/** From the likelihood ratio for a cell that the copy did not replace. */
function weightOf(ratio: number): number {
  return Math.log(REPLACED + (1 - REPLACED) * ratio);
}
