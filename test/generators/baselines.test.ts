import { describe, expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { Random } from '../../src/math/random.js';
import { expectLearnsAndReloads, simulatedRows } from '../support/generators.js';

const task = { seed: 1, threads: 1 };
const small = simulatedRows(30);
const brief = { width: 4, epochs: 4 };

describe.each([
  ['cart', {}, {}],
  ['tvae', { width: 64, epochs: 40 }, brief],
  ['ctgan', { width: 32, epochs: 25, rate: 3e-3 }, { ...brief, pack: 5 }],
  ['gan', { width: 32, epochs: 70 }, brief],
  ['wgan-gp', { width: 32, epochs: 40 }, brief],
  ['adsgan', { width: 32, epochs: 40 }, brief],
])('%s', (model, settings, briefly) => {
  test('learns a dependency, and survives saving', async () => {
    await expectLearnsAndReloads(model, { settings });
  }, 60_000);

  test.each([
    ['one number', small.map(({ size }) => ({ size }))],
    ['only categories', small.map(({ group, flag }) => ({ group, flag }))],
    ['missing cells', small.map(({ size, flag }, i) => ({ size: i % 3 ? size : null, flag: i % 4 ? flag : null }))],
  ])('takes 30 rows with %s', async (_, real) => {
    const fitted = await fit(real, { ...task, model, settings: briefly });
    const drawn = (await fitted.sample({ ...task, rows: 200, real })).toRows();
    for (const name of Object.keys(real[0])) {
      const kinds = (rows) => new Set(rows.map(({ [name]: cell }) => (typeof cell === 'number' ? cell > 0 : cell)));
      expect(kinds(drawn)).toEqual(kinds(real));
    }
  });
});

test('ctgan samples a rare category at its own frequency, not at that of training', async () => {
  const real = Array.from({ length: 1000 }, (_, row) => ({ kind: row < 50 ? 'rare' : 'usual' }));
  const fitted = await fit(real, { ...task, model: 'ctgan', settings: { width: 8, epochs: 10, rate: 0.01 } });
  const rare = (await fitted.sample({ ...task, rows: 2000 })).toRows().filter(({ kind }) => kind === 'rare');
  expect(rare.length / 2000).toBeCloseTo(0.05, 1.5);
});

test('cart finds the one useful predictor among many, and keeps gaps tied to their cause', async () => {
  const random = new Random(1);
  const real = simulatedRows(600).map(({ group, size }) => ({
    ...Object.fromEntries(Array.from({ length: 6 }, (_, column) => [`before${column}`, random.integer(3)])),
    group,
    other: random.integer(3),
    size: group === 'b' && random.uniform() < 0.5 ? null : size,
  }));
  const drawn = (
    await (await fit(real, { ...task, model: 'cart', settings: { predictors: 2 } })).sample(task)
  ).toRows();
  const gaps = (group) => drawn.filter((row) => row.group === group && row.size === null).length;
  expect(gaps('a')).toBe(0);
  expect(gaps('b')).toBeGreaterThan(80);
  expect(drawn.filter(({ group, size }) => group === 'a' && size > 66).length).toBeLessThan(20);
});
