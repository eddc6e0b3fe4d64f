import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { loadModel } from '../../src/api/load-model.js';
import { clearEffects } from '../../src/generators/binned/clear-effects.js';
import { cutColumns, STEPS } from '../../src/generators/binned/columns.js';
import { tilterOf } from '../../src/generators/binned/tilts.js';
import { MASKED } from '../../src/generators/shared/masking.js';
import { indices, mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { encodedRows, scratchFolder, simulatedRows } from '../support/generators.js';

const task = { threads: 1 };
const yesOrNo = (isYes: boolean) => (isYes ? 'yes' : 'no');

/** The mean of `value` where a column says yes, less its mean elsewhere. */
function gap(rows, column: string, value) {
  const [yes, no] = ['yes', 'no'].map((label) => mean(rows.filter((row) => row[column] === label).map(value)));
  return yes - no;
}

async function effectsIn(data) {
  const { columns } = cutColumns(data, 16, 128);
  const run = { random: new Random(1), task, isLate: () => false };
  return clearEffects(data, { columns, order: indices(columns.length) }, run);
}

test('an undertrained network gives effects their real size once calibrated, also from its file', async () => {
  const random = new Random(1);
  const real = Array.from({ length: 3000 }, () => {
    const treated = random.uniform() < 0.4;
    const score = Number((0.3 * Number(treated) + random.normal()).toFixed(2));
    return { treated: yesOrNo(treated), cured: yesOrNo(random.uniform() < (treated ? 0.55 : 0.4)), score };
  });
  const sizesAfter = async (calibrate?: boolean) => {
    const path = join(scratchFolder(), 'model.loom');
    await (await fit(real, { ...task, seed: 1, settings: { steps: 3, teacher: false, calibrate } })).save(path);
    const rows = (await (await loadModel(path)).sample({ ...task, seed: 1, rows: 20_000 })).toRows();
    const outcomes = [({ score }) => score, ({ cured }) => Number(cured === 'yes')];
    return outcomes.map((outcome) => gap(rows, 'treated', outcome) / gap(real, 'treated', outcome));
  };
  for (const size of await sizesAfter(false)) expect(size).toBeLessThan(0.5);
  for (const size of await sizesAfter()) expect(Math.abs(size - 1)).toBeLessThan(0.08);
});

test('clear effects are least-squares slopes, each given the other', async () => {
  // `b` mostly repeats `a`, and the share of `y` is exactly 0.1 + 0.2·a + 0.4·b.
  const cell = (a: number, b: number, count: number) =>
    Array.from({ length: count }, (_, row) => ({
      a: yesOrNo(a === 1),
      b: yesOrNo(b === 1),
      y: yesOrNo(row % 10 < 1 + 2 * a + 4 * b),
    }));
  const rows = new Random(1).shuffle([...cell(0, 0, 600), ...cell(0, 1, 100), ...cell(1, 0, 100), ...cell(1, 1, 300)]);
  const { predictors, slopes } = (await effectsIn(await encodedRows(rows)))[2];
  expect([...predictors]).toEqual([1, 0]);
  expect([...slopes]).toEqual([expect.closeTo(0.4, 6), expect.closeTo(0.2, 6)]);
});

test('an effect is clear only if five people bear it out, however many rows they have', async () => {
  const slopesWith = async (shared: number, rowsEach: number) => {
    const people = Array.from({ length: 2000 }, (_, person) => ({
      pilot: yesOrNo(person < 12),
      ill: yesOrNo(person >= 12 - shared && person < 24 - shared),
    }));
    const data = await encodedRows(people.flatMap((person) => Array(rowsEach).fill(person)));
    const ids = new Int32Array(data.rows).map((_, row) => Math.floor(row / rowsEach));
    return (await effectsIn({ ...data, people: { ids, count: people.length } }))[1].slopes.length;
  };
  expect([await slopesWith(4, 1), await slopesWith(4, 5), await slopesWith(7, 1)]).toEqual([0, 0, 1]);
});

test('tilts leave a ruled-out token so, ignore masked cells, and must fit their columns', async () => {
  const { columns } = cutColumns(await encodedRows(simulatedRows(200)), 8, 128);
  const flag = { first: 0, values: Float32Array.of(1), constant: 0 };
  const tilts = [
    { ...flag, column: 0, predictors: new Int32Array(), slopes: new Float32Array() },
    { ...flag, column: 2, predictors: Int32Array.of(0), slopes: Float32Array.of(1000) },
  ];
  const codes = Int32Array.of(0, STEPS, ...Array(10).fill(MASKED));
  const probabilities = Float32Array.of(1e-6, 1, 0.3, 0.7, 0.3, 0.7);
  tilterOf(columns, tilts)(2, probabilities, codes, indices(3));
  expect(probabilities[0]).toBeLessThan(2.01e-6);
  expect(probabilities[2]).toBeLessThan(0.01);
  expect(probabilities[4]).toBeCloseTo(0.3, 6);

  for (const damage of [
    { column: 9 },
    { first: 2 },
    { predictors: Int32Array.of(2) },
    { slopes: Float32Array.of(NaN) },
  ])
    expect(() => tilterOf(columns, [tilts[0], { ...tilts[1], ...damage }])).toThrow(/tilts/);
});
