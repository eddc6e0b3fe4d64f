import { createRequire } from 'node:module';
import type { CountryCode } from 'libphonenumber-js';
import type { DistinctValue, Profile } from '../profile.js';

// A layout is a phone number in which `#` is any digit and `N` is 2 to 9.

/** No North American area code starts with a zero. */
const DEFAULT_LAYOUT = '+1 000 555 01##';
/** The United Kingdom keeps 07700 900000 to 900999 for fiction. */
const BRITISH_FICTION = '7700900N##';
/** Numbering plans are tried on this many of a column's numbers. */
const SAMPLED_NUMBERS = 100;
/** A national number fits the plans of several countries. The column may be from any that fits this share of it. */
const PLAUSIBLE_SHARE = 0.1;
/** Its own country fits at least this well, compared with the one that fits best. */
const LIKELY_FIT = 0.6;
const FREE_DIGITS = 5;
/** Dialled from a landline, these would reach an emergency service before the rest of the number. */
const EMERGENCY = /^(?:1[0-2]|911|999|000)/;
const EXTENSION = /\s*(?:x|ext).*$/i;

/** A search takes seconds and depends on no cell, and `synth` infers a table's columns several times. */
const searched = new Map<string, string | undefined>();

type Plans = typeof import('libphonenumber-js/max');

