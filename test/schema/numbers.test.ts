import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { type NumberFeature, roundTo } from '../../src/schema/feature.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { plainReader } from '../../src/schema/kinds/number-text.js';
import { labelsOf, tableOf, times, understand } from './support.js';

const random = new Random(1);
/** Both signs and five orders of magnitude. */
const amounts = times(400, (i) => (i % 5 === 0 ? -1 : 1) * 10 ** (6 * random.uniform() - 0.5));
const intl = (locale: string, options: Intl.NumberFormatOptions) => new Intl.NumberFormat(locale, options).format;
const cents = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const dollars = { style: 'currency', currency: 'USD' } as const;
const python = (text: string) => text.replace(/e([-+])(\d)$/, 'e$10$2');

/** Name, spelling, kind, and a cell with the number that it means. */
const SPELLINGS: [string, (value: number) => string, string, string, number][] = [
  ['integers', (x) => String(Math.round(x)), 'integer', '3', 3],
  ['integers as pandas writes them', (x) => `${Math.round(x) + 0}.0`, 'integer', '15.0', 15],
  ['fixed decimals', (x) => x.toFixed(2), 'decimal', '12.50', 12.5],
  ['trimmed decimals', (x) => String(Number(x.toFixed(2))), 'decimal', '12.5', 12.5],
  [
    'cents only where needed',
    (x) => (x > 100 ? x.toFixed(0) : x.toFixed(2).replace('.00', '')),
    'decimal',
    '12.50',
    12.5,
  ],
  [
    'no zero before the point',
    (x) => (x / 1e6).toFixed(6).replace('0.', '.').replace('-.000000', '.000000'),
    'decimal',
    '.250000',
    0.25,
  ],
  ['17 digits', (x) => String(x), 'decimal', '0.30000000000000004', 0.1 + 0.2],
  ['6 significant digits', (x) => String(Number(x.toPrecision(6))), 'decimal', '1234.56', 1234.56],
  ['32-bit floats in full', (x) => String(Math.fround(x)), 'decimal', '0.10000000149011612', Math.fround(0.1)],
  ['exponents', (x) => (x * 1e-12).toExponential(1), 'decimal', '1.2e-9', 1.2e-9],
  ['exponents as Excel writes them', (x) => python(x.toExponential(2)).toUpperCase(), 'decimal', '1.20E+05', 120_000],
  ['exponents for small numbers only', (x) => String(Number((x * 1e-9).toPrecision(3))), 'decimal', '1.2e-9', 1.2e-9],
  ['dollars', intl('en-US', dollars), 'decimal', '$1,200.50', 1200.5],
  ['brackets', intl('en-US', { ...dollars, currencySign: 'accounting' }), 'decimal', '($40.00)', -40],
  ['bare brackets', (x) => (x <= -1 ? `(${Math.round(-x)})` : String(Math.round(Math.abs(x)))), 'integer', '(40)', -40],
  ['a minus at the end', (x) => Math.abs(x).toFixed(2) + (x < 0 ? '-' : ''), 'decimal', '40.00-', -40],
  ['percent', (x) => `${Math.round(x) + 0}%`, 'integer', '12%', 12],
  ['a plus sign', intl('en-US', { ...cents, signDisplay: 'always' }), 'decimal', '+1.50', 1.5],
  ['a unit', (x) => `${x.toFixed(1)} kg`, 'decimal', '71.5 kg', 71.5],
  ['a currency code', (x) => `EUR ${x.toFixed(2)}`, 'decimal', 'EUR -3.10', -3.1],
  ['decimal commas', intl('de-DE', { maximumFractionDigits: 1 }), 'decimal', '1.234,5', 1234.5],
  ['euros in French', intl('fr-FR', { style: 'currency', currency: 'EUR' }), 'decimal', '1\u202f234,50\u00a0€', 1234.5],
  [
    'thousands with commas',
    intl('en-US', { maximumFractionDigits: 0, signDisplay: 'negative' }),
    'integer',
    '1,234',
    1234,
  ],
  [
    'thousands with points',
    intl('de-DE', { maximumFractionDigits: 0, signDisplay: 'negative' }),
    'integer',
    '1.234',
    1234,
  ],
  ['thousands with apostrophes', (x) => intl('en-US', cents)(x).replace(',', "'"), 'decimal', "1'234.50", 1234.5],
  ['lakhs', intl('en-IN', { style: 'currency', currency: 'INR' }), 'decimal', '₹12,34,567.00', 1_234_567],
];

