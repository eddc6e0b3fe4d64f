import { z } from 'zod';
import type { SpanReader } from '../../table/entries.js';
import { roundTo } from '../feature.js';

const places = z.int().min(0).max(340);

/** How a column spells its numbers. Without any of these it is `-1234.5`. */
export const numberFields = {
  decimals: z.int().min(-20).max(340).optional().describe('New numbers are rounded to this; -2 is to hundreds.'),
  significantDigits: z.int().min(1).max(17).optional().describe('No number is written with more digits.'),
  minDecimals: places.optional().describe('Zeros are added up to this many decimals.'),
  maxDecimals: places.optional().describe('No number is written with more decimals.'),
  bareWholes: z.boolean().optional().describe('Whole numbers have no decimals, whatever minDecimals is.'),
  bareFractions: z.boolean().optional().describe('0.5 is written .5.'),
  float32: z.enum(['shortest', 'widened']).optional().describe('Numbers are 32-bit floats, in few or in all digits.'),
  decimalMark: z.enum(['.', ',']).optional(),
  groupMark: z.enum([',', '.', ' ', '\u00a0', '\u202f', "'", '’']).optional().describe('Separates thousands.'),
  lakhs: z.boolean().optional().describe('Digits are grouped as in 12,34,567.'),
  positive: z.string().includes('#').optional().describe('The text around a number, which is #: "$#" or "# %".'),
  negative: z.string().includes('#').optional().describe('The same for a negative number: "-$#" or "(#)".'),
  exponent: z
    .strictObject({
      style: z.string().regex(/^[eE]\+?0{1,3}$/),
      plain: z.tuple([z.int(), z.int()]).optional(),
    })
    .optional()
    .describe('Scientific notation, such as "e+00", used unless the power of ten is within "plain".'),
};

export type NumberFormat = z.infer<z.ZodObject<typeof numberFields>>;
export type DecimalMark = '.' | ',';

/** A cell taken apart. */
export interface Numeral {
  readonly value: number;
  /** The text around the digits, which are `#`. */
  readonly frame: string;
  readonly isNegative: boolean;
  /** The currency, percent sign or unit in the frame. */
  readonly unit: string;
  /** With its group marks. */
  readonly whole: string;
  readonly fraction: string;
  readonly exponent: string;
}

const LONGEST_NUMERAL = 400;
const FULL_WIDTH = /[０-９．，－]+/g;
/** Whole numbers of this many digits, and the powers of ten that divide them, are exact in a float. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const NUMERALS = { '.': numeralPattern('.', ','), ',': numeralPattern(',', '.') };

function numeralPattern(mark: string, other: string): RegExp {
  const group = `[${other} \\u00a0\\u202f'’]`;
  const whole = `[1-9]\\d{0,2}(?:${group}\\d{3})+|[1-9]\\d?(?:,\\d\\d)+${group}\\d{3}|\\d*`;
  const before = '(?:[^\\d.,]|(?<=\\p{L})\\.(?= )){0,12}';
  return new RegExp(`^(${before})(${whole})(?:[${mark}](\\d+))?([eE][-+]?\\d{1,3})?([^\\d.,]\\D{0,15})?$`, 'u');
}

export function splitNumeral(text: string, mark: DecimalMark): Numeral | undefined {
  const match =
    text.length > LONGEST_NUMERAL
      ? null
      : NUMERALS[mark].exec(text.replace(FULL_WIDTH, (wide) => wide.normalize('NFKC')));
  if (!match) return undefined;
  const [, before, whole, fraction = '', exponent = '', after = ''] = match;
  const size = Number(`${whole.length > 3 ? whole.replace(/\D/g, '') : whole}.${fraction}${exponent}`);
  if (!Number.isFinite(size)) return undefined;
  const frame = `${before}#${after}`;
  const isNegative = frame !== '#' && /[-−]|\(.*\)/.test(frame);
  return { value: isNegative ? 0 - size : size, frame, isNegative, unit: unitOf(frame), whole, fraction, exponent };
}

function unitOf(frame: string): string {
  if (frame === '#') return '';
  return frame
    .replace(/\((.*#.*)\)/, '$1')
    .replace(/[-−+]/, '')
    .replace('#', '')
    .trim();
}

/** Reads the column's own spelling and bare numbers. Anything else, such as `<5` or another currency, is NaN. */
export function numberReader({ decimalMark = '.', positive = '#' }: NumberFormat): (text: string) => number {
  const unit = unitOf(positive);
  return (text) => {
    const numeral = splitNumeral(text, decimalMark) ?? (decimalMark === ',' ? splitNumeral(text, '.') : undefined);
    return numeral && (numeral.unit === unit || numeral.unit === '') ? numeral.value : Number.NaN;
  };
}

