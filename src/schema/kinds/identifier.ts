import { z } from 'zod';
import { InputError } from '../../base/errors.js';
import { countCodes } from '../../math/arrays.js';
import { CHECK_NAMES, type Check, passesCheck } from '../details/check-digits.js';
import { nameSays } from '../name-hints.js';
import { type Profile, rowsOf } from '../profile.js';
import type { Kind } from './kind.js';
import { learnPattern } from './pattern.js';
import { capacityOf, isPattern, patternSequence, widthOf } from './pattern-sequence.js';
import { narrowPatterns } from './pattern-width.js';
import { learnPresence, REPLACED, replacedCodec, replacedFields } from './replaced.js';

export const identifierShape = z.strictObject({
  kind: z.literal('identifier'),
  ...replacedFields,
  pattern: z
    .string()
    .refine(isPattern, 'expected a pattern such as "C-[0-9]{6}"')
    .optional()
    .describe('What fresh identifiers look like, such as "C-[0-9]{6}". Without one, rows are counted.'),
  overflow: z
    .string()
    .refine(isPattern, 'expected a pattern such as "X[0-9A-Z]{5}"')
    .optional()
    .describe('What identifiers look like once "pattern" is used up, where they may not get longer.'),
  countsFrom: z.int().min(0).optional().describe('The number of the first row.'),
  failsCheck: z.enum(CHECK_NAMES).optional().describe('Fresh identifiers get a wrong check digit under this scheme.'),
});

/** How many real identifiers a table of the real one's size may be expected to hold by chance. */
const CHANCE_MATCHES = 0.05;
/** A large sample could draw a good part of a pattern with fewer values than this. */
const SMALL_CAPACITY = 1e9;
/** Counting starts this far above the largest real number at least, which clears rows that were held out or came later. */
const HEADROOM = 1.25;
/** A database's column should have room for so many times its real rows. */
const ROOM_TO_GROW = 100;
/** The last set of a pattern that is a whole range, and its count. */
const LAST_RANGE = /(\[[^\]]*(?:0-9|A-Z|a-z)[^\]]*\])(?:\{(\d+)\})?(?!.*(?:0-9|A-Z|a-z)[^[]*\])/;
const WHOLE_NUMBER = /^(?:0|[1-9]\d{0,13})$/;
const IBAN = /^[A-Z]{2}\d\d ?[A-Z\d]{4}(?: ?[A-Z\d]){0,2}(?: ?\d){5}(?: ?[A-Z\d]){2,19}$/;

/** Fresh, unique values that look like the real ones and have nothing to do with them. */
export const identifier: Kind<z.infer<typeof identifierShape>> = {
  ...REPLACED,
  learn(profile, given) {
    const presence = learnPresence(profile);
    if (given.pattern !== undefined || given.countsFrom !== undefined) return presence;
    const failsCheck = checkOf(profile);
    const countsFrom = failsCheck ? undefined : firstFreshNumber(profile);
    const { length = Infinity, most = Infinity } = profile.column.storage;
    const rows = rowsOf(profile.values);
    if (countsFrom !== undefined && String(countsFrom + ROOM_TO_GROW * rows).length <= length) {
      return { ...presence, countsFrom: countsFrom + rows <= most ? countsFrom : justAboveReal(profile) };
    }
    const look = learnPattern(profile, profile.values);
    // With a wrong check digit, no fresh value is a real one.
    const pattern = failsCheck ? look : apartFrom(profile, look);
    const growth = Math.ceil(Math.max(0, Math.log10((ROOM_TO_GROW * rows) / capacityOf(pattern))));
    if (10 ** (widthOf(pattern) + growth) - 1 > most) return { ...presence, countsFrom: justAboveReal(profile) };
    const isNarrow = !failsCheck && widthOf(pattern) + growth > length;
    return {
      ...presence,
      failsCheck,
      ...(isNarrow ? narrowPatterns(pattern, look, length, [...usedTexts(profile)]) : { pattern }),
    };
  },
  codec(column) {
    const { name, storage, pattern, overflow, countsFrom = 1, failsCheck } = column;
    const rejects = failsCheck && ((label: string) => passesCheck(failsCheck, label));
    const { length = Infinity, most = Infinity, unsigned } = storage;
    const full = () =>
      new InputError(
        'limit',
        `Column "${name}" is too narrow for so many different values. Ask for fewer rows, or widen it in the source.`,
      );
    const count = (row: number) => {
      const excess = countsFrom + row - most;
      if (excess <= 0) return String(countsFrom + row);
      // Negative numbers are apart from the real ones too. Without a sign, only those below the start are left.
      const rest = unsigned ? Math.min(countsFrom - 1, most) : most;
      if (excess > rest) throw full();
      return String(unsigned ? rest + 1 - excess : -excess);
    };
    return replacedCodec(column, (random) => {
      if (pattern === undefined) return count;
      const labelAt = patternSequence(pattern, random, rejects);
      if (overflow === undefined) return labelAt;
      const [capacity, laterAt] = [capacityOf(pattern), patternSequence(overflow, random)];
      return (row) => {
        const label = row < capacity ? labelAt(row) : laterAt(row - capacity);
        if ([...label].length > length) throw full();
        return label;
      };
    });
  },
};

