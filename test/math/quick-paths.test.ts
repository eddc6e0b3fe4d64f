import { expect, test } from 'vitest';
import { Random } from '../../src/math/random.js';
import { argsort, countAtMost } from '../../src/math/sorting.js';
import { decadeOf } from '../../src/math/spacing.js';

const random = new Random(1);
const EDGES = [0, -0, 1, -1, 1 + Number.EPSILON, Infinity, -Infinity, Number.MIN_VALUE, -Number.MAX_VALUE];

test.each([
  ['mixed', () => (random.uniform() < 0.3 ? EDGES[random.integer(EDGES.length)] : random.normal() * 1e3)],
  ['close', () => -1e9 - random.integer(300) / 1e4],
  ['equal', () => 7],
])('a long list of %s numbers is ordered as a stable sort orders it', (_, draw) => {
  const values = Array.from({ length: 2000 }, draw);
  const expected = [...values.keys()].sort((a, b) => Number(values[a] > values[b]) - Number(values[a] < values[b]));
  expect([...argsort(values)]).toEqual(expected);
});

test('a search counts what a scan counts, at every length', () => {
  for (let length = 0; length < 20; length++) {
    const sorted = Float64Array.from({ length }, () => random.integer(8)).sort();
    const asked = [-1, 0, 2, 2.5, 5, 7, 8, Number.NaN];
    expect(asked.map((value) => countAtMost(sorted, value))).toEqual(
      asked.map((value) => sorted.filter((one) => one <= value).length),
    );
  }
});

test('the decade of a number is the exponent that it is written with', () => {
  const powers = Array.from({ length: 601 }, (_, i) => Number(`1e${i - 300}`));
  const values = powers.flatMap((power) => [power, -power * 5, power * (1 - Number.EPSILON)]).concat(3e-320);
  expect(values.map(decadeOf)).toEqual(values.map((value) => Number(value.toExponential().split('e')[1])));
});
