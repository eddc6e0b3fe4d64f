import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Random } from '../../src/math/random.js';
import { gradients } from '../../src/nn/gradients.js';
import { crossEntropy, oneHot, permuted, rowsAt, rowsOfTall, sumsBefore, topK } from '../../src/nn/indexing.js';
import { attention, normalise } from '../../src/nn/layers.js';
import { matmul } from '../../src/nn/products.js';
import { compile, compute } from '../../src/nn/program.js';
import { ANY, sizeOf } from '../../src/nn/shape.js';
import { concat, constant, indexConstant, input } from '../../src/nn/tensor.js';
import { Variable } from '../../src/nn/weights.js';
import { expectGradients } from '../support/gradient-check.js';

const task = { threads: 1 };

// Values lie on a shuffled grid that avoids zero and each other, so that no difference straddles a kink.
function variablesOf(shapes) {
  const count = shapes.reduce((total, shape) => total + sizeOf(shape), 0);
  const grid = Array.from(new Random(count).choose(count), (i) => (i % 2 ? 1 : -1) * (0.31 + (1.2 * i) / count));
  return shapes.map((shape) => new Variable(shape, Float32Array.from(grid.splice(0, sizeOf(shape)))));
}

const matrix = [3, 4];
const cases = [
  ...['add', 'sub', 'mul', 'div', 'maximum', 'minimum'].map((name) => [name, [matrix, [4]], (a, b) => a[name](b)]),
  ...'neg complement square exp sin cos abs tanh sigmoid softplus relu elu silu gelu softmax logSoftmax'
    .split(' ')
    .map((name) => [name, [matrix], (x) => x[name]()]),
  ...['sum', 'mean', 'max', 'min'].flatMap((name) =>
    [[], [0], [-1]].map((axes) => [`${name} over [${axes}]`, [matrix], (x) => x[name](...axes)]),
  ),
  ['sqrt', [matrix], (x) => x.abs().sqrt()],
  ['log', [matrix], (x) => x.abs().log()],
  ['pow', [matrix, [4]], (x, y) => x.abs().pow(y)],
  ['leakyRelu', [matrix], (x) => x.leakyRelu(0.2)],
  ['clip', [matrix], (x) => x.clip(-0.75, 0.75)],
  ['guard', [matrix], (x) => x.guard(-9, 9)],
  ['reshape', [matrix], (x) => x.reshape(2, ANY)],
  ['expand', [[3, 1]], (x) => x.expand([2, 3, 4])],
  ['transpose', [[2, 3, 4]], (x) => x.transpose([1, 2, 0])],
  ['slice', [matrix], (x) => x.slice(1, 3)],
  ['split', [matrix], (x) => x.split([1, 2, 1])[1]],
  ['concat', [matrix, [2, 4]], (a, b) => concat([a, b], 0)],
  ['rowsAt', [matrix], (x) => rowsAt(x, indexConstant([2, 0, 2, 2], [2, 2]))],
  ['permuted', [matrix], (x) => permuted(x, [2, 0, 3, 1], 1)],
  ['sumsBefore', [matrix], (x) => sumsBefore(x)],
  ['normalise', [matrix], normalise],
  ['matmul', [matrix, [4, 2], [2]], (a, b, plus) => matmul(a, b, { plus, scale: 0.5, plusScale: 3 })],
  ['matmul Aᵀ', [matrix, [3, 2]], (a, b) => matmul(a, b, { transposeA: true })],
  ['matmul Bᵀ', [matrix, [2, 4]], (a, b) => matmul(a, b, { transposeB: true })],
  ['matmul AᵀBᵀ', [matrix, [2, 3]], (a, b) => matmul(a, b, { transposeA: true, transposeB: true })],
  ['matmul of tokens', [[2, 3, 4], [4, 2], [2]], (a, b, plus) => matmul(a, b, { plus })],
  [
    'attention',
    [
      [2, 3, 2],
      [2, 3, 2],
      [2, 3, 2],
    ],
    attention,
  ],
];

describe.each(cases)('%s', (_, shapes, operator) => {
  test('has the gradient that finite differences give', async () => {
    const variables = variablesOf(shapes);
    await expectGradients(operator(...variables), variables);
  });

  test('has a gradient that can be differentiated again', async () => {
    const variables = variablesOf(shapes);
    await expectGradients(gradients(operator(...variables).sin(), variables)[0], variables, { tolerance: 3e-2 });
  });
});

test.each([
  ['rowsOfTall', (x) => rowsOfTall(x, indexConstant([2, 0, 2, 2], [2, 2]))],
  ['crossEntropy', (x) => crossEntropy(x, indexConstant([3, 0, 3]))],
])('%s has the gradient that finite differences give', async (_, operator) => {
  const variables = variablesOf([matrix]);
  await expectGradients(operator(...variables), variables);
});

test('gradients undo any broadcast', async () => {
  const axes = fc.array(fc.tuple(fc.integer({ min: 1, max: 3 }), fc.boolean(), fc.boolean()), { maxLength: 3 });
  const property = fc.asyncProperty(axes, fc.nat(2), async (lengths, dropped) => {
    const first = lengths.map(([length, kept]) => (kept ? length : 1));
    const second = lengths.map(([length, , kept]) => (kept ? length : 1)).slice(dropped);
    const [a, b] = variablesOf([first, second]);
    await expectGradients(a.mul(b).add(b), [a, b]);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('no gradient passes a detached tensor', async () => {
  const x = new Variable([1], Float32Array.of(3));
  const { slope } = await compute({ slope: gradients(x.detach().mul(x), [x])[0] }, task);
  expect([...slope]).toEqual([3]);
});

test('operators give the values worked out by hand', async () => {
  const x = constant([1, 2, 3, 6, 5, 4], [2, 3]);
  const results = await compute(
    { gram: matmul(x, x, { transposeB: true }), hot: oneHot(indexConstant([2, -1]), 3), ...topK(x, 2, 'smallest') },
    task,
  );
  expect([...results.gram]).toEqual([14, 28, 28, 77]);
  expect([...results.hot]).toEqual([0, 0, 1, 0, 0, 0]);
  expect([...results.values]).toEqual([1, 2, 4, 5]);
  expect([...results.indices]).toEqual([0, 1, 2, 1]);
});

test('one program takes any number of rows', async () => {
  const x = input([ANY, 2]);
  const program = await compile({ inputs: { x }, outputs: { total: x.sum(-1) } }, task);
  expect([...(await program.run({ x: Float32Array.of(1, 2) })).total]).toEqual([3]);
  expect([...(await program.run({ x: Float32Array.of(1, 2, 3, 4) })).total]).toEqual([3, 7]);
});
