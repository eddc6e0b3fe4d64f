import { countCodes, indices } from '../math/arrays.js';
import { normalQuantile } from '../math/normal.js';
import type { Random } from '../math/random.js';
import { addClipped, GRID } from './clipping.js';
import type { Ledger, LedgerEntry } from './ledger.js';
import { discreteGaussian, SecureRandom } from './noise.js';
import { bestOrder, deviationFor, divergence, epsilonOf } from './renyi.js';

/** A number of releases that have been paid for. */
export interface Releases<Input, Output> {
  readonly deviation: number;
  /** Throws once they are used up. */
  release(input: Input): Output;
}

/** `codes` has one entry for each person: a number below `size`, or a negative one to be left out. */
export type Counter = Releases<{ codes: ArrayLike<number>; size: number }, Float64Array>;

/** Takes at most one key from each person, and gives the keys that surely many hold, sorted, with noisy counts. */
export type KeyCounter = Releases<Iterable<string>, Map<string, number>>;

/** `vectorsOf` gives one vector of `size` numbers for each chosen person, which may depend on nobody else's rows. */
export type Summer = Releases<
  { people: number; size: number; vectorsOf(chosen: Uint32Array): Iterable<Float64Array> },
  Float64Array
>;

const THRESHOLD_SHARE_OF_DELTA = 0.1;
/** Keeps rounding errors from taking the sum of the shares past 1. */
const MARGIN = 1 - 1e-9;

/**
 * The one source of noise, which it hands out only against a budget. Later releases are sized by what earlier ones
 * showed. That is sound because the order and the total are fixed beforehand (Feldman and Zrnic 2021).
 */
export class Accountant {
  /** For every choice that touches a real row. */
  readonly random: Random = new SecureRandom();
  private readonly order: number;
  private readonly budget: number;
  private readonly thresholdDelta: number;
  private thresholdDeltaLeft: number;
  private readonly entries: LedgerEntry[] = [];

  constructor(
    private readonly epsilon: number,
    private readonly delta: number,
  ) {
    this.thresholdDelta = THRESHOLD_SHARE_OF_DELTA * delta;
    this.thresholdDeltaLeft = this.thresholdDelta;
    this.order = bestOrder(epsilon, delta - this.thresholdDelta);
    this.budget = epsilon - epsilonOf(0, this.order, delta - this.thresholdDelta);
    if (!(this.budget > 0)) throw new RangeError('Epsilon is too small for any release');
  }

  /** The share of the budget that is not spent yet. */
  get left(): number {
    return this.entries.reduce((rest, { share }) => rest - share, 1);
  }

  /** The share that so many sets of counts would cost at this much noise. */
  priceOf(times: number, deviation: number): number {
    return divergence({ deviation, rate: 1, times }, this.order) / this.budget;
  }

  counts(purpose: string, share: number, times: number): Counter {
    return this.buy({ purpose, mechanism: 'counts', rate: 1, times }, share, ({ codes, size }, deviation) =>
      countCodes(codes, size).map((count) => count + this.noise(deviation)),
    );
  }

  /** Keys that under `least` people hold are never given. Each call takes half of the delta for thresholds. */
  keyCounts(purpose: string, share: number, times: number, least: number): KeyCounter {
    this.thresholdDeltaLeft -= this.thresholdDelta / 2;
    if (this.thresholdDeltaLeft < 0) throw new Error('The delta for thresholds is overspent');
    const tail = -normalQuantile(this.thresholdDelta / 2 / times);
    return this.buy({ purpose, mechanism: 'thresholds', rate: 1, times }, share, (keys, deviation) => {
      // One person can bring a key into the running only at a count of `least`, whence it passes with a chance
      // below its delta: the discrete tail from m on is within the continuous one from m − 1 on.
      const threshold = least + 1 + tail * Math.sqrt(deviation ** 2 + 0.001);
      const counts = new Map<string, number>();
      for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
      const noisy = [...counts]
        .filter(([, count]) => count >= least)
        .map(([key, count]) => [key, count + this.noise(deviation)] as const);
      return new Map(noisy.filter(([, count]) => count >= threshold).sort(([a], [b]) => (a < b ? -1 : 1)));
    });
  }

  /** Each person takes part with chance `rate`, with a vector that is cut to a length of 1 here. */
  sums(purpose: string, share: number, rate: number): Summer {
    return this.buy({ purpose, mechanism: 'sums', rate, times: 1 }, share, ({ people, size, vectorsOf }, deviation) => {
      const limit = Math.floor(rate * 2 ** 32);
      const chosen = indices(people).filter(() => this.random.bits() >>> 0 < limit);
      const totals = new Float64Array(size);
      for (const vector of vectorsOf(chosen)) addClipped(totals, vector);
      return totals.map((total) => (total + this.noise(GRID * deviation)) / GRID);
    });
  }

  ledger(takenAsPublic: string[]): Ledger {
    const { epsilon, delta, order, thresholdDelta } = this;
    return { epsilon, delta, order, thresholdDelta, entries: [...this.entries], takenAsPublic };
  }

  protected noise(deviation: number): number {
    return discreteGaussian(deviation, this.random);
  }

  private buy<Input, Output>(
    wanted: Omit<LedgerEntry, 'deviation' | 'share'>,
    share: number,
    mechanism: (input: Input, deviation: number) => Output,
  ): Releases<Input, Output> {
    const { purpose, rate, times } = wanted;
    if (!(share > 0 && share <= this.left)) throw new Error(`The privacy budget does not cover ${purpose}`);
    const deviation = deviationFor(MARGIN * share * this.budget, this.order, rate, times);
    this.entries.push({ ...wanted, deviation, share });
    let unused = times;
    return {
      deviation,
      release(input) {
        if (unused-- <= 0) throw new Error(`More releases of ${purpose} were made than were paid for`);
        return mechanism(input, deviation);
      },
    };
  }
}
