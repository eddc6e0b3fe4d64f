import { fakerAR, fakerDE, fakerEN, fakerJA, fakerKO, fakerRU, fakerZH_CN } from '@faker-js/faker';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Random } from '../../src/math/random.js';
import { NAME_PARTS } from '../../src/schema/details/invented-names.js';
import { labelPattern, standInLabels } from '../../src/schema/kinds/pattern.js';
import { cellsOf, labelsOf, times, understand } from './support.js';

for (const faker of [fakerAR, fakerDE, fakerEN, fakerJA, fakerKO, fakerRU, fakerZH_CN]) faker.seed(1);
const { person, internet, location, string, lorem } = fakerEN;
const pad = (value: number, width: number) => String(value).padStart(width, '0');
const digits = (count: number) => string.numeric({ length: count, allowLeadingZeros: false });

describe('identifiers', () => {
  it.each<[string, (row: number) => string, RegExp]>([
    ['order', (i) => `C-${pad(i, 6)}`, /^C-\d{6}$/],
    ['x', () => string.uuid(), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/],
    ['x', () => string.hexadecimal({ length: 32, casing: 'lower', prefix: '' }), /^[\da-f]{32}$/],
    ['x', () => digits(16), /^[1-9]\d{15}$/],
    ['x', (i) => String(9007199254740993n + 2n * BigInt(i)), /^[1-9]\d{15}$/],
    ['x', (i) => pad(3 * i, 7), /^0\d{6}$/],
    ['invoice', (i) => `INV/2024/${pad(i, 5)}`, /^INV\/2024\/\d{5}$/],
    ['ticket_no', (i) => String(10_001 + 3 * i), /^[2-9]\d{4}$/],
    ['order', (i) => `C-${1000 + 18 * i}`, /^C-0\d{3}$/],
    ['order_id', (i) => String(1000 + 16 * i), /^9\d{3}$/],
    // These leave no part of their range free, so fresh ones need more digits.
    ['order', (i) => `C-${pad(2 * i, 3)}/A`, /^C-\d{4}\/A$/],
    ['order_id', (i) => String(100_000 + 1799 * i), /^[1-9]\d{6}$/],
    ['ssn', () => `${digits(3)}-${digits(2)}-${digits(4)}`, /^\d{3}-\d\d-\d{4}$/],
  ])('are fresh, unique and of the same pattern (%s, %#)', async (name, make, pattern) => {
    const cells = times(500, make);
    const { column, feature, again } = await understand(name, cells);
    expect([column.kind, feature]).toEqual(['identifier', undefined]);
    expect(again.filter((cell) => !pattern.test(cell ?? ''))).toEqual([]);
    expect(new Set([...cells, ...again]).size).toBe(1000);
  });

  it.each([0, 1])('count up from %i where the real ones do', async (start) => {
    const found = await understand(
      '',
      times(100, (i) => String(i + start)),
    );
    expect(cellsOf(found.format(undefined, 2, 2 ** 33))).toEqual([`${2 ** 33 + start}`, `${2 ** 33 + start + 1}`]);
  });

  it('are not counted where the real numbers are those of people with several rows', async () => {
    const cells = times(600, (i) => String(1 + (i % 200)));
    const { again } = await understand('patient_id', cells);
    expect(new Set([...cells, ...again]).size).toBe(800);
  });

  it('do not depend on blocks, and stay unique past what the pattern holds', async () => {
    const found = await understand(
      'id',
      times(50, (i) => `A${pad(i, 2)}`),
    );
    const all = cellsOf(found.format(undefined, 20_000));
    expect(new Set(all).size).toBe(20_000);
    expect(all.every((cell) => /^A\d+$/.test(cell ?? ''))).toBe(true);
    expect(cellsOf(found.format(undefined, 100, 5000))).toEqual(all.slice(5000, 5100));
  });

  it.each<[string, (row: number) => string]>([
    ['fnlwgt', (i) => String(20_000 + ((i * 7919) % 400_000))],
    ['year', (i) => String(1800 + i)],
    ['created', (i) => String(1_700_000_000 + 977 * i)],
    ['staff_number', (i) => String(Math.round(1.05 ** i) + i)],
    ['revenue', () => digits(9)],
  ])('are not seen in %s, whose numbers merely differ', async (name, make) => {
    expect((await understand(name, times(200, make))).column.kind).toBe('integer');
  });
});

