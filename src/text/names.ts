import { findNames } from '../schema/details/find-names.js';
import { isEastAsian, scriptOfText } from '../schema/details/invented-names.js';
import type { Lexicon } from '../schema/details/lexicon.js';
import { NOT_A_NAME, type Word, wordsOf } from '../schema/details/name-words.js';
import { inCaseOf } from '../schema/details/stand-ins.js';
import { foldWord, isUnspaced } from '../schema/prose/words.js';
import type { Detail, Slot } from './slots.js';

/** A word that a title or a cue marks as a name in this share of its uses is one in the others too. */
const LEAST_MARKED_SHARE = 0.1;
/** So many characters beside a word are enough to see its neighbour. */
const NEIGHBOURHOOD = 40;
const SENTENCE_START = /(?:^|[.!?:\n]|^[@#]\S+)[\s"“(]*$/u;

/** How often a word is written in each way, in the texts that have both capitals and small letters. */
interface Uses {
  all: number;
  small: number;
  /** Inside a sentence. */
  capitalised: number;
  marked: number;
}

/** Finds people's names in the texts of one column. How the whole column writes a word tells `Hope` from `hope`. */
export class NameFinder {
  private readonly uses = new Map<string, Uses>();
  private readonly unspacedLengths: number[];
  private readonly marked: Map<string, Word[]>;

  /** `known` has the folded words of the names and user names that the table's other columns hold. */
  constructor(
    texts: readonly string[],
    private readonly known: ReadonlySet<string>,
    private readonly lexicon: Lexicon,
  ) {
    const unspaced = known.values().filter(isUnspaced);
    this.unspacedLengths = [...new Set(unspaced.map(({ length }) => length))].sort((a, b) => b - a);
    this.marked = new Map(texts.map((text) => [text, markedNames(text, lexicon)]));
    for (const text of texts) {
      const hasCases = /\p{Lu}/u.test(text) && /\p{Ll}/u.test(text);
      for (const word of wordsOf(text)) {
        const uses = this.usesOf(word.text);
        uses.all++;
        if (hasCases && /^\p{Ll}/u.test(word.text)) uses.small++;
        if (isCapitalisedInside(text, word)) uses.capitalised++;
      }
      for (const word of this.marked.get(text) ?? []) this.usesOf(word.text).marked++;
    }
  }

  /** Spans may overlap. */
  find(text: string): Detail[] {
    const words = wordsOf(text);
    const names = [
      ...words.flatMap((word) => this.knownWithin(word)),
      // In `miss my flight`, a title is followed by what is a name somewhere.
      ...(this.marked.get(text) ?? []).filter((word) => !/^\p{Ll}/u.test(word.text) || this.isOftenMarked(word.text)),
      ...words.filter((word) => this.isName(text, word)),
    ];
    return names.map(({ text: name, start, end }) => ({ start, end, slots: this.slotsFor(name) }));
  }

  private isName(text: string, word: Word): boolean {
    const { lexicon } = this;
    if (word.text.length < 2 || NOT_A_NAME.test(word.text) || /[@#]/.test(text[word.start - 1] ?? '')) return false;
    const { small, capitalised } = this.usesOf(word.text);
    const isOrdinary = small > capitalised || lexicon.isEveryday(word.text);
    if (this.isOftenMarked(word.text) && !lexicon.isEveryday(word.text)) return true;
    if (this.known.has(foldWord(word.text))) return !isOrdinary || isCapitalisedInside(text, word);
    if (isOrdinary) return false;
    const isListed = lexicon.isGivenName(word.text) || lexicon.isEnglishName(word.text);
    if (!isListed || capitalised <= small || !/^\p{Lu}\p{Ll}/u.test(word.text)) return false;
    // `San Diego`, `Crohn's disease`.
    const before = /\p{Lu}\p{L}*\.? $/u.exec(text.slice(Math.max(word.start - NEIGHBOURHOOD, 0), word.start)) ?? '';
    const after = /^(?:['’]s)? \p{L}+/u.exec(text.slice(word.end, word.end + NEIGHBOURHOOD)) ?? '';
    return ![word.text, before + word.text, word.text + after].some((words) => lexicon.isThing(words));
  }

  private isOftenMarked(word: string): boolean {
    const { all, marked } = this.usesOf(word);
    return marked >= LEAST_MARKED_SHARE * all;
  }

  /** Without spaces a known name can be anywhere in a run of letters. */
  private knownWithin({ text: run, start }: Word): Word[] {
    const found: Word[] = [];
    for (let at = 0; at < run.length && this.unspacedLengths.length > 0; at++) {
      const text = this.unspacedLengths
        .map((length) => run.slice(at, at + length))
        .find((part) => isUnspaced(part) && this.known.has(foldWord(part)));
      if (text) found.push({ text, start: start + at, end: start + at + text.length });
    }
    return found;
  }

  private slotsFor(name: string): Slot[] {
    const script = scriptOfText(name);
    const surname: Slot = { personal: { detail: 'lastName', script, layout: 'Last' } };
    if (isEastAsian(script)) {
      return name.length > 1 ? [{ personal: { detail: 'fullName', script, layout: 'LastFirst' } }, surname] : [surname];
    }
    const isGiven = this.lexicon.isGivenName(name) && !this.lexicon.isSurname(name);
    const onlySex = isGiven ? this.lexicon.sexOf(name) : undefined;
    const part = isGiven ? 'First' : 'Last';
    const layout = /\p{Lo}/u.test(name) ? part : inCaseOf(name, part);
    return [{ personal: { detail: isGiven ? 'firstName' : 'lastName', script, layout, onlySex } }, surname];
  }

  private usesOf(word: string): Uses {
    return this.uses.getOrInsertComputed(foldWord(word), () => ({ all: 0, small: 0, capitalised: 0, marked: 0 }));
  }
}

function markedNames(text: string, lexicon: Lexicon): Word[] {
  return findNames(text, 'other', lexicon).map(({ start, end }) => ({ text: text.slice(start, end), start, end }));
}

function isCapitalisedInside(text: string, { text: word, start }: Word): boolean {
  return /^\p{Lu}\p{Ll}/u.test(word) && !SENTENCE_START.test(text.slice(Math.max(start - NEIGHBOURHOOD, 0), start));
}
