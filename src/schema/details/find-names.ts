import type { DetailSpan } from './find-details.js';
import type { Lexicon } from './lexicon.js';
import type { LabelSort } from './name-columns.js';
import {
  CAPITALISED_WORD,
  FACULTIES,
  HONORIFICS,
  isCapitalised,
  NOT_A_NAME,
  nameWords,
  THING_WORD,
  TITLES,
  WORD,
  type Word,
  wordsOf,
} from './name-words.js';
import { isStandIn } from './stand-ins.js';

const WORD_START = '(?<![\\p{L}\\p{M}\\d])';
/** A space, or the point after an initial. */
const GAP = '(?: |(?<=(?<!\\p{L})\\p{L})\\. ?)';
const CAPITALISED_RUNS = new RegExp(`${WORD_START}${CAPITALISED_WORD}(?:${GAP}${CAPITALISED_WORD})*`, 'gu');
/** Titles, and up to four words after them. After a house number and a word, `Dr` is a street. */
const TITLED = new RegExp(
  `${WORD_START}(?=${TITLES})(?<!^\\d+ \\p{L}+ )(?:(?:${TITLES})(?:\\. ?| )(?:(?:${FACULTIES})\\. ?)*)+(${WORD}(?:${GAP}${WORD}){0,3})`,
  'dgiu',
);
/** Titles that are nothing else. `MS` and `MR` are abbreviations too, and `nurse` and `miss` plain words. */
const SURE_TITLE = /^(?:[Dd]r|DR\.|Mrs?|Ms|Mme|Herr|Frau|Dott|Sra|Prof\.|Д-р|Δρ)(?!\p{Ll}{2})/u;
const TITLED_BRAND = /^(?:pepper|martens|oetker|scholl|clean|muscle)\b/i;
const DEGREE = /, ?(?:M\.?D|R\.?N|Ph\.?D|D\.?O|NP|PA-C|DDS|Esq)\.?$|(?<=\p{Ll}) (?:M\.?D|RN|PhD)\.?$/u;
const HONOURED = new RegExp(`([\\p{sc=Han}\\p{sc=Hangul}]{1,4}?) ?(?:${HONORIFICS})`, 'gu');
const PATH = /^(?:[a-z]:|~|\.{1,2})?[\\/]|^[a-z]+:\/\//i;
const NETWORK_HOST = /^\\\\[\w.-]+\\/;
/** In a note, a name often follows one of these. */
const CUE = /(?:^|\s)(?:ask|call|cc|attn|contact|per|by|with|see|tell|bei|von|mit|par|avec|con|por):? $/i;

/** The words of the people's names in a label. Spans may overlap. */
export function findNames(label: string, sort: LabelSort, lexicon: Lexicon): DetailSpan[] {
  if (sort === 'goods') return [];
  const words =
    sort === 'names'
      ? wholeName(label, lexicon)
      : [
          ...afterTitle(label, lexicon),
          ...beforeDegree(label, lexicon),
          ...beforeHonorific(label, lexicon),
          ...(sort === 'things' ? [] : [...mentioned(label, sort, lexicon), ...inOneCase(label, lexicon)]),
        ];
  const spansOf = (type: DetailSpan['type'], found: Word[]) => found.map(({ start, end }) => ({ type, start, end }));
  return [...spansOf('name', words), ...spansOf('login', inPath(label, lexicon))];
}

/** In a column of names, every word is one unless it is plainly something else. */
function wholeName(label: string, lexicon: Lexicon): Word[] {
  const words = nameWords(label);
  const isPlain = (word: string) => lexicon.isEveryday(word) && !lexicon.isName(word);
  if (words.every(({ text }) => isPlain(text)) && label.search(TITLED) < 0) return [];
  return words.filter(({ text }) => !isPlain(text) || isCapitalised(text) || !isCapitalised(label));
}

function afterTitle(label: string, lexicon: Lexicon): Word[] {
  return [...label.matchAll(TITLED)].flatMap((match) => {
    const [titled, name] = match;
    if (TITLED_BRAND.test(name)) return [];
    const words = wordsOf(name, match.indices?.[1]?.[0]);
    const belongs = ({ text }: Word, place: number) => {
      if (NOT_A_NAME.test(text)) return false;
      if (text.length === 1) return isCapitalised(text) && words.length > 1;
      // Without capitals nothing shows where a name ends.
      if (/\p{Lo}/u.test(text)) return place < 2;
      const isFirstAfterSure = place === 0 && SURE_TITLE.test(titled);
      if (!isCapitalised(text)) return !lexicon.isEveryday(text) && (isFirstAfterSure || lexicon.isName(text));
      if (isFirstAfterSure || lexicon.isName(text)) return true;
      return !lexicon.isEveryday(text) && !THING_WORD.test(text) && (place > 0 || /^\p{Lu}\p{Ll}/u.test(titled));
    };
    const end = words.findIndex((word, place) => !belongs(word, place));
    return end < 0 ? words : words.slice(0, end);
  });
}

