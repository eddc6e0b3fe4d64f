import { nameSays } from '../name-hints.js';
import type { DetailSpan } from './find-details.js';
import { fold, type Lexicon } from './lexicon.js';
import { isStandIn } from './stand-ins.js';

const anyOf = (list: string) => list.trim().split(/\s+/).join('|');
const wordIn = (list: string) => new RegExp(`^(?:${anyOf(list)})$`, 'iu');

const TITLES =
  anyOf(`Dr Dra Dre Drs Doctor Doctora Docteur Doktor Dott Dott\\.ssa Prof Professor Professeur Mr Mrs Ms Mx Miss Sir
  Dame Nurse Sister Rev Herrn? Frau Mme Mlle Madame Monsieur Sr Sra Srta Señora? Sig Sig\\.ra Signora? Dhr Mevr Pani? Lek
  Д-р Доктор Врач Проф Г-н Г-жа Δρ الدكتورة? دكتورة? السيدة? د(?=\\.) ד["״]ר डॉ श्री श्रीमती นพ พญ ดร`);
const PARTICLES = anyOf('van von der den de del della di da dos du la le ten ter bin ibn al el');
/** A word with any particles before it, such as `van der Berg` or `O'Neil-Smith`. A possessive ending is left out. */
const WORD = `(?:(?:${PARTICLES})[ -])*[\\p{L}][\\p{L}\\p{M}]*(?:(?:-|['’](?!s\\b))[\\p{L}\\p{M}]+)*`;
const CAPITALISED = `(?=(?:(?:${PARTICLES})[ -])*\\p{Lu})${WORD}`;
const WORD_START = '(?<![\\p{L}\\p{M}\\d])';

const WORDS = new RegExp(WORD, 'gu');
const CAPITALISED_RUNS = new RegExp(`${WORD_START}${CAPITALISED}(?:(?: |(?<=\\b\\p{Lu})\\. ?)${CAPITALISED})*`, 'gu');
/** A title that follows a house number and a word is a street's `Dr`. */
const TITLED = new RegExp(
  `${WORD_START}(?<!^\\d+ \\p{Lu}\\p{L}+ )(?:(?:${TITLES})(?:\\. ?| )(?:(?:med|dent|phil|rer|nat|hab)\\. ?)*)+(${WORD}(?:(?: |(?<=\\b\\p{L})\\. ?)${WORD}){0,3})`,
  'dgiu',
);
const DEGREE = /[\p{L}.], ?(?:M\.?D|R\.?N|Ph\.?D|D\.?O|NP|PA-C|DDS|Esq)\.?$|\p{Ll} (?:M\.?D|RN|PhD)\.?$/u;
const EAST_ASIAN = /^[\p{sc=Han}\p{sc=Hangul}][\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}]*$/u;
const HONORIFICS =
  '医生|醫生|医师|醫師|医師|大夫|先生|女士|小姐|老师|教授|主任|护士|さん|様|선생님?|교수님?|의사|원장님?|씨|님';
const HONOURED = new RegExp(`([\\p{sc=Han}\\p{sc=Hangul}]{1,4}?) ?(?:${HONORIFICS})`, 'dgu');
/** In a note, a name often follows one of these. */
const CUE = /(?:^|\s)(?:ask|call|cc|attn|contact|per|by|with|see|tell|bei|von|mit|par|avec|con|por):? $/i;

/** Words that stand beside names, or in their place, and are none. */
const NOT_A_NAME =
  wordIn(`${TITLES} ${HONORIFICS} med dent phil rer nat hab md rn phd np dds esq jr ii iii and und or of the by to
  unknown unassigned assigned none not no yes other others na n/a tbd tbc null nan missing locum staff self system admin auto
  pending vacant on duty call various true false male female junior senior resident attending gp unbekannt inconnu desconocido
  \\p{L}*(?:olog(?:y|ist|ie|e)|iatr(?:y|ist|ics?|ician)|arzt|ärztin|surgery|medicine|practitioner)`);
