import { reportProgress, type TaskOptions } from '../../base/task.js';
import { countCodes, take } from '../../math/arrays.js';
import type { Owners } from '../../schema/people/people.js';
import { foldWord, splitWords } from '../../schema/prose/words.js';
import { entriesOf } from '../../table/entries.js';
import { isMissingSpelling } from '../../table/missing.js';
import type { Column } from '../../table/table.js';

/** The cells of a column that have any words, with each word as a number. */
export interface Corpus {
  readonly count: number;
  /** Text after text, each followed by `END`. */
  readonly words: Int32Array;
  /** Where each text starts, and where one more would. */
  readonly starts: Uint32Array;
  /** Each text's row in its table. */
  readonly rows: Uint32Array;
  readonly people: Owners;
}

/** Some texts of a corpus, in random order with each person's together. */
export interface Texts {
  readonly corpus: Corpus;
  readonly chosen: Uint32Array;
}

const END = 0;
const UNKNOWN = 1;
const ROWS_PER_PAUSE = 20_000;

const SERIAL_NUMBER = /^\D{0,12}(\d{4,15})$/;
/** Numbers of one shape are serial if there are this many, most occur once, and they fill this share of their range. */
const SERIAL = { fewest: 20, once: 0.8, density: 0.01 };

export function wordsOf({ words, starts }: Corpus, text: number): Int32Array {
  return words.subarray(starts[text], starts[text + 1] - 1);
}

/** Numbers the words of any number of tables alike. */
export class Lexicon {
  size = UNKNOWN + 1;
  /** Once set, new words all get one number, so that a stream of tables takes no more memory than one. */
  isClosed = false;
  private readonly words = new Map<string, number>();
  private readonly spellings = new Map<string, number>();
  private readonly serials = new Map<string, number>();

  static async learn(column: Column, people: Owners, task: TaskOptions): Promise<{ lexicon: Lexicon; real: Corpus }> {
    const lexicon = new Lexicon();
    const real = await lexicon.read(column, people, task);
    lexicon.mergeSerials(real.words);
    return { lexicon, real };
  }

  async read(column: Column, { ids, count }: Owners, task: TaskOptions): Promise<Corpus> {
    const entries = entriesOf(column);
    const [starts, rows]: number[][] = [[0], []];
    let [words, length] = [new Int32Array(1024), 0];
    for (const [row, code] of column.codes.entries()) {
      if (row % ROWS_PER_PAUSE === 0) await reportProgress(task);
      const cell = entries.at(code) ?? null;
      const split = cell === null || isMissingSpelling(cell) ? [] : splitWords(cell);
      if (split.length === 0) continue;
      const needed = length + split.length + 1;
      if (needed > words.length) words = new Int32Array(words.buffer.transfer(2 * needed * words.BYTES_PER_ELEMENT));
      for (const { text } of split) words[length++] = this.spellings.get(text) ?? this.add(text);
      words[length++] = END;
      starts.push(length);
      rows.push(row);
    }
    return {
      count: rows.length,
      words: words.slice(0, length),
      starts: Uint32Array.from(starts),
      rows: Uint32Array.from(rows),
      people: { ids: take(ids, rows), count },
    };
  }

  private add(spelling: string): number {
    const word = foldWord(spelling);
    const known = this.serials.get(shapeOf(word)) ?? this.words.get(word);
    if (this.isClosed) return known ?? UNKNOWN;
    const number = known ?? this.size++;
    this.words.set(word, number);
    this.spellings.set(spelling, number);
    return number;
  }

  /**
   * No two people share an order number, yet a made-up one often equals a real one, which would pass for a copy. So
   * serial numbers of one shape count as one word.
   */
  private mergeSerials(real: Int32Array): void {
    const counts = countCodes(real, this.size);
    const numbers = this.words.entries().filter(([word]) => SERIAL_NUMBER.test(word));
    const merged = new Int32Array(this.size);
    for (const [shape, group] of Map.groupBy(numbers, ([word]) => shapeOf(word))) {
      const values = Float64Array.from(group, ([word]) => Number(SERIAL_NUMBER.exec(word)?.[1])).sort();
      const isDense = group.length >= SERIAL.density * (values[group.length - 1] - values[0] + 1);
      const once = group.filter(([, number]) => counts[number] === 1).length;
      if (group.length < SERIAL.fewest || !isDense || once < SERIAL.once * group.length) continue;
      this.serials.set(shape, group[0][1]);
      for (const [, number] of group) merged[number] = group[0][1];
    }
    if (this.serials.size === 0) return;
    this.spellings.clear();
    for (let i = 0; i < real.length; i++) real[i] = merged[real[i]] || real[i];
  }
}

function shapeOf(word: string): string {
  return word.replace(/\d/g, '0');
}
