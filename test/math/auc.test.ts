import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { auc } from '../../src/math/auc.js';
import { normalCdf } from '../../src/math/normal.js';
import { Random } from '../../src/math/random.js';

test('equals the share of pairs won, ties counting half', () => {
  const scores = fc.array(fc.integer({ min: -4, max: 4 }), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(scores, scores, (positives, negatives) => {
      let won = 0;
      for (const a of positives) for (const b of negatives) won += a > b ? 1 : a === b ? 0.5 : 0;
      const { value, interval } = auc(positives, negatives);
      expect(value).toBeCloseTo(won / positives.length / negatives.length, 12);
      expect(interval[0]).toBeLessThanOrEqual(value + 1e-12);
      expect(interval[1]).toBeGreaterThanOrEqual(value - 1e-12);
    }),
    { seed: 1 },
  );
});

test('the interval covers the truth about 95 times in 100', () => {
  const random = new Random(1);
  const truth = normalCdf(1 / Math.SQRT2);
  let covered = 0;
  for (let run = 0; run < 1000; run++) {
    const { interval } = auc(
      random.normals(40).map((z) => z + 1),
      random.normals(80),
    );
    covered += Number(interval[0] <= truth && truth <= interval[1]);
  }
  expect(covered).toBeGreaterThan(925);
  expect(covered).toBeLessThan(975);
});

test('perfect separation of a few rows is not certainty', () => {
  expect(auc([4, 5, 6], [1, 2, 3]).interval[0]).toBeLessThan(0.5);
});
