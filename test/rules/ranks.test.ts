import { expect, test } from 'vitest';
import { Random } from '../../src/math/random.js';
import { Ranks } from '../../src/rules/ranks.js';

/** Skewed numbers, of which every fifth is 0 and every hundredth is 1. */
function skewed(count: number) {
  const random = new Random(count);
  return Float64Array.from({ length: count }, (_, i) =>
    i % 5 === 0 ? 0 : i % 100 === 1 ? 1 : Math.exp(3 * random.normal()),
  ).sort();
}

test.each([
  [100, 1e-12],
  [3000, 1 / 256],
])('ranks among %i numbers are those found by counting, to within %d', (count, error) => {
  const sorted = skewed(count);
  const ranks = new Ranks(sorted);
  const asked = [-1, 1e300, ...sorted.filter((_, i) => i % 17 === 0).values()].flatMap((one) => [one, 1.01 * one]);
  for (const number of asked) {
    const counted = sorted.reduce((total, other) => total + (other < number ? 1 : other === number ? 0.5 : 0), 0);
    expect(Math.abs(ranks.rankOf(number, ranks.placeOf(number)) - counted / count)).toBeLessThanOrEqual(error);
  }
  expect([0, 1, 0.5].map((number) => ranks.countAt(ranks.placeOf(number)))).toEqual([count / 5, count / 100, 0]);
  expect(ranks.distinct).toBe(new Set(sorted).size);
});

test('a column without numbers gives every number the same rank', () => {
  const ranks = new Ranks(new Float64Array());
  expect(ranks.rankOf(3, ranks.placeOf(3))).toBe(0);
});
