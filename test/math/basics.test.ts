import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { argmax, countCodes, cumulative, indices, mean, variance } from '../../src/math/arrays.js';
import { cheapestAssignment } from '../../src/math/assignment.js';
import { normalCdf, normalQuantile } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';
import { argsort, countAtMost, quantile, sortByKey, sortedNumbers } from '../../src/math/sorting.js';
import { unitAt } from '../../src/math/spacing.js';

const check = (...args) => fc.assert(fc.property(...args), { seed: 1 });
const smallIntegers = fc.array(fc.integer({ min: 0, max: 9 }));

test('summaries match their closed forms', () => {
  expect([mean(indices(101)), variance(indices(101))]).toEqual([50, (101 * 102) / 12]);
  expect(variance([1e9 + 1, 1e9 + 2, 1e9 + 3])).toBe(1);
  expect([...cumulative([1, 2, 3])]).toEqual([0, 1, 3, 6]);
  expect([...countCodes([2, -1, 2, 0], 3)]).toEqual([1, 0, 2]);
  expect(argmax([9, 1, 5, 5, 9], 1, 3)).toBe(1);
  expect([0, 0.25, 0.5, 1].map((level) => quantile([1, 2, 4, 8], level))).toEqual([1, 1.75, 3, 8]);
});

test('sorting and searching agree with plain array methods', () => {
  check(smallIntegers, fc.integer({ min: -1, max: 10 }), (values, limit) => {
    const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
    const sorted = order.map((index) => values[index]);
    expect([...argsort(values)]).toEqual(order);
    expect([...sortByKey(indices(values.length), values, 10)]).toEqual(order);
    expect([...sortedNumbers([Number.NaN, ...values])]).toEqual(sorted);
    expect(countAtMost(sorted, limit)).toBe(values.filter((value) => value <= limit).length);
  });
});

test('many numbers are sorted alike whether they are whole, far apart or neither', () => {
  for (const step of [1, 0.5, 1e9]) {
    const values = Array.from({ length: 600 }, (_, i) => (((i * 37) % 101) - 50) * step);
    expect([...sortedNumbers([...values, Number.NaN])]).toEqual(values.toSorted((a, b) => a - b));
  }
});

test('the normal distribution matches its tables, far into the tail', () => {
  expect(normalQuantile(0.975)).toBeCloseTo(1.959963984540054, 12);
  expect(normalCdf(-10) / 7.619853024160527e-24).toBeCloseTo(1, 10);
  check(fc.double({ min: -30, max: 4, noNaN: true }), (z) => {
    expect(normalQuantile(normalCdf(z))).toBeCloseTo(z, 8);
  });
});

test('the unit of a number is the coarser of its two limits', () => {
  const limits = { decimals: 1, significantDigits: 3 };
  expect([unitAt(1.5, limits), unitAt(-45_600, limits), unitAt(7, {})]).toEqual([0.1, 100, 0]);
});

test('the cheapest assignment is the best of all permutations', () => {
  check(fc.array(fc.nat(20), { minLength: 25, maxLength: 25 }), (costs) => {
    const best = (row, free) =>
      row === 5
        ? 0
        : Math.min(...free.map((column, i) => costs[5 * row + column] + best(row + 1, free.toSpliced(i, 1))));
    expect(cheapestAssignment(Float64Array.from(costs), 5)).toBe(best(0, [0, 1, 2, 3, 4]));
  });
});

describe('random numbers', () => {
  const DRAWS = 20_000;

  /** Kolmogorov's statistic against the uniform distribution, which exceeds 1.95 once in 1,000 times. */
  function distance(draw: (index: number) => number) {
    const sorted = Float64Array.from({ length: DRAWS }, (_, index) => draw(index)).sort();
    return Math.sqrt(DRAWS) * Math.max(...sorted.map((value, rank) => Math.abs(value - (rank + 0.5) / DRAWS)));
  }

  test('are uniform or normal, within a stream and across neighbouring keys', () => {
    const random = new Random(1);
    expect(distance(() => random.uniform())).toBeLessThan(1.95);
    expect(distance(() => normalCdf(random.normal()))).toBeLessThan(1.95);
    expect(distance((index) => new Random(1, 'block', index).uniform())).toBeLessThan(1.95);
    expect(distance(() => random.fork().uniform())).toBeLessThan(1.95);
  });

  test('repeat for the same keys only', () => {
    const first = (...keys) => new Random(...keys).bits();
    expect(first(1, 23)).toBe(first(1, 23));
    expect(new Set([first(1, 23), first(12, 3), first(23, 1), first(2 ** 32 + 1, 23)]).size).toBe(4);
  });

  test('follow weights, and never give a weight of 0', () => {
    const random = new Random(2);
    const counts = countCodes(
      Array.from({ length: DRAWS }, () => random.weighted([9, 0, 1, 3, 0, 9], 1, 4)),
      4,
    );
    expect([counts[0], counts[3]]).toEqual([0, 0]);
    expect(Math.abs(counts[2] / DRAWS - 0.75)).toBeLessThan(0.01);
  });

  test('shuffle into every order equally often', () => {
    const random = new Random(3);
    const orders = Array.from({ length: DRAWS }, () => Number(random.choose(3).join('')));
    const counts = countCodes(orders, 211).filter((count) => count > 0);
    expect(counts).toHaveLength(6);
    for (const count of counts) expect(Math.abs(count / DRAWS - 1 / 6)).toBeLessThan(0.01);
  });
});
