import { z } from 'zod';
import { type Profile, rowsOf } from '../profile.js';
import type { Kind } from './kind.js';
import { learnPattern } from './pattern.js';
import { capacityOf, isPattern, patternSequence } from './pattern-sequence.js';
import { learnPresence, REPLACED, replacedCodec, replacedFields } from './replaced.js';

export const identifierShape = z.strictObject({
  kind: z.literal('identifier'),
  ...replacedFields,
  pattern: z
    .string()
    .refine(isPattern, 'expected a pattern such as "C-[0-9]{6}"')
    .optional()
    .describe('What fresh identifiers look like, such as "C-[0-9]{6}". Without one, rows are counted.'),
  countsFrom: z.int().min(0).optional().describe('The number of the first row.'),
});

/** How many real identifiers a table of the real one's size may be expected to hold by chance. */
const CHANCE_MATCHES = 0.05;
const LAST_RANGE = /(\[[^\]]*(?:0-9|A-Z|a-z)[^\]]*\])(?:\{(\d+)\})?(?!.*(?:0-9|A-Z|a-z)[^[]*\])/;

/** Fresh, unique values that look like the real ones and have nothing to do with them. */
export const identifier: Kind<z.infer<typeof identifierShape>> = {
  ...REPLACED,
  learn(profile, given) {
    // Numbers that repeat are not those of rows, and counting up would give each of them out again.
    const numbersRows = given.pattern === undefined && profile.distinct >= 0.9 * rowsOf(profile.values);
    const countsFrom = given.countsFrom ?? (numbersRows ? countingStart(profile) : undefined);
    const pattern = countsFrom === undefined ? apartFrom(profile, learnPattern(profile, profile.values)) : undefined;
    return { ...learnPresence(profile), countsFrom, pattern };
  },
  codec(column) {
    const { pattern, countsFrom = 1 } = column;
    return replacedCodec(column, (random) =>
      pattern === undefined ? (row) => String(countsFrom + row) : patternSequence(pattern, random),
    );
  },
};

/** The pattern, made longer until it has room for every row and its values are unlikely to be real ones. */
function apartFrom(profile: Profile, pattern: string): string {
  const room = capacityOf(pattern) / rowsOf(profile.values);
  const fits = new RegExp(`^${pattern}$`, 'u');
  const real = profile.values.filter(({ text }) => fits.test(text)).length * (profile.distinct / profile.values.length);
  if (!(room < 1 || real / room > CHANCE_MATCHES)) return pattern;
  const longer = pattern.replace(LAST_RANGE, (_, set, count = 1) => `${set}{${Number(count) + 1}}`);
  return apartFrom(profile, longer === pattern ? `${pattern}[0-9]` : longer);
}

/** 0 or 1 if the column's values are, in any order and give or take a few, the numbers counted from there. */
export function countingStart(profile: Profile): number | undefined {
  const limit = 1.25 * profile.distinct + 2;
  const counted = profile.values.filter(({ text }) => /^(?:0|[1-9]\d*)$/.test(text) && Number(text) <= limit);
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
