import { Random } from '../../math/random.js';
import { shuffleByPerson } from '../compared-tables.js';
import type { MeasureOptions } from '../metric.js';
import type { Corpus, Texts } from './corpus.js';

/** The texts on which quality is measured. No person is in both `training` and `test`. */
export interface TextSplit {
  readonly training: Texts;
  /** Held-out texts, or else a part of the real ones. */
  readonly test: Texts;
  readonly synthetic: Texts;
}

/** Each part has about this many words at most, which bounds the cost, but for long texts at least this many of them. */
const SIZE = { words: 120_000, fewestTexts: 400 };
/** The share of the real texts that is set aside for testing, unless the holdout has half as many, or plenty. */
const TEST = { share: 0.25, plenty: 1000 };

export function splitTexts(
  real: Corpus,
  synthetic: Corpus,
  holdout: Corpus | undefined,
  { seed, sampleLimit = Infinity }: MeasureOptions,
): TextSplit {
  const random = new Random(seed, 'texts');
  const limited = (corpus: Corpus, order = shuffleByPerson(corpus.people, random)) => {
    const most = Math.max(SIZE.fewestTexts, Math.floor((SIZE.words * corpus.count) / corpus.words.length));
    return { corpus, chosen: order.subarray(0, Math.min(most, sampleLimit)) };
  };
  const order = shuffleByPerson(real.people, random);
  let cut = Math.floor(TEST.share * real.count);
  if (holdout && holdout.count >= Math.min(cut / 2, TEST.plenty))
    return { training: limited(real, order), test: limited(holdout), synthetic: limited(synthetic) };
  while (cut < order.length && real.people.ids[order[cut]] === real.people.ids[order[cut - 1]]) cut++;
  return {
    training: limited(real, order.subarray(cut)),
    test: limited(real, order.subarray(0, cut)),
    synthetic: limited(synthetic),
  };
}