/** Words that make a run of capitalised words a place, an institution or a disease. */
const THING_WORD =
  wordIn(`san santa santo são sao saint sainte st new north south east west upper lower port fort mount lake beach city
  county park heights springs falls valley bay island islands creek river harbou?r village square street road avenue airport station
  university college school academy institute hospital clinic cent(?:er|re) ward memorial church museum library hall house
  inc ltd llc plc gmbh co corp company group bank insurance united fc club team syndrome disease lymphoma sarcoma test scale score`);
/** Brands that have a title. */
const TITLED_BRAND = /^(?:pepper|martens|oetker|scholl|clean|muscle)\b/i;

/** The share of a column's labels that must be known names, where its name says nothing, suggests people, or says so. */
const KNOWN_SHARE = { unhinted: 0.5, singleWords: 0.8, hinted: 0.3 };

interface Word {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** Whether any label could hold a name, which saves loading the lexicon for most tables of codes and plain words. */
export function mayHoldNames(column: string, labels: readonly string[]): boolean {
  const isTitled = (label: string) => label.search(TITLED) >= 0;
  return (
    suggestsPeople(column) ||
    labels.some((label) => /\p{Lu}.*\p{L}|\p{Lo}|\p{Ll}[._]\p{Ll}/u.test(label) || isTitled(label))
  );
}

/** Finds people's names in labels, by titles, by lists of names, and by the names that it has been told of. */
export class NameFinder {
  private readonly seen = new Set<string>();

  constructor(private readonly lexicon: Lexicon) {}

  /** Notes a word of someone's name, so that it is found where nothing else marks it. */
  remember(word: string): void {
    if (word.length > 2 && !this.lexicon.everyday.has(fold(word))) this.seen.add(fold(word));
  }

  /** Whether a column's labels are people's names, judged by all of them and by the column's own name. */
  isNameColumn(column: string, labels: readonly string[]): boolean {
    const worded = labels.map((label) => ({ label, words: nameWords(label) })).filter(({ words }) => words.length > 0);
    const shareOf = (test: (words: Word[], label: string) => boolean) =>
      worded.filter(({ words, label }) => words.length <= 5 && test(words, label)).length / (worded.length || 1);
    const isThing = (label: string) => this.isThing(label);
    const isPlain = ({ text }: Word) => this.lexicon.everyday.has(fold(text)) || nameSays(text, 'ordinary');
    if (nameSays(column, 'role') || nameSays(column, 'someonesName') || nameSays(column, 'userName')) {
      if (
        shareOf(
          (words, label) =>
            !/\d/.test(label) &&
            !THING_WORD.test(words[words.length - 1].text) &&
            words.some((word) => word.text.length > 3 && !isPlain(word)),
        ) > 0.6
      )
        return true;
    }
    if (suggestsPeople(column)) {
      const isKnown = (word: Word) => (this.isName(word.text) && !isPlain(word)) || this.isLogin(word.text);
      return (
        shareOf((words, label) => this.isFullName(words) || (words.some(isKnown) && !isThing(label))) >=
        KNOWN_SHARE.hinted
      );
    }
    if (nameSays(column, 'thing')) return false;
    const isBare = (label: string) => !/[\d&/:+]/.test(label) && !isThing(label);
    if (
      worded.length >= 2 &&
      shareOf((words, label) => isBare(label) && this.isFullName(words)) >= KNOWN_SHARE.unhinted
    )
      return true;
    const isSingle = (words: Word[], label: string) =>
      words.length === 1 &&
      (this.isSeen(words[0].text) ||
        (worded.length >= 3 &&
          /^\p{Lu}\p{Ll}{2,}$/u.test(label) &&
          this.isName(label) &&
          !isPlain(words[0]) &&
          isBare(label)));
    return shareOf(isSingle) >= KNOWN_SHARE.singleWords;
  }

