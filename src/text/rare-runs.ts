import type { Sequence } from '../language/packing.js';
import { countCodes, indices, take } from '../math/arrays.js';
import { mix32 } from '../math/random.js';
import { COMMON_PEOPLE } from '../schema/feature.js';
import { firstEqualRows, numbered, type People, peoplePerCode, takePeople } from '../schema/people/people.js';
import { foldWord } from '../schema/prose/words.js';
import { END } from './pieces.js';
import type { Tokenised } from './vocabulary.js';

/** A rare run of this many words that comes again is a copy, and no chance. */
const COPIED_RUN = 5;
/** After a rare run of this many words, one next word in `SKIP_ONE_IN` is never learned. */
const SKIP_AFTER = 3;
const SKIP_ONE_IN = 4;

export type Guarded = Required<Omit<Sequence, 'condition'>>;

/**
 * The texts as sequences to train on, weighted so that the network cannot learn by heart a run of words that under five
 * people wrote, even if each word is common:
 *
 * - all the copies of such a run count as one, and so does what one person repeats;
 * - a rare way to go on from a common run is never made likelier than all the rare ways together are;
 * - some words after a rare run are not learned at all, the same ones in every copy (the goldfish loss of Hans et al.
 *   2024). Which they are depends only on what comes before them, so it biases nothing.
 */
export function guardRareRuns({ pieces, sequences }: Tokenised, people: People): Guarded[] {
  // Case and punctuation do not make a run another one.
  const meanings = new Map<string, number>();
  const meaningOf = pieces.map((piece, token) =>
    'gap' in piece ? -1 : 'word' in piece ? meanings.getOrInsert(foldWord(piece.word), token) : token,
  );
  const wordsByText = sequences.map((tokens) => [
    END,
    ...tokens.map((token) => meaningOf[token]).filter((word) => word >= 0),
  ]);
  const words = Int32Array.from(wordsByText.flat());
  const rows = Uint32Array.from(wordsByText.flatMap((own, row) => own.map(() => row)));
  const runs = runsUpTo(COPIED_RUN, words, takePeople(people, rows));

  const counted = onceEach(runs, words);
  const floors = rareShares(runs, words, counted).map((share) => -Math.log(share));
  const weights = counted.map((weight, at) => {
    const before = runs[SKIP_AFTER].rareAt(at - 1);
    return before && mix32(before.code) % SKIP_ONE_IN === 0 ? 0 : weight;
  });

  let at = -1;
  return sequences.map((own) => {
    const tokens = Int32Array.of(END, ...own, END);
    const sequence = { tokens, weights: new Float32Array(tokens.length), floors: new Float32Array(tokens.length) };
    at++;
    for (let place = 1; place < tokens.length; place++) {
      const isWord = meaningOf[tokens[place]] >= 0;
      if (isWord) at++;
      // What follows a word has the weight of its run, but is never skipped.
      const copies = runs[COPIED_RUN].rareAt(at)?.uses ?? 1;
      sequence.weights[place] = isWord ? weights[at] : 1 / copies;
      sequence.floors[place] = isWord ? floors[at] : 0;
    }
    return sequence;
  });
}

/** Weights by which a copied rare run counts once, and a short one once for each person. */
function onceEach(runs: Runs, words: Int32Array): Float32Array {
  const weights = new Float32Array(words.length).fill(1);
  for (const at of indices(words.length)) {
    const [pair, triple, long] = [2, 3, COPIED_RUN].map((length) => runs[length].rareAt(at));
    for (const run of [pair, triple]) if (run) weights[at] = Math.min(weights[at], run.people / run.uses);
    for (let back = 0; long && back < COPIED_RUN && words[at - back] !== END; back++)
      weights[at - back] = Math.min(weights[at - back], 1 / long.uses);
  }
  return weights;
}

/** For a word that ends a rare run: how often the longest common run before it goes on in any rare way. Otherwise 1. */
function rareShares(runs: Runs, words: Int32Array, weights: Float32Array): Float32Array {
  const shares = new Float32Array(words.length).fill(1);
  const places = indices(words.length).subarray(1);
  // Ending is a way to go on too.
  const weightAt = (at: number) => weights[words[at] === END ? at - 1 : at];
  for (let length = runs.length - 1; length >= 2; length--) {
    const { codes, count } = runs[length - 1];
    const rare = places.filter((at) => runs[length].rareAt(at));
    const [ofAll, ofRare] = [places, rare].map((some) => {
      const totals = new Float64Array(count);
      for (const at of some) totals[codes[at - 1]] += weightAt(at);
      return totals;
    });
    for (const at of rare) shares[at] = ofRare[codes[at - 1]] / ofAll[codes[at - 1]];
  }
  return shares;
}

type Runs = ReturnType<typeof runsUpTo>;

/** By length, the runs that end at each word. One that would reach back past its text's start begins there. */
function runsUpTo(longest: number, words: Int32Array, people: People) {
  let codes: Int32Array = new Int32Array(words.length);
  return Array.from({ length: longest + 1 }, (_, length) => {
    const shorter = codes.map((_, at) => (words[at] === END ? -1 : codes[at - 1]));
    const { ids, count } = length === 0 ? { ids: codes, count: 1 } : numbered(firstEqualRows([shorter, words]));
    codes = ids;
    const [holders, uses] = [take(peoplePerCode(ids, count, people), ids), countCodes(ids, count)];
    return {
      codes: ids,
      count,
      rareAt: (at: number) =>
        holders[at] < COMMON_PEOPLE ? { code: ids[at], people: holders[at], uses: uses[ids[at]] } : undefined,
    };
  });
}
