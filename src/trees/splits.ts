import { type BinShape, MAX_BINS } from './bins.js';
import { setLength } from './tree.js';

export interface SplitLimits {
  /** The least weight of a child: its rows under squared error or Gini, else its sum of Hessians. */
  readonly minWeight: number;
  /** What a split must gain. */
  readonly minGain: number;
  /** λ, which is added to every node's weight. */
  readonly penalty: number;
}

export interface Split {
  readonly column: number;
  readonly gain: number;
  /** The bins of the lighter child, so that a bin which the node never saw follows the heavier one. */
  readonly set: Int32Array;
}

/** Subtraction leaves rounding dust in bins that hold no row. */
const EMPTY = 1e-9;

/** Finds the split that most raises Σ value² / (weight + λ), summed over both children and all channels. */
export class SplitFinder {
  /** The histogram positions of one column's occupied bins, in the order in which they join the left side. */
  private readonly order = new Int32Array(MAX_BINS);
  private readonly keys = new Float64Array(MAX_BINS);
  private readonly left: Float64Array;
  /** The channels that the node holds. */
  private readonly channels: Int32Array;
  private channelCount = 0;
  private bestScore = 0;

  constructor(
    private readonly columns: readonly BinShape[],
    private readonly starts: Int32Array,
    private readonly width: number,
    private readonly limits: SplitLimits,
  ) {
    this.left = new Float64Array(width);
    this.channels = new Int32Array(width);
  }

  find(sums: Float64Array): Split | undefined {
    const { columns, width, limits } = this;
    let unsplit = 0;
    this.channelCount = 0;
    for (let k = 1; k < width; k++) {
      unsplit += (sums[k] * sums[k]) / (sums[0] + limits.penalty);
      if (width === 2 || sums[k] !== 0) this.channels[this.channelCount++] = k;
    }
    if (width > 2 && this.channelCount < 2) return undefined;
    this.bestScore = unsplit * (1 + 1e-12) + limits.minGain;
    let best = -1;
    let bestTaken = 0;
    let bestMissingLast = false;
    for (let column = 0; column < columns.length; column++) {
      const sides = columns[column].ordered && sums[this.starts[column]] > EMPTY ? 2 : 1;
      for (let side = 0; side < sides; side++) {
        const count = this.arrange(sums, column, side === 1);
        const taken = width === 2 ? this.scanOne(sums, count) : this.scanMany(sums, count);
        if (taken === 0) continue;
        best = column;
        bestTaken = taken;
        bestMissingLast = side === 1;
      }
    }
    if (best < 0) return undefined;
    return { column: best, gain: this.bestScore - unsplit, set: this.setOf(sums, best, bestTaken, bestMissingLast) };
  }

  /** Fills `order` and returns its length. The best split of categories is a cut in the order of their means. */
  private arrange(sums: Float64Array, column: number, missingLast: boolean): number {
    const { order, keys, width } = this;
    const start = this.starts[column];
    const end = this.starts[column + 1];
    let count = 0;
    for (let at = missingLast ? start + width : start; at < end; at += width) {
      order[count] = at;
      count += +(sums[at] > EMPTY);
    }
    if (missingLast) order[count++] = start;
    if (this.columns[column].ordered || count < 3) return count;
    const channel = this.channelCount > 2 ? this.mostVariedChannel(sums, count) : this.channels[0];
    const { penalty } = this.limits;
    for (let i = 0; i < count; i++) keys[i] = sums[order[i] + channel] / (sums[order[i]] + penalty);
    sortTogether(keys, order, count);
    return count;
  }

  /** No order is sure to be best for many classes; that of the class which differs most between bins comes close. */
  private mostVariedChannel(sums: Float64Array, count: number): number {
    let best = 0;
    let widest = Number.NEGATIVE_INFINITY;
    for (let c = 0; c < this.channelCount; c++) {
      const k = this.channels[c];
      let spread = -(sums[k] * sums[k]) / sums[0];
      for (let i = 0; i < count; i++) spread += sums[this.order[i] + k] ** 2 / sums[this.order[i]];
      if (spread <= widest) continue;
      widest = spread;
      best = k;
    }
    return best;
  }