  /** The words of the names in a label of the given column. */
  find(label: string, column: string, isNameColumn: boolean): DetailSpan[] {
    const found = isNameColumn
      ? this.wholeName(label)
      : nameSays(column, 'goods')
        ? []
        : [
            ...this.titled(label),
            ...this.honoured(label),
            ...(nameSays(column, 'thing') && !nameSays(column, 'notes') ? [] : this.mentioned(label)),
          ];
    return found.map(({ start, end }) => ({ type: 'name', start, end }));
  }

  /** In a column of names, every word is one unless it is plainly something else. */
  private wholeName(label: string): Word[] {
    const words = nameWords(label);
    const isEveryday = ({ text }: Word) => this.lexicon.everyday.has(fold(text)) && !this.isName(text);
    if (words.every(isEveryday) && label.search(TITLED) < 0) return [];
    return words.filter((word) => !(isEveryday(word) && /\p{Lu}/u.test(label) && !/\p{Lu}/u.test(word.text)));
  }

  private titled(label: string): Word[] {
    if (DEGREE.test(label) && !this.isThing(label.replace(/,.*/, ''))) {
      const words = nameWords(label.replace(/,? ?[\p{L}.-]+$/u, ''));
      if (words.length >= 2 && words.length <= 4 && words.every(isCapitalised)) return words;
    }
    return [...label.matchAll(TITLED)].flatMap((match) => {
      if (TITLED_BRAND.test(match[1])) return [];
      // `MS`, `MR` and `DR` are also abbreviations, and `nurse` or `miss` a plain word, so these need a known name.
      const isSure = /^(?:[Dd]r|Prof|Mrs?|Ms|Mme|Herr|Frau|Dott|Sra|DR\.|\p{Lo}|Д-р|Δρ)(?!\p{Ll}{3})/u.test(match[0]);
      const words = wordsOf(match[1], match.indices?.[1]?.[0]);
      const end = words.findIndex((word, place) => {
        const { text } = word;
        if (NOT_A_NAME.test(text) || (place > 0 && THING_WORD.test(text) && !this.isName(text))) return true;
        if (text.length === 1) return !isCapitalised(word) || words.length === 1;
        const isEveryday = this.lexicon.everyday.has(fold(text));
        if (/\p{Lo}/u.test(text)) return place >= 2;
        if (!isCapitalised(word)) return isEveryday || !(this.isName(text) || (place === 0 && /^dr/i.test(match[0])));
        return (
          !this.isName(text) &&
          (isEveryday || (place === 0 && !isSure && !/^\p{Lu}\p{Ll}/u.test(match[0]))) &&
          !(place === 0 && /^Dr|^Mr/.test(match[0]))
        );
      });
      return end < 0 ? words : words.slice(0, end);
    });
  }

  /** In East Asian scripts the title follows the name, and no space shows where the name starts but its surname. */
  private honoured(label: string): Word[] {
    return [...label.matchAll(HONOURED)].flatMap((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      const skip = [...match[1]].findIndex(
        (_, place) => this.startsWithSurname(match[1].slice(place)) || isStandIn(match[1].slice(place)),
      );
      return skip < 0 ? [] : [{ text: match[1].slice(skip), start: start + skip, end }];
    });
  }

  /** Names without a title: a given name with a surname, a name after a cue, or one that the table has elsewhere. */
  private mentioned(label: string): Word[] {
    const isNote = /(?:^|\s)\p{Ll}{2}/u.test(label);
    return [...label.matchAll(CAPITALISED_RUNS)].flatMap(({ 0: run, index }) => {
      if (this.isThing(run)) return [];
      const all = wordsOf(run, index);
      // A note's first word is capitalised whatever it is.
      const words =
        index === 0 &&
        all.length > 1 &&
        !this.isName(all[0].text) &&
        (CUE.test(`${all[0].text} `) || this.lexicon.everyday.has(fold(all[0].text)))
          ? all.slice(1)
          : all;
      const isCued = CUE.test(label.slice(0, words[0].start));
      const [first, last] = [words[0].text, words[words.length - 1].text];
      const isGiven =
        this.lexicon.givenNames.has(fold(first)) && !this.lexicon.everyday.has(fold(first)) && /\p{Ll}{2}/u.test(first);
      const isName =
        words.length === 1
          ? isCued && isGiven
          : words.length <= 3 &&
            (isNote || isCued
              ? this.isFullName(words)
              : isGiven && this.isSurname(last) && !this.lexicon.everyday.has(fold(last)));
      return isName
        ? words
        : words.filter(({ text }) => this.isSeen(text) && (isNote || words.every((word) => this.isSeen(word.text))));
    });
  }