describe('numbers', () => {
  it.each(SPELLINGS)('reads and writes %s', async (_, spell, kind, cell, value) => {
    const cells = amounts.map(spell);
    const found = await understand('x', cells);
    expect(found.column.kind).toBe(kind);
    expect(found.again).toEqual(cells);
    expect(found.numbers([cell])).toEqual([value]);
    expect(found.spell(value)).toEqual([cell]);
  });

  it('round-trips any number of fixed decimals in any locale', async () => {
    const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'en-IN', 'pt-BR', 'sv-SE', 'de-CH');
    const property = fc.asyncProperty(
      locales,
      fc.nat(5),
      fc.boolean(),
      fc.nat(),
      async (locale, places, useGrouping, seed) => {
        const draws = new Random(seed);
        const spell = intl(locale, { minimumFractionDigits: places, maximumFractionDigits: places, useGrouping });
        const values = times(100, () => roundTo(draws.normal() * 10 ** (2 + draws.integer(6)), { decimals: places }));
        const found = await understand('amount', values.map(spell));
        expect(found.numbers()).toEqual(values);
        expect(found.again).toEqual(values.map(spell));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it.each<[string, (value: number) => string, number, string]>([
    ['cents', (x) => x.toFixed(2), Math.PI, '3.14'],
    ['integers', (x) => String(Math.round(x)), 2.6, '3'],
    ['thousands', (x) => String(1000 * Math.round(x)), 1_234_567, '1235000'],
    ['significant digits', (x) => String(Number(x.toPrecision(6))), 1000 * Math.PI, '3141.59'],
    ['32-bit floats', (x) => shortest32(x), Math.PI, '3.1415927'],
  ])('rounds new numbers to %s', async (_, spell, value, cell) => {
    const found = await understand('x', amounts.map(spell));
    expect(found.spell(roundTo(value, (found.feature as NumberFeature).precision))).toEqual([cell]);
  });

  it('keeps a common value that is finer than the rest, without making new numbers as fine', async () => {
    const cells = [...times(600, (i) => String(i + 100)), ...times(40, () => '29.699118')];
    const found = await understand('age', cells);
    expect(found.again).toEqual(cells);
    expect((found.feature as NumberFeature).precision.decimals).toBe(0);
  });

  it('does not take eight digits that happen to fit for 32-bit floats', async () => {
    const found = await understand(
      'x',
      times(200, () => (10_000 + 3000 * random.uniform()).toFixed(3)),
    );
    expect(found.spell(20_000.001)).toEqual(['20000.001']);
  });

  it('lets other columns say what the comma in 1,234 is', async () => {
    const doubtful = times(50, (i) => `${i + 1},${101 + 2 * i}`);
    const beside = async (mark: string) =>
      (await inferSchema(tableOf({ doubtful, other: times(50, (i) => `${i}${mark}5`) }))).columns[0];
    expect(await beside(',')).toMatchObject({ kind: 'decimal', decimalMark: ',' });
    expect(await beside('.')).toMatchObject({ kind: 'integer', groupMark: ',' });
  });

  it.each(['', 'NA', 'NULL', 'n/a', '?'])('takes %j among numbers as missing, and spells it the same', async (hole) => {
    const cells = times(100, (i) => (i % 10 === 0 ? String(i) : hole));
    const found = await understand('x', cells);
    expect(found.column).toMatchObject({ kind: 'integer', missing: hole });
    expect(found.feature).not.toHaveProperty('words');
    expect(found.again).toEqual(cells);
  });

  it('keeps words and further spellings of missing among numbers', async () => {
    const cells = times(200, (i) => ['<5', 'refused', 'NA', 'NA', '?'][i % 20] ?? String(i));
    const found = await understand('x', cells);
    expect(found.column).toMatchObject({ kind: 'integer', missing: 'NA', otherMissing: ['?'] });
    expect(labelsOf(found.feature).slice(0, 6)).toEqual(['<5', 'refused', undefined, undefined, '?', undefined]);
    expect(found.again).toEqual(cells);
    expect(found.allow({ test: 'missing' })).toEqual({ ranges: [], labels: { only: ['?'] }, missing: true });
  });

  it('reads other spellings in another table, and makes words of what it cannot read', async () => {
    const found = await understand('x', amounts.map(intl('en-US', dollars)));
    const cells = ['3', '3.0', '3e0', ' $3 ', '', null, 'NaN', '€3', 'three', '1e999'];
    expect(found.numbers(cells).slice(0, 5)).toEqual([3, 3, 3, 3, Number.NaN]);
    expect(labelsOf(found.parse(cells)).slice(4)).toEqual([undefined, undefined, undefined, '€3', 'three', '1e999']);
  });

  it('keeps zeros, sentinels and constants as numbers', async () => {
    for (const cells of [
      times(500, (i) => (i % 50 ? '0' : String(i))),
      times(99, (i) => (i % 3 ? `${i}` : '-1')),
      times(30, () => '7'),
    ]) {
      const found = await understand('x', cells);
      expect([found.column.kind, found.again]).toEqual(['integer', cells]);
    }
  });

  it('writes any finite number without an exponent where the column has none', async () => {
    const found = await understand('x', amounts.map(String));
    expect(found.spell(1e21, 1.5e-7, -0)).toEqual([`1${'0'.repeat(21)}`, '0.00000015', '0']);
  });
});

function shortest32(value: number): string {
  const tries = times(9, (i) => Number(Math.fround(value).toPrecision(i + 1)));
  return String(tries.find((short) => Math.fround(short) === Math.fround(value)));
}

describe('reading digits', () => {
  it('gives the nearest float, as Number does', () => {
    const read = plainReader({});
    const property = fc.property(fc.stringMatching(/^-?\d{1,12}(\.\d{1,10})?$/), (text) => {
      expect(read(`1${text}1`, 1, text.length + 1)).toBe(Number(text) + 0);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('leaves anything else to the full reader', async () => {
    const { numbers } = await understand(
      'x',
      times(50, (i) => `${i},5`),
    );
    const cells = ['-', '', '1,', '1,2,3', '９'.repeat(400), '１２，５', '0,1234567890123456', '-0'];
    expect(numbers(cells)).toEqual([
      Number.NaN,
      Number.NaN,
      Number.NaN,
      Number.NaN,
      Number.NaN,
      12.5,
      0.1234567890123456,
      0,
    ]);
  });
});
