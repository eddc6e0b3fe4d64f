import { expect, test } from 'vitest';
import { coarsestFirst, codesOf, cutColumns } from '../../src/generators/binned/columns.js';
import { MaskedLoss } from '../../src/generators/binned/loss.js';
import { networkOf, stateOf } from '../../src/generators/binned/network.js';
import { untrainedNetwork } from '../../src/generators/binned/optimiser.js';
import { predictorOf } from '../../src/generators/binned/predictor.js';
import { regressionsOf } from '../../src/generators/binned/regressors.js';
import { indices } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { compile } from '../../src/nn/program.js';
import { encodedRows } from '../support/generators.js';

const task = { threads: 1 };
const random = new Random(1);
const rounded = (value: number) => Number(value.toFixed(3));
// x, echo and noise are standard normal, and the first two correlate by 0.8.
const real = Array.from({ length: 2000 }, () => {
  const x = random.normal();
  return {
    noise: rounded(random.normal()),
    x: rounded(x),
    echo: rounded(0.8 * x + 0.6 * random.normal()),
    day: 1 + random.integer(31),
    ward: 'abc'[random.integer(3)],
    dose: random.integer(20),
  };
});
const data = await encodedRows(real, ['dose']);
const columns = { ...cutColumns(data, 16, 8), order: Uint32Array.of(4, 0, 3, 1, 2) };
const codes = codesOf([...columns.columns, ...columns.context], data);
const regressions = regressionsOf(columns, codes, indices(data.rows));

test('a number starts from its regression on the earlier ones, the closest first', () => {
  const [noise, x, echo] = regressions;
  expect(echo.regressors[0]).toBe(1);
  // N(0, 1) times N(1.25·x, 0.36/0.64) is N(0.8·x, 0.36).
  expect(Math.abs(echo.slopes[0] - 1.25)).toBeLessThan(0.08);
  expect(Math.abs(echo.precision - 0.64 / 0.36)).toBeLessThan(0.25);
  // A later column is a regressor too, for when it is known, but starts with no slope.
  expect([x.regressors[2], x.slopes.length, noise.slopes.length]).toEqual([2, 2, 0]);
});

test('a calendar is drawn before measurements, even where it has more tokens', () => {
  expect(columns.columns[3].size).toBeGreaterThan(columns.columns[1].size);
  expect([...coarsestFirst(columns.columns).subarray(0, 2)]).toEqual([4, 3]);
});

test('each turn of training gives what the sampler does with the same cells, never its own among them', async () => {
  const trained = await untrainedNetwork(columns, { width: 16, blocks: 1 }, new Random(2), task, regressions);
  const [rows, cells, turns] = [40, 6, 5];
  const loss = new MaskedLoss(trained, rows);
  const { logits } = trained.predict(loss.inputs.revealed, [], loss.inputs);
  // The heads start at zero, which would hide everything before them.
  for (const parameter of trained.parameters) parameter.value = random.normals(parameter.value.length, 0.3);
  const batch = codes.slice(0, rows * cells);
  batch[1] = -1;
  const feeds = loss.batch(batch, new Random(3));
  expect(new Set(feeds.toEarlier)).toEqual(new Set([0, 1]));
  const whole = await compile({ inputs: loss.inputs, outputs: { all: trained.softmaxes.probabilities(logits) } }, task);
  const { all } = await whole.run(feeds).finally(whole.release);

  const network = networkOf(stateOf(trained, 0), data.domains, data.context.domains);
  const predictor = await predictorOf(network, task);
  const { offsets, width } = network.softmaxes;
  for (const [turn, column] of network.order.entries()) {
    const block = predictor.emptyBlock(rows);
    for (let row = 0; row < rows; row++) {
      block.set(row, turns, batch[row * cells + turns]);
      for (const [at, other] of network.order.entries()) {
        const shown = at < turn ? feeds.toLater : feeds.toEarlier;
        if (at !== turn && shown[at * rows + row]) block.set(row, other, batch[row * cells + other]);
      }
    }
    const { probabilities, groupOf } = await predictor.predict(block, column, indices(rows));
    const { size } = network.columns[column];
    for (const [row, group] of groupOf.entries()) {
      for (let token = 0; token < size; token++)
        expect(probabilities[group * size + token]).toBeCloseTo(all[row * width + offsets[column] + token], 4);
    }
  }
  await predictor.release();
});

test('saved regressors must be ordered columns, and as many for each', async () => {
  const state = stateOf(await untrainedNetwork(columns, { width: 8, blocks: 0 }, random, task, regressions), 0);
  const lists = state.architecture.regressors;
  for (const regressors of [lists.slice(1), lists.with(0, [1]), lists.with(0, [1, 2, 4]), lists.with(0, [1, 2, 9])]) {
    const damaged = { ...state, architecture: { ...state.architecture, regressors } };
    expect(() => networkOf(damaged, data.domains, data.context.domains)).toThrow(/regressors/);
  }
});
