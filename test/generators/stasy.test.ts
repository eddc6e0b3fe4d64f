import { describe, expect, test } from 'vitest';
import { fit } from '../../src/api/fit.js';
import { probabilityFlow } from '../../src/generators/stasy/probability-flow.js';
import { selfPacedWeights } from '../../src/generators/stasy/self-paced.js';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { solveOde } from '../../src/math/runge-kutta.js';
import { gradients } from '../../src/nn/gradients.js';
import { compute } from '../../src/nn/program.js';
import { constant, scalar } from '../../src/nn/tensor.js';
import { Variable } from '../../src/nn/weights.js';
import { simulatedRows } from '../support/generators.js';

const task = { seed: 1, threads: 1 };

describe('self-paced weights', () => {
  // The quantile of these losses at level q is 100·q.
  const values = Float32Array.from(new Random(1).choose(101));
  const losses = new Variable([1, 101], values);

  test.each([0, 2000, 7000, 10_000])('follow the published schedule at update %i', async (update) => {
    const weights = selfPacedWeights(losses, scalar(update / 10_000));
    const [slopes] = gradients(losses.mul(weights), [losses]);
    const got = await compute({ weights, slopes }, task);
    const [low, high] = [0.3, 0.95].map((q) => 100 * Math.min(1, q + Math.log(1 + 0.0001718 * update * (1 - q))));
    const expected = [...values].map((loss) => (loss <= low ? 1 : Math.max(0, (high - loss) / (high - low))));
    expect([...got.weights]).toEqual(expected.map((weight) => expect.closeTo(weight, 2.5)));
    expect(got.slopes).toEqual(got.weights);
  });

  test('steer training', async () => {
    const weightsOf = async (selfPaced) => {
      const settings = { width: 4, epochs: 2, selfPaced };
      return (await fit(simulatedRows(100), { ...task, model: 'stasy', settings })).contents.generator.state.weights;
    };
    expect(await weightsOf(true)).not.toEqual(await weightsOf(false));
  });
});

describe('the probability flow', () => {
  async function draw(noiseEstimate, centred, rows) {
    const flow = await probabilityFlow({ width: 1, noiseEstimate, centred, tolerance: 1e-5 }, task);
    return flow.draw(rows, new Random(1)).finally(flow.release);
  }

  test('has its closed form for Gaussian rows', async () => {
    const [centre, variance] = [3, 0.25];
    const exact = (x, sigma) => x.sub(centre).mul(sigma).div(sigma.square().add(variance));
    const shrinkage = Math.sqrt((variance + 0.01 ** 2) / (variance + 10 ** 2));
    const ends = [...new Random(1).normals(20, 10)].map((start) => centre + (start - centre) * shrinkage);
    expect([...(await draw(exact, false, 20))]).toEqual(ends.map((end) => expect.closeTo(end, 3)));
  });

  test('gives a two-valued column its frequencies, if it starts around the mean', async () => {
    // 4 with probability 0.8, else 0. From around 0, the share would be Φ(0.84 − 0.32) = 0.70.
    const exact = (x, sigma) => {
      const chance = x.sub(2).mul(4).div(sigma.square()).add(Math.log(4)).sigmoid();
      return x.sub(chance.mul(constant([4]))).div(sigma);
    };
    const shareOf = async (centred) => mean((await draw(exact, centred, 4000)).map((x) => Number(x > 2)));
    expect(await shareOf(true)).toBeCloseTo(0.8, 1.4);
    expect(await shareOf(false)).toBeCloseTo(0.7, 1.4);
  });
});

describe('RK45', () => {
  test.each([1e-3, 1e-6])('solves an equation that depends on time, to about %d', async (tolerance) => {
    const [end] = await solveOde(
      async (x, t) => x.map((value) => value * Math.cos(t)),
      Float32Array.of(1),
      [0, 10],
      tolerance,
    );
    expect(Math.abs(end - Math.exp(Math.sin(10)))).toBeLessThan(20 * tolerance);
  });

  test('stops if the solution is not finite', async () => {
    await expect(solveOde(async (x) => x.map(() => Number.NaN), Float32Array.of(1), [1, 0], 1e-3)).rejects.toThrow(
      'not finite',
    );
  });
});
