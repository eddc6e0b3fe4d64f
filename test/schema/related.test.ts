import { describe, expect, it } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { NAME_PARTS, romanised } from '../../src/schema/details/invented-names.js';
import { BRIEF, SEEDED, shareOf, tableFrom } from '../inputs/support.js';
import { written } from '../io/support.js';
import { tableOf, times } from './support.js';

const random = new Random(1);
const pick = (words: string) => words.split(' ')[random.integer(words.split(' ').length)];
const FEMALE = 'Anna Clara Emma Grace Iris Karen Maria Olivia Rosa Tina';
const MALE = 'David Felix Henry Jack Liam Noah Peter Victor Edward Frank';
const surname = () => pick('Smith Jones Taylor Wilson Evans Roberts Walker') + pick('son ley ton ford by man er ham');

describe('stand-ins', () => {
  it.each([
    ['sex', 'F', 'M'],
    ['sexo', 'M', 'H'],
    ['gender', '2', '1'],
    ['title', 'Mrs', 'Mr'],
  ])('agree with each other, and with "%s"', async (header, female, male) => {
    const people = times(300, (row) => ({ first: pick(row % 2 ? FEMALE : MALE), last: surname() }));
    const real = tableOf({
      first_name: people.map(({ first }) => first),
      last_name: people.map(({ last }) => last),
      father_name: people.map(({ last }) => `${pick(MALE)} ${last}`),
      label: people.map(({ first, last }) => `${last}, ${first}`.toUpperCase()),
      contact: people.map(({ first, last }, row) => `${first[0]}${last}${row}@firm.example`),
      [header]: people.map((_, row) => (row % 2 ? female : male)),
    });
    const sampled = await (await fit(real, { ...BRIEF, schema: { entity: null } })).sample(SEEDED);
    const [firsts, lasts, fathers, labels, emails, sexes] = sampled.names.map(
      (name) => sampled.cells(name) as string[],
    );
    expect(labels).toEqual(firsts.map((first, row) => `${lasts[row]}, ${first}`.toUpperCase()));
    expect(emails.filter((email, row) => !email.startsWith(`${firsts[row]}.${lasts[row]}`.toLowerCase()))).toEqual([]);
    expect(firsts.map((first) => (NAME_PARTS.latin.female.includes(first) ? female : male))).toEqual(sexes);
    expect(fathers.filter((father) => !NAME_PARTS.latin.male.includes(father.split(' ')[0]))).toEqual([]);
    expect(shareOf([...fathers.entries()], ([row, father]) => father.startsWith(firsts[row]))).toBeLessThan(0.1);
  });

  it('give a woman the form of her surname, and spell it in Latin letters in her address', async () => {
    const real = tableOf({
      фамилия: times(100, (row) => pick('Иванов Петров Орлов Попов Волков') + (row % 2 ? 'а' : '')),
      почта: times(100, (row) => `u${row}@firm.example`),
      пол: times(100, (row) => (row % 2 ? 'ж' : 'м')),
    });
    const sampled = await (await fit(real, { ...BRIEF, schema: { entity: null } })).sample(SEEDED);
    const [names, emails, sexes] = sampled.names.map((name) => sampled.cells(name) as string[]);
    expect(names.map((name) => (name.endsWith('а') ? 'ж' : 'м'))).toEqual(sexes);
    expect(emails.filter((email, row) => !/^[!-~]+$/.test(email) || !email.includes(romanised(names[row])))).toEqual(
      [],
    );
  });
});

describe('a model', () => {
  it('keeps a December of three times the other months over 25 years, also in conditions and imputing', async () => {
    const dates = times(1200, () => new Date(Date.UTC(2000, 0, 1 + random.integer(9131))).toISOString().slice(0, 10));
    const isDecember = (date: string | null) => date?.slice(5, 7) === '12';
    const sales = dates.map((date) => ((isDecember(date) ? 300 : 100) * Math.exp(0.2 * random.normal())).toFixed());
    const model = await fit(tableOf({ date: dates, sales }), { ...SEEDED, effort: 'quick' });
    const sampled = await model.sample(SEEDED);
    const meanWhere = (cells: (string | null)[], keeps: (row: number) => boolean) =>
      mean(cells.filter((_, row) => keeps(row)).map(Number));
    const drawn = sampled.cells('date');
    expect(meanWhere(sampled.cells('sales'), (row) => isDecember(drawn[row]))).toBeGreaterThan(270);
    const asked = await model.sample({ ...SEEDED, rows: 200, where: 'date=2010-12-01..2010-12-31' });
    expect(meanWhere(asked.cells('sales'), () => true)).toBeGreaterThan(270);
    const filled = await model.impute(tableOf({ date: dates, sales: dates.map(() => '') }), SEEDED);
    expect(meanWhere(filled.cells('sales'), (row) => isDecember(dates[row]))).toBeGreaterThan(270);
  });

  it('guesses the likeliest of some numbered codes, and leaves the answer None', async () => {
    const marital = times(400, (row) => (row < 60 ? '' : pick('1 1 1 1 1 1 2 3 4 4 4 4 4 4')));
    const real = tableOf({ marital, children: times(400, () => pick('None None 1 2 3')) });
    const filled = await (await fit(real, BRIEF)).impute(real, { ...SEEDED, bestGuess: true });
    expect(filled.cells('marital').slice(0, 60).join('')).toMatch(/^[14]{60}$/);
    expect(filled.cells('children')).toEqual(real.cells('children'));
  });

  it('writes padded labels with their padding', async () => {
    const csv = `finish,code\n${times(40, (row) => (row % 2 ? ' fine ,ab  \n' : ' plain ,cdef\n')).join('')}`;
    const sampled = await (await fit(await tableFrom(csv), BRIEF)).sample(SEEDED);
    expect(new Set(`${await written(sampled, 'out.csv')}`.split('\n'))).toEqual(new Set(csv.split('\n')));
  });
});
