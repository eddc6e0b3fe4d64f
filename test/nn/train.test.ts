import { SingularValueDecomposition } from 'ml-matrix';
import { expect, test } from 'vitest';
import { Random } from '../../src/math/random.js';
import { learner } from '../../src/nn/objective.js';
import { adamW, muon, orthogonalise } from '../../src/nn/optimisers.js';
import { matmul } from '../../src/nn/products.js';
import { compile, compute } from '../../src/nn/program.js';
import { constant, input } from '../../src/nn/tensor.js';
import { bestStep, train, trapezoid } from '../../src/nn/train.js';
import { filled, Weights } from '../../src/nn/weights.js';

const task = { threads: 1 };

/** Minimises the squared distance from a 2 × 2 matrix to `targetAt(step)`. */
async function descend({ optimiser = adamW({ rate: 0.1 }), targetAt = () => [3, 1, -1, 2], ...plan }, options = task) {
  const weights = new Weights(new Random(1));
  const x = weights.parameter('x', [2, 2], filled(1));
  const target = input([2, 2]);
  const batch = ({ step }) => ({ target: Float32Array.from(targetAt(step)) });
  const objective = { inputs: { target }, loss: x.sub(target).square().sum(), parameters: [x], optimiser, batch };
  const curve = await train({ weights, learners: [await learner(objective, task)], ...plan }, options);
  return { x: [...x.value], curve };
}

test('AdamW follows its textbook recurrence', async () => {
  let [x, m, v] = [1, 0, 0];
  for (let step = 1; step <= 5; step++) {
    const gradient = 2 * (x - 3);
    m = 0.9 * m + 0.1 * gradient;
    v = 0.99 * v + 0.01 * gradient ** 2;
    x = x * (1 - 0.1 * 0.5) - (0.1 * m) / (1 - 0.9 ** step) / (Math.sqrt(v / (1 - 0.99 ** step)) + 1e-8);
  }
  const result = await descend({ steps: 5, optimiser: adamW({ rate: 0.1, betas: [0.9, 0.99], decay: 0.5 }) });
  expect(result.x[0]).toBeCloseTo(x, 5);
});

test.each([[[6, 12]], [[12, 6]], [[6, 9]], [[9, 6]]])(
  'an orthogonalised %j has singular values near 1',
  async (shape) => {
    const { result } = await compute(
      { result: orthogonalise(constant(new Random(2).normals(shape[0] * shape[1]), shape)) },
      task,
    );
    const rows = Array.from({ length: shape[0] }, (_, row) => [
      ...result.subarray(row * shape[1], (row + 1) * shape[1]),
    ]);
    for (const value of new SingularValueDecomposition(rows, { autoTranspose: true }).diagonal) {
      expect(Math.abs(value - 1)).toBeLessThan(0.35);
    }
  },
);

test('Muon reaches the minimum', async () => {
  const { x } = await descend({ steps: 200, optimiser: muon({ rate: 0.1 }), schedule: trapezoid(5, 0.2) });
  expect(x).toEqual([3, 1, -1, 2].map((value) => expect.closeTo(value, 1)));
});

test('training recovers from a non-finite loss', async () => {
  let calls = 0;
  const { x, curve } = await descend({ steps: 400, targetAt: () => [++calls === 35 ? Number.NaN : 3, 1, -1, 2] });
  expect(x[0]).toBeCloseTo(3, 2);
  expect(curve.every(({ loss }) => Number.isFinite(loss))).toBe(true);
});

test('training that always diverges says so', async () => {
  await expect(descend({ steps: 10, targetAt: () => [Number.NaN, 0, 0, 0] })).rejects.toThrow(/diverged/);
});

test('validation stops the run and keeps the best weights', async () => {
  const validation = {
    score: async ({ step }) => Math.abs(step - 10),
    lastStep: (curve) => (curve.at(-1)?.step >= 2 * bestStep(curve) ? curve.at(-1).step : 100),
  };
  const stopped = await descend({ steps: 100, interval: 5, validation });
  expect(stopped.curve.at(-1).step).toBe(20);
  expect(stopped.x).toEqual((await descend({ steps: 10 })).x);
});

test('the average is the mean of the iterates at rate 1/step', async () => {
  const iterates = await Promise.all([1, 2, 3].map(async (steps) => (await descend({ steps })).x[0]));
  const { x } = await descend({ steps: 3, averaging: { every: 1, rate: (step) => 1 / step } });
  expect(x[0]).toBeCloseTo((iterates[0] + iterates[1] + iterates[2]) / 3, 5);
});

test('a resumed run ends where an unbroken one does', async () => {
  const checkpoints = [];
  const whole = await descend({
    steps: 20,
    interval: 5,
    onCheckpoint: (checkpoint) => void checkpoints.push(checkpoint),
  });
  expect(await descend({ steps: 20, interval: 5, resume: checkpoints[1] })).toEqual(whole);
});

test('an abort signal ends training', async () => {
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  await expect(descend({ steps: 1e6 }, options)).rejects.toThrow(/abort/i);
});

test('a value that was read during training stays whole, though later ones are freed', async () => {
  const x = new Weights(new Random(1)).parameter('x', [1], filled(0));
  const program = await compile({ inputs: {}, outputs: {}, updates: [[x, x.add(1)]] }, task);
  const snapshots = [];
  for (let step = 0; step < 9; step++) {
    if (step % 3 === 0) snapshots.push(x.value);
    await program.run({});
  }
  const borrowed = x.borrow();
  await program.run({});
  await program.release();
  expect([...snapshots, x.value].map((values) => [...values])).toEqual([[0], [3], [6], [10]]);
  expect(borrowed).toHaveLength(0);
});

test('a penalty decides which weights are kept, and stays out of the curve', async () => {
  const run = (steps, validation) => descend({ steps, interval: 2, validation });
  const score = async ({ step }) => -step;
  const { x, curve } = await run(8, { score, penalty: async (loss) => (loss < -4 ? 100 : 0) });
  expect(x).toEqual((await run(4, { score })).x);
  expect(curve.map(({ heldOut }) => heldOut)).toEqual([-2, -4, -6, -8]);
});

test('AdamW in a basis moves the parameter as that basis times the parameter that plain AdamW learns', async () => {
  const basis = constant([2, 1, 1, 3], [2, 2]);
  const [w, x] = ['w', 'x'].map((name) => new Weights(new Random(1)).parameter(name, [2, 2], filled(0)));
  const lossOf = (matrix) =>
    matrix
      .sub(constant([3, 1, -1, 2], [2, 2]))
      .square()
      .sum();
  for (const [parameter, loss, options] of [
    [w, lossOf(matmul(basis, w)), {}],
    [x, lossOf(x), { basis: (tensor) => matmul(basis, tensor) }],
  ]) {
    const optimiser = adamW({ rate: 0.1, decay: 0.5, ...options });
    const stepper = await learner({ inputs: {}, loss, parameters: [parameter], optimiser, batch: () => ({}) }, task);
    for (let step = 0; step < 9; step++) await stepper.learn({ step, fraction: 0 }, 1);
    await stepper.release();
  }
  const { expected } = await compute({ expected: matmul(basis, w) }, task);
  for (const [i, value] of expected.entries()) expect(x.value[i]).toBeCloseTo(value, 4);
});
