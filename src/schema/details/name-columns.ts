import { type Hint, nameSays } from '../name-hints.js';
import type { Lexicon } from './lexicon.js';
import { isCapitalised, isSeries, nameWords } from './name-words.js';

/** What a column's labels are, which decides how much it takes for words in them to count as someone's name. */
export type LabelSort =
  /** People's names. Every word is replaced. */
  | 'names'
  /** Brands and products, which are often named after people. No name is looked for. */
  | 'goods'
  /** Places, firms and the like. A name needs a title. */
  | 'things'
  /** The same, judged by the labels alone. A name needs a title, or a sentence around it. */
  | 'properNouns'
  | 'other';

const PEOPLE_HINTS: readonly Hint[] = [
  'role',
  'someone',
  'someonesName',
  'bareName',
  'fullName',
  'firstName',
  'lastName',
  'userName',
];
/** The share of a column's labels that makes them names, for each kind of evidence. */
const LEAST_SHARE = { unusualWords: 0.6, knownWords: 0.5, fullNames: 0.5, singleNames: 0.8 };
/** Where this share of the labels are known places or institutions, so are those that look like names. */
const THING_SHARE = 0.3;
/** Among this many capitalised labels, some look like names by chance. */
const MANY_LABELS = 10;
/** A column is judged by about this many labels. */
const SAMPLED_LABELS = 500;
const MOST_NAME_WORDS = 5;

/** Judges a column by its name and all its labels together, as one label is seldom enough to tell. */
export function sortOfLabels(column: string, labels: readonly string[], lexicon: Lexicon): LabelSort {
  const step = Math.ceil(labels.length / SAMPLED_LABELS);
  const worded = labels
    .toSorted()
    .filter((_, index) => index % step === 0)
    .map((label) => ({ label, words: nameWords(label).map(({ text }) => text) }))
    .filter(({ words }) => words.length > 0);
  if (!suggestsPeople(column) && isSeries(worded.map(({ label }) => label))) return 'things';
  if (areNames(column, worded, lexicon)) return 'names';
  if (nameSays(column, 'notes') && !nameSays(column, 'goods')) return 'other';
  if (nameSays(column, 'thing')) return nameSays(column, 'goods') ? 'goods' : 'things';
  const capitalised = worded.filter(({ words }) => words.every(isCapitalised));
  const things = capitalised.filter(({ label }) => lexicon.isThing(label));
  return capitalised.length >= MANY_LABELS || things.length > THING_SHARE * capitalised.length
    ? 'properNouns'
    : 'other';
}

/** Whether any label could hold a name, which saves loading the lexicon for tables of codes and plain words. */
export function mayHoldNames(column: string, labels: readonly string[]): boolean {
  const couldBeName = /\p{Lu}.*\p{L}|\p{Lo}|\p{Ll}[._]\p{Ll}|\b(?:dr|mrs?|prof)\b[. ]/u;
  return labels.some((label) => couldBeName.test(label)) || (labels.length > 0 && suggestsPeople(column));
}

function suggestsPeople(column: string): boolean {
  return PEOPLE_HINTS.some((hint) => nameSays(column, hint));
}

function areNames(column: string, worded: readonly { label: string; words: string[] }[], lexicon: Lexicon): boolean {
  const shareOf = (test: (words: string[], label: string) => boolean) =>
    worded.filter(({ words, label }) => words.length <= MOST_NAME_WORDS && test(words, label)).length /
    (worded.length || 1);
  const isKnown = (word: string) => word.length > 1 && lexicon.isName(word) && !lexicon.isEveryday(word);

  // No list has every name. Under a heading such as `surgeon`, whatever is no everyday word is one.
  if (nameSays(column, 'bareRole') || nameSays(column, 'someonesName') || nameSays(column, 'userName')) {
    const isUnusual = (word: string) => word.length > 3 && !lexicon.isEveryday(word);
    if (shareOf((words, label) => !/\d/.test(label) && words.some(isUnusual)) > LEAST_SHARE.unusualWords) return true;
  }
  if (suggestsPeople(column)) {
    const isNamed = (words: string[], label: string) =>
      (nameSays(column, 'role') || !lexicon.isThing(label)) &&
      (lexicon.isFullName(words) || (words.length === 1 && (isKnown(words[0]) || lexicon.isLogin(words[0]))));
    return shareOf(isNamed) >= LEAST_SHARE.knownWords;
  }
  if (nameSays(column, 'thing')) return false;

  const isBare = (label: string) => !/[\d&/:+]/.test(label) && !lexicon.isThing(label);
  const fullNames = shareOf((words, label) => isBare(label) && lexicon.isFullName(words));
  const things = shareOf((_, label) => lexicon.isThing(label));
  if (worded.length >= 2 && fullNames >= LEAST_SHARE.fullNames && things <= THING_SHARE) return true;
  // One capitalised word, or a whole name in an East Asian script. Two such labels can be chance.
  const isSingleName = (label: string) =>
    worded.length >= 3 &&
    /^(?:\p{Lu}\p{Ll}{2,}|\p{sc=Han}{2,5}|\p{sc=Hangul}{3})$/u.test(label) &&
    isKnown(label) &&
    isBare(label);
  return (
    shareOf((words, label) => words.length === 1 && (lexicon.isSeen(words[0]) || isSingleName(label))) >=
    LEAST_SHARE.singleNames
  );
}
