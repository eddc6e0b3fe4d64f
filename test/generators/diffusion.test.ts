import { describe, expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { cosineSchedule, posterior, ratesIn, uniformCategories } from '../../src/generators/diffusion/discrete.js';
import { Softmaxes } from '../../src/generators/shared/softmaxes.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { compute } from '../../src/nn/program.js';
import { constant } from '../../src/nn/tensor.js';
import { expectLearnsAndReloads, simulatedRows } from '../support/generators.js';

const task = { seed: 1, threads: 1 };
const pick = (rows, ...names) => rows.map((row) => Object.fromEntries(names.map((name) => [name, row[name]])));
const rows = simulatedRows(30);

describe.each([
  ['tabdiff', { layers: 1, steps: 10 }],
  ['tabddpm', { timesteps: 30 }],
  ['tabsyn', { layers: 1, steps: 15 }],
  ['stasy', { width: 16, epochs: 15 }],
  ['codi', { width: 12, epochs: 15, timesteps: 20 }],
  ['goggle', { width: 8 }],
])('%s', (model, light) => {
  test('learns a dependency, and survives saving', async () => {
    await expectLearnsAndReloads(model, { settings: { width: 32, epochs: 25, ...light } });
  });

  test.each([
    ['one number', pick(rows, 'size')],
    ['only categories', pick(rows, 'group', 'flag')],
    ['missing cells', rows.map((row, i) => ({ ...row, size: i % 3 ? row.size : null, flag: i % 4 ? row.flag : null }))],
  ])('takes 30 rows with %s', async (_, real) => {
    const fitted = await fit(real, { ...task, model, effort: 'quick', settings: { epochs: 40, ...light, width: 8 } });
    const drawn = (await fitted.sample({ ...task, rows: 60 })).toRows();
    for (const name of Object.keys(real[0])) {
      const present = drawn.map((row) => row[name]).filter((value) => value !== null);
      const values = real.map((row) => row[name]).filter((value) => value !== null);
      expect(new Set(present).size).toBeGreaterThan(1);
      if (typeof values[0] === 'string') expect(values).toEqual(expect.arrayContaining(present));
      else
        expect(Math.min(...present) >= Math.min(...values) && Math.max(...present) <= Math.max(...values)).toBe(true);
    }
  });
});

test.each(['stasy', 'codi', 'goggle'])(
  "%s's paper preset trains, and gives the same rows on any threads",
  async (model) => {
    const rowsOn = async (threads) => {
      const options = { seed: 1, threads };
      const fitted = await fit(rows, { ...options, model, preset: 'paper', settings: { width: 8, epochs: 5 } });
      return (await fitted.sample({ ...options, rows: 40 })).toRows();
    };
    const drawn = await rowsOn(1);
    expect(new Set(drawn.map(({ size }) => size)).size).toBeGreaterThan(1);
    expect(await rowsOn(2)).toEqual(drawn);
  },
);

describe('multinomial diffusion', () => {
  const softmaxes = new Softmaxes([3, 2]);

  test('the cosine schedule keeps half the signal halfway, and none at the end', () => {
    const schedule = cosineSchedule(100);
    expect(schedule[49][2]).toBeCloseTo(0.49384, 5);
    expect(schedule[99][1]).toBe(0.999);
    expect(schedule[0][3]).toBe(1);
  });

  test("the posterior follows Bayes' rule", async () => {
    const rates = ratesIn(constant([5, 0.3, 0.42, 0.6], [1, 4]));
    const [xt, x0] = [constant([0, 1, 0, 1, 0], [1, 5]), constant([1, 0, 0, 1, 0], [1, 5])];
    const { chances } = await compute({ chances: posterior(softmaxes, xt, x0, rates) }, task);
    // q(x_t | x_(t−1))·q(x_(t−1) | x_0), over q(x_t | x_0).
    const first = [0.1 * (0.6 + 0.4 / 3), 0.8 * (0.4 / 3), 0.1 * (0.4 / 3)].map((joint) => joint / (0.58 / 3));
    const second = [0.85 * 0.8, 0.15 * 0.2].map((joint) => joint / 0.71);
    for (const [i, chance] of [...first, ...second].entries()) expect(chances[i]).toBeCloseTo(chance, 5);
  });

  test('uniform categories are one-hot and even', async () => {
    const uniforms = constant(new Random(1).uniforms(6000).with(0, 1).with(1, 0), [3000, 2]);
    const hot = uniformCategories(softmaxes, uniforms);
    const { totals, shares } = await compute({ totals: softmaxes.totals(hot), shares: hot.mean(0) }, task);
    expect(new Set(totals)).toEqual(new Set([1]));
    expect(mean([1 / 3, 1 / 3, 1 / 3, 0.5, 0.5].map((share, i) => Math.abs(shares[i] - share)))).toBeLessThan(0.015);
  });
});
