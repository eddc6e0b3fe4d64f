import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Domain } from '../../src/encode/domain.js';
import { binDrawer, countBins } from '../../src/generators/cart/counts.js';
import { fromRealRows } from '../../src/generators/gan/real-rows.js';
import { gradientPenalty, logisticGame, wassersteinGame } from '../../src/generators/shared/adversarial.js';
import { OneHotRows } from '../../src/generators/shared/one-hot-rows.js';
import { countCodes, indices, mean, variance } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { Noise } from '../../src/nn/batches.js';
import { batchNorm, perceptron } from '../../src/nn/layers.js';
import { matmul } from '../../src/nn/products.js';
import { compile, compute } from '../../src/nn/program.js';
import { constant } from '../../src/nn/tensor.js';
import { Variable, Weights } from '../../src/nn/weights.js';
import { growCart } from '../../src/trees/cart.js';
import { leavesOf } from '../../src/trees/tree.js';
import { expectGradients } from '../support/gradient-check.js';

const task = { threads: 1 };

async function withNoise(outputsOf) {
  const noise = new Noise(new Random(1));
  const program = await compile({ outputs: outputsOf(noise), inputs: noise.inputs }, task);
  return program.run(noise.draw(new Random(2))).finally(program.release);
}

describe('adversarial losses', () => {
  test('have their closed forms for a linear critic', async () => {
    const critic = (rows) => matmul(rows, constant([3, 4], [2, 1]));
    const [real, fake] = [constant([1, 0, 0, 1], [2, 2]), constant([0, 0, -1, 1], [2, 2])];
    const losses = await withNoise((noise) => ({
      wasserstein: wassersteinGame.criticLoss(critic, real, fake, noise),
      logistic: logisticGame.criticLoss(critic, real, fake, noise),
      fooling: logisticGame.generatorLoss(critic, fake),
    }));
    const logSigmoid = (x) => -Math.log1p(Math.exp(-x));
    expect(losses.wasserstein[0]).toBeCloseTo(0.5 - 3.5 + 10 * (5 - 1) ** 2, 3);
    expect(losses.logistic[0]).toBeCloseTo(-(logSigmoid(3) + logSigmoid(4) + logSigmoid(0) + logSigmoid(-1)) / 2, 5);
    expect(losses.fooling[0]).toBeCloseTo(-(logSigmoid(0) + logSigmoid(1)) / 2, 5);
  });

  test("the penalty's gradient agrees with finite differences", async () => {
    const weights = new Weights(new Random(2));
    const critic = (rows) => perceptron(weights, rows, [4, 4, 1], (h) => h.leakyRelu(0.2));
    const penalty = gradientPenalty(critic, constant(new Random(3).normals(9), [3, 3]));
    await expectGradients(penalty.mul(10), weights.parameters, { step: 1e-3 });
  });
});

test('a relaxed draw picks each category with its probability', async () => {
  const layout = new OneHotRows({ numberCount: 0, categorySizes: [3, 2] });
  const chances = [0.7, 0.2, 0.1, 0.4, 0.6];
  const logits = constant(chances.map((chance) => Math.log(chance) + 9)).expand([4000, 5]);
  const { shares } = await withNoise((noise) => {
    const drawn = layout.relaxedDraw(
      layout.read(logits, (x) => x),
      noise,
    );
    return { shares: drawn.mean(0) };
  });
  expect([...shares]).toEqual(chances.map((chance) => expect.closeTo(chance, 1.2)));
});

test('batch normalisation uses the batch in training, and running statistics after it', async () => {
  const weights = new Weights(new Random(1));
  const x = new Variable([4, 1], Float32Array.of(1, 3, 5, 7));
  const updates = [];
  const y = batchNorm(weights, x, updates);
  const program = await compile({ inputs: {}, outputs: { y }, updates }, task);
  for (let step = 0; step < 100; step++) await program.run({});
  const trained = (await program.run({}).finally(program.release)).y;
  expect([mean(trained), variance(trained)]).toEqual([expect.closeTo(0, 5), expect.closeTo(4 / 3, 4)]);
  const { alone } = await compute({ alone: batchNorm(weights, constant([7], [1, 1])) }, task);
  expect(alone[0]).toBeCloseTo(3 / Math.sqrt(5), 3);
  await expectGradients(y, [x, ...weights.parameters]);
});

