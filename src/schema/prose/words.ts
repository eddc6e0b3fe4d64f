import type { Word } from '../details/name-words.js';

const UNSPACED_LETTER =
  '[[\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}]&&[\\p{L}\\p{Mn}\\p{Mc}]]';
const SPACED_LETTER = `[[\\p{L}\\p{N}_]--${UNSPACED_LETTER}]`;
/** Persian and the Indic scripts have joiners inside words. */
const SPACED_WORD = `${SPACED_LETTER}(?:['’\\u200c\\u200d]?${SPACED_LETTER}|[\\p{Mn}\\p{Mc}])*`;
const RUNS = new RegExp(`((?=\\p{L})${UNSPACED_LETTER}+)|(?:(?<!${SPACED_LETTER})[@#])?${SPACED_WORD}`, 'gv');
const STARTS_UNSPACED = new RegExp(`^(?=\\p{L})${UNSPACED_LETTER}`, 'v');

/** It takes 10 ms to make, and few tables need it. */
let segmenter: Intl.Segmenter | undefined;

/**
 * The words and numbers of free text in any script. A handle or hashtag is one word. Chinese, Japanese, Thai and the
 * like are split by the dictionaries that Node.js has.
 */
export function splitWords(text: string): Word[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const dictionary = segmenter;
  const wordAt = (word: string, start: number) => ({ text: word, start, end: start + word.length });
  return [...text.matchAll(RUNS)].flatMap(({ 0: run, 1: unspaced, index }) =>
    unspaced
      ? Array.from(dictionary.segment(run), (part) => wordAt(part.segment, index + part.index))
      : wordAt(run, index),
  );
}

/** Equal for spellings of one word that differ only in case, width or apostrophe. */
export function foldWord(word: string): string {
  return word.normalize('NFKC').toLowerCase().replaceAll('’', "'");
}

/** Whether a word is of a script that puts no spaces between words. */
export function isUnspaced(word: string): boolean {
  return STARTS_UNSPACED.test(word);
}
