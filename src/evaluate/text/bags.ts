import { countCodes, cumulative } from '../../math/arrays.js';
import type { SparseTerm } from '../learning/linear.js';
import { type Texts, wordsOf } from './corpus.js';

/** One text's distinct words and pairs of words, as features that are numbered from 0, and how often it has each. */
export type Bag = ReadonlyMap<number, number>;

/** Rows have this length. It sets the ridge penalty to the one that suits short texts (C = 3 in the usual terms). */
const NORM = Math.sqrt(3);
/** Above any word's number, so that a pair's key is unique. */
const PAIR_BASE = 2 ** 24;

/** The bags of several samples, numbered alike. */
export function bagsOf(samples: readonly Texts[]): { bags: Bag[][]; size: number } {
  const features = new Map<number, number>();
  const bags = samples.map(({ corpus, chosen }) =>
    Array.from(chosen, (text) => {
      const bag = new Map<number, number>();
      const add = (key: number) => {
        const feature = features.getOrInsert(key, features.size);
        bag.set(feature, (bag.get(feature) ?? 0) + 1);
      };
      wordsOf(corpus, text).forEach((word, i, words) => {
        add(word);
        if (i > 0) add(words[i - 1] * PAIR_BASE + word);
      });
      return bag;
    }),
  );
  return { bags, size: features.size };
}

/** Learns TF-IDF weights for the features that `fewest` of the bags have, and gives what turns any bags into rows. */
export function learnWeights(bags: readonly Bag[], size: number, fewest: number): (bags: readonly Bag[]) => SparseTerm {
  const holders = countCodes(
    bags.flatMap((bag) => [...bag.keys()]),
    size,
  );
  const rarities = holders.map((count) => 1 + Math.log((1 + bags.length) / (1 + count)));
  let width = 0;
  const places = Int32Array.from(holders, (count) => (count >= fewest ? width++ : -1));
  return (rows) => {
    const [columns, weights, lengths]: number[][] = [[], [], []];
    for (const bag of rows) {
      const start = columns.length;
      let squares = 0;
      bag.forEach((count, feature) => {
        if (places[feature] < 0) return;
        const weight = (1 + Math.log(count)) * rarities[feature];
        columns.push(places[feature]);
        weights.push(weight);
        squares += weight ** 2;
      });
      for (let i = start; i < weights.length; i++) weights[i] *= NORM / Math.sqrt(squares);
      lengths.push(columns.length - start);
    }
    return {
      size: width,
      starts: new Uint32Array(cumulative(lengths)),
      columns: new Uint32Array(columns),
      weights: new Float64Array(weights),
    };
  };
}
