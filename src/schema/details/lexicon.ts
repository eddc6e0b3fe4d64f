/** Words in many languages, each as `fold` gives it. */
export interface Lexicon {
  readonly givenNames: ReadonlySet<string>;
  readonly surnames: ReadonlySet<string>;
  /** Common English words. Some are names too. */
  readonly everyday: ReadonlySet<string>;
  /** Whole names of countries, regions, cities, makes and the like, which can look like people's. */
  readonly things: ReadonlySet<string>;
}

let loading: Promise<Lexicon> | undefined;

/** Faker's word lists in all its locales. They are large, so they are loaded once, and only when a label needs them. */
export function loadLexicon(): Promise<Lexicon> {
  loading ??= import('@faker-js/faker').then(({ allLocales, en }) => {
    const locales = Object.values(allLocales);
    const { word, person, commerce, color, vehicle, location, date, food, animal } = en;
    return {
      givenNames: setOf(locales.map((locale) => locale.person?.first_name)),
      surnames: setOf(locales.map((locale) => locale.person?.last_name)),
      everyday: setOf([
        word,
        person?.job_area,
        person?.job_descriptor,
        person?.job_type,
        commerce?.department,
        commerce?.product_name,
        color?.human,
        date,
        location?.direction,
      ]),
      things: setOf([
        locales.map(({ location }) => [location?.city_name, location?.state, location?.county]),
        [location?.country, location?.continent, location?.language, vehicle, food, animal?.type],
      ]),
    };
  });
  return loading;
}

/** A word in small letters and without accents. */
export function fold(word: string): string {
  return word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

/** Every string in nested lists and records. */
function setOf(lists: unknown, words = new Set<string>()): Set<string> {
  if (typeof lists === 'string') words.add(fold(lists));
  else if (lists && typeof lists === 'object') for (const list of Object.values(lists)) setOf(list, words);
  return words;
}
