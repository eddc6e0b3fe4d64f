import { z } from 'zod';
import type { Codec } from '../codec.js';
import { type Precision, roundTo } from '../feature.js';
import type { Profile } from '../profile.js';
import { columnFields, type Kind, otherMissingField } from './kind.js';
import type { Spelled } from './labels.js';
import { learnNumberFormat, type NumberValue, readNumbers } from './number-format.js';
import { type NumberFormat, numberFields, numberReader, numberWriter, plainReader } from './number-text.js';
import { orderedCodec } from './ordered.js';

const fields = {
  ...columnFields,
  otherMissing: otherMissingField,
  answers: z.array(z.string()).optional().describe('Words such as "None" that are answers here, and not missing.'),
  ...numberFields,
};
export const integerShape = z.strictObject({ kind: z.literal('integer'), ...fields });
export const decimalShape = z.strictObject({ kind: z.literal('decimal'), ...fields });

export const decimal: Kind<Spelled & NumberFormat> = {
  version: 1,
  ordered: true,
  replaced: false,
  learn(profile, given, context) {
    const numbers = readNumbers(profile, context, given.decimalMark);
    const format = profile.isCommon(numbers.items) ? learnNumberFormat(profile, numbers, context) : {};
    // Decimals that the user asks for must not be cut off again when the number is written.
    if (given.decimals === undefined) return format;
    return { ...format, maxDecimals: Math.max(given.decimals, 0), significantDigits: undefined, float32: undefined };
  },
  codec: numberCodec,
};

/** Whole numbers, however they are spelled: `15.0` and `$15.00` are integers too. */
export const integer: Kind<Spelled & NumberFormat> = {
  ...decimal,
  learn(profile, given, context) {
    const format = decimal.learn(profile, given, context);
    const answers = learnAnswers(profile, given, readNumbers(profile, context, given.decimalMark).items);
    return { ...format, ...answers, decimals: Math.min(format.decimals ?? 0, 0) || undefined, maxDecimals: undefined };
  },
  codec: (column) => numberCodec({ ...column, decimals: Math.min(column.decimals ?? 0, 0), maxDecimals: 0 }),
};

const NONE = /^\s*(?:none|nil)\s*$/i;

/** Among counts that start at 1, `None` is the answer for 0. Beside a 0, or among sizes, it is a program's missing value. */
function learnAnswers(profile: Profile, given: Partial<Spelled>, items: readonly NumberValue[]): Partial<Spelled> {
  const spellings = profile.groups(profile.absent, ({ text }) => text).map(({ key }) => key);
  const isDeclared = (text: string) => text === given.missing || given.otherMissing?.includes(text);
  const has = (test: (value: number) => boolean) => profile.isCommon(items.filter(({ value }) => test(value)));
  const guessed = () => spellings.filter((text) => NONE.test(text) && !isDeclared(text));
  const answers = given.answers ?? (has((value) => value === 1) && !has((value) => value < 1) ? guessed() : []);
  if (answers.length === 0) return {};
  const { type, mixed } = profile.column.storage;
  const hasBlanks = spellings.includes('') || (type === 'text' && !mixed && !profile.isCommon(profile.nulls));
  const others = spellings.filter((text) => text !== '' && text !== given.missing && !answers.includes(text));
  return { answers, missing: hasBlanks ? '' : null, otherMissing: others.length > 0 ? others : undefined };
}

function numberCodec(column: Spelled & NumberFormat): Codec {
  const { decimals, maxDecimals, significantDigits } = column;
  return orderedCodec(column, {
    noun: 'a number',
    precision: { decimals: decimals ?? maxDecimals, significantDigits },
    read: numberReader(column),
    readPlain: plainReader(column),
    write: numberWriter(column),
    inside: (bound, direction, strict) =>
      inside(bound, direction, strict, {
        decimals: maxDecimals,
        // A step in the seventh digit survives rounding to a 32-bit float.
        significantDigits: strict && column.float32 ? 7 : (significantDigits ?? (strict ? 15 : undefined)),
      }),
  });
}

function inside(bound: number, direction: 1 | -1, strict: boolean, limits: Precision): number {
  const nearest = roundTo(bound, limits);
  if (nearest === bound ? !strict : (nearest - bound) * direction > 0) return nearest;
  const { decimals = Number.POSITIVE_INFINITY, significantDigits = 15 } = limits;
  const places = Math.min(decimals, significantDigits - 1 - Math.floor(Math.log10(Math.abs(bound) || 1e-20)));
  return roundTo(nearest + direction * 10 ** -places, limits);
}
