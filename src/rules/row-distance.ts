import { countAtMost, sortedNumbers } from '../math/sorting.js';
import { type Feature, featureLength } from '../schema/feature.js';

/** Rows are compared on this many columns, and numbers by their rank among this many rows. */
const COMPARED_COLUMNS = 32;
const RANKED_ROWS = 64;
/** Stands for a cell without a number. It is further from any rank than ranks are from each other. */
const NO_RANK = -2 * RANKED_ROWS;

/** Gower's distance between the rows of one block, from 0 to 1. */
export class RowDistance {
  private readonly features: readonly Feature[];
  private readonly scales: readonly Float64Array[];
  /** For each column, the difference that counts as 1. */
  private readonly spans: Int32Array;
  /** [rows, columns]: a label's code or a number's rank, worked out when a row is first compared. */
  private readonly cells: Int16Array;
  private readonly isRanked: Uint8Array;

  constructor(features: readonly Feature[]) {
    this.features = features.slice(0, COMPARED_COLUMNS);
    this.scales = this.features.map((feature) =>
      sortedNumbers(feature.kind === 'number' ? feature.values.subarray(0, RANKED_ROWS) : []),
    );
    this.spans = Int32Array.from(this.scales, ({ length }) => length || 1);
    this.isRanked = new Uint8Array(featureLength(features[0]));
    this.cells = new Int16Array(this.isRanked.length * this.features.length);
  }

  between(a: number, b: number): number {
    const { cells, spans } = this;
    const first = this.startOf(a);
    const second = this.startOf(b);
    let total = 0;
    for (let i = 0; i < spans.length; i++)
      total += Math.min(Math.abs(cells[first + i] - cells[second + i]), spans[i]) / spans[i];
    return total / spans.length;
  }

  private startOf(row: number): number {
    const { features, cells, scales } = this;
    const start = row * features.length;
    if (this.isRanked[row]) return start;
    this.isRanked[row] = 1;
    for (let i = 0; i < features.length; i++) {
      const feature = features[i];
      if (feature.kind === 'category') cells[start + i] = feature.codes[row];
      else cells[start + i] = Number.isNaN(feature.values[row]) ? NO_RANK : countAtMost(scales[i], feature.values[row]);
    }
    return start;
  }
}