describe("ADS-GAN's release", () => {
  const steps = Float64Array.from(indices(50));
  const domain = new Domain({ lows: steps, highs: steps, labels: [], weights: steps.map(() => 1) });
  const domains = Array(8).fill(domain);
  const random = new Random(1);
  const column = (rows) => new Float64Array(rows).map(() => random.integer(50));
  const real = domains.map(() => column(300));
  const release = (copiedShare) => {
    const draw = async ({ rows, real: sources }) => {
      const copied = column(rows).map((draw) => Number(draw < 50 * copiedShare));
      return sources.map((source) => column(rows).map((fresh, row) => (copied[row] ? source[row] ^ 1 : fresh)));
    };
    return fromRealRows({ draw }, domains).draw({ rows: 500, random, real });
  };

  test('replaces near-copies', async () => {
    const key = (columns, row) => columns.map((cells) => cells[row] >> 1).join();
    const known = new Set(Array.from(indices(300), (row) => key(real, row)));
    const released = await release(0.2);
    expect(indices(500).filter((row) => known.has(key(released, row)))).toHaveLength(0);
  });

  test('refuses a model that makes little else', async () => {
    await expect(release(0.9)).rejects.toThrow('larger `settings.lambda`');
  });
});

describe("CART's counts", () => {
  function grow(seed, rowsPerPerson = 1) {
    const random = new Random(seed);
    const predictor = { ordered: true, size: 31, bins: new Uint8Array(400).map(() => 1 + random.integer(30)) };
    const response = predictor.bins.map((bin) => 1 + (bin >> 2) + random.integer(3) ** 2);
    const people = Int32Array.from(indices(400), (row) => Math.floor(row / rowsPerPerson));
    const tree = countBins(growCart([predictor], { values: response }, { minLeaf: 5 }), [predictor], response, {
      ids: people,
      count: Math.ceil(400 / rowsPerPerson),
    });
    return { predictor, response, tree };
  }

  test('name no bin for under five people below the root, and add up to the whole column', () => {
    fc.assert(
      fc.property(fc.nat(), (seed) => {
        const { response, tree } = grow(seed);
        const totals = new Float64Array(13);
        for (const [entry, bin] of tree.bins.entries()) {
          if (bin === 0) continue;
          totals[bin] += tree.counts[entry];
          if (entry < tree.ends.at(-2)) expect(tree.counts[entry]).toBeGreaterThanOrEqual(5);
        }
        expect(totals).toEqual(countCodes(response, 13));
      }),
      { seed: 1, numRuns: 20 },
    );
  });

  test('leave no split where four people hold all the rows', () => {
    expect(grow(1, 100).tree.nodes).toHaveLength(1);
  });

  test("draw each bin with the column's frequency", () => {
    const { predictor, response, tree } = grow(1);
    const draw = binDrawer(tree, [predictor], { size: 13 });
    const leaves = leavesOf(tree, [predictor], 400);
    const random = new Random(2);
    const drawn = countCodes(
      indices(80_000).map((i) => draw(leaves[i % 400], random)),
      13,
    );
    for (const [bin, count] of countCodes(response, 13).entries())
      expect(drawn[bin] / 80_000).toBeCloseTo(count / 400, 2);
  });

  test('are refused if damaged', () => {
    const { predictor, tree } = grow(1);
    const damages = [{ bins: tree.bins.with(-1, 0) }, { bins: tree.bins.with(0, 99) }, { ends: tree.ends.with(0, 0) }];
    for (const damage of damages) {
      expect(() => binDrawer({ ...tree, ...damage }, [predictor], { size: 13 })).toThrow(RangeError);
    }
  });
});
