import { beforeAll, describe, expect, test } from 'vitest';
import { audit, fit, InputError, type Model, Table } from '../../src/index.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { simulatedRows } from '../support/generators.js';
import { BARELY, BRIEFLY, csvOf, shareOf } from './support.js';

let model: Model;
beforeAll(async () => {
  model = await fit(simulatedRows(3000), BRIEFLY);
});

const common = { rows: 2000, seed: 2, threads: 1 };
const rowsOf = async (options) => (await model.sample({ ...common, ...options })).toRows();
const isB = (row) => row.group === 'b';

describe('where', () => {
  test("a condition on an effect gives Bayes' rule for its cause", async () => {
    const rows = await rowsOf({ where: 'flag=yes' });
    expect(shareOf(rows, (row) => row.flag === 'yes')).toBe(1);
    expect(Math.abs(shareOf(rows, isB) - 0.36 / (0.36 + 0.06))).toBeLessThan(0.05);
  });

  test('several conditions give their joint conditional', async () => {
    // Sizes around 60 are as likely in either group, so they leave the odds that the flag gives.
    const rows = await rowsOf({ where: ['size=57..63', { column: 'flag', test: 'in', values: ['no'] }] });
    expect(rows.filter(({ size, flag }) => !(size >= 57 && size <= 63 && flag === 'no'))).toEqual([]);
    expect(Math.abs(shareOf(rows, isB) - 0.04 / (0.04 + 0.54))).toBeLessThan(0.07);
  });

  test('a condition in the far tail is met by every row', async () => {
    const rows = await rowsOf({ where: 'size>80' });
    expect(Math.min(...rows.map(({ size }) => size))).toBeGreaterThan(80);
    expect(shareOf(rows, isB)).toBeGreaterThan(0.9);
  });
});

describe('balance', () => {
  test('gives equal classes, mixed, each with its own distribution', async () => {
    const rows = await rowsOf({ balance: 'group' });
    expect(shareOf(rows, isB)).toBe(0.5);
    expect(Math.abs(shareOf(rows.slice(0, 400), isB) - 0.5)).toBeLessThan(0.1);
    expect(Math.abs(mean(rows.filter(isB).map(({ size }) => size)) - 70)).toBeLessThan(1.5);
  });

  test('gives stated shares over several blocks, under a condition', async () => {
    const balance = { column: 'group', shares: { a: 10, b: 30 } };
    const rows = await rowsOf({ rows: 40_004, balance, where: 'flag=no' });
    expect(rows.filter(isB)).toHaveLength(30_003);
    expect(shareOf(rows, (row) => row.flag === 'no')).toBe(1);
  });
});

test.each([
  [{ where: 'height>3' }, /columns are: group, size/],
  [{ where: [{ column: 'height', test: 'missing' }] }, /height/],
  [{ where: 'group=c' }, /"group"/],
  [{ where: 'group in a,c' }, /"c"/],
  [{ where: 'size>500' }, /"size"/],
  [{ where: 'size>big' }, /big/],
  [{ where: ['size>60', 'size<50'] }, /size/],
  [{ where: 'size is missing' }, /"size"/],
  [{ where: 'size' }, /cannot be read/],
  [{ where: 3 }, /`where`/],
  [{ where: [{ column: 'size', test: 'like' }] }, /`where`/],
  [{ balance: 'height' }, /height/],
  [{ balance: 'noise' }, /classes/],
  [{ balance: null }, /`balance`/],
  [{ balance: { column: 'group', shares: { a: 1, c: 1 } } }, /"group"|"c"/],
  [{ balance: { column: 'group', shares: { a: 0 } } }, /not all 0/],
  [{ rows: 0 }, /`rows`/],
  [{ shard: { index: 3, count: 2 } }, /`shard`/],
  [{ shard: { index: 1, count: 2 }, seed: undefined }, /needs `seed`/],
  [{ shard: { index: 1, count: 5 }, rows: 4 }, /4 rows/],
])('%j is refused', async (options, message) => {
  const error = await rowsOf(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test.each([{ rows: 35_001 }, { rows: 500, balance: 'group', where: 'size>60' }])(
  'shards of %j join into the whole, with identifiers that never repeat',
  async (options) => {
    const real = simulatedRows(100).map(({ group, size }, row) => ({
      patient_id: `P-${1000 + 37 * row}`,
      group,
      size,
    }));
    const patients = await fit(real, BARELY);
    const part = (shard?) => patients.sample({ ...common, ...options, shard });
    const parts = [];
    for (const index of [1, 2, 3]) parts.push(await part({ index, count: 3 }));
    const whole = await part();
    expect((await csvOf(Table.concat(parts))) === (await csvOf(whole))).toBe(true);
    expect(new Set(whole.cells('patient_id')).size).toBe(options.rows);
  },
);

test('an audit replaces copies of real rows', async () => {
  const real = simulatedRows(300).map((row, index) => ({ ...row, other: simulatedRows(1, index + 2)[0].noise }));
  const fitted = await fit(real, BARELY);
  const sampling = { ...common, rows: 300 };
  // Calling some of the model's own rows real makes copies certain.
  const planted = (await fitted.sample(sampling)).toRows().slice(0, 100);
  const withPlanted = [...real, ...planted];
  const notes = [];
  const audited = await fitted.sample({ ...sampling, audit: withPlanted, onNote: (note) => notes.push(note) });

  expect(audited.rowCount).toBe(300);
  const copies = new Set(planted.map((row) => JSON.stringify(row)));
  expect(audited.toRows().filter((row) => copies.has(JSON.stringify(row)))).toEqual([]);
  expect(Number(/dropped (\d+)/.exec(notes.join())?.[1])).toBeGreaterThanOrEqual(100);
  expect((await audit(withPlanted, audited, { threads: 1 })).kept.rowCount).toBeGreaterThan(280);
});

test('a column that follows from thousands of keys keeps its bearing on the others', async () => {
  const random = new Random(1);
  const stateOfCity = Array.from({ length: 2000 }, () => random.integer(4));
  const rows = Array.from({ length: 20_000 }, (_, row) => {
    const state = stateOfCity[row % 2000];
    return { city: `c${row % 2000}`, state: `s${state}`, income: 100 + 50 * state + random.integer(30) };
  });
  const schema = { columns: [{ name: 'city', kind: 'category' }] };
  const fitted = await fit(rows, { ...BRIEFLY, schema });
  for (const count of [100, 2000]) {
    const drawn = (await fitted.sample({ ...common, rows: count })).toRows();
    expect(shareOf(drawn, ({ city, state }) => state === `s${stateOfCity[Number(city.slice(1))]}`)).toBe(1);
    expect(shareOf(drawn, ({ state, income }) => state === `s${Math.floor((income - 100) / 50)}`)).toBeGreaterThan(0.9);
  }
});
