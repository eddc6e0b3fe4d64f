import { expect, test } from 'vitest';
import { contrastiveLoss, negativeConditions } from '../../src/generators/codi/contrast.js';
import { denoise, networkOf } from '../../src/generators/codi/network.js';
import { ratesIn } from '../../src/generators/diffusion/discrete.js';
import { generatorNamed } from '../../src/generators/registry.js';
import { Softmaxes } from '../../src/generators/shared/softmaxes.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { Noise } from '../../src/nn/batches.js';
import { gradients } from '../../src/nn/gradients.js';
import { compile, compute } from '../../src/nn/program.js';
import { constant } from '../../src/nn/tensor.js';
import { Weights } from '../../src/nn/weights.js';
import { encodedRows, simulatedRows } from '../support/generators.js';

const task = { threads: 1 };
const softmaxes = new Softmaxes([2]);
const keeping = (kept) => ratesIn(constant([5, 0.1, kept, kept], [1, 4]));

test.each(['adapted', 'published'])(
  "each %s network has its own weights, and reads the other's part",
  async (design) => {
    const weights = new Weights(new Random(1));
    const noisy = { numbers: constant([0.3, -1], [1, 2]), categories: constant([1, 0], [1, 2]) };
    const conditions = { numbers: constant([2, 1], [1, 2]), categories: constant([0, 1], [1, 2]) };
    const { epsilon, logits } = denoise(weights, networkOf(design, 16), noisy, keeping(0.5), conditions);
    const reaches = async (output) => {
      const sources = [conditions.numbers, conditions.categories];
      sources.push(...['numbers', 'categories'].map((part) => weights.scope(part).parameters.at(-1)));
      const slopes = await compute({ ...gradients(output, sources) }, task);
      return Object.values(slopes).map((slope) => slope.some((value) => value !== 0));
    };
    expect(await reaches(epsilon)).toEqual([false, true, true, false]);
    expect(await reaches(logits)).toEqual([true, false, false, true]);
  },
);

test("a negative condition is another row's", async () => {
  const noise = new Noise(new Random(1));
  const clean = { numbers: constant([1, 2, 3], [3, 1]), categories: constant([1, 0, 0, 1, 0, 1], [3, 2]) };
  const { numbers, categories } = negativeConditions({ ...clean, rows: 3, softmaxes, noise }, keeping(1));
  const program = await compile({ inputs: noise.inputs, outputs: { numbers, categories } }, task);
  const got = await program.run(noise.draw(new Random(2))).finally(program.release);
  expect([[...got.numbers], [...got.categories]]).toEqual([
    [2, 3, 1],
    [0, 1, 0, 1, 1, 0],
  ]);
});

test('the contrastive loss has its closed form, and rests beyond its margin', async () => {
  const clean = { numbers: constant([0, 0], [1, 2]), categories: constant([1, 0], [1, 2]), softmaxes };
  // With ᾱ = 1/2 and x_t = 0, the estimate of the clean numbers is −ε.
  const estimate = (distance, chance) => ({
    epsilon: constant([0.6 * distance, 0.8 * distance], [1, 2]),
    logits: constant([chance, 1 - chance], [1, 2]).log(),
  });
  const lossAgainst = (negative) => contrastiveLoss(clean, clean, keeping(0.5), estimate(1, 0.8), negative);
  const { near, far } = await compute(
    { near: lossAgainst(estimate(1.25, 0.4)), far: lossAgainst(estimate(3, 0.1)) },
    task,
  );
  expect(near[0]).toBeCloseTo(1 - 1.25 + 1 + (Math.log(0.4 / 0.8) + 1), 4);
  expect(far[0]).toBe(0);
});

test('the contrastive loss ties each network more closely to its condition', async () => {
  const codi = await generatorNamed('codi');
  const data = await encodedRows(simulatedRows(400).map(({ flag, size }) => ({ flag, size })));
  const pullOfFlag = async (contrast) => {
    const settings = codi.settings.parse({ width: 8, epochs: 20, contrast });
    const { state } = await codi.fit(data, settings, { random: new Random(1), effort: 'quick', task });
    const rows = { numbers: constant([0, 0], [2, 1]), categories: constant([1, 0, 0, 1], [2, 2]) };
    const rates = ratesIn(constant([25, 0.06, 0.49, 0.52], [1, 4]));
    const { epsilon } = await compute({ ...denoise(new Weights(state.weights), state.network, rows, rates) }, task);
    return Math.abs(epsilon[0] - mean(epsilon));
  };
  const plain = await pullOfFlag(0);
  expect(plain).toBeGreaterThan(0.05);
  expect(await pullOfFlag(5)).toBeGreaterThan(1.5 * plain);
});
