import examples from 'libphonenumber-js/examples.mobile';
import {
  type CountryCode,
  getCountries,
  getExampleNumber,
  isValidPhoneNumber,
  parsePhoneNumberWithError,
} from 'libphonenumber-js/max';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { type Check, passesCheck } from '../../src/schema/details/check-digits.js';
import { inferSchema } from '../../src/schema/infer/infer-schema.js';
import { labelPattern } from '../../src/schema/kinds/pattern.js';
import { cellsOf, tableOf, times, understand } from './support.js';

const random = new Random(1);
const digits = (count: number) => times(count, () => random.integer(10)).join('');
const outlineOf = (text: string | null) => text?.replace(/\d/g, '#');

describe('stand-in phone numbers', () => {
  const COUNTRIES = 'US GB DE FR IT FI RU IN CN JP IQ BR NG TJ'.split(' ') as CountryCode[];

  it.each(COUNTRIES)('keep the layout and are not valid in %s', async (country) => {
    const example = getExampleNumber(country, examples)?.number ?? '';
    const numbers = times(40, () => parsePhoneNumberWithError(example.slice(0, -4) + digits(4)));
    for (const cells of [
      numbers.map((number) => number.formatNational()),
      numbers.map((number) => number.formatInternational()),
      numbers.map((number) => number.nationalNumber),
    ]) {
      const made = cellsOf((await understand('phone', cells)).format(undefined, 200));
      expect(made.filter((cell) => isValidPhoneNumber(cell ?? '', country))).toEqual([]);
      expect(outlineOf(made[0])).toBe(outlineOf(cells[0]));
    }
  });

  it.each(['N##55501##', '(N##) 555-01##', '1N##55501##', '+1 N## 555 01##', '07700 900###'])(
    'are valid nowhere under the layout %s of earlier models',
    async (layout) => {
      const { again } = await understand(
        'phone',
        times(30, () => digits(10)),
        { given: { detail: 'phone', layout } },
      );
      expect(getCountries().filter((country) => again.some((cell) => isValidPhoneNumber(cell ?? '', country)))).toEqual(
        [],
      );
    },
  );
});

describe('numbers with check digits', () => {
  // Published examples of each scheme.
  const EXAMPLES: [Check, string][] = [
    ['luhn', '4111 1111 1111 1111'],
    ['iban', 'DE89370400440532013000'],
    ['nhs', '943 476 5919'],
    ['bsn', '111222333'],
    ['cpf', '529.982.247-25'],
    ['pesel', '44051401359'],
    ['nir', '255081416802538'],
    ['dni', '12345678Z'],
    ['aadhaar', '999941057058'],
    ['chineseId', '11010519491231002X'],
  ];

  it.each(EXAMPLES)('all fail the %s check that the real ones pass', async (check, example) => {
    expect([passesCheck(check, example), passesCheck(check, example.replace(/(?<=..)[1-5]/, '7'))]).toEqual([
      true,
      false,
    ]);
    const cells: string[] = [];
    while (cells.length < 60) {
      const cell = example.replace(/(?<!^)\d|X/g, () => digits(1)).replace('Z', 'TRWAG'[random.integer(5)]);
      if (passesCheck(check, cell)) cells.push(cell);
    }
    const found = await understand('passport', cells);
    const made = cellsOf(found.format(undefined, 3000));
    expect(found.column).toMatchObject({ kind: 'identifier', failsCheck: check });
    expect(made.filter((cell) => passesCheck(check, cell ?? '') || cell?.length !== example.length)).toEqual([]);
    expect(new Set(made).size).toBe(3000);
  });

  it.each<[() => string, RegExp]>([
    [() => `4${digits(3)}-${digits(4)}-${digits(4)}-${digits(4)}`, /^9999(?:-\d{4}){3}$/],
    [() => `1${digits(18)}`, /^8\d{18}$/],
    [() => `37${digits(13)}`, /^9999\d{11}$/],
    [() => `1${digits(2)}-${digits(2)}-${digits(4)}`, /^\d{3}-00-\d{4}$/],
  ])('come from a range that is never issued (%#)', async (make, pattern) => {
    const { again } = await understand('x', times(200, make));
    expect(again.filter((cell) => !pattern.test(cell ?? ''))).toEqual([]);
  });
});

describe('counted identifiers', () => {
  it.each<[string, (row: number) => string]>([
    ['mrn', (row) => String(1001 + row)],
    ['patient_id', (row) => String(1 + ((row * 37) % 699))],
    ['id', (row) => String(row + 1)],
    ['id', (row) => String(1 + (row % 150))],
    ['order', (row) => `A-${row + 402}`],
    ['member_no', (row) => `M${String(row + 403).padStart(4, '0')}`],
    ['patient_id', (row) => String(100_000 + (row % 100) * 8999)],
  ])('give no real value in %s, however many are drawn (%#)', async (name, make) => {
    const real = new Set(times(600, make));
    const made = cellsOf((await understand(name, times(600, make))).format(undefined, 50_000));
    expect(made.filter((cell) => real.has(cell ?? ''))).toEqual([]);
  });

  it('start from a round number, which does not tell the largest real one', async () => {
    expect(
      (
        await understand(
          'mrn',
          times(600, (row) => String(1001 + row)),
        )
      ).column,
    ).toMatchObject({ countsFrom: 10_001 });
  });
});

describe('patterns', () => {
  it.each<[(number: string) => string, string]>([
    [(number) => `C:\\Users\\mwisniewska\\scans\\${number}.pdf`, 'C:\\Users\\xxxxxxxxxxx\\scans\\#.pdf'],
    [(number) => `/home/bob/${number}`, '/home/xxx/#'],
    [(number) => `${Number(number) % 2 ? 'Okonjo' : 'Mbatha'}_${number}`, 'Xxxxxx_#'],
    [(number) => `07911123456/${number}`, '00000000000/#'],
    [(number) => `Invoice-20240305-${number}`, 'Invoice-20240305-#'],
  ])('hold no name or number that all values share (%#)', async (make, outline) => {
    const cells = times(100, (row) => make(String(100_000 + 37 * row)));
    const { again, column } = await understand('x', cells);
    expect(again[0]?.replace(/\d+(?=\D*$)/, '#')).toBe(outline);
    expect(column).toMatchObject({ pattern: labelPattern(cells) });
  });
});

describe('amounts', () => {
  const amount = () => Math.exp(10.5 + 0.7 * random.normal());

  it.each<[string, () => string]>([
    ['Personal', () => String(50 * Math.round(amount() / 50))],
    ['customer_value', () => amount().toFixed()],
    ['account', () => amount().toFixed()],
    ['credit_card', () => amount().toFixed()],
    ['credit_card', () => `$${amount().toFixed(2)}`],
    ['client_ref', () => amount().toFixed(2)],
    ['sales_region', () => amount().toFixed()],
  ])('are not taken for identifiers under the name %s (%#)', async (name, make) => {
    const [column] = (await inferSchema(tableOf({ [name]: times(400, make) }), { schema: { entity: null } })).columns;
    expect(column.kind).toMatch(/integer|decimal/);
  });
});