/** `Ann Lee, MD`. In `Silver Spring, MD` the letters are a state. */
function beforeDegree(label: string, lexicon: Lexicon): Word[] {
  const name = label.replace(DEGREE, '');
  if (name === label || lexicon.isThing(name)) return [];
  const words = nameWords(name);
  return lexicon.isFullName(words.map(({ text }) => text)) ? words : [];
}

/** In East Asian scripts the title follows the name, and only the surname shows where the name starts. */
function beforeHonorific(label: string, lexicon: Lexicon): Word[] {
  return [...label.matchAll(HONOURED)].flatMap(({ 1: before, index }) => {
    const endings = [...before].map((_, place) => before.slice(place));
    const text = endings.find((ending) => isStandIn(ending) || lexicon.startsWithSurname(ending));
    const end = index + before.length;
    return text === undefined ? [] : [{ text, start: end - text.length, end }];
  });
}

/** Names without a title: a given name with a surname, a name after a cue, or one that the table has elsewhere. */
function mentioned(label: string, sort: LabelSort, lexicon: Lexicon): Word[] {
  const isSentence = /(?:^|\s)\p{Ll}{2}/u.test(label);
  return [...label.matchAll(CAPITALISED_RUNS)].flatMap(({ 0: run, index }) => {
    const words = wordsOf(run, index);
    // A note's first word is capitalised whatever it is.
    const opener = words[0].text;
    const isOpener = CUE.test(`${opener} `) || (lexicon.isEveryday(opener) && !lexicon.isName(opener));
    if (index === 0 && words.length > 1 && isOpener) words.shift();
    const texts = words.map(({ text }) => text);
    const isCued = CUE.test(label.slice(0, words[0].start));
    const [first, last] = [texts[0], texts[texts.length - 1]];
    let isName: boolean;
    if (texts.length === 1) isName = isCued && lexicon.isGivenName(first) && /\p{Ll}/u.test(first);
    else if (isCued) isName = lexicon.isFullName(texts);
    else isName = (isSentence || sort === 'other') && lexicon.isGivenName(first) && lexicon.isSurname(last);
    if (isName && texts.length <= 3 && !lexicon.isThing(texts.join(' '))) return words;
    const seen = words.filter(({ text }) => lexicon.isSeen(text));
    return isSentence || isCued || (sort === 'other' && seen.length === words.length) ? seen : [];
  });
}

/** A note all in capitals or all in small letters. Nothing marks its names, so they have to be well known. */
function inOneCase(label: string, lexicon: Lexicon): Word[] {
  if (!label.includes(' ') || (/\p{Lu}/u.test(label) && /\p{Ll}/u.test(label))) return [];
  const words = wordsOf(label);
  return words.flatMap((word, place) => {
    const next = words.at(place + 1);
    if (next?.start === word.end + 1 && lexicon.isSurname(next.text) && !lexicon.isEveryday(next.text)) {
      const isCued = CUE.test(label.slice(Math.max(0, word.start - 10), word.start)) && lexicon.isGivenName(word.text);
      const isEnglish = lexicon.isEnglishName(word.text) && lexicon.isEnglishName(next.text);
      if ((isCued || isEnglish) && !lexicon.isThing(`${word.text} ${next.text}`)) return [word, next];
    }
    return lexicon.isSeen(word.text) && !lexicon.isThing(label) ? [word] : [];
  });
}

/** A folder or file that is named after someone, or a network share that has no everyday name. */
function inPath(label: string, lexicon: Lexicon): Word[] {
  if (!PATH.test(label)) return [];
  const shareStart = NETWORK_HOST.exec(label)?.[0].length;
  return wordsOf(label)
    .filter(({ text, start, end }) => {
      if (/\d/.test(label[end] ?? '') || lexicon.isEveryday(text) || NOT_A_NAME.test(text)) return false;
      return lexicon.isLogin(text) || lexicon.isSeen(text) || (start === shareStart && /^\p{Ll}{4,}$/u.test(text));
    })
    .filter(({ text }) => !isStandIn(text));
}
