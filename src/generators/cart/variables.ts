import { Bins } from '../../encode/bins.js';
import type { Domain } from '../../encode/domain.js';
import { type BinShape, MAX_BINS } from '../../trees/bins.js';

/** What one tree predicts. A numeric feature with gaps or words is two variables: which it is, then the number. */
export interface Variable extends BinShape {
  readonly feature: number;
  /** The bin that each of the feature's tokens has. Bin 0 means that the variable does not apply. */
  readonly binOfToken: Uint8Array;
  /** The inverse. Every number has the same bin among labels, which gives the first of them. */
  readonly tokenOfBin: Int32Array;
}

const LABEL_BINS = 100;

/** Cuts a feature into few enough tokens for a tree's bins. */
export function cutBins(domain: Domain, numberBins: number): Bins {
  for (let share = 1; ; share /= 2) {
    const bins = Bins.cut(domain, Math.ceil(numberBins * share), Math.ceil(LABEL_BINS * share));
    if (bins.count < MAX_BINS) return bins;
  }
}

/** The variables in the order in which they are drawn. A constant has none. */
export function variablesOf(features: readonly Bins[]): Variable[] {
  return features.flatMap(({ count, numberCount }, feature) => {
    const variable = (ordered: boolean, binOf: (token: number) => number): Variable => {
      const binOfToken = Uint8Array.from({ length: count }, (_, token) => binOf(token));
      const size = Math.max(...binOfToken) + 1;
      const tokenOfBin = Int32Array.from({ length: size }, (_, bin) => binOfToken.indexOf(bin));
      return { feature, ordered, size, binOfToken, tokenOfBin };
    };
    return [
      variable(false, (token) => (token < numberCount ? 1 : token - Math.max(numberCount - 1, 0) + 1)),
      variable(true, (token) => (token < numberCount ? token + 1 : 0)),
    ].filter(({ size }) => size > 2);
  });
}
