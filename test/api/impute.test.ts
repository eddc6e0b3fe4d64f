import { beforeAll, expect, test } from 'vitest';
import { fit, loadModel, type Model } from '../../src/index.js';
import { mean, variance } from '../../src/math/arrays.js';
import { SAVED_MODEL } from '../support/cli.js';
import { simulatedRows } from '../support/generators.js';
import { BRIEFLY, csvOf, shareOf, tableOf } from './support.js';

const common = { seed: 2, threads: 1 };
const holes = simulatedRows(3000).map((row, index) => ({ ...row, size: index % 3 === 0 ? null : row.size }));
const filledSizesOfB = (table) =>
  table.toRows().flatMap(({ size }, index) => (holes[index].size === null && holes[index].group === 'b' ? [size] : []));

let model: Model;
beforeAll(async () => {
  model = await fit(holes, BRIEFLY);
});

test('a model of the table with holes draws from N(70, 5²), the true conditional', async () => {
  const sizes = filledSizesOfB(await model.impute(holes, common));
  expect(sizes).not.toContain(null);
  expect(Math.abs(mean(sizes) - 70)).toBeLessThan(1.5);
  expect(Math.abs(Math.sqrt(variance(sizes)) - 5)).toBeLessThan(1.5);
});

test('the best guess is the conditional mean', async () => {
  const sizes = filledSizesOfB(await model.impute(holes, { ...common, bestGuess: true }));
  expect(shareOf(sizes, (size) => Math.abs(size - 70) < 2.5)).toBeGreaterThan(0.9);
});

test('draws differ from each other and repeat with the seed', async () => {
  const draws = async () => (await model.imputeMany(holes.slice(0, 90), 2, common)).map(filledSizesOfB);
  const [first, second] = await draws();
  expect(first).not.toEqual(second);
  expect(await draws()).toEqual([first, second]);
});

test('known cells, unseen categories and unknown columns come back byte for byte', async () => {
  const lines = [
    'ward;cost;age;region;bmi;admitted;discharged;patient_id',
    'A 1;1200.5;041;Atlantis;;2025-07-06;;P-1',
    ';99999999.125;;North;25.90;;2025-11-22;P-1',
    '"x;y";;250;;1e1;1999-01-01;1999-01-03;zz',
  ];
  const patients = await loadModel(SAVED_MODEL);
  const table = await tableOf(lines.map((line) => `${line}\r\n`).join(''));
  const filled = (await csvOf(await patients.impute(table, common))).split('\r\n');
  expect(filled).toEqual([
    lines[0],
    expect.stringMatching(/^A 1;1200\.5;041;Atlantis;\d\d\.\d;2025-07-06;2025-07-\d\d;P-1$/),
    expect.stringMatching(/^;99999999\.125;\d\d;North;25\.90;2025-1[01]-\d\d;2025-11-22;P-1$/),
    expect.stringMatching(/^"x;y";\d+\.\d\d;250;(North|South|East|West);1e1;1999-01-01;1999-01-03;zz$/),
    '',
  ]);
});

test('only the named columns are filled', async () => {
  const row = { group: null, size: null, flag: 'yes', noise: 0 };
  const [filled] = (await model.impute([row], { ...common, columns: ['group'] })).toRows();
  expect(filled).toEqual({ ...row, group: expect.stringMatching(/^[ab]$/) });
});

test.each([
  [holes, 1, { columns: ['height'] }, /height/],
  [holes, 2, { bestGuess: true }, /only one best guess/],
  [holes, 0, {}, /`draws`/],
  [[], 1, {}, /no rows/],
  [[{ other: 1 }], 1, {}, /column/],
])('a wrong request is refused (%#)', async (table, draws, options, message) => {
  await expect(model.imputeMany(table, draws, { ...common, ...options })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});