  /** How many bins go left in the best cut of `order`, or 0 if none beats `bestScore`. Boosting lives in this loop. */
  private scanOne(sums: Float64Array, count: number): number {
    const { order } = this;
    const { minWeight, penalty } = this.limits;
    const totalWeight = sums[0] + 2 * penalty;
    const total = sums[1];
    const least = minWeight + penalty;
    let best = this.bestScore;
    let taken = 0;
    let weight = penalty;
    let value = 0;
    for (let i = 0; i < count - 1; i++) {
      weight += sums[order[i]];
      value += sums[order[i] + 1];
      const otherWeight = totalWeight - weight;
      const other = total - value;
      // Cross-multiplied, since few cuts win and division is slow.
      const scaled = value * value * otherWeight + other * other * weight;
      if (scaled > best * weight * otherWeight && weight >= least && otherWeight >= least) {
        best = scaled / (weight * otherWeight);
        taken = i + 1;
      }
    }
    this.bestScore = best;
    return taken;
  }

  private scanMany(sums: Float64Array, count: number): number {
    const { order, left, channels, channelCount } = this;
    const { minWeight, penalty } = this.limits;
    for (let c = 0; c < channelCount; c++) left[c] = 0;
    let taken = 0;
    let weight = 0;
    for (let i = 0; i < count - 1; i++) {
      weight += sums[order[i]];
      if (sums[0] - weight < minWeight) break;
      let squares = 0;
      let otherSquares = 0;
      for (let c = 0; c < channelCount; c++) {
        const value = left[c] + sums[order[i] + channels[c]];
        const other = sums[channels[c]] - value;
        left[c] = value;
        squares += value * value;
        otherSquares += other * other;
      }
      const score = squares / (weight + penalty) + otherSquares / (sums[0] - weight + penalty);
      if (score > this.bestScore && weight >= minWeight) {
        this.bestScore = score;
        taken = i + 1;
      }
    }
    return taken;
  }

  private setOf(sums: Float64Array, column: number, taken: number, missingLast: boolean): Int32Array {
    const { order } = this;
    const { ordered, size } = this.columns[column];
    const count = this.arrange(sums, column, missingLast);
    const binAt = (i: number) => (order[i] - this.starts[column]) / this.width;
    let weight = 0;
    for (let i = 0; i < taken; i++) weight += sums[order[i]];
    const leftIsLighter = 2 * weight <= sums[0];
    const set = new Int32Array(setLength(this.columns[column]));
    const add = (bin: number) => {
      set[bin >> 5] |= 1 << bin;
    };
    for (let i = leftIsLighter ? 0 : taken; i < (leftIsLighter ? taken : count); i++) add(binAt(i));
    if (ordered) {
      // Numbers that the node never saw go to the nearer side, unless the split only sets missing cells apart.
      const [below, above] = [binAt(taken - 1), binAt(taken)];
      const cut = below === 0 ? 0 : above === 0 ? size - 1 : (below + above) >> 1;
      for (let bin = leftIsLighter ? 1 : cut + 1; bin < (leftIsLighter ? cut + 1 : size); bin++) add(bin);
    }
    return set;
  }
}

const GAPS = [57, 23, 10, 4, 1];

/** Shell sort of `keys`, which `items` follow. A sort with a comparator would cost more than the rest of the search. */
function sortTogether(keys: Float64Array, items: Int32Array, count: number): void {
  for (let pass = count > 20 ? 0 : GAPS.length - 1; pass < GAPS.length; pass++) {
    const gap = GAPS[pass];
    for (let i = gap; i < count; i++) {
      const key = keys[i];
      const item = items[i];
      let j = i;
      for (; j >= gap && keys[j - gap] > key; j -= gap) {
        keys[j] = keys[j - gap];
        items[j] = items[j - gap];
      }
      keys[j] = key;
      items[j] = item;
    }
  }
}
