import { expect, test } from 'vitest';
import { measureDistributions } from '../../src/evaluate/distributions/measure.js';
import { Random } from '../../src/math/random.js';
import type { Feature } from '../../src/schema/feature.js';
import { numbers } from './tables.js';

const categories = (name: string, codes: number[], count = 3): Feature => ({
  kind: 'category',
  name,
  labels: Array.from({ length: count }, (_, label) => `label ${label}`),
  codes: Int32Array.from(codes),
});
const series = (count: number, at: (row: number) => number) => Array.from({ length: count }, (_, row) => at(row));
const measure = (real: Feature[], synthetic: Feature[], rest = {}) =>
  measureDistributions({ real, synthetic, ...rest }, (_, values) => values.map(String), { seed: 0 });

test('shape and both trends equal what pandas and SciPy give', async () => {
  const { metrics, columns } = await measure(
    [
      numbers(
        'a',
        series(60, (i) => (i * 7) % 23),
      ),
      numbers(
        'b',
        series(60, (i) => (i * i) % 31),
      ),
      categories(
        'c',
        series(60, (i) => i % 3),
      ),
    ],
    [
      numbers(
        'a',
        series(45, (i) => (i * 5) % 29),
      ),
      numbers(
        'b',
        series(45, (i) => i / 2),
      ),
      categories(
        'c',
        series(45, (i) => (i * i) % 3),
      ),
    ],
  );
  expect(metrics.shapeError.value).toBeCloseTo(21.4814815, 6);
  expect(metrics.trendError.value).toBeCloseTo(32.6136942, 6);
  expect(metrics.trendErrorOwnBins.value).toBeCloseTo(33.3544349, 6);
  expect(columns[0].wasserstein).toBeCloseTo(0.1060606, 6);
  expect(columns[2].totalVariation).toBeCloseTo(1 / 3);
  expect(columns[2].hellinger).toBeCloseTo(Math.sqrt(1 - 1 / 3 - Math.sqrt(2) / 3));
});

test('a pair with too many cells for a table gets the same error', async () => {
  const pair = (count: number, shift: number) => [
    categories(
      'a',
      series(90, (i) => i % 3),
      count,
    ),
    categories(
      'b',
      series(90, (i) => (i % 3 === 0 ? shift : 1)),
      count,
    ),
  ];
  for (const count of [3, 50_000])
    expect((await measure(pair(count, 0), pair(count, 2))).metrics.trendError.value).toBeCloseTo(100 / 3);
});

test('a small holdout gives the reference for the sizes of the real and the synthetic table', async () => {
  const random = new Random(1);
  const side = (rows: number) =>
    series(30, () => 0).map((_, column) => numbers(`x${column}`, [...random.normals(rows)]));
  const { shapeError } = (await measure(side(1500), side(1500), { holdout: side(200) })).metrics;
  const expected = 87 * Math.sqrt(2 / 1500);
  expect(Math.abs((shapeError.reference ?? 0) / expected - 1)).toBeLessThan(0.2);
  expect(shapeError.interval?.[0]).toBeLessThan(expected);
  expect(shapeError.interval?.[1]).toBeGreaterThan(expected);
});

test('plots name no rare category and no extreme, counting by person', async () => {
  // The last ten rows are one person's.
  const people = Uint32Array.from(series(110, (row) => Math.min(row, 100)));
  const side = [
    numbers(
      'pay',
      series(110, (row) => (row < 100 ? row : 900_000 + row)),
    ),
    categories(
      'job',
      series(110, (row) => (row < 100 ? row % 2 : 2)),
    ),
  ];
  const [pay, job] = (await measure(side, side, { people })).columns.map(({ plot }) => plot);
  expect(job?.labels.toSorted()).toEqual(['(other)', 'label 0', 'label 1']);
  expect(pay?.labels.at(-1)).toBe('≥ 95');
  expect(Math.min(...(pay?.real ?? []))).toBeGreaterThanOrEqual(5 / 110);
});