/** The column's usual layout, with first digits that no number has in any country that the column could be from. */
export function learnPhoneLayout(profile: Profile): string {
  const numbers = profile.values
    .map((value) => ({ ...value, text: value.text.replace(EXTENSION, '') }))
    .filter(({ text }) => /^[-+.()/ \d]+$/.test(text) && digitsOf(text).length >= 7);
  const [usual] = profile.groups(numbers, ({ text }) => text.replace(/(?<=\d.*)\d|[1-9]/g, '#'));
  if (!usual) return profile.roughShare((text) => /^\d+$/.test(text)) > 0.5 ? invalidEverywhere(11) : DEFAULT_LAYOUT;
  // The numbering plans are large, so they are loaded only for a table with phone numbers.
  const plans: Plans = createRequire(import.meta.url)('libphonenumber-js/max');
  const outline = usual.key.replace('0', '#');
  const fill = (digits: string) => withDigits(outline, digits);
  const length = outline.replace(/[^#]/g, '').length;

  if (/^\(?(?:\+|00)/.test(profile.usual(usual.items, ({ text }) => text.replace(/[1-9].*/, '')) ?? '')) {
    const exit = outline.includes('+') ? '' : '00';
    const codeOf = (text: string) => plans.parsePhoneNumberFromString(`+${digitsOf(text).slice(exit.length)}`);
    const code = profile.usual(sampleOf(usual.items), ({ text }) => codeOf(text)?.countryCallingCode);
    const isValid = (digits: string) => plans.isValidPhoneNumber(`+${digits.slice(exit.length)}`);
    if (code === '44' && length === exit.length + 12) return fill(exit + code + BRITISH_FICTION);
    // No country has the code 999.
    return fill((code && unassigned(exit + code, length, isValid)) ?? `${exit}999`.padEnd(length, '#'));
  }

  const shares = countryShares(plans, profile, numbers);
  const plausible = [...shares.keys()];
  const best = Math.max(0, ...shares.values());
  const writesSo = (country: CountryCode) =>
    sampleOf(usual.items).some(
      ({ text }) => /\D/.test(text) && plans.parsePhoneNumberFromString(text, country)?.formatNational() === text,
    );
  const byLayout = plausible.filter(writesSo);
  const first = profile.usual(usual.items, ({ text }) => digitsOf(text)[0]);
  // India writes its numbers alike, but they do not all start with 07.
  const isBritishMobile = byLayout.includes('GB') && usual.items.every(({ text }) => /^07\d{9}$/.test(digitsOf(text)));
  if (isBritishMobile) return fill(`0${BRITISH_FICTION}`);
  const trunk = first === '0' || (length === 11 && (first === '1' || first === '8')) ? first : '';
  const unassignedIn = (countries: readonly CountryCode[]) => {
    const distinct = [...new Map(countries.map((country) => [planOf(plans, country, length), country])).values()];
    const isValid = (digits: string) => distinct.some((country) => plans.isValidPhoneNumber(digits, country));
    return searched.getOrInsertComputed([trunk, length, distinct].join(), () => unassigned(trunk, length, isValid));
  };
  // Many plans together leave no range free. Then the layout, or the best fit, has to tell the country.
  for (const countries of [
    plausible,
    byLayout,
    plausible.filter((country) => (shares.get(country) ?? 0) >= LIKELY_FIT * best),
  ]) {
    const digits = countries.length > 0 && unassignedIn(countries);
    if (digits) return fill(digits);
  }
  const fallback = invalidEverywhere(length, first === '0');
  // Tajikistan has nine-digit numbers that start with two zeros.
  const fitting = plausible.filter((country) => plans.isValidPhoneNumber(fallback.replace(/#/g, '0'), country));
  return fill((fitting.some((country) => shares.get(country) === best) && unassignedIn(fitting)) || fallback);
}

/**
 * The layout to draw from. The first release saved ranges that are fictional in North America or Britain, which are in
 * use in other countries, and it did not save the country.
 */
export function safePhoneLayout(layout = DEFAULT_LAYOUT): string {
  const digits = layout.replace(/[^\d#N]/g, '');
  const outline = layout.replace(/[\dN]/g, '#');
  if (digits === '1N##55501##') return withDigits(outline, '100055501##');
  return digits === 'N##55501##' || digits === '07700900###'
    ? withDigits(outline, invalidEverywhere(digits.length, true))
    : layout;
}

/** A layout with the spaces and marks of one number, in which no number is anyone's. */
export function unassignedLayoutLike(number: string): string {
  return withDigits(number.replace(/\d/g, '#'), invalidEverywhere(digitsOf(number).length, true));
}

/** A layout that was not learned from the column may be too long for it. */
export function phoneLayoutWithin(layout: string, length: number): string {
  return layout.length <= length ? layout : invalidEverywhere(length).slice(0, length);
}

/** Digits that make a valid national number in no country. Only from eleven digits on can they do without a zero in front. */
function invalidEverywhere(length: number, startsWithZero = false): string {
  return (length >= 11 && !startsWithZero ? '1000' : length === 9 ? '00199' : '00100').padEnd(length, '#');
}

/** The share of the numbers that is valid in each country that the column could be from. */
function countryShares(plans: Plans, profile: Profile, numbers: readonly DistinctValue[]): Map<CountryCode, number> {
  const sample = sampleOf(numbers);
  const shares = new Map<CountryCode, number>();
  const shortest = Math.min(...sample.map(({ text }) => digitsOf(text).length));
  const validIn = new Map<string, DistinctValue[]>();
  for (const country of plans.getCountries()) {
    const valid = validIn.getOrInsertComputed(planOf(plans, country, shortest), () =>
      sample.filter(({ text }) => !text.includes('+') && plans.isValidPhoneNumber(text, country)),
    );
    const share = valid.length / sample.length;
    if (share >= PLAUSIBLE_SHARE && profile.isCommon(valid)) shares.set(country, share);
  }
  return shares;
}

/** The 25 countries of North America's plan accept the same numbers, unless the area code is left out. */
function planOf(plans: Plans, country: CountryCode, digits: number): string {
  return digits >= 10 && plans.getCountryCallingCode(country) === '1' ? '1' : country;
}

/** The first digits after `lead` that start no valid number, followed by free ones. */
function unassigned(lead: string, length: number, isValid: (digits: string) => boolean): string | undefined {
  const fixed = Math.max(lead.length + 3, length - FREE_DIGITS);
  const free = length - fixed;
  // Plans tell ranges apart by their first digits, so three of the free ones are enough to try.
  const tried = Math.max(0, Math.min(free, 3));
  // The search starts at 555, which readers know from fiction.
  for (let step = 0; step < 900 && free > 0; step++) {
    const start = `${lead}${100 + ((455 + step) % 900)}`.padEnd(fixed, '5');
    if (EMERGENCY.test(start)) continue;
    let ending = 0;
    while (ending < 10 ** tried && !isValid((start + String(ending).padStart(tried, '0')).padEnd(length, '0')))
      ending++;
    if (ending === 10 ** tried) return start.padEnd(length, '#');
  }
  return undefined;
}

function sampleOf<Item>(items: readonly Item[]): Item[] {
  const step = Math.ceil(items.length / SAMPLED_NUMBERS);
  return items.filter((_, index) => index % step === 0);
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, '');
}

function withDigits(outline: string, digits: string): string {
  let place = 0;
  return outline.replace(/#/g, () => digits[place++]);
}
