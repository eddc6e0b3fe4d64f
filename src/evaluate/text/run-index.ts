import { indices } from '../../math/arrays.js';
import { mix32 } from '../../math/random.js';
import { sortByKey } from '../../math/sorting.js';
import type { Corpus } from './corpus.js';
import type { RunSearch } from './result.js';

/** The base of the rolling hash. Any large odd number will do. */
const BASE = 0x9e3779b1;
const MOST_HOLDERS = 255;

type Visit = (run: number, offset: number) => void;

/** Every run of so many words in a corpus, with how many people wrote it. Matches are exact, and hashes only find them. */
export class RunIndex {
  /** By run. It is 0 for a run that the corpus lacks. */
  readonly holders: Uint8Array;
  /** An open-addressed table of where each run first occurs, plus one. A run's number is its place here. */
  private readonly slots: Int32Array;
  /** The run that starts at each word of the corpus, which is searched several times over. */
  private readonly ownRuns: Int32Array;

  constructor(
    readonly corpus: Corpus,
    readonly words: RunSearch['words'],
  ) {
    const { count, starts, people } = corpus;
    let runs = 0;
    for (let text = 0; text < count; text++) runs += this.extent(corpus, text).runs;
    this.slots = new Int32Array(Math.ceil(1.5 * runs) + 1);
    this.holders = new Uint8Array(this.slots.length);
    this.ownRuns = new Int32Array(corpus.words.length);
    const lastHolder = new Int32Array(this.slots.length).fill(-1);
    for (const text of sortByKey(indices(count), people.ids, people.count)) {
      this.lookUp(corpus, text, (run, offset) => {
        this.ownRuns[starts[text] + offset] = run;
        this.slots[run] ||= starts[text] + offset + 1;
        if (lastHolder[run] !== people.ids[text] && this.holders[run] < MOST_HOLDERS) this.holders[run]++;
        lastHolder[run] = people.ids[text];
      });
    }
  }

  /** Calls `visit` with the number of each run in a text of any corpus of the same lexicon. */
  eachRun(corpus: Corpus, text: number, visit: Visit): void {
    if (corpus !== this.corpus) this.lookUp(corpus, text, visit);
    else {
      const { runs } = this.extent(corpus, text);
      for (let offset = 0; offset < runs; offset++) visit(this.ownRuns[corpus.starts[text] + offset], offset);
    }
  }

  private lookUp(corpus: Corpus, text: number, visit: Visit): void {
    const { words } = corpus;
    const start = corpus.starts[text];
    const { runs, length } = this.extent(corpus, text);
    if (runs === 0) return;
    let [hash, power] = [0, 1];
    for (let i = 0; i < length; i++) {
      hash = (Math.imul(hash, BASE) + mix32(words[start + i])) | 0;
      power = Math.imul(power, BASE);
    }
    for (let offset = 0; offset < runs; offset++) {
      const at = start + offset;
      if (offset > 0)
        hash = (Math.imul(hash, BASE) + mix32(words[at + length - 1]) - Math.imul(power, mix32(words[at - 1]))) | 0;
      visit(this.find(words, at, length, hash), offset);
    }
  }

  /** A whole text is taken with its end mark, so that it equals no longer one. */
  private extent({ starts }: Corpus, text: number): { runs: number; length: number } {
    const span = starts[text + 1] - starts[text];
    return this.words === 'all'
      ? { runs: 1, length: span }
      : { runs: Math.max(0, span - this.words), length: this.words };
  }

  /** The run's slot, or else an empty one. */
  private find(words: Int32Array, at: number, length: number, hash: number): number {
    const [{ slots }, own] = [this, this.corpus.words];
    for (let slot = (mix32(hash) >>> 1) % slots.length; ; slot = (slot + 1) % slots.length) {
      const first = slots[slot] - 1;
      if (first < 0) return slot;
      let same = 0;
      while (same < length && own[first + same] === words[at + same]) same++;
      if (same === length) return slot;
    }
  }
}
