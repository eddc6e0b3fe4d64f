import { expect, test } from 'vitest';
import { karrasStep, noiseCode, preconditioning, sigmaAt, timeAt } from '../../src/generators/diffusion/gaussian.js';
import { columnHeads, columnTokens } from '../../src/generators/diffusion/tokens.js';
import { bulgingTrunk } from '../../src/generators/diffusion/trunk.js';
import { Softmaxes } from '../../src/generators/shared/softmaxes.js';
import { diffusionLoss, drawMasks } from '../../src/generators/tabdiff/loss.js';
import { denoiser, Schedules } from '../../src/generators/tabdiff/network.js';
import { plateauFactor } from '../../src/generators/tabdiff/published.js';
import { stepsOf } from '../../src/generators/tabdiff/reverse.js';
import { PAPER } from '../../src/generators/tabdiff/settings.js';
import { mean, sum, variance } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { gradients } from '../../src/nn/gradients.js';
import { compute } from '../../src/nn/program.js';
import { constant, input, scalar } from '../../src/nn/tensor.js';
import { Weights } from '../../src/nn/weights.js';
import { expectGradients } from '../support/gradient-check.js';

const task = { threads: 1 };
const small = { numberCount: 2, categorySizes: [2, 3] };

function expectClose(actual, expected, tolerance = 2e-5) {
  expect(actual).toHaveLength(expected.length);
  for (const [i, value] of expected.entries()) {
    expect(Math.abs(actual[i] - value)).toBeLessThanOrEqual(tolerance * Math.max(1, Math.abs(value)));
  }
}

test('the schedules give the values of the reference code', async () => {
  const schedules = new Schedules(new Weights(new Random(1)), { numberCount: 1, categorySizes: [2] }, true);
  const t = constant([0.25, 0.5, 0.75], [3, 1]);
  const learned = sigmaAt(t, schedules.rho);
  const outputs = { fixed: sigmaAt(t), learned, masked: schedules.maskRate(t), code: noiseCode(sigmaAt(t)) };
  const values = await compute(
    { ...outputs, back: timeAt(learned, schedules.rho), rho: schedules.rho, k: schedules.k },
    task,
  );
  expectClose(values.fixed, [0.169753, 2.515219, 17.527832]);
  expectClose(values.learned, [0.076314, 1.242548, 11.933749]);
  expectClose(values.masked, [0.248902, 0.498649, 0.748719]);
  expectClose(values.code, [-0.443353, 0.23059, 0.715948]);
  expectClose(values.back, [0.25, 0.5, 0.75]);
  expectClose([...values.rho, ...values.k], [12.0009, 1.002476]);
});

test.each([
  [PAPER.width, 10_623_004],
  [256, 694_300],
  [128, 186_396],
])('at width %i the network for Adult has the parameters of the reference, less its 60 unused', (width, count) => {
  const adult = { numberCount: 6, categorySizes: [2, 9, 16, 7, 15, 6, 5, 2, 42] };
  const weights = new Weights(new Random(1));
  new Schedules(weights, adult, true);
  const cells = { numbers: input([8, 6]), categories: input([8, 104]), masked: input([8, 9]) };
  denoiser(weights, adult, { ...PAPER, ...bulgingTrunk(width) })(cells, input([8, 1]));
  expect(sum(weights.parameters.map(({ value }) => value.length))).toBe(count - 60);
});

/** The whole loss on a few rows, with constants for noise. Masks are drawn far from their thresholds. */
function smallLoss() {
  const random = new Random('loss');
  const rows = 6;
  const weights = new Weights(random);
  const schedules = new Schedules(weights.scope('schedules'), small, true);
  const [r, kappa] = weights.parameters;
  kappa.value = Float32Array.of(0.3, -0.5);
  const softmaxes = new Softmaxes(small.categorySizes);
  const codes = Int32Array.from({ length: 2 * rows }, (_, i) => random.integer(small.categorySizes[i % 2]));
  const uniforms = (shape) =>
    shape[1] === 1 ? random.uniforms(rows, 0.3, 0.7) : random.uniforms(2 * rows).map((u) => (u < 0.5 ? 0.01 : 0.99));
  const batch = {
    rows,
    softmaxes,
    numbers: constant(random.normals(2 * rows), [rows, 2]),
    categories: constant(softmaxes.oneHot(codes), [rows, 5]),
    fraction: scalar(0.25),
    noise: {
      normal: (shape) => constant(random.normals(2 * rows), shape),
      uniform: (shape) => constant(uniforms(shape), shape),
    },
  };
  const network = denoiser(weights, small, { tokenWidth: 4, layers: 2, feedForward: 8, ...bulgingTrunk(4) });
  const { loss } = diffusionLoss(network, schedules, batch, { apart: { as: 'known', share: 0 }, published: true });
  return { loss, r, kappa };
}

