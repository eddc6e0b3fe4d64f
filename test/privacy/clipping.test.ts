import { describe, expect, it } from 'vitest';
import { Domain } from '../../src/encode/domain.js';
import { cutColumn, STEPS } from '../../src/generators/binned/columns.js';
import { MaskedLoss } from '../../src/generators/binned/loss.js';
import { Network } from '../../src/generators/binned/network.js';
import { PrivateBatches } from '../../src/generators/binned/private-fit.js';
import { MASKED } from '../../src/generators/shared/masking.js';
import { Random } from '../../src/math/random.js';
import { clippedGradients } from '../../src/nn/clipping.js';
import { gradients } from '../../src/nn/gradients.js';
import { matmul } from '../../src/nn/products.js';
import { compile } from '../../src/nn/program.js';
import { concat, input, type Tensor } from '../../src/nn/tensor.js';
import { normal, Weights } from '../../src/nn/weights.js';

const task = { threads: 1 };
const PEOPLE = 6;

/** Of its three columns, the first `predicted` are learned and the rest are context. */
function smallNetwork(random: Random, predicted = 3): Network {
  const plain = { precision: {}, withheld: 0, weights: Float64Array.of(40, 30, 20, 10) };
  const none = new Float64Array(0);
  const domains = [
    { ...plain, name: 'a', kind: 'category', lows: none, highs: none, labels: ['p', 'q', 'r', null] },
    {
      ...plain,
      name: 'b',
      kind: 'number',
      lows: Float64Array.of(0, 1, 2, 3),
      highs: Float64Array.of(1, 2, 3, 4),
      labels: [],
    },
    { ...plain, name: 'c', kind: 'category', lows: none, highs: none, labels: ['w', 'x', 'y', 'z'] },
  ] satisfies Domain['data'][];
  const columns = domains.map((data) => cutColumn(new Domain(data), 8, 8));
  return new Network(
    new Weights(random),
    columns.slice(0, predicted),
    { width: 8, innerWidth: 6, blocks: 2 },
    columns.slice(predicted),
  );
}

function flat(tensors: readonly Tensor[]): Tensor {
  return concat(tensors.map((tensor) => tensor.reshape(-1)));
}

describe('clipped gradients of the default network', () => {
  it.each([1, 4])('match those worked out person by person, with %d rows each', async (rowsEach) => {
    const random = new Random(rowsEach);
    const network = smallNetwork(random);
    const loss = new MaskedLoss(network, PEOPLE * rowsEach);
    const { parameters } = network.weights;
    for (const parameter of parameters) parameter.value = random.normals(parameter.value.length, 0.5);
    const codes = Int32Array.from({ length: 3 * loss.rows }, () => STEPS * random.integer(4));
    const all = loss.batch(codes, random);

    const single = new MaskedLoss(network, rowsEach);
    const plain = await compile(
      { inputs: single.inputs, outputs: { g: flat(gradients(single.perRow, parameters)) } },
      task,
    );
    const own: Float32Array[] = [];
    for (let person = 0; person < PEOPLE; person++) {
      const part = (data: Float32Array) =>
        data.slice((person * data.length) / PEOPLE, ((person + 1) * data.length) / PEOPLE);
      const feeds = Object.fromEntries(Object.entries(all).map(([name, data]) => [name, part(data)]));
      own.push((await plain.run(feeds as typeof all)).g);
    }
    const norms = own.map((gradient) => Math.hypot(...gradient));
    const bound = Math.max(...norms) / 2;

    const outputs = { g: flat(clippedGradients(loss.perRow, parameters, bound, rowsEach)) };
    const clipped = await compile({ inputs: loss.inputs, outputs }, task);
    for (const [i, value] of (await clipped.run(all)).g.entries()) {
      const expected = own.reduce((sum, gradient, person) => sum + gradient[i] / Math.max(norms[person] / bound, 1), 0);
      expect(Math.abs(value - expected)).toBeLessThan(1e-5 * bound);
    }
    expect(Math.min(...norms)).toBeLessThan(bound);
    await Promise.all([plain.release(), clipped.release()]);
  });

  it('get nothing from the rows that pad a batch', async () => {
    const random = new Random(2);
    const network = smallNetwork(random);
    const loss = new MaskedLoss(network, 16);
    const { parameters } = network.weights;
    for (const parameter of parameters) parameter.value = random.normals(parameter.value.length, 0.5);
    const outputs = { g: flat(clippedGradients(loss.perRow, parameters, 0.01, 4)) };
    const program = await compile({ inputs: loss.inputs, outputs }, task);
    const batches = new PrivateBatches(network, loss, Int32Array.of(0, STEPS, 3 * STEPS), random);
    expect(Math.hypot(...(await program.run(batches.of([0, 0]))).g)).toBeCloseTo(0.01, 6);
    expect(Math.hypot(...(await program.run(batches.of([]))).g)).toBe(0);
    await program.release();
  });
});

describe('private batches', () => {
  it.each([3, 1])('give, once folded, the predictions of the usual inputs (%d columns learned)', async (predicted) => {
    const random = new Random(3);
    const network = smallNetwork(random, predicted);
    const loss = new MaskedLoss(network, 2);
    for (const parameter of network.parameters) parameter.value = random.normals(parameter.value.length, 0.5);
    const { revealed } = loss.inputs;
    const program = await compile(
      { inputs: { revealed }, outputs: { logits: network.predict(revealed).logits } },
      task,
    );
    // Draws this high hide every cell in the first row of a pair, and add no mask in the usual batch.
    const high = Object.assign(new Random(), { uniform: () => 0.999 });
    const codes = [2 * STEPS, STEPS + 5, 0];
    const batches = new PrivateBatches(network, loss, Int32Array.from(codes), high);
    const { logits: trained } = await program.run(batches.of([0]));
    batches.fold();
    const hidden = codes.map((code, index) => (index < predicted ? MASKED : code));
    const { logits: usual } = await program.run(loss.batch(Int32Array.of(...hidden, ...codes), high));
    for (const [i, logit] of trained.entries()) expect(usual[i]).toBeCloseTo(logit, 3);
    await program.release();
  });
});

describe('clipping', () => {
  const weights = new Weights(new Random(0));
  const [matrix, gain] = [weights.parameter('matrix', [3, 3], normal(1)), weights.parameter('gain', [3], normal(1))];
  const x = input([4, 3]);
  it.each([
    ['twice', matmul(matmul(x, matrix), matrix), matrix],
    ['transposed', matmul(x, matrix, { transposeB: true }), matrix],
    ['as a gain', x.mul(gain), gain],
  ])('refuses a parameter that is used %s', (_, output, parameter) => {
    expect(() => clippedGradients(output.sum(-1), [parameter], 1, 1)).toThrow(/exactly one product/);
  });
});
