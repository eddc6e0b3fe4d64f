import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mean, variance } from '../../src/math/arrays.js';
import { normalCdf } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';
import { Accountant } from '../../src/privacy/accountant.js';
import { GRID } from '../../src/privacy/clipping.js';
import { discreteGaussian, SecureRandom } from '../../src/privacy/noise.js';
import { deviationFor, divergence, epsilonOf, type GaussianReleases } from '../../src/privacy/renyi.js';
import { Noiseless } from './support.js';

function epsilonAt(releases: readonly GaussianReleases[], order: number, delta: number): number {
  const total = releases.reduce((sum, release) => sum + divergence(release, order), 0);
  return epsilonOf(total, order, delta);
}

describe('Rényi accounting', () => {
  const mixed = [
    { times: 10, rate: 1e-5, deviation: 1 },
    { times: 4, rate: 1e-4, deviation: 3 },
  ];
  it.each([
    [mixed, 32, 0.3363, 23],
    [[{ times: 10_000, rate: 0.01, deviation: 1.1 }], 64, 5.6543, 5],
    [[{ times: 10_000, rate: 0.01, deviation: 4 }], 64, 1.0355, 17],
  ])('gives the known epsilon of %j', (releases, highestOrder, epsilon, order) => {
    const epsilons = Array.from({ length: highestOrder - 1 }, (_, i) => epsilonAt(releases, i + 2, 1e-5));
    expect(Math.min(...epsilons)).toBeCloseTo(epsilon, 4);
    expect(epsilons.indexOf(Math.min(...epsilons)) + 2).toBe(order);
  });

  it('finds the least noise within a bound', () => {
    const deviation = deviationFor(0.4, 22, 0.03, 300);
    expect(divergence({ deviation, rate: 0.03, times: 300 }, 22)).toBeLessThanOrEqual(0.4);
    expect(divergence({ deviation: 0.999 * deviation, rate: 0.03, times: 300 }, 22)).toBeGreaterThan(0.4);
  });

  it.each([0.01, 0.5, 1, 10, 100])('is safe and not far off the exact Gaussian curve at epsilon %d', (epsilon) => {
    const { deviation } = new Accountant(epsilon, 1e-6).counts('all', 1, 1);
    const exactDelta = (noise: number) =>
      normalCdf(0.5 / noise - epsilon * noise) - Math.exp(epsilon) * normalCdf(-0.5 / noise - epsilon * noise);
    expect(exactDelta(deviation)).toBeLessThan(0.9e-6);
    expect(exactDelta(deviation / 1.2)).toBeGreaterThan(1e-6);
  });
});

describe('the accountant', () => {
  it('keeps a ledger from which the guarantee can be worked out again', () => {
    const accountant = new Accountant(2, 1e-7);
    accountant.counts('histograms', 0.2, 30);
    accountant.keyCounts('categories', 0.1, 12, 5);
    accountant.sums('of all', 0.3, 1);
    accountant.sums('of a sample', accountant.left, 0.05);
    const { entries, order, delta, thresholdDelta } = accountant.ledger([]);
    const epsilon = epsilonAt(entries, order, delta - thresholdDelta);
    expect(epsilon).toBeLessThanOrEqual(2);
    expect(epsilon).toBeGreaterThan(1.999);
  });

  it('hands out nothing that was not paid for', () => {
    const accountant = new Accountant(1, 1e-6);
    const counter = accountant.counts('once', 0.6, 1);
    counter.release({ codes: [0], size: 1 });
    expect(() => counter.release({ codes: [0], size: 1 })).toThrow(/paid for/);
    expect(() => accountant.counts('too much', 0.5, 1)).toThrow(/does not cover/);
    for (const purpose of ['first', 'second']) accountant.keyCounts(purpose, 0.1, 1, 5);
    expect(() => accountant.keyCounts('third', 0.1, 1, 5)).toThrow(/overspent/);
  });

  it('adds noise of the size that it records', () => {
    const accountant = new Accountant(1, 1e-6);
    const counter = accountant.counts('counts', 0.5, 1);
    const summer = accountant.sums('sums', 0.5, 0.25);
    let chosen = 0;
    const vectorsOf = ({ length }) => {
      chosen = length;
      return [];
    };
    const noise = summer.release({ people: 40_000, size: 4000, vectorsOf });
    expect(Math.sqrt(variance(counter.release({ codes: [], size: 4000 }))) / counter.deviation).toBeCloseTo(1, 0.8);
    expect(Math.sqrt(variance(noise)) / summer.deviation).toBeCloseTo(1, 0.8);
    expect(Math.abs(chosen - 10_000)).toBeLessThan(550);
    expect(noise.every((value) => Number.isInteger(value * GRID))).toBe(true);
  });

  it('cuts each vector to a length of 1, and leaves a shorter one alone', () => {
    const summed = (...vector: number[]) =>
      new Noiseless(1, 1e-6)
        .sums('sums', 1, 1)
        .release({ people: 1, size: vector.length, vectorsOf: () => [Float64Array.from(vector)] });
    expect([...summed(3e8, -4e8)]).toEqual([expect.closeTo(0.6, 5), expect.closeTo(-0.8, 5)]);
    expect([...summed(0.3, -0.4)]).toEqual([expect.closeTo(0.3, 5), expect.closeTo(-0.4, 5)]);
    for (const bad of [Number.NaN, Number.POSITIVE_INFINITY, 1e200]) expect([...summed(bad, 1)]).toEqual([0, 0]);
    const vectors = fc.array(fc.double(), { minLength: 1, maxLength: 40 });
    fc.assert(
      fc.property(vectors, (vector) => Math.hypot(...summed(...vector)) <= 1),
      { seed: 1, numRuns: 60 },
    );
  });

  it('gives only keys that many hold, in an order that does not tell who came first', () => {
    const keys = ['lone', ...Array(5).fill('few'), ...Array(400).fill('b'), ...Array(300).fill('a')];
    expect([...new Accountant(1, 1e-9).keyCounts('keys', 1, 1, 5).release(keys).keys()]).toEqual(['a', 'b']);
  });
});

describe('noise', () => {
  it.each([0.6, 2.5])('follows the discrete Gaussian of deviation %d', (deviation) => {
    const random = new Random(1);
    const draws = Array.from({ length: 20_000 }, () => discreteGaussian(deviation, random));
    const odds = (x: number) => Math.exp(-(x ** 2) / (2 * deviation ** 2));
    const total = Array.from({ length: 101 }, (_, i) => odds(i - 50)).reduce((a, b) => a + b);
    for (const x of [-4, -2, -1, 0, 1, 2, 4]) {
      const expected = (draws.length * odds(x)) / total;
      expect(Math.abs(draws.filter((draw) => draw === x).length - expected)).toBeLessThan(4 * Math.sqrt(expected));
    }
  });

  it('keeps its deviation on the fine grid of sums', () => {
    const random = new Random(2);
    const draws = Array.from({ length: 3000 }, () => discreteGaussian(500 * GRID, random) / (500 * GRID));
    expect(draws.filter((draw) => Math.abs(draw) < 1).length / draws.length).toBeCloseTo(0.683, 1.3);
  });

  it('cannot be replayed, nor can its forks', () => {
    const streams = [new SecureRandom(1), new SecureRandom(1), new SecureRandom(1).fork()];
    const draws = streams.map((random) => random.uniforms(10_000));
    expect(new Set(draws.map((values) => values.slice(0, 4).join())).size).toBe(3);
    expect(streams[2]).toBeInstanceOf(SecureRandom);
    expect(mean(draws[0])).toBeCloseTo(0.5, 1);
  });
});
