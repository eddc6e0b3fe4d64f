import { indices, sum } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { batched, inBatch } from '../intervals.js';
import { beside } from '../metric.js';
import { type Texts, wordsOf } from './corpus.js';
import type { TextQuality } from './result.js';
import type { RunIndex } from './run-index.js';
import type { TextSplit } from './split.js';

/** The bands of the plot end at these ranks among the real words. */
const RANKS = [10, 100, 1000];

/** For each word of the lexicon, how many real people use it. `index` is of single words. */
export function usersOfWords(index: RunIndex, size: number): Uint8Array {
  const { corpus } = index;
  const users = new Uint8Array(size);
  for (let text = 0; text < corpus.count; text++) {
    index.eachRun(corpus, text, (run, offset) => {
      users[corpus.words[corpus.starts[text] + offset]] = index.holders[run];
    });
  }
  return users;
}

/** Rare words are left out of the error, since a generator is meant to withhold them. */
export function measureVocabulary(
  { training, test, synthetic }: TextSplit,
  users: Uint8Array,
): Pick<TextQuality, 'vocabularyError' | 'vocabulary'> {
  const common = indices(users.length).filter((word) => users[word] >= COMMON_PEOPLE);
  const counts = countWords(training, users.length);
  const size = Math.min(test.chosen.length, synthetic.chosen.length);
  const errorOf = ({ corpus, chosen }: Texts) => {
    const error = (batch?: number) => {
      const own = countWords({ corpus, chosen: inBatch(chosen.subarray(0, size), batch) }, users.length);
      const [p, q] = [counts, own].map((all) => normalised(Float64Array.from(common, (word) => all[word])));
      return 50 * sum(p.map((share, word) => Math.abs(share - q[word])));
    };
    return batched(error(), error, [0, 100]);
  };

  const ranks = RANKS.filter((rank) => rank < common.length);
  const labels = [
    ...ranks.map((rank, i) => (i === 0 ? `The ${rank} commonest` : `The next ${rank - ranks[i - 1]}`)),
    'Other common words',
    'Rare or new words',
  ];
  const bands = new Uint8Array(users.length).fill(labels.length - 1);
  for (const [place, word] of common.toSorted((a, b) => counts[b] - counts[a]).entries())
    bands[word] = ranks.filter((rank) => rank <= place).length;
  const shares = (texts: Texts) => {
    const totals = new Float64Array(labels.length);
    for (const [word, count] of countWords(texts, users.length).entries()) totals[bands[word]] += count;
    return [...normalised(totals)];
  };
  return {
    vocabularyError: beside(errorOf(synthetic), errorOf(test)),
    vocabulary: { kind: 'categories', labels, real: shares(test), synthetic: shares(synthetic) },
  };
}

/** The share of the words in some texts that five real people use. */
export function commonShare(texts: Texts, users: Uint8Array): number {
  return sum(normalised(countWords(texts, users.length)).filter((_, word) => users[word] >= COMMON_PEOPLE));
}

function countWords({ corpus, chosen }: Texts, size: number): Float64Array {
  const counts = new Float64Array(size);
  for (const text of chosen) for (const word of wordsOf(corpus, text)) counts[word]++;
  return counts;
}

function normalised(counts: Float64Array): Float64Array {
  const total = sum(counts);
  return counts.map((count) => count / total);
}
