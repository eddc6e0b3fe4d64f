import { afterAll, beforeAll, expect, test } from 'vitest';
import { AllowedRegion } from '../../src/encode/allowed-region.js';
import { cellReader, locate } from '../../src/encode/positions.js';
import { binned } from '../../src/generators/binned/index.js';
import { MaskedLoss } from '../../src/generators/binned/loss.js';
import { networkOf } from '../../src/generators/binned/network.js';
import { packContainer, unpackContainer } from '../../src/io/model-container.js';
import { mean, sum } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { encodedRows } from '../support/generators.js';

const task = { threads: 1 };
const ROWS = 2000;

// y = 3·dose + 20 in ward b + N(0, 2²). `ill` is "yes" in 90% of ward b and 10% of ward a. `treated` agrees with it in 90%.
const random = new Random(1);
const real = Array.from({ length: 3000 }, () => {
  const [b, dose] = [random.integer(2), Number((10 * random.uniform()).toFixed(2))];
  const ill = random.uniform() < (b ? 0.9 : 0.1);
  const treated = random.uniform() < 0.9 === ill;
  const y = Number((3 * dose + 20 * b + 2 * random.normal()).toFixed(2));
  return { ward: 'ab'[b], dose, y, ill: ill ? 'yes' : 'no', treated: treated ? 'yes' : 'no' };
});

let [data, state, sampler] = [];
beforeAll(async () => {
  data = await encodedRows(real, ['ward', 'dose']);
  const fitted = await binned.fit(data, { steps: 400, width: 48 }, { random, effort: 'standard', task });
  state = binned.state.parse(unpackContainer(packContainer(fitted.state), 'model'));
  sampler = await binned.load(state, data.domains, {}, task, data.context.domains);
});
afterAll(() => sampler.release());

/** Draws rows whose context is `cellsOf(row)`: the ward's number and the dose. */
async function draw(cellsOf, options = {}) {
  const cells = Array.from({ length: ROWS }, (_, row) => cellsOf(row));
  const features = [
    { kind: 'category', labels: ['a', 'b'], codes: Int32Array.from(cells, ([ward]) => ward) },
    { kind: 'number', values: Float64Array.from(cells, ([, dose]) => dose) },
  ];
  const stream = new Random(2);
  const context = features.map((feature, index) => locate(data.context.domains[index], feature, stream));
  const plain = { rows: ROWS, random: stream, independent: false, guidance: 0, bestGuess: false };
  const drawn = await sampler.draw({ ...plain, context, ...options });
  expect(drawn).toHaveLength(3);
  const [y, ...flags] = drawn.map((positions, index) => cellReader(data.domains[index])(positions));
  const [ill, treated] = flags.map(({ labels, codes }) => Array.from(codes, (code) => Number(labels[code] === 'yes')));
  return { y: [...y.values], ill, treated };
}

test('each drawn row follows its own context', async () => {
  const cellsOf = (row) => [row % 2, 1 + (row % 9)];
  const { y } = await draw(cellsOf);
  const errors = y.map((value, row) => value - 20 * cellsOf(row)[0] - 3 * cellsOf(row)[1]);
  expect(Math.abs(mean(errors))).toBeLessThan(0.5);
  // The true deviation is 2, and that of y by itself is over 13.
  expect(Math.sqrt(mean(errors.map((error) => error ** 2)))).toBeLessThan(2.7);
});

test('a context unlike that of training is not pulled back to the stored frequencies', async () => {
  const { y, ill } = await draw(() => [1, 8]);
  expect(Math.abs(mean(y) - 44)).toBeLessThan(1.2);
  expect(Math.abs(mean(ill) - 0.9)).toBeLessThan(0.04);
});

test('conditions and best guesses take the context into account', async () => {
  // In ward a, P(ill | treated) = 0.1·0.9 / (0.1·0.9 + 0.9·0.1) = 0.5. Ignoring the condition gives 0.1,
  // and ignoring the context 0.9.
  const constraints = [
    {},
    {},
    { allowedRegion: new AllowedRegion(data.domains[2], { ranges: [], labels: { only: ['yes'] }, missing: false }) },
  ];
  const { ill, treated } = await draw(() => [0, 5], { constraints });
  expect(mean(treated)).toBe(1);
  expect(Math.abs(mean(ill) - 0.5)).toBeLessThan(0.08);
  expect(Math.abs((await draw(() => [0, 5], { bestGuess: true })).y[0] - 15)).toBeLessThan(1.2);
});

test('training never masks a context column, and has no output for it', () => {
  const network = networkOf(state, data.domains, data.context.domains);
  const { flags, width } = network.layout;
  const { revealed, weights } = new MaskedLoss(network, 200, { inOrder: 0.5, nextWeight: 4, randomWeight: 1 }).batch(
    new Int32Array(200 * 5),
    new Random(1),
  );
  const isMasked = (place) => sum(revealed.filter((_, i) => i % width === place)) > 0;
  expect(Array.from(flags, isMasked)).toEqual([true, true, true, false, false]);
  expect(weights).toHaveLength(200 * 3);
  expect(network.softmaxes.sizes).toHaveLength(3);
});

test('a model with context refuses to load or draw without it', async () => {
  await expect(async () => binned.load(state, data.domains, {}, task)).rejects.toThrow(/do not match/);
  await expect(draw(() => [0, 5], { context: undefined })).rejects.toThrow(/2 context features/);
});