describe('stand-ins for rare labels', () => {
  it('keep the look of codes, and nothing of words', () => {
    expect(labelPattern(times(100, (i) => `E${100 + 9 * i}`))).toBe('E0[0-9]{2}');
    expect(labelPattern(['Laos', 'Peru', 'Chad', 'Mali', 'Togo', 'Fiji'])).toBe('other-[0-9]{2}');
    expect(labelPattern(['SECRET-1', 'SECRET-2'])).not.toContain('SECRET');
  });

  it('are distinct and avoid the labels given, whatever the real labels were', () => {
    const property = fc.property(
      fc.array(fc.string({ unit: 'grapheme' })),
      fc.string(),
      fc.nat(300),
      (labels, prefix, count) => {
        const real = labels.map((_, i) => prefix + i).concat(labels.slice(0, 3));
        const made = standInLabels(labelPattern(real), count, new Random(1), real);
        expect(new Set([...real, ...made]).size).toBe(new Set(real).size + count);
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe('personal details', () => {
  const plainName = () => `${person.firstName()} ${person.lastName()}`;
  const DETAILS: [string, () => string, string, RegExp][] = [
    ['name', () => person.fullName(), 'fullName', /^\p{Lu}\p{L}+ \p{Lu}\p{L}+$/u],
    ['column 3', plainName, 'fullName', /^\p{L}+ \p{L}+$/u],
    ['Patient', () => `${person.lastName()}, ${person.firstName()}`.toUpperCase(), 'fullName', /^[A-Z]+, [A-Z]+$/],
    ['project_owner', plainName, 'fullName', /^\p{L}+ \p{L}+$/u],
    ['FirstName', () => person.firstName(), 'firstName', /^\p{L}+$/u],
    ['Nachname', () => fakerDE.person.lastName(), 'lastName', /^\p{L}+$/u],
    ['ФИО', () => fakerRU.person.fullName(), 'fullName', /^[\p{sc=Cyrillic} ]+$/u],
    ['c', () => fakerRU.person.fullName(), 'fullName', /^[\p{sc=Cyrillic} ]+$/u],
    ['姓名', () => fakerZH_CN.person.fullName(), 'fullName', /^\p{sc=Han}+$/u],
    ['c', () => fakerZH_CN.person.fullName(), 'fullName', /^\p{sc=Han}+$/u],
    ['氏名', () => fakerJA.person.fullName(), 'fullName', /^\p{Lo}[\p{L}]* \p{L}+$/u],
    ['이름', () => fakerKO.person.fullName(), 'fullName', /^[\p{sc=Hangul} ]+$/u],
    ['الاسم', () => fakerAR.person.fullName(), 'fullName', /^[\p{scx=Arabic} ]+$/u],
    ['c', () => internet.email(), 'email', /^[a-z]+\.[a-z]+\d+@example\.(?:com|org|net)$/],
    ['c', () => `(${digits(3)}) ${digits(3)}-${digits(4)}`, 'phone', /^\(\d{3}\) \d{3}-\d{4}$/],
    ['mobile', () => `07${digits(3)} ${digits(6)}`, 'phone', /^07700 900\d{3}$/],
    ['c', () => `+49 ${digits(3)} ${digits(8)}`, 'phone', /^\+49 \d{3} 555\d{5}$/],
    ['phone', () => digits(10), 'phone', /^\d{10}$/],
    ['home_address', () => location.streetAddress(), 'address', /^\d+ \p{L}+ Street$/u],
    ['c', () => `${digits(3)} ${person.lastName()} Road`, 'address', /Street$/],
    ['地址', () => fakerZH_CN.location.streetAddress(), 'address', /路\d+号$/],
    ['c', () => internet.ipv4(), 'ip', /^(?:192\.0\.2|198\.51\.100|203\.0\.113)\.\d+$/],
    ['login', () => internet.username(), 'userName', /^[a-z]+\d+$/],
  ];

  describe.each([1, 10])('with %i rows for each person', (rowsEach) => {
    it.each(DETAILS)('are recognised and replaced in %s (%#)', async (name, make, detail, pattern) => {
      const cells = times(60, make).flatMap((cell) => times(rowsEach, () => cell));
      const { column, again } = await understand(name, cells);
      expect(column).toMatchObject({ kind: 'personal', detail });
      expect(again.filter((cell) => !pattern.test(cell ?? '') || cells.includes(cell ?? ''))).toEqual([]);
    });
  });

  it.each<[string, () => string]>([
    ['product_name', () => fakerEN.commerce.product()],
    ['patient_language', () => location.language().name],
    ['state', () => location.state()],
    ['c', () => location.country()],
    ['c', () => person.jobType()],
    ['c', () => location.county()],
    ['c', () => `${person.jobArea()} ${fakerEN.helpers.arrayElement(['Manager', 'Director'])}`],
    ['address_type', () => fakerEN.helpers.arrayElement(['Home', 'Work'])],
    ['phone', () => fakerEN.helpers.arrayElement(['iPhone', 'Android', 'none'])],
    ['customer', () => fakerEN.helpers.arrayElement(['New', 'Returning'])],
  ])('are not seen in %s (%#)', async (name, make) => {
    expect((await understand(name, times(1000, make))).column.kind).toBe('category');
  });

  it.each([10, 128])('are never one of the %i real given names that stand-ins could have', async (count) => {
    const { female, male } = NAME_PARTS.latin;
    const cells = times(500, (i) => [...female, ...male][i % count]);
    const { again } = await understand('first_name', cells);
    expect(again.filter((cell) => cells.includes(cell ?? ''))).toEqual([]);
    expect(new Set(again).size).toBeGreaterThan(40);
  });

  it('are never a real surname that looks invented', async () => {
    const cells = times(5000, (i) => (i % 50 ? person.lastName() : 'Ottercombe'));
    expect((await understand('surname', cells)).again).not.toContain('Ottercombe');
  });

  it('are missing where the feature says so', async () => {
    const cells = times(100, (i) => (i % 4 ? internet.email() : 'n/a'));
    const found = await understand('email', cells);
    expect(labelsOf(found.feature).slice(0, 2)).toEqual([undefined, 'present']);
    expect(found.again.map((cell) => cell === 'n/a')).toEqual(cells.map((cell) => cell === 'n/a'));
  });
});

describe('text', () => {
  it.each<[string, (row: number) => string, RegExp?]>([
    ['notes', (i) => (i % 2 ? 'No complaints' : `Seen with ${person.firstName()} about ${fakerEN.word.noun()}`)],
    ['c', () => lorem.paragraph()],
    ['c', (i) => `患者主诉头痛${i}天，伴有发热需要复查`, /^\p{sc=Han}+$/u],
    ['c', (i) => `頭痛が${i}日間続いているため再検査が必要です`, /^\p{sc=Hiragana}+$/u],
    ['c', (i) => `пациент жалуется на боль ${i} дней, сделано MRI`, /^[А-Я][а-я ]+$/],
    ['c', (i) => `मरीज़ को ${i} दिन से सिर दर्द है`, /^[\p{sc=Devanagari} ]+$/u],
    ['c', () => string.symbol(6)],
  ])('is replaced by filler in its script in %s (%#)', async (name, make, filler = /^[A-Z][a-z ]*$/) => {
    const cells = times(100, make);
    const { column, again } = await understand(name, cells);
    expect(column.kind).toBe('text');
    expect(again.filter((cell) => !filler.test(cell ?? '') || cells.includes(cell ?? ''))).toEqual([]);
  });
});
