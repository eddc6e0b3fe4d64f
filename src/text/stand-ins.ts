import { createHash } from 'node:crypto';
import { Random } from '../math/random.js';
import { ordinal } from '../schema/kinds/date-text.js';
import { codecFor, columnShape } from '../schema/kinds/index.js';
import { Crowd, kindsOf } from '../schema/people/people.js';
import { foldWord, splitWords } from '../schema/prose/words.js';
import type { Corpus } from './corpus.js';
import { YEAR } from './numbers.js';
import type { Slot } from './slots.js';

/** How many are made up for each slot. Half of them are kept at most. */
const DRAWN = 600;
/** For dates, where no year is common. */
const USUAL_YEARS = ['2021', '2022', '2023', '2024'];

/**
 * Makes the function that lists a slot's stand-ins. None has a known name, or a word that one to four people wrote.
 * Half of them are left out anyway, in an order that takes every text to work out, so an absence hardly tells anything.
 */
export function standInLister({ texts, people }: Corpus, known: ReadonlySet<string>) {
  const writers = new Map<string, Crowd>();
  const digest = createHash('sha256');
  for (const [row, text] of texts.entries()) {
    digest.update(text);
    for (const word of bareWords(text)) writers.getOrInsertComputed(word, () => new Crowd(kindsOf(people))).add(row);
  }
  const random = new Random('stand-ins', digest.digest('hex'));
  const isWithheld = (word: string) => known.has(word) || writers.get(word)?.isEnough === false;
  const years = [...writers.keys()].filter((word) => YEAR.test(word) && !isWithheld(word));

  return async (slot: Exclude<Slot, { quote: unknown }>): Promise<string[]> => {
    const drawn =
      'pattern' in slot
        ? Array.from({ length: DRAWN }, () => filled(slot.pattern, years.length > 0 ? years : USUAL_YEARS, random))
        : await personalCells(slot.personal, random);
    const distinct = random.shuffle([...new Set(drawn)]);
    // What all of them have, such as `Street`, says nothing.
    const shared = distinct.map((one) => new Set(bareWords(one))).reduce((all, words) => all.intersection(words));
    return distinct
      .slice(0, Math.ceil(distinct.length / 2))
      .filter((one) => bareWords(one).every((word) => shared.has(word) || !isWithheld(word)))
      .sort();
  };
}

function bareWords(text: string): string[] {
  return splitWords(text).map((word) => foldWord(word.text).replace(/^[@#]/, ''));
}

function filled(pattern: string, years: readonly string[], random: Random): string {
  const text = pattern
    .replace(/\{(Y+)\}/g, (_, { length }) => years[random.integer(years.length)].slice(-length))
    .replace(/\{(\d+)-(\d+)\}/g, (_, low, high) =>
      String(+low + random.integer(high - low + 1)).padStart(low.length, '0'),
    );
  return text.replace(/(\d\d?)(?:st|nd|rd|th)\b/, (_, number) => ordinal(Number(number)));
}

async function personalCells(settings: object, random: Random): Promise<string[]> {
  const codec = await codecFor(columnShape.parse({ ...settings, kind: 'personal', name: '' }));
  const { entries, codes } = codec.format(undefined, { seed: random.bits(), firstRow: 0, rows: DRAWN });
  return Array.from(codes, (code) => entries[code] ?? '');
}
