import { indices, mean, sum, take } from '../../math/arrays.js';
import { COMMON_PEOPLE } from '../../schema/feature.js';
import { criticalZ, designEffect, type Proportion, proportionZ } from '../chance.js';
import { shareByPerson } from '../intervals.js';
import { beside, type Estimate, NO_HOLDOUT, unmeasured } from '../metric.js';
import type { Corpus } from './corpus.js';
import type { RunSearch } from './result.js';
import { RunIndex } from './run-index.js';

/** Strangers often share eight words of a form letter or a long note, so longer runs are sought too. */
export const RUN = 8;
export const RUN_LENGTHS = [1, RUN, 12, 16, 24, 48, 'all'] as const;

/** A model that has memorised nothing seldom strings this many words together as one person did. */
const LONG_RUN = 12;
/**
 * By how many times the odds must surely exceed those of honest texts: of a match, of a rare word against a new one, and
 * of a long run's reappearing.
 */
const MARGIN = { matched: 1.25, newWords: 10, reappearing: 2 };
/** Added to the honest texts' count of common runs, so that a handful of stock phrases does not excuse copies. */
const STOCK_PRIOR = 10;
/** Drawing as many texts as there are, with replacement, seldom gives one more often than this. */
const MOST_REPEATS = 3;
const FEWEST_TEXTS = 10;

/** What each text of a corpus shares with the real ones. */
export interface Matches {
  /** Its rarest real run, and how many people wrote that. Five stands for five or more, and for having no such run. */
  readonly runs: Int32Array;
  readonly holders: Uint8Array;
  /** Whether it has a run that nobody else wrote. */
  readonly isNew: Uint8Array;
  /** The share of its runs that are common. */
  readonly stock: Float64Array;
  readonly people: Int32Array;
}

/** Whether each of some texts has a property, and whose they are. */
interface Hits {
  readonly hits: Uint8Array;
  readonly people: Int32Array;
}

/** Finds the runs of one length that under five real people wrote, and says whether a table has more than chance gives. */
export class RunTest {
  readonly index: RunIndex;
  /** Of the real texts, each against those of all other people. */
  readonly honest: Matches;
  private readonly z: number;

  /** `columns` is how many are tested in all, so that false alarms are as rare as for one. */
  constructor(real: Corpus, words: RunSearch['words'], columns: number) {
    this.index = new RunIndex(real, words);
    this.honest = this.match(real);
    this.z = criticalZ(2 * columns * RUN_LENGTHS.length);
  }

  match(corpus: Corpus): Matches {
    const { index } = this;
    const own = Number(corpus === index.corpus);
    const [runs, holders] = [new Int32Array(corpus.count), new Uint8Array(corpus.count).fill(COMMON_PEOPLE)];
    const isNew = new Uint8Array(corpus.count);
    const stock = new Float64Array(corpus.count).map((_, text) => {
      let [common, all] = [0, 0];
      index.eachRun(corpus, text, (run) => {
        const others = index.holders[run] - own;
        all++;
        if (others === 0) isNew[text] = 1;
        if (others >= COMMON_PEOPLE) common++;
        if (others > 0 && others < holders[text]) [runs[text], holders[text]] = [run, others];
      });
      return common / all || 0;
    });
    return { runs, holders, isNew, stock, people: corpus.people.ids };
  }

  /** Sets some or all of the texts against honest ones: by their rare runs, and by those that one person alone wrote. */
  excess(matches: Matches, texts = indices(matches.runs.length)): RunSearch['excess'] {
    const { honest } = this;
    // A bland generator matches rare runs more often without copying, and common ones more often still. A copier does not.
    const stock = mean(take(matches.stock, texts)) * honest.runs.length;
    const blandness = Math.max(1, stock / (sum(honest.stock) + STOCK_PRIOR));
    // One phrase that a generator repeats is one coincidence.
    const mostRepeats = Math.ceil((MOST_REPEATS * texts.length) / honest.runs.length);
    const repeats = new Uint32Array(this.index.holders.length);
    const counted = Uint8Array.from(texts, (text) =>
      matches.holders[text] < COMMON_PEOPLE && repeats[matches.runs[text]]++ < mostRepeats
        ? matches.holders[text]
        : COMMON_PEOPLE,
    );
    const people = take(matches.people, texts);
    const shareWith = (holders: number) => mean(take(hitsOf(matches, holders).hits, texts));
    // Real texts match in pairs, which doubles the variance of their count.
    const contrast = (holders: number) => [
      effective(hitsOf({ holders: counted, people }, holders)),
      effective(hitsOf(honest, holders), 2),
    ];
    for (const holders of [COMMON_PEOPLE - 1, 1]) {
      const [seen, usual] = contrast(holders);
      const expected = withOdds(usual, blandness);
      if (proportionZ(seen, withOdds(expected, MARGIN.matched)) > this.z)
        return { holders, share: shareWith(holders), chance: rateOf(expected) };
    }
    if (this.index.words !== 1) return null;
    // Whoever hits on rare words by luck hits on new ones too. A generator that draws from the real words has none.
    const [seen, usual] = contrast(1);
    const seenNew = effective({ hits: take(matches.isNew, texts), people });
    const usualNew = effective({ hits: honest.isNew, people: honest.people });
    if (!(proportionZ(against(seen, seenNew), withOdds(against(usual, usualNew), MARGIN.newWords)) > this.z))
      return null;
    return { holders: 1, share: shareWith(1), chance: (rateOf(usual) * rateOf(seenNew)) / rateOf(usualNew) };
  }

