import { expect, test } from 'vitest';
import { combine } from '../../src/api/combine.js';
import { InputError } from '../../src/base/errors.js';
import { mean, variance } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';

const variances = [0.04, 0.05, 0.03, 0.04, 0.06];
const estimates = [1, 1.4, 0.7, 1.2, 0.9].map((estimate, i) => ({ estimate, variance: variances[i] }));

// The upper ends come from SciPy's t distribution.
test.each([
  ['imputed', 1, 0.1316, 9.027418, 1.860257],
  ['synthetic-between', 1, 0.0436, 0.990888, 3.751485],
  ['partly-synthetic', 1, 0.0586, 64.439107, 1.523536],
  ['synthetic', 2, 0.0968, Number.POSITIVE_INFINITY, 1.649798],
  ['synthetic-proper', 2, 0.1144, Number.POSITIVE_INFINITY, 1.70292],
] as const)('the %s rule', (rule, sizeRatio, total, freedom, high) => {
  const result = combine(estimates, { rule, sizeRatio });
  expect(result.estimate).toBeCloseTo(1.04, 10);
  expect(result.variance).toBeCloseTo(total, 10);
  expect(result.degreesOfFreedom).toBeCloseTo(freedom, 5);
  expect(result.interval[0]).toBeCloseTo(2.08 - high, 5);
  expect(result.interval[1]).toBeCloseTo(high, 5);
});

test.each(['imputed', 'partly-synthetic', 'synthetic-between'] as const)(
  'equal estimates give the normal interval under the %s rule',
  (rule) => {
    const result = combine(Array(3).fill({ estimate: 2, variance: 4 }), { rule, level: 0.9 });
    expect(result.interval[1]).toBeCloseTo(2 + 2 * 1.644854, 5);
  },
);

test('intervals from synthetic tables cover the true mean 95% of the time', () => {
  const random = new Random('coverage');
  let covered = 0;
  for (let trial = 0; trial < 1000; trial++) {
    const fitted = mean(random.normals(50));
    const tables = [0, 1].map(() => random.normals(100).map((value) => value + fitted));
    const analyses = tables.map((table) => ({ estimate: mean(table), variance: variance(table) / 100 }));
    const [low, high] = combine(analyses, { rule: 'synthetic', sizeRatio: 2 }).interval;
    covered += Number(low < 0 && high > 0);
  }
  expect(Math.abs(covered - 950)).toBeLessThan(25);
});

test.each([
  [estimates.slice(0, 1), { rule: 'imputed' }, /2 or more/],
  [[], { rule: 'synthetic' }, /1 or more/],
  [estimates, { rule: 'rubin' }, /The rules are: imputed/],
  [estimates.with(2, { estimate: 1, variance: -1 }), { rule: 'imputed' }, /Estimate 3/],
  [estimates, { rule: 'imputed', level: 95 }, /between 0 and 1/],
  [estimates, { rule: 'synthetic', sizeRatio: 0 }, /positive/],
])('bad input %# is refused', (given, options, message) => {
  expect(() => combine(given, options)).toThrow(InputError);
  expect(() => combine(given, options)).toThrow(message);
});
