import { beforeAll, describe, expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import type { Model } from '../../src/api/model.js';
import { Domain } from '../../src/encode/domain.js';
import { cutColumn, STEPS } from '../../src/generators/binned/columns.js';
import { MaskedLoss } from '../../src/generators/binned/loss.js';
import { Network } from '../../src/generators/binned/network.js';
import { predictorOf } from '../../src/generators/binned/predictor.js';
import { indices, mean, variance } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { compile } from '../../src/nn/program.js';
import { Weights } from '../../src/nn/weights.js';
import { expectLearnsAndReloads } from '../support/generators.js';

const task = { seed: 1, threads: 1 };

function domainOf({ ranges = [], labels = [], weights }) {
  const [lows, highs] = [0, 1].map((end) => Float64Array.from(ranges, (range) => range[end]));
  const kind = ranges.length > 0 ? 'number' : 'category';
  return new Domain({
    name: 'x',
    kind,
    precision: {},
    lows,
    highs,
    labels,
    weights: Float64Array.from(weights),
    withheld: 0,
  });
}

test('it learns a known dependency, and survives saving', () => expectLearnsAndReloads('tabdiff-binned'));

test('the sampler sees the distributions that training does, across blocks of columns', async () => {
  const random = new Random(1);
  const ranges = Array.from(indices(40), (i) => [i, i + 1]);
  const numbers = domainOf({ ranges, labels: [null], weights: Array(41).fill(10) });
  const labels = domainOf({ labels: ['a', 'b', 'c'], weights: [100, 110, 200] });
  const columns = Array.from(indices(30), (i) => cutColumn(i % 3 ? numbers : labels, 20, 10));
  const network = new Network(new Weights(random), columns, { width: 16, innerWidth: 8, blocks: 1 });
  const loss = new MaskedLoss(network, 1);
  const { logits } = network.predict(loss.inputs.revealed);
  expect(network.softmaxes.blocks.length).toBeGreaterThan(1);
  for (const parameter of network.weights.parameters) parameter.value = random.normals(parameter.value.length, 0.3);

  const codes = Int32Array.from(columns, (column) => column.codeAt(random.uniform() * column.bins.domain.pieces));
  const feeds = loss.batch(codes, new Random(3));
  const whole = await compile({ inputs: loss.inputs, outputs: { all: network.softmaxes.probabilities(logits) } }, task);
  const { all } = await whole.run(feeds);
  const predictor = await predictorOf(network, task);
  const block = predictor.emptyBlock(1);
  const masked = [...codes.keys()].filter((index) => feeds.weights[index] > 0);
  for (const [index, code] of codes.entries()) if (!masked.includes(index)) block.set(0, index, code);
  expect(masked.length).toBeGreaterThan(1);
  for (const index of masked) {
    const { probabilities } = await predictor.predict(block, index, indices(1));
    const expected = all.subarray(network.softmaxes.offsets[index], network.softmaxes.offsets[index + 1]);
    expect([...probabilities]).toEqual([...expected].map((p) => expect.closeTo(p, 4)));
  }
});

test('a long tail gets finer bins, and a heap a bin to itself', () => {
  const ranges = [[0, 0], ...Array.from(indices(200), (i) => [1.05 ** i, 1.05 ** (i + 1)])];
  const { bins, scores } = cutColumn(domainOf({ ranges, weights: [4000, ...Array(200).fill(20)] }), 10, 10);
  expect(bins.weight(0)).toBe(4000);
  expect(bins.weight(bins.count - 1)).toBeLessThan(bins.weight(1) / 4);
  // The heap is the lower half of the rows, so its score is Φ⁻¹(1/4).
  expect([scores[0], scores[STEPS - 1]]).toEqual([expect.closeTo(-0.6745, 3), expect.closeTo(-0.6745, 3)]);
});

describe.each([true, false])('on a table with a known answer, with teacher: %s', (teacher) => {
  // a is a fair coin; b and c each agree with it 90% of the time; y = 10·a + N(0, 4²).
  const random = new Random(7);
  const real = Array.from({ length: 4000 }, () => {
    const a = random.integer(2);
    const echo = () => 'ny'[random.uniform() < 0.9 ? a : 1 - a];
    return { a: 'ny'[a], b: echo(), c: echo(), y: Number((10 * a + 4 * random.normal()).toFixed(2)) };
  });
  const shareOf = (rows, meets) => mean(rows.map((row) => Number(meets(row))));
  let model: Model;
  beforeAll(async () => {
    model = await fit(real, { ...task, settings: { steps: 400, width: 48, teacher } });
  });

  test('counts are evened out unless rows must be independent', async () => {
    const spread = async (independent) => {
      const counts = [];
      for (let seed = 0; seed < 60; seed++) {
        const rows = (await model.sample({ ...task, seed, rows: 400, independent })).toRows();
        counts.push(400 * shareOf(rows, ({ b }) => b === 'y'));
      }
      return Math.sqrt(variance(counts));
    };
    expect(await spread(false)).toBeLessThan(3);
    // The binomial deviation is 10.
    expect(Math.abs((await spread(true)) - 10)).toBeLessThan(4);
  });

  test('every row meets the conditions, at the right odds', async () => {
    // P(y < 5 | b = y) = 0.9·Φ(−1.25) + 0.1·Φ(1.25) = 0.185, and the range leaves out next to nothing.
    const rows = (await model.sample({ ...task, rows: 4000, where: ['y<=22', 'b=y'] })).toRows();
    expect(rows.every(({ b, y }) => b === 'y' && y <= 22)).toBe(true);
    expect(Math.abs(shareOf(rows, ({ y }) => y < 5) - 0.185)).toBeLessThan(0.035);
  });

  test('a narrow range is weighted by the conditions drawn after it', async () => {
    // Real rows with 0 ≤ y ≤ 10 and b = y: P(y < 5) = (0.9·0.0994 + 0.1·0.3944) / 0.4938 = 0.261.
    const rows = (await model.sample({ ...task, rows: 4000, where: ['y>=0', 'y<=10', 'b=y'] })).toRows();
    expect(Math.abs(shareOf(rows, ({ y }) => y < 5) - 0.261)).toBeLessThan(0.05);
  });

  test('imputed cells follow their conditional distribution, and guidance sharpens it', async () => {
    const holes = Array.from({ length: 3000 }, () => ({ a: null, b: 'y', c: null, y: null }));
    const rows = (await model.impute(holes, task)).toRows();
    expect(Math.abs(shareOf(rows, ({ a }) => a === 'y') - 0.9)).toBeLessThan(0.035);
    expect(Math.abs(shareOf(rows, ({ c }) => c === 'y') - 0.82)).toBeLessThan(0.04);
    const guided = (await model.impute(holes, { ...task, guidance: 1 })).toRows();
    expect(shareOf(guided, ({ a }) => a === 'y')).toBeGreaterThan(0.96);
  });

  test('the best guess is the likeliest category and the expected number', async () => {
    const [row] = (await model.impute([{ a: 'y', b: null, c: 'y', y: null }], { ...task, bestGuess: true })).toRows();
    expect(row.b).toBe('y');
    expect(Math.abs(row.y - 10)).toBeLessThan(0.8);
  });
});

test('two conditions bring out what only their combination implies', async () => {
  // `married` is 60% in every cell of sex by age, except among old women, where it is 10%.
  const random = new Random(3);
  const real = Array.from({ length: 10_000 }, () => {
    const [sex, age] = ['FM'[random.integer(2)], 20 + random.integer(60)];
    return { married: random.uniform() < (sex === 'F' && age >= 65 ? 0.1 : 0.6) ? 'yes' : 'no', sex, age };
  });
  const model = await fit(real, { ...task, settings: { steps: 800, width: 48 } });
  const rows = (await model.sample({ ...task, rows: 2000, where: ['age>=65', 'sex=F'] })).toRows();
  expect(Math.abs(mean(rows.map(({ married }) => Number(married === 'yes'))) - 0.1)).toBeLessThan(0.05);
});
