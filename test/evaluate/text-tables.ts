import { Random } from '../../src/math/random.js';

export type Note = { ward: string; age: number; note: string };
export type Style = keyof typeof STYLES;

const WARDS = ['general', 'cardiac', 'renal'];
const HAN = (number: number) => String.fromCodePoint(0x4e00 + number);

/** Syllables that spell a number, so that every word is another. */
function spell(number: number): string {
  return [...String(number)]
    .map((digit) => ['ba', 'ko', 'mi', 'zu', 'fe', 'dra', 'po', 'ly', 'shi', 'wa'][Number(digit)])
    .join('');
}

/** Zipf's law over `size` words. A `bland` writer, like a model at a low temperature, favours the common ones. */
function zipf(random: Random, size: number, bland: boolean): number {
  return Math.floor(size ** (random.uniform() ** (bland ? 1.5 : 1))) - 1;
}

/** Words that follow from the one before and from the ward, with a long tail of rare ones. */
function prose(random: Random, ward: number, bland: boolean): number[] {
  let word = 0;
  return Array.from({ length: 6 + random.integer(20) }, () => {
    const choice = random.uniform();
    if (choice < 0.15) word = 20 + 10 * ward + zipf(random, 14, bland);
    else if (choice < 0.6) word = (7 * word + zipf(random, 30, bland)) % 200;
    else word = zipf(random, 8000, bland);
    return word;
  });
}

const STYLES = {
  prose: (random: Random, ward: number, bland: boolean) => `${prose(random, ward, bland).map(spell).join(' ')}.`,
  chinese: (random: Random, ward: number, bland: boolean) => `${prose(random, ward, bland).map(HAN).join('')}。`,
  /** A form with a few slots, so that strangers share most of their runs. */
  form(random: Random, ward: number, bland: boolean) {
    const slot = (size: number, offset: number) => spell(offset + zipf(random, size, bland));
    return (
      `Patient reports ${slot(40, 100 + 10 * ward)} and ${slot(40, 200)} for ${1 + zipf(random, 20, bland)} days. ` +
      `Prescribed ${slot(100, 300)}, and asked to return to the ${WARDS[ward]} ward if ${slot(30, 500)} persists.`
    );
  },
};

/** Independent draws from one population, in which the note says which ward it is from. */
export function notes(count: number, seed: number, style: Style = 'prose', bland = false): Note[] {
  const random = new Random('notes', seed);
  return Array.from({ length: count }, () => {
    const ward = random.weighted([5, 3, 2]);
    return { ward: WARDS[ward], age: 18 + random.integer(70), note: STYLES[style](random, ward, bland) };
  });
}

/** Gives the first `count` rows the notes of real ones, after a new first word, so that no cell equals a real one. */
export function withCopies<Row extends { note: string }>(rows: Row[], real: { note: string }[], count: number): Row[] {
  return rows.map((row, i) => (i < count ? { ...row, note: `Again, ${real[i].note}` } : row));
}

/** Each word follows the one before as it does in some real text. With `fewest`, only words that so many texts have. */
export function wordPairChain(texts: readonly string[], random: Random, fewest = 1): () => string {
  const split = texts.map((text) => text.match(/@?\w+(?:'\w+)?/g) ?? []);
  const holders = Map.groupBy(
    split.flatMap((words) => [...new Set(words.map((word) => word.toLowerCase()))]),
    (word) => word,
  );
  const next = new Map<string, string[]>();
  for (const words of split) {
    const kept = ['', ...words.filter((word) => (holders.get(word.toLowerCase())?.length ?? 0) >= fewest), ''];
    for (let i = 1; i < kept.length; i++) next.getOrInsert(kept[i - 1], []).push(kept[i]);
  }
  return () => {
    const words = [''];
    do {
      const choices = next.get(words.at(-1) as string) as string[];
      words.push(choices[random.integer(choices.length)]);
    } while (words.at(-1) !== '');
    return words.join(' ').trim();
  };
}
