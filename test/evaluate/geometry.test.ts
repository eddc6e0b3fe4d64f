import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hashRows } from '../../src/evaluate/geometry/hashes.js';
import { NeighbourIndex } from '../../src/evaluate/geometry/neighbours.js';
import { readAll, squaredEuclidean, storedPoints, takePoints } from '../../src/evaluate/geometry/points.js';
import { fitSpace } from '../../src/evaluate/geometry/space.js';
import { indices } from '../../src/math/arrays.js';
import { cheapestAssignment } from '../../src/math/assignment.js';
import { Random } from '../../src/math/random.js';
import type { Feature } from '../../src/schema/feature.js';
import { QUICK } from './tables.js';

const numbers = (...values: number[]): Feature => ({
  kind: 'number',
  name: 'x',
  values: Float64Array.from(values),
  precision: {},
});
const categories = (count: number, codes: number[]): Feature => ({
  kind: 'category',
  name: 'c',
  labels: Array.from({ length: count }, (_, label) => `label ${label}`),
  codes: Int32Array.from(codes),
});

describe('neighbour search', () => {
  test.each([
    ['one axis', 1, (random: Random) => random.normal()],
    ['more axes than a box has', 50, (random: Random) => random.normal()],
    ['ties', 4, (random: Random) => random.integer(3)],
    ['a large offset, where float32 products cancel', 3, (random: Random) => 1000 + random.normal() / 100],
  ])('equals brute force with %s', async (name, width, draw) => {
    const random = new Random(name);
    const [held, asked] = [1500, 60].map((count) => new Float32Array(count * width).map(() => draw(random)));
    const index = new NeighbourIndex(storedPoints(held, width), QUICK);
    const closest = await index.closest(storedPoints(asked, width));
    const thirdOdd = await index.kthDistances(storedPoints(asked, width), 3, (_, row) => row % 2 === 0);
    for (let query = 0; query < 60; query++) {
      const all = Float64Array.from({ length: 1500 }, (_, row) =>
        Math.sqrt(squaredEuclidean(asked, query * width, held, row * width, width)),
      );
      expect(closest.distances[query]).toBe(Math.min(...all));
      expect(all[closest.rows[query]]).toBe(closest.distances[query]);
      expect(closest.ties[query]).toBe(all.filter((distance) => distance === closest.distances[query]).length);
      expect(thirdOdd.kth[query]).toBe(all.filter((_, row) => row % 2 === 1).sort()[2]);
    }
  });

  test('with bounded effort equals the exact one on records, and finds an equal row at exactly 0', async () => {
    const random = new Random('records');
    const labels = (count: number) =>
      categories(
        count,
        Array.from({ length: 3300 }, () => Math.floor(count * random.uniform() ** 3)),
      );
    const side = [
      numbers(...random.normals(3300)),
      numbers(...random.uniforms(3300)),
      labels(2),
      labels(7),
      labels(40),
    ];
    const points = fitSpace(side)(side);
    const [held, asked] = [indices(3000), indices(400).map((row) => 2900 + row)].map((rows) =>
      takePoints(points, rows),
    );
    const [exact, bounded] = [false, true].map((isBounded) => new NeighbourIndex(held, QUICK, { isBounded }));
    const [truth, found] = [await exact.closest(asked), await bounded.closest(asked)];
    expect(found.rows).toEqual(truth.rows);
    expect(Math.max(...found.distances.subarray(0, 100))).toBe(0);
    for (const [query, distance] of truth.distances.entries()) expect(found.distances[query]).toBeCloseTo(distance, 6);
  });

  test('with bounded effort finds near-copies in 60 dimensions, and never a row that is not there', async () => {
    const random = new Random('wide');
    const held = random.normals(4000 * 60);
    const asked = held
      .slice(0, 200 * 60)
      .map((value, i) => (i < 100 * 60 ? value + 0.1 * random.normal() : random.normal()));
    const [truth, found] = await Promise.all(
      [false, true].map((isBounded) =>
        new NeighbourIndex(storedPoints(held, 60), QUICK, { isBounded }).closest(storedPoints(asked, 60)),
      ),
    );
    expect(found.rows.subarray(0, 100)).toEqual(indices(100));
    for (const [query, distance] of truth.distances.entries())
      expect(found.distances[query]).toBeGreaterThan(distance - 1e-6);
  });

  test('with bounded effort reaches past any number of rows that are ruled out', async () => {
    const line = storedPoints(Float32Array.from(indices(30_000)), 1);
    const index = new NeighbourIndex(line, QUICK, { isBounded: true });
    const { rows } = await index.closest(takePoints(line, indices(1)), { skip: (_, row) => row < 29_000 });
    expect(rows[0]).toBe(29_000);
  });
});

describe('the space', () => {
  const distance = (side: Feature[], a: number, b: number) => {
    const points = fitSpace(side)(side);
    const all = readAll(points);
    return Math.sqrt(squaredEuclidean(all, a * points.width, all, b * points.width, points.width));
  };

  test('counts 1 for a differing category, and for three standard deviations', () => {
    expect(distance([categories(2, [0, 1])], 0, 1)).toBeCloseTo(1);
    expect(distance([categories(4, [0, 1, 2, 3, -1])], 2, 4)).toBeCloseTo(1);
    expect(distance([numbers(10, 20, 30)], 0, 2)).toBeCloseTo(2 / 3);
  });

  test('stays narrow with 50,000 categories, and still tells them apart', () => {
    const side = [
      categories(
        50_000,
        Array.from({ length: 50_000 }, (_, row) => row),
      ),
    ];
    expect(fitSpace(side)(side).width).toBe(24);
    expect(distance(side, 30_000, 40_000)).toBeGreaterThan(0.3);
  });
});

test('row hashes see every bit, but not the sign of zero or the order of rows', () => {
  const hashes = hashRows([numbers(0, -0, Number.NaN, 1, 1 + 2 ** -52, 2, 1), numbers(5, 5, 5, 2, 2, 1, 2)]);
  expect(hashes[1]).toBe(hashes[0]);
  expect(hashes[6]).toBe(hashes[3]);
  expect(new Set(hashes).size).toBe(5);
});

test('the cheapest assignment is the best of all permutations', () => {
  const best = (costs: number[], size: number, row: number, free: number[]): number =>
    row === size
      ? 0
      : Math.min(
          ...free.map(
            (column) =>
              costs[row * size + column] +
              best(
                costs,
                size,
                row + 1,
                free.filter((other) => other !== column),
              ),
          ),
        );
  const problems = fc
    .integer({ min: 1, max: 6 })
    .chain((size) => fc.array(fc.nat(9), { minLength: size ** 2, maxLength: size ** 2 }));
  fc.assert(
    fc.property(problems, (costs) => {
      const size = Math.sqrt(costs.length);
      expect(cheapestAssignment(Float64Array.from(costs), size)).toBe(best(costs, size, 0, [...Array(size).keys()]));
    }),
    { seed: 1 },
  );
});
