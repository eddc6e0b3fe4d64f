import { nameSays } from '../name-hints.js';
import type { Sex } from './invented-names.js';
import { fold, isCapitalised, THING_WORD, wordsOf } from './name-words.js';
import { isStandIn } from './stand-ins.js';
import type { WORD_LISTS } from './word-lists.js';

type WordLists = Record<keyof typeof WORD_LISTS, Set<string>>;

const EAST_ASIAN = /^[\p{sc=Han}\p{sc=Hangul}][\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]*$/u;
/** Endings of English words that are no names unless a list has them. */
const EVERYDAY_ENDING = /..(?:ly|ied|[st]ed|ful|times|tion|sion|ment|ness|ity|ive|able|ous|ional|ical)$/;

/** What is known of words: from lists, and from the names that a table has been seen to hold. */
export class Lexicon {
  private static lists?: Promise<WordLists>;
  private readonly seen = new Set<string>();

  private constructor(private readonly lists: WordLists) {}

  /** The lists are large, so they are loaded once, and only when a label needs them. */
  static async load(): Promise<Lexicon> {
    Lexicon.lists ??= loadLists();
    return new Lexicon(await Lexicon.lists);
  }

  /** Notes a word of someone's name, so that it is found where nothing else marks it. */
  remember(word: string): void {
    if (word.length > 2 && !this.isEveryday(word)) this.seen.add(fold(word));
  }

  isSeen(word: string): boolean {
    return this.seen.has(fold(word)) || isStandIn(word);
  }

  isName(word: string): boolean {
    return this.isSeen(word) || this.isListedName(word) || this.startsWithSurname(word);
  }

  /** A given name that is no everyday word. */
  isGivenName(word: string): boolean {
    return word.length > 2 && this.lists.givenNames.has(fold(word)) && !this.isEveryday(word);
  }

  /** Nothing for a name that both sexes have, or that no list has. */
  sexOf(word: string): Sex | undefined {
    const isFemale = this.lists.femaleNames.has(fold(word));
    return isFemale === this.lists.maleNames.has(fold(word)) ? undefined : isFemale ? 'female' : 'male';
  }

  /** Either half of a double name will do, but not a particle. */
  isSurname(word: string): boolean {
    const parts = fold(word).split(/[ -]/);
    return parts.some(
      (part, place) => (part.length > 3 || place === parts.length - 1) && this.lists.surnames.has(part),
    );
  }

  /** East Asian names have the surname first, and no space after it. */
  startsWithSurname(text: string): boolean {
    return EAST_ASIAN.test(text) && [1, 2, 3].some((cut) => this.lists.surnames.has(text.slice(0, cut)));
  }

  isEnglishName(word: string): boolean {
    return this.lists.englishNames.has(fold(word));
  }

  /** An initial and a surname, as in `jsmith`. */
  isLogin(word: string): boolean {
    const surname = word.slice(1);
    return /^[a-z]{6,}$/.test(word) && !this.isEveryday(word) && (this.isSurname(surname) || this.isSeen(surname));
  }

  isEveryday(word: string): boolean {
    if (word.length < 2) return false;
    const isListed = this.lists.everyday.has(fold(word)) || nameSays(word, 'ordinary');
    return isListed || (EVERYDAY_ENDING.test(fold(word)) && !this.isListedName(word));
  }

  isThing(text: string): boolean {
    return this.lists.things.has(fold(text)) || wordsOf(text).some((word) => THING_WORD.test(word.text));
  }

  /** A known given name or surname, beside words that are names too or at least no everyday words. */
  isFullName(words: readonly string[]): boolean {
    if (words.length < 2) return false;
    if (words.every((word) => this.isSeen(word))) return true;
    const isKnown = (word: string) => (word.length > 2 || EAST_ASIAN.test(word)) && this.isName(word);
    const everyday = words.filter((word) => this.isEveryday(word));
    if (everyday.length === words.length || !everyday.every(isKnown)) return false;
    // A town before an unknown word is likelier a team or a firm.
    if (this.lists.things.has(fold(words[0])) && !words.slice(1).some(isKnown)) return false;
    const hasGivenName = words.some((word) => this.isGivenName(word));
    if (!words.every(isCapitalised)) return hasGivenName && words.every(isKnown);
    // Short surnames are words in some other language too often.
    const isSureSurname = (word: string) => word.length > 4 && this.isSurname(word) && !everyday.includes(word);
    return hasGivenName || words.every(isKnown) || words.some(isSureSurname);
  }

  private isListedName(word: string): boolean {
    return this.lists.givenNames.has(fold(word)) || this.isSurname(word);
  }
}

async function loadLists(): Promise<WordLists> {
  const { WORD_LISTS } = await import('./word-lists.js');
  return Object.fromEntries(Object.entries(WORD_LISTS).map(([name, words]) => [name, new Set(words)])) as WordLists;
}