test('the gradients of the loss to ρ and k match finite differences', async () => {
  const { loss, r, kappa } = smallLoss();
  // Scaled up, as the check's tolerance is absolute for small slopes.
  const scaled = loss.mul(1000);
  const [toR, toKappa] = gradients(scaled, [r, kappa]);
  const slopes = await compute({ toR, toKappa }, task);
  for (const slope of [...slopes.toR, ...slopes.toKappa]) expect(Math.abs(slope)).toBeGreaterThan(0.3);
  await expectGradients(scaled, [r, kappa], { step: 0.05, tolerance: 0.02 });
});

test('a mask is hard, and passes k the gradient of its relaxed draw', async () => {
  const weights = new Weights(new Random(1));
  const schedules = new Schedules(weights, { numberCount: 0, categorySizes: [2, 2] }, true);
  const [kappa] = weights.parameters;
  kappa.value = Float32Array.of(0, 0);
  const [t, k, c] = [0.6, 1 + Math.LN2, 1 - 1e-3 - 1e-5];
  const m = c * t ** k + 1e-5;
  const uniforms = [1 - m + 0.002, 1 - m - 0.004];
  const masks = drawMasks(schedules.maskRate(constant([t], [1, 1])), constant(uniforms, [1, 2]));
  const values = await compute({ masks, slope: gradients(masks, [kappa])[0] }, task);
  expect([...values.masks]).toEqual([1, 0]);
  const logit = (p) => Math.log(p / (1 - p));
  const expected = uniforms.map((u) => {
    const s = 1 / (1 + Math.exp(-(logit(m) + logit(u)) / 0.01));
    return ((s * (1 - s)) / (0.01 * m * (1 - m))) * c * t ** k * Math.log(t) * 0.5;
  });
  expectClose(values.slope, expected, 1e-3);
});

test('an output equal to the target denoises exactly', async () => {
  const [x0, epsilon, sigma] = [constant([1.5, -0.3]), constant([0.7, -2]), constant([0.01, 40])];
  for (const sigmaData of [1, 0.5]) {
    const { target, denoised } = preconditioning(sigma, sigmaData);
    const { result } = await compute({ result: denoised(x0.add(sigma.mul(epsilon)), target(x0, epsilon)) }, task);
    expectClose(result, [1.5, -0.3]);
  }
});

test('each column reads and writes only its own token, also across groups of columns', async () => {
  const layout = { numberCount: 1, categorySizes: Array(20).fill(3), tokenWidth: 4, masks: true };
  const weights = new Weights(new Random(1));
  const codes = new Int32Array(40).with(20 + 17, 2);
  const categories = constant(new Softmaxes(layout.categorySizes).oneHot(codes), [2, 60]);
  const tokens = columnTokens(weights.scope('in'), layout, { numbers: constant([1, 1], [2, 1]), categories });
  const { logits } = await compute({ ...columnHeads(weights.scope('out'), layout, tokens) }, task);
  const changed = [...logits.subarray(60).keys()].filter((i) => Math.abs(logits[i] - logits[60 + i]) > 1e-6);
  expect(changed).toEqual([51, 52, 53]);
});

test.each([true, false])(
  'with the exact denoiser the sampler draws its Gaussian (stochastic: %s)',
  async (stochastic) => {
    const schedules = new Schedules(new Weights(new Random(1)), { numberCount: 1, categorySizes: [2] }, true);
    const random = new Random('sampler');
    let x = random.normals(20_000, 80);
    for (const { sigma } of await stepsOf(schedules, 50, stochastic, task)) {
      const exact = async (noisy, level) =>
        noisy.map((value) => 1 + ((value - 1) * 0.25) / (0.25 + sigma[level][0] ** 2));
      x = await karrasStep(x, sigma, exact, random);
    }
    expect(mean(x)).toBeCloseTo(1, 1);
    expect(Math.abs(Math.sqrt(variance(x)) - 0.5)).toBeLessThan(0.015);
  },
);

test('the stochastic sampler re-masks a cell 0.097 times on average, and the deterministic one never', async () => {
  const schedules = new Schedules(new Weights(new Random(1)), small, true);
  const remaskings = async (stochastic) =>
    sum((await stepsOf(schedules, 50, stochastic, task)).map(({ masked }) => masked.raised[0] - masked.start[0]));
  expect(await remaskings(true)).toBeCloseTo(0.097, 3);
  expect(await remaskings(false)).toBe(0);
});

test('the published rate falls by a tenth after each 51 epochs without a new best', () => {
  const flat = (epochs) => Array.from({ length: epochs }, (_, step) => ({ step, loss: 1 }));
  expect([51, 52, 103].map((epochs) => plateauFactor(flat(epochs)))).toEqual([1, 0.9, 0.9 * 0.9]);
});