  search(synthetic: Corpus, holdout: Corpus | undefined): RunSearch {
    const { index } = this;
    const matches = this.match(synthetic);
    const shown = runsIn(index, synthetic);
    const exposed = textsWith(index, (run) => shown[run] === 1 && index.holders[run] < COMMON_PEOPLE);
    return {
      words: index.words,
      matched: beside(shareOf(hitsOf(matches)), shareOf(hitsOf(holdout ? this.match(holdout) : this.honest))),
      people: new Set(take(index.corpus.people.ids, exposed)).size,
      excess: this.excess(matches),
      ...(holdout ? this.attack(shown, synthetic, holdout) : { reappearing: unmeasured(NO_HOLDOUT), memorised: false }),
    };
  }

  /** Trained and held-out people are alike but for training, so this holds whatever the generator's style. */
  private attack(shown: Uint8Array, synthetic: Corpus, holdout: Corpus): Pick<RunSearch, 'reappearing' | 'memorised'> {
    const { words, corpus: real } = this.index;
    const heldOut = new RunIndex(holdout, words);
    const [members, outsiders] = [
      reappearing(this.index, holdout, shown),
      reappearing(heldOut, real, runsIn(heldOut, synthetic)),
    ];
    if (Math.min(members.hits.length, outsiders.hits.length) < FEWEST_TEXTS) {
      const reason = `It needs ${FEWEST_TEXTS} real and held-out texts with words that nobody else wrote.`;
      return { reappearing: unmeasured(reason), memorised: false };
    }
    const z = proportionZ(effective(members), withOdds(effective(outsiders), MARGIN.reappearing));
    return {
      reappearing: beside(shareOf(members), shareOf(outsiders)),
      memorised: words !== 'all' && words >= LONG_RUN && z > this.z,
    };
  }
}

/** For each text with a run that nobody else wrote, in its own corpus or in `others`: whether such a run is `shown`. */
function reappearing(index: RunIndex, others: Corpus, shown: Uint8Array): Hits {
  const shared = runsIn(index, others);
  const isOwn = (run: number) => index.holders[run] === 1 && shared[run] === 0;
  const texts = textsWith(index, isOwn);
  const exposed = new Set(textsWith(index, (run) => shown[run] === 1 && isOwn(run)));
  return {
    hits: Uint8Array.from(texts, (text) => Number(exposed.has(text))),
    people: take(index.corpus.people.ids, texts),
  };
}

/** Marks the index's runs that a corpus has. */
function runsIn(index: RunIndex, corpus: Corpus): Uint8Array {
  const marks = new Uint8Array(index.holders.length);
  for (let text = 0; text < corpus.count; text++) {
    index.eachRun(corpus, text, (run) => {
      marks[run] = 1;
    });
  }
  return marks;
}

/** The index's own texts that have a run that passes. */
function textsWith(index: RunIndex, passes: (run: number) => boolean): Uint32Array {
  return indices(index.corpus.count).filter((text) => {
    let isFound = false;
    index.eachRun(index.corpus, text, (run) => {
      isFound ||= passes(run);
    });
    return isFound;
  });
}

/** The texts with a run that at most so many real people wrote. */
export function hitsOf({ holders, people }: Pick<Matches, 'holders' | 'people'>, most = COMMON_PEOPLE - 1): Hits {
  return { hits: holders.map((count) => Number(count <= most)), people };
}

function shareOf({ hits, people }: Hits): Estimate {
  return shareByPerson(people, (text) => hits[text] === 1);
}

/** As many independent texts as would give the same variance. */
function effective({ hits, people }: Hits, inflation = 1): Proportion {
  const effect = inflation * designEffect((text) => hits[text], hits.length, people);
  return [sum(hits) / effect, hits.length / effect];
}

/** The same hits at `factor` times the odds. */
function withOdds([hits, texts]: Proportion, factor: number): Proportion {
  return [hits, hits + (texts - hits) / factor];
}

/** The hits of the first kind among those of both. */
function against(first: Proportion, second: Proportion): Proportion {
  const texts = Math.min(first[1], second[1]);
  return [texts * rateOf(first), texts * (rateOf(first) + rateOf(second))];
}

function rateOf([hits, texts]: Proportion): number {
  return hits / texts;
}
