import type { Bins } from '../../encode/bins.js';
import type { Script } from '../../language/decoder.js';
import { sum } from '../../math/arrays.js';
import type { Random } from '../../math/random.js';
import { type Clauses, START } from './sentences.js';

/** A column, as one request sees it. */
export interface Column extends Clauses {
  readonly bins: Bins;
  /** Each bin's share of all rows. */
  readonly frequencies: Float64Array;
  /** How much of each bin the request allows, from 0 to 1. */
  readonly shares: Float64Array;
}

/** Keeps a value possible where the network's probabilities underflow. */
const LEAST_PROBABILITY = 1e-30;

/** Writes one row's sentence, a clause at a time. Only tokens that lead on to an allowed value are drawn. */
export class SentenceWriter {
  private unread = [START];
  private isEmpty = true;
  /** Its mean over many sentences is the chance that the drawn cells lie in their allowed parts. */
  chance = 1;

  constructor(private readonly random: Random) {}

  /** Adds a known cell to the prompt. */
  tell({ name, values }: Column, bin: number): void {
    this.unread.push(...name, ...values[bin]);
    this.isEmpty = false;
  }

  /** Draws a cell's bin. A sentence's first follows the column's own frequencies. */
  *draw(column: Column): Script<number> {
    const { name, values, frequencies, shares } = column;
    const allowedIn = (bins: readonly number[]) => sum(bins.map((bin) => frequencies[bin] * shares[bin]));
    const shareOf = (bins: readonly number[]) => allowedIn(bins) / sum(bins.map((bin) => frequencies[bin]));
    let open = [...values.keys()];
    let depth = 0;
    this.unread.push(...name);
    this.chance *= shareOf(open);
    for (; !this.isEmpty && depth < values[open[0]].length; depth++) {
      const branches = [...Map.groupBy(open, (bin) => values[bin][depth])];
      const odds = branches.length > 1 ? yield* this.oddsOf(branches.map(([token]) => token)) : [1];
      const allowed = branches.map(([, bins], branch) => odds[branch] * shareOf(bins));
      this.chance *= sum(allowed) / shareOf(open);
      const [token, bins] = branches[this.random.weighted(allowed)];
      this.unread.push(token);
      open = bins;
    }
    const bin = open[this.random.weighted(open.map((bin) => allowedIn([bin])))];
    this.unread.push(...values[bin].slice(depth));
    this.isEmpty = false;
    return bin;
  }

  /** The odds of each allowed bin. Among values that begin with the same token, they follow the frequencies. */
  *predict({ name, values, frequencies, shares }: Column): Script<Float64Array> {
    const result = frequencies.map((frequency, bin) => frequency * shares[bin]);
    if (this.isEmpty) return result;
    this.unread.push(...name);
    const branches = [...Map.groupBy(values.keys(), (bin) => values[bin][0])];
    const odds = yield* this.oddsOf(branches.map(([token]) => token));
    for (const [branch, [, bins]] of branches.entries()) {
      const factor = odds[branch] / sum(bins.map((bin) => frequencies[bin]));
      for (const bin of bins) result[bin] *= factor;
    }
    return result;
  }

  /** Has the network read what is written, and gives its probabilities for the next token among these. */
  private *oddsOf(tokens: readonly number[]): Script<number[]> {
    const probabilities = yield this.unread;
    this.unread = [];
    const odds = tokens.map((token) => probabilities[token] + LEAST_PROBABILITY);
    const total = sum(odds);
    return odds.map((odd) => odd / total);
  }
}
