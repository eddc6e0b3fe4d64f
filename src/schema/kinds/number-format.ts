import { once } from '../../base/once.js';
import { COMMON_PEOPLE } from '../feature.js';
import { type DistinctValue, type Profile, rowsOf } from '../profile.js';
import type { Context } from './kind.js';
import { type DecimalMark, type NumberFormat, type Numeral, shortestFloat32, splitNumeral } from './number-text.js';

/** A value that is a number, with the decimals and significant digits that it needs (1200 needs −2 and 2). */
export interface NumberValue extends DistinctValue, Numeral {
  readonly places: number;
  readonly digits: number;
}

/** The numbers of a column, under the decimal mark and the unit that explain most of it. */
export interface Numbers {
  readonly mark: DecimalMark;
  /** Whether the cells themselves rule out the other mark. */
  readonly isMarkCertain: boolean;
  readonly unit: string;
  readonly items: readonly NumberValue[];
}

/** New numbers are rounded as finely as this share of the real ones needs. */
const PRECISION_COVERS = 0.98;
const CURRENCY = /^(?:[A-Z]{0,3}\p{Sc}|[%‰]|°[CF]?|kr\.?|zł|Kč|Ft|Rs\.?|Fr\.?|руб\.?|元|円|원)$/u;
const MEASURE = /^(?:[kmcµ]?[glm]|m[lL]|lbs?|oz|ft|in|mi|ms|s|min|h|hrs?|yrs?|[kMGT]B|kWh?|mmHg|bpm|歳|岁)$/;
const CURRENCY_CODES = new Set(Intl.supportedValuesOf('currency'));

export function readNumbers(profile: Profile, context: Context, givenMark?: DecimalMark): Numbers {
  const marks: DecimalMark[] = givenMark ? [givenMark] : ['.', ','];
  const isTyped = !['text', 'string'].includes(profile.column.storage.type);
  const hasMarks = profile.values.some(({ text }) => text.includes(',') || /\.\d{3}(?!\d)/.test(text));
  const [point, comma] = marks.slice(0, isTyped || !hasMarks ? 1 : 2).map((mark) => readers[mark](profile));
  if (!comma) return { ...point, isMarkCertain: false };
  const lead = rowsOf(comma.items) - rowsOf(point.items);
  const isComma = lead === 0 ? isCommaLikelier(point.items, context) : lead > 0;
  return { ...(isComma ? comma : point), isMarkCertain: lead !== 0 };
}

export function learnNumberFormat(profile: Profile, { mark, items }: Numbers, context: Context): NumberFormat {
  const exponent = learnExponent(profile, items);
  const isScientific = exponent !== undefined && exponent.plain === undefined;
  const padded = items.filter((item) => isScientific === (item.exponent !== ''));
  const large = items.filter((item) => item.whole.length > 3);
  const groupMark = profile.usual(large, (item) => /\D/.exec(item.whole)?.[0] ?? '') as NumberFormat['groupMark'] | '';
  const positive = profile.usual(items, (item) => (item.value > 0 ? item.frame : undefined));
  const negative = profile.usual(items, (item) => (item.isNegative ? item.frame : undefined));
  const frame = positive ?? negative?.replace(/[-−()]/g, '') ?? '#';
  return {
    ...learnPrecision(profile, items, isScientific),
    ...learnPadding(profile, padded, context),
    bareFractions:
      profile.usual(padded, (item) => (Math.abs(item.value) < 1 && item.value ? !item.whole : undefined)) || undefined,
    decimalMark: mark === ',' ? mark : undefined,
    groupMark: groupMark || undefined,
    lakhs: profile.isCommon(large.filter((item) => /,\d\d,/.test(item.whole))) || undefined,
    positive: frame === '#' ? undefined : frame,
    negative: negative === `-${frame}` ? undefined : negative,
    exponent,
  };
}

const readers = {
  '.': once((profile: Profile) => readWith(profile, '.')),
  ',': once((profile: Profile) => readWith(profile, ',')),
};

