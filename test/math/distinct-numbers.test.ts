import { expect, test } from 'vitest';
import { distinctNumbers, rankedNumbers } from '../../src/math/distinct-numbers.js';
import { Random } from '../../src/math/random.js';

test.each([0, 1, 40, 3000])('the distinct among %i numbers are those of a Set', (length) => {
  const random = new Random(length);
  const odd = [Number.NaN, -0, 0, Infinity, -Infinity, Number.MIN_VALUE];
  const numbers = Float64Array.from({ length }, () => odd[random.integer(30)] ?? (random.integer(2000) - 1000) / 8);
  const truth = [...new Set(numbers)].filter((value) => !Number.isNaN(value));
  for (const [{ values, codes }, expected] of [
    [distinctNumbers(numbers), truth],
    [rankedNumbers(numbers), truth.toSorted((a, b) => a - b)],
  ] as const) {
    expect([...values]).toEqual(expected);
    expect([...codes]).toEqual(Array.from(numbers, (value) => expected.indexOf(value)));
  }
});