/** The scheme of the column's check digits. One in ten numbers passes by chance. */
function checkOf(profile: Profile): Check | undefined {
  if (!profile.isCommon(profile.values)) return undefined;
  if (profile.roughShare((text) => IBAN.test(text)) >= 0.8) return 'iban';
  return CHECK_NAMES.find((check) => profile.roughShare((text) => passesCheck(check, text)) >= 0.6);
}

/**
 * Where to count from, if the real values are counted. Plain row numbers say nothing of anyone and start where they did.
 * Any other count may be people's, so it starts at a power of ten beyond the real range, which gives away only its size.
 */
function firstFreshNumber(profile: Profile): number | undefined {
  const start = countingStart(profile);
  const isCounted =
    start !== undefined || (countsUp(profile) && profile.share((text) => WHOLE_NUMBER.test(text)) >= 0.9);
  if (!isCounted) return undefined;
  const isOnePerRow = profile.distinct >= 0.9 * rowsOf(profile.values);
  if (start !== undefined && isOnePerRow && nameSays(profile.column.name, 'rowPosition')) return start;
  return 10 ** Math.ceil(Math.log10(HEADROOM * largestReal(profile))) + 1;
}

/** For a type that ends before the next power of ten: the real range's end, rounded up to one digit. */
function justAboveReal(profile: Profile): number {
  const largest = largestReal(profile);
  const step = 10 ** Math.floor(Math.log10(largest));
  return Math.min(step * Math.floor(largest / step + 1), profile.column.storage.most ?? Infinity) + 1;
}

function largestReal(profile: Profile): number {
  let largest = 1;
  for (const text of usedTexts(profile)) if (Number(text) > largest && Number(text) < 1e14) largest = Number(text);
  return largest;
}

/**
 * The pattern, made longer until it has room for every row and its values are unlikely to be real ones. A small pattern
 * may hold no real value at all if they are people's, or if most lie outside it already.
 */
function apartFrom(profile: Profile, pattern: string, isStrict = namesPeople(profile)): string {
  const capacity = capacityOf(pattern);
  const room = capacity / rowsOf(profile.values);
  const fits = new RegExp(`^${pattern}$`, 'u');
  const share = profile.values.filter(({ text }) => fits.test(text)).length / profile.values.length;
  const isLikelyReal = (share * profile.distinct) / room > CHANCE_MATCHES;
  const mustBeApart = capacity < SMALL_CAPACITY && (isStrict || share < 0.5);
  if (!(room < 1 || isLikelyReal || (mustBeApart && canGiveReal(profile, pattern)))) return pattern;
  const longer = pattern.replace(LAST_RANGE, (_, set, count = 1) => `${set}{${Number(count) + 1}}`);
  return apartFrom(profile, longer === pattern ? `${pattern}[0-9]` : longer, isStrict);
}

/** When in doubt, values that repeat over rows are people's. */
function namesPeople({ column, distinct, values }: Profile): boolean {
  return (
    nameSays(column.name, 'ofSubject') ||
    nameSays(column.name, 'subjectId') ||
    nameSays(column.name, 'bareId') ||
    distinct < 0.9 * rowsOf(values)
  );
}

/** Whether any real value fits the pattern, or the two longer ones that follow once it is used up. */
function canGiveReal(profile: Profile, pattern: string): boolean {
  const growing = pattern.replace(LAST_RANGE, (_, set, count = 1) => `${set}{${count},${Number(count) + 2}}`);
  const fits = new RegExp(`^${growing}$`, 'u');
  for (const text of usedTexts(profile)) if (fits.test(text)) return true;
  return false;
}

/** Every value of the column. `profile.values` is a sample, and may lack the largest. */
export function* usedTexts({ entries, codes }: Profile): Generator<string> {
  const counts = countCodes(codes, entries.length);
  for (let entry = 0; entry < counts.length; entry++) if (counts[entry] > 0) yield entries.at(entry) ?? '';
}

/** 0 or 1 if the column's values are, in any order and give or take a few, the numbers counted from there. */
export function countingStart(profile: Profile): number | undefined {
  const limit = 1.25 * profile.distinct + 2;
  const counted = profile.values.filter(({ text }) => WHOLE_NUMBER.test(text) && Number(text) <= limit);
  if (counted.length === 0 || counted.length < 0.9 * profile.values.length) return undefined;
  return profile.codes.some((code) => profile.entries.at(code) === '0') ? 0 : 1;
}

/** Whether nearly every row holds the number of the row before, plus one. */
export function countsUp({ entries, codes }: Profile): boolean {
  const step = Math.ceil(codes.length / 500);
  let [rises, pairs] = [0, 0];
  for (let row = 1; row < codes.length; row += step, pairs++) {
    if (Number(entries.at(codes[row])) - Number(entries.at(codes[row - 1])) === 1) rises++;
  }
  return rises > 0.85 * pairs;
}
