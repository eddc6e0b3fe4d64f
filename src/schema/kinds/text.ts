import { z } from 'zod';
import { Random } from '../../math/random.js';
import { SCRIPT_NAMES } from '../details/invented-names.js';
import type { Kind } from './kind.js';
import { cutTo, learnPresence, REPLACED, replacedCodec, replacedFields, rowChoices } from './replaced.js';

/** Each script's letters, and the two sets of them from which the syllables of filler words are made. */
const ALPHABETS = {
  japanese: [/[\p{sc=Hiragana}\p{sc=Katakana}]/u, 'かきくけこさしすせそたちてとなにのはまみもらりるれ', 'あいうえおん'],
  chinese: [/\p{sc=Han}/u, '天地玄黄宇宙洪荒日月盈辰宿列张寒来暑往秋收冬藏', '云腾致雨露结为霜金生丽水玉出冈海河淡'],
  korean: [/\p{sc=Hangul}/u, '가나다라마바사아자차카타파하', '고노도로모보소오조기니리미시'],
  cyrillic: [/\p{sc=Cyrillic}/u, 'бвгдзклмнпрст', 'аеиоу'],
  greek: [/\p{sc=Greek}/u, 'βγδθκλμνπρτφ', 'αεηιο'],
  arabic: [/\p{sc=Arabic}/u, 'بتجدرسعفقكلمن', 'اوي'],
  hebrew: [/\p{sc=Hebrew}/u, 'בגדזחלסקרשת', 'אוי'],
  thai: [/\p{sc=Thai}/u, 'กคจดตทนบปพมรลวส', 'าิีุู'],
  devanagari: [/\p{sc=Devanagari}/u, 'कगचजतदनपबमरलवस', 'ािीुेो'],
  bengali: [/\p{sc=Bengali}/u, 'কগচজতদনপবমরলস', 'ািীুে'],
  tamil: [/\p{sc=Tamil}/u, 'கசடதநபமயரலவ', 'ாிீுெ'],
  armenian: [/\p{sc=Armenian}/u, 'բգդլկմնպսվտր', 'աեիո'],
  georgian: [/\p{sc=Georgian}/u, 'ბგდვკლმნრსტ', 'აეიოუ'],
} as const;

type Alphabet = keyof typeof ALPHABETS;
const ALPHABET_NAMES = Object.keys(ALPHABETS) as Alphabet[];
const UNSPACED: readonly string[] = ['japanese', 'chinese', 'thai'];
const VOCABULARY = 500;

/** One field for names and for text, as a schema file has one `script`. */
export const scriptField = z
  .enum([...new Set([...SCRIPT_NAMES, ...ALPHABET_NAMES])])
  .optional()
  .describe('The script of names, addresses and filler; Latin by default.');

export const textShape = z.strictObject({
  kind: z.literal('text'),
  ...replacedFields,
  words: z.int().min(1).max(1000).default(8).describe('About how many words a cell has.'),
  script: scriptField,
  learned: z.boolean().optional().describe('A language model writes the cells, in place of filler.'),
});

/**
 * Free text can hold anything about anyone, so it becomes filler of a similar length. In a `learned` column, a language
 * model then writes over the filler.
 */
export const text: Kind<z.infer<typeof textShape>> = {
  ...REPLACED,
  learn(profile) {
    const size = (cell: string) => 2 ** Math.min(8, Math.round(Math.log2(wordCount(cell))));
    const script = profile.usual(profile.values.slice(0, 200), (value) => alphabetOf(value.text) ?? 'latin');
    return {
      ...learnPresence(profile),
      words: profile.usual(profile.values, (value) => size(value.text)),
      script: script === 'latin' ? undefined : script,
    };
  },
  async codec(column) {
    const { script = 'latin' } = column;
    const vocabulary =
      script === 'latin'
        ? (await import('@faker-js/faker/locale/en')).faker.definitions.lorem.word
        : fillerWords(script);
    const { length = Infinity } = column.storage;
    const gap = UNSPACED.includes(script) ? '' : ' ';
    return replacedCodec(column, (random) => {
      const choose = rowChoices(random);
      return (row) => {
        const count = Math.ceil(column.words / 2) + choose(row, 0, column.words + 1);
        const filler = Array.from({ length: count }, (_, word) => vocabulary[choose(row, word + 1, vocabulary.length)]);
        while (filler.length > 1 && filler.join(gap).length > length) filler.pop();
        // Georgian has capitals, but starts no sentence with one.
        return cutTo(filler.join(gap), length).replace(/^\P{sc=Georgian}/u, (letter) => letter.toUpperCase());
      };
    });
  },
};

export function isLearnedText(column: { readonly kind?: string; readonly learned?: boolean }): boolean {
  return column.kind === 'text' && column.learned === true;
}

/** In scripts that are written without spaces, two characters count as a word. */
export function wordCount(cell: string): number {
  return cell.slice(0, 4000).match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{1,2}|\S+/gu)?.length ?? 1;
}

/** Nothing where a cell is mostly in Latin letters. Text in other scripts often has some. */
function alphabetOf(cell: string): Alphabet | undefined {
  const start = cell.slice(0, 200);
  const others = start.replace(/[\P{L}\p{sc=Latin}]/gu, '');
  if (3 * others.length < start.replace(/\P{L}/gu, '').length) return undefined;
  return ALPHABET_NAMES.find((name) => ALPHABETS[name][0].test(others));
}

function fillerWords(alphabet: Alphabet): string[] {
  const [, ...sets] = ALPHABETS[alphabet];
  const random = new Random('filler', alphabet);
  const syllable = () => sets.map((letters) => letters[random.integer(letters.length)]).join('');
  const syllables = () =>
    UNSPACED.includes(alphabet) ? 1 : alphabet === 'korean' ? 1 + random.integer(2) : 2 + random.integer(2);
  return Array.from({ length: VOCABULARY }, () => Array.from({ length: syllables() }, syllable).join(''));
}