  /** A known given name or surname, beside words that are names too or at least no everyday words. */
  private isFullName(words: readonly Word[]): boolean {
    const texts = words.map(({ text }) => text);
    if (texts.every((text) => this.isSeen(text))) return true;
    if (EAST_ASIAN.test(texts.join('')))
      return /^.{3,5}$/u.test(texts.join('')) && this.isEastAsianName(texts.join(''));
    if (texts.length < 2) return false;
    const isEveryday = (text: string) => text.length > 1 && this.lexicon.everyday.has(fold(text));
    const isKnown = (text: string) => text.length > 2 && this.isName(text);
    if (texts.some((text) => isEveryday(text) && !isKnown(text)) || texts.every(isEveryday)) return false;
    const hasGiven = texts.some(
      (text) => isKnown(text) && this.lexicon.givenNames.has(fold(text)) && !isEveryday(text),
    );
    if (!words.every(isCapitalised)) return hasGiven && texts.every(isKnown);
    return (
      hasGiven ||
      texts.every(isKnown) ||
      texts.some((text) => isKnown(text) && !isEveryday(text) && this.isSurname(text) && text.length > 4)
    );
  }

  private isEastAsianName(text: string): boolean {
    const { surnames, givenNames } = this.lexicon;
    return [1, 2, 3].some((cut) => surnames.has(text.slice(0, cut)) && givenNames.has(text.slice(cut)));
  }

  private startsWithSurname(text: string): boolean {
    return EAST_ASIAN.test(text) && [1, 2, 3].some((cut) => this.lexicon.surnames.has(text.slice(0, cut)));
  }

  /** An initial and a surname, as in `jsmith`. */
  private isLogin(text: string): boolean {
    return /^[a-z]{5,}$/.test(text) && !this.lexicon.everyday.has(text) && this.isSurname(text.slice(1));
  }

  private isName(text: string): boolean {
    return (
      this.isSeen(text) ||
      this.lexicon.givenNames.has(fold(text)) ||
      this.isSurname(text) ||
      this.startsWithSurname(text)
    );
  }

  private isSurname(text: string): boolean {
    return fold(text)
      .split(/[ -]/)
      .some((part, place, parts) => (part.length > 3 || place === parts.length - 1) && this.lexicon.surnames.has(part));
  }

  private isSeen(text: string): boolean {
    return this.seen.has(fold(text)) || isStandIn(text);
  }

  private isThing(text: string): boolean {
    return this.lexicon.things.has(fold(text)) || wordsOf(text).some((word) => THING_WORD.test(word.text));
  }
}

function suggestsPeople(column: string): boolean {
  return (
    ['role', 'someone', 'someonesName', 'bareName', 'fullName', 'firstName', 'lastName', 'userName'] as const
  ).some((hint) => nameSays(column, hint));
}

function wordsOf(text: string, offset = 0): Word[] {
  return [...text.matchAll(WORDS)].map(({ 0: word, index }) => ({
    text: word,
    start: offset + index,
    end: offset + index + word.length,
  }));
}

/** A label's words without titles, degrees and the like. */
function nameWords(label: string): Word[] {
  const bare = label.replace(new RegExp(`(?:${HONORIFICS})$`, 'u'), '');
  return wordsOf(bare).filter(({ text }) => !NOT_A_NAME.test(text));
}

/** Scripts without capitals pass too. */
function isCapitalised({ text }: Word): boolean {
  return /[\p{Lu}\p{Lo}]/u.test(text);
}
