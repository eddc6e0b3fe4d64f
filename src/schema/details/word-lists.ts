import { allLocales, en } from '@faker-js/faker';
import { fold } from './name-words.js';

const locales = Object.values(allLocales);
const { word, person, commerce, color, vehicle, location, date, food, animal } = en;
const jobs = [person?.job_area, person?.job_descriptor, person?.job_type];

/**
 * Faker's words in all its locales, each as `fold` gives it. The build replaces this module by its value, which loads
 * ten times as fast.
 */
export const WORD_LISTS = {
  // Many given names are listed in pairs, as all Vietnamese ones are.
  givenNames: listOf(listOf(locales.map((locale) => locale.person?.first_name)).map((name) => name.split(' '))),
  surnames: listOf(locales.map((locale) => locale.person?.last_name)),
  femaleNames: listOf(locales.map((locale) => locale.person?.first_name?.female)),
  maleNames: listOf(locales.map((locale) => locale.person?.first_name?.male)),
  /** The given names and surnames that are common in English. */
  englishNames: listOf([person?.first_name, person?.last_name]),
  /** Common English words. Some are names too. */
  everyday: listOf([word, jobs, commerce?.department, commerce?.product_name, color?.human, date, location?.direction]),
  /** Whole names of countries, regions, cities, makes and the like, which can look like people's. */
  things: listOf([
    locales.map(({ location }) => [location?.city_name, location?.state, location?.county]),
    [location?.country, location?.continent, location?.language, vehicle, food, animal?.type],
  ]),
};

/** Every string in nested lists and records, once. */
function listOf(lists: unknown): string[] {
  const words = new Set<string>();
  const add = (item: unknown) => {
    if (typeof item === 'string') words.add(fold(item));
    else if (item && typeof item === 'object') Object.values(item).forEach(add);
  };
  add(lists);
  return [...words];
}