function readWith(profile: Profile, mark: DecimalMark): Omit<Numbers, 'isMarkCertain'> {
  const all: NumberValue[] = [];
  for (const { text, rows, holders } of profile.values) {
    const numeral = splitNumeral(text, mark);
    if (!numeral) continue;
    const { value, frame, isNegative, unit, whole, fraction, exponent } = numeral;
    const written = (whole.length > 3 ? whole.replace(/\D/g, '') : whole) + fraction;
    let start = 0;
    let end = written.length;
    while (end > 0 && written[end - 1] === '0') end--;
    while (start < end && written[start] === '0') start++;
    const places = end === 0 ? -20 : fraction.length - (written.length - end) - Number(exponent.slice(1));
    const digits = end - start;
    all.push({ text, rows, holders, value, frame, isNegative, unit, whole, fraction, exponent, places, digits });
  }
  const unit = profile.usual(all, (item) => (item.value !== 0 && isUnit(item, profile) ? item.unit : undefined)) ?? '';
  return { mark, unit, items: all.filter((item) => item.unit === unit || item.unit === '') };
}

/** A word after a few numbers, as in `36 months`, more likely names a category than a measure. */
export function isUnit({ unit, frame }: Numeral, profile: Profile): boolean {
  if (unit === '' || CURRENCY.test(unit) || (CURRENCY_CODES.has(unit) && /\s/.test(frame))) return true;
  if (!frame.endsWith(unit) || profile.distinct < 20) return false;
  return MEASURE.test(unit) || (/#\s/.test(frame) && /^[\p{Ll}µ][\p{L}/²³]*$/u.test(unit));
}

/** Decides cells such as `1,234` and `1.234`, which either mark can read. */
function isCommaLikelier(items: readonly NumberValue[], context: Context): boolean {
  const marked = items.filter((item) => /[.,]/.test(item.text));
  if (marked.length === 0) return false;
  // A writer that drops `.000` from whole numbers would also drop the zero of `1.230`, so here the mark groups.
  const isGrouping = marked.length < items.length && marked.some((item) => /[.,]\d\d0/.test(item.text));
  const hasBareNumber = items.some((item) => item.value !== 0 && !/[.,]/.test(item.text));
  return isGrouping && hasBareNumber ? marked[0].fraction !== '' : context.decimalComma;
}

function learnPrecision(profile: Profile, items: readonly NumberValue[], isScientific: boolean): NumberFormat {
  const digits = largestCommon(profile, items, (item) => item.digits) ?? 0;
  const maxDecimals = Math.max(0, largestCommon(profile, items, (item) => item.places) ?? 0);
  if (maxDecimals > 0 && digits >= 16 && covering(items, (item) => item.digits) >= 16) {
    const long = items.filter((item) => item.digits >= 12);
    return mostly(long, (item) => Math.fround(item.value) === item.value) ? { float32: 'widened' } : {};
  }
  if (isScientific) return { significantDigits: Math.min(digits, 17) || undefined };

  const fewest = items.length < 2 * COMMON_PEOPLE ? 0 : -20;
  const decimals = Math.min(
    maxDecimals,
    Math.max(
      fewest,
      covering(items, (item) => item.places),
    ),
  );
  const long = items.filter((item) => item.digits >= 8 && item.places > 0);
  if (long.length >= 20 && digits <= 9 && areFloat32(long)) {
    return { decimals, significantDigits: 9, float32: 'shortest' };
  }
  // A limit on digits shows as large numbers having fewer decimals than small ones.
  const cut = items.filter((item) => item.digits === digits && item.places < decimals);
  if (decimals <= 0 || digits < 3 || cut.length < 0.1 * items.length || !profile.isCommon(cut)) {
    return { decimals, maxDecimals };
  }
  // The smallest numbers have the most decimals, so a limit on those is real only where many numbers meet it.
  const atLimit = items.filter((item) => item.places === maxDecimals && item.digits < digits);
  const isLimited = atLimit.length >= 0.5 * items.filter((item) => item.places === maxDecimals).length;
  return { significantDigits: Math.min(digits, 17), ...(isLimited && { decimals: maxDecimals, maxDecimals }) };
}

/** It is no evidence that the numbers are 32-bit floats if their neighbours in the last digit are too. */
function areFloat32(items: readonly NumberValue[]): boolean {
  const isFloat = (value: number) => Math.abs(shortestFloat32(value) - value) < Math.abs(value) * 1e-12;
  const neighbours = items.filter(({ value, places }) => isFloat(value + 10 ** -places));
  return mostly(items, ({ value }) => isFloat(value)) && neighbours.length < 0.7 * items.length;
}

/** Zeros at the end of a fraction show how far numbers are padded. */
function learnPadding(profile: Profile, items: readonly NumberValue[], context: Context): NumberFormat {
  const nonZero = items.filter((item) => item.value !== 0);
  const needed = (item: NumberValue) => item.fraction.replace(/0+$/, '').length;
  const lengths = profile.groups(nonZero.length > 0 ? nonZero : items, (item) => item.fraction.length || undefined);
  const isFixed = lengths.length === 1 && !nonZero.some((item) => item.fraction.length < lengths[0].key);
  const padded = profile.usual(items, (item) => (item.fraction.endsWith('0') ? item.fraction.length : undefined));
  const minDecimals = padded ?? (isFixed ? lengths[0].key : 0);
  const short = items.filter((item) => needed(item) < minDecimals);
  const isPadded = (item: NumberValue) => item.fraction.length >= minDecimals;
  const [wholes, others] = [true, false].map((isWhole) => short.filter((item) => (needed(item) === 0) === isWhole));
  const isBare = (group: NumberValue[]) => rowsOf(group.filter(isPadded)) < rowsOf(group) / 2;
  if (minDecimals === 0 && context.pointZero) {
    return profile.isCommon(items.filter((item) => item.fraction === '')) ? {} : { minDecimals: 1 };
  }
  if (minDecimals === 0 || isBare(others) || (others.length === 0 && isBare(wholes))) return {};
  return { minDecimals, bareWholes: (isBare(wholes) && profile.isCommon(wholes)) || undefined };
}

/** The powers of ten at which programs switch notation. Choosing among them says nothing of the column's extremes. */
const LOWEST_PLAIN = [-4, -6, -5, -3, -2, -1, -7, -9];
const HIGHEST_PLAIN = [15, 20, 14, 10, 6, 5, 4];

function learnExponent(profile: Profile, items: readonly NumberValue[]): NumberFormat['exponent'] {
  const scientific = items.filter((item) => item.exponent !== '');
  const letter = profile.usual(scientific, (item) => item.exponent[0]);
  if (letter === undefined) return undefined;
  const width = profile.usual(scientific, (item) => /^.[-+]?(0\d+|\d)$/.exec(item.exponent)?.[1].length) ?? 2;
  const hasPlus = profile.usual(scientific, (item) =>
    item.exponent[1] === '-' ? undefined : item.exponent[1] === '+',
  );
  const style = letter + ((hasPlus ?? true) ? '+' : '') + '0'.repeat(width);
  const nonZero = items.filter((item) => item.value !== 0);
  if (!profile.isCommon(nonZero.filter((item) => item.exponent === ''))) return { style };
  const best = (limits: number[], isPlain: (power: number, limit: number) => boolean) => {
    const errors = limits.map((limit) =>
      rowsOf(nonZero.filter((item) => isPlain(item.digits - item.places - 1, limit) !== (item.exponent === ''))),
    );
    return limits[errors.indexOf(Math.min(...errors))];
  };
  const lowest = best(LOWEST_PLAIN, (power, limit) => power >= limit);
  return { style, plain: [lowest, best(HIGHEST_PLAIN, (power, limit) => power <= limit)] };
}

/** The largest size that enough people reach or pass. */
function largestCommon(profile: Profile, items: readonly NumberValue[], sizeOf: (item: NumberValue) => number) {
  const sizes = [...new Set(items.map(sizeOf))].sort((a, b) => b - a);
  return sizes.find((size) => profile.isCommon(items.filter((item) => sizeOf(item) >= size)));
}

/** The size that nearly all values stay within. A frequent value, such as a mean filled into gaps, counts little. */
function covering(items: readonly NumberValue[], sizeOf: (item: NumberValue) => number): number {
  const sizes = Int32Array.from(items.flatMap((item) => item.holders.map(() => sizeOf(item)))).sort();
  const spared = Math.max(COMMON_PEOPLE - 1, Math.floor((1 - PRECISION_COVERS) * sizes.length));
  return sizes[sizes.length - 1 - spared] ?? 0;
}

function mostly<Item>(items: readonly Item[], test: (item: Item) => boolean): boolean {
  return items.filter(test).length >= 0.95 * items.length;
}