/** The quick way to read `-1234.5`, as most numbers are spelled. Anything else is NaN. */
export function plainReader({ decimalMark = '.' }: NumberFormat): SpanReader {
  const [mark, minus, zero] = [decimalMark, '-', '0'].map((character) => character.charCodeAt(0));
  return (text, start, end) => {
    const first = start < end && text.charCodeAt(start) === minus ? start + 1 : start;
    let digits = 0;
    let point = end;
    for (let at = first; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code >= zero && code <= zero + 9) digits = 10 * digits + (code - zero);
      else if (code === mark && point === end && at < end - 1) point = at;
      else return Number.NaN;
    }
    if (first === end || !Number.isFinite(digits)) return Number.NaN;
    if (end - first > EXACT_DIGITS) return Number(text.slice(start, end)) + 0;
    const size = point === end ? digits : digits / POWERS_OF_TEN[end - point - 1];
    return first > start ? 0 - size : size;
  };
}

export function numberWriter(format: NumberFormat): (value: number) => string {
  const { minDecimals = 0, decimalMark = '.', groupMark, exponent, positive = '#' } = format;
  const limits = { decimals: format.maxDecimals, significantDigits: format.significantDigits };
  const frames = [positive, format.negative ?? `-${positive.replace('+', '')}`].map((frame) => frame.split('#'));
  const groups = format.lakhs ? /\B(?=(?:\d\d)*\d{3}$)/g : /\B(?=(?:\d{3})+$)/g;

  const round = format.float32 ? FLOAT32_ROUNDERS[format.float32] : (value: number) => roundTo(value, limits);

  function writeDigits(digits: string): string {
    const point = digits.indexOf('.');
    if (point < 0 && groupMark === undefined && minDecimals === 0) return digits;
    let whole = point < 0 ? digits : digits.slice(0, point);
    const fraction = point < 0 ? '' : digits.slice(point + 1);
    if (groupMark !== undefined && whole.length > 3) whole = whole.replace(groups, groupMark);
    if (fraction === '' && (minDecimals === 0 || format.bareWholes)) return whole;
    return (whole === '0' && format.bareFractions ? '' : whole) + decimalMark + fraction.padEnd(minDecimals, '0');
  }

  function writeSize(size: number): string {
    if (!exponent) return writeDigits(plainDigits(size));
    const [mantissa, powerText] = size.toExponential().split('e');
    const power = Number(powerText);
    const { plain, style } = exponent;
    if (plain && power >= plain[0] && power <= plain[1]) return writeDigits(plainDigits(size));
    const sign = power < 0 ? '-' : style.includes('+') ? '+' : '';
    const powerDigits = String(Math.abs(power)).padStart(style.length - style.indexOf('0'), '0');
    return (plain ? mantissa.replace('.', decimalMark) : writeDigits(mantissa)) + style[0] + sign + powerDigits;
  }

  return (value) => {
    const rounded = round(value);
    const [before, after] = frames[rounded < 0 ? 1 : 0];
    return before + writeSize(Math.abs(rounded)) + after;
  };
}

export const FLOAT32_ROUNDERS = { shortest: shortestFloat32, widened: widenedFloat32 };

function widenedFloat32(value: number): number {
  return Number.isFinite(Math.fround(value)) ? Math.fround(value) : value;
}

/** The number with the fewest digits that is the same 32-bit float. */
export function shortestFloat32(value: number): number {
  const float = Math.fround(value);
  if (!Number.isFinite(float)) return value;
  for (let significantDigits = 6; significantDigits < 9; significantDigits++) {
    const rounded = roundTo(float, { significantDigits });
    if (Math.fround(rounded) === float) return rounded;
  }
  return roundTo(float, { significantDigits: 9 });
}

/** The shortest digits that give the number back, never with an exponent. */
function plainDigits(size: number): string {
  if (size === 0 || (size >= 1e-6 && size < 1e21)) return String(size);
  const [mantissa, power] = size.toExponential().split('e');
  const digits = mantissa.replace('.', '');
  return size < 1 ? `0.${'0'.repeat(-Number(power) - 1)}${digits}` : digits.padEnd(Number(power) + 1, '0');
}
