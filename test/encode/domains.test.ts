import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AllowedRegion } from '../../src/encode/allowed-region.js';
import { Bins } from '../../src/encode/bins.js';
import { type Domain, domainShape } from '../../src/encode/domain.js';
import { fitDomain } from '../../src/encode/fit-domain.js';
import { cellReader, locate } from '../../src/encode/positions.js';
import { sum } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';

const SHAPES = {
  normal: (random: Random) => 50 + 10 * random.normal(),
  skewed: (random: Random) => Math.exp(3 + 1.5 * random.normal()),
  mostlyZero: (random: Random) => (random.uniform() < 0.7 ? 0 : 1000 * random.uniform()),
  withHoles: (random: Random) => (random.uniform() < 0.2 ? Number.NaN : 20 * random.normal()),
};

const columns = fc
  .record({
    shape: fc.constantFrom(...Object.keys(SHAPES)),
    rows: fc.integer({ min: 60, max: 600 }),
    decimals: fc.constantFrom(0, 1, 4),
    seed: fc.nat(),
  })
  .map(({ shape, rows, decimals, seed }) => {
    const random = new Random(seed);
    return numbers(
      Array.from({ length: rows }, () => Number(SHAPES[shape](random).toFixed(decimals)) + 0),
      decimals,
    );
  });

function numbers(values: number[], decimals: number) {
  return { kind: 'number', name: 'x', values: Float64Array.from(values), precision: { decimals } } as const;
}

function categories(cells: string[]) {
  const labels = [...new Set(cells)];
  return {
    kind: 'category',
    name: 'x',
    labels,
    codes: Int32Array.from(cells, (cell) => labels.indexOf(cell)),
  } as const;
}

function domainOf(feature, { personOf = (row: number) => row, keepRare = false } = {}) {
  const ids = Int32Array.from(feature.values ?? feature.codes, (_, row) => personOf(row));
  return fitDomain(feature, { ids, count: Math.max(...ids) + 1 }, keepRare, new Random(1));
}

/** The cells at evenly spaced ranks. */
function cellsOf(domain: Domain, allowedRegion?: AllowedRegion) {
  const positions = Float64Array.from({ length: 1000 }, (_, i) => {
    const level = (i + 0.5) / 1000;
    return allowedRegion?.positionIn(0, domain.pieces, level) ?? domain.positionAt(level * domain.totalMass);
  });
  const feature = cellReader(domain)(positions, allowedRegion);
  return feature.kind === 'number' ? [...feature.values] : Array.from(feature.codes, (code) => feature.labels[code]);
}

const present = (values) => [...values].filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 60 });

describe('a domain of numbers', () => {
  test('is valid, and stops short of both extremes unless five people hold them', () => {
    check(columns, (feature) => {
      const { data } = domainOf(feature);
      const sorted = present(feature.values);
      expect(domainShape.safeParse(data).error).toBeUndefined();
      if (sorted[0] < sorted[4]) expect(data.lows[0]).toBeGreaterThan(sorted[0]);
      if (sorted.at(-1) > sorted.at(-5)) expect(data.highs.at(-1)).toBeLessThan(sorted.at(-1));
    });
  });

  test('lies within the fifth value from each end where the tails are short', () => {
    const random = new Random(1);
    const sorted = present(Array.from({ length: 2000 }, () => Number(SHAPES.normal(random).toFixed(3))));
    const { data } = domainOf(numbers(sorted, 3));
    expect(data.lows[0]).toBeGreaterThanOrEqual(sorted[4]);
    expect(data.highs.at(-1)).toBeLessThanOrEqual(sorted.at(-5));
  });

  test.each([
    ['claims', (random) => Math.exp(7 + 1.8 * random.normal())],
    ['losses', (random) => -Math.exp(7 + 1.8 * random.normal())],
    ['seven payouts', (random, row) => (row < 7 ? Math.exp(9 + 0.8 * random.normal()) : 0)],
  ])('keeps the total of %s', (_, draw) => {
    const kept = Array.from({ length: 40 }, (_, seed) => {
      const random = new Random(seed, 'money');
      const values = Array.from({ length: 1000 }, (_, row) => Number(draw(random, row).toFixed(2)));
      const { lows, highs, weights } = domainOf(numbers(values, 2)).data;
      return sum(lows.map((low, piece) => (weights[piece] * (low + highs[piece])) / 2)) / sum(values);
    });
    expect(sum(kept) / kept.length).toBeCloseTo(1, 1);
    expect(Math.max(...kept.map((share) => Math.abs(share - 1)))).toBeLessThan(0.15);
  });

  test('has no exact value that under five people hold', () => {
    check(columns, (feature) => {
      const { lows, highs } = domainOf(feature).data;
      for (const value of lows.filter((low, piece) => low === highs[piece])) {
        expect(feature.values.filter((held) => held === value).length).toBeGreaterThanOrEqual(5);
      }
    });
  });

  test('tells nothing of how far out the outliers lie', () => {
    check(columns, (feature) => {
      const sorted = present(feature.values);
      const movedBy = (far) => {
        const moved = (value) => (value > sorted.at(-5) ? far + value : value < sorted[4] ? value - far : value);
        return domainOf({ ...feature, values: feature.values.map(moved) }).data;
      };
      expect(movedBy(1e6)).toEqual(movedBy(1e9));
      expect(movedBy(1e6).highs.at(-1)).toBeLessThanOrEqual(sorted.at(-5));
    });
  });

  test('keeps the distribution, to within a few rows', () => {
    check(columns, (feature) => {
      const [real, drawn] = [present(feature.values), present(cellsOf(domainOf(feature)))];
      const below = (values, limit) => values.filter((value) => value <= limit).length / values.length;
      for (const limit of [0.25, 0.5, 0.75].map((level) => real[Math.floor(level * real.length)])) {
        expect(Math.abs(below(drawn, limit) - below(real, limit))).toBeLessThan(0.01 + 14 / real.length);
      }
    });
  });

  test('puts a common value back exactly', () => {
    check(columns, (feature) => {
      const domain = domainOf(feature);
      const { values } = cellReader(domain)(locate(domain, feature, new Random(2)));
      const isKept = (value) => feature.values.filter((held) => Object.is(held, value)).length >= 5;
      const changed = feature.values.filter((value, row) => !Object.is(values[row], value) && isKept(value));
      expect([...changed]).toEqual([]);
    });
  });

  test.each([1, 4, 6, 50])('has nothing in the gap below a sentinel that %i rows hold', (count) => {
    const random = new Random(count);
    const ages = Array.from({ length: 300 }, () => Number((18 + 70 * random.uniform()).toFixed(2)));
    const cells = cellsOf(domainOf(numbers([...ages, ...Array(count).fill(999)], 2)));
    expect([...new Set(cells.filter((cell) => cell > 88))]).toEqual(count >= 5 ? [999] : []);
  });

  test('has nothing between two distant clusters', () => {
    const random = new Random(3);
    const values = Array.from({ length: 205 }, (_, row) => (row % 2) * 1000 + random.uniform());
    expect(cellsOf(domainOf(numbers(values, 6))).filter((cell) => cell > 1 && cell < 1000)).toEqual([]);
  });

  test("counts people, so one person's many rows stay rare", () => {
    const values = Array.from({ length: 200 }, (_, row) => (row < 40 ? 5000 : row % 10));
    const domain = domainOf(numbers(values, 0), { personOf: (row) => (row < 40 ? 0 : row) });
    expect(Math.max(...domain.data.highs)).toBe(9);
  });

  test('reaches the extremes with keepRare', () => {
    check(columns, (feature) => {
      const { lows, highs } = domainOf(feature, { keepRare: true }).data;
      const sorted = present(feature.values);
      expect([lows[0], highs.at(-1)]).toEqual([sorted[0], sorted.at(-1)]);
    });
  });
});

test('a domain of categories holds and gives exactly the labels of five people or more', () => {
  check(fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1, maxLength: 30 }), (counts) => {
    const labels = counts.map((_, index) => `town${String.fromCharCode(0x61 + (index % 26))}ville${index}`);
    const domain = domainOf(categories(labels.flatMap((label, index) => Array(counts[index]).fill(label))));
    const common = labels.filter((_, index) => counts[index] >= 5);
    const [stored, drawn] = [JSON.stringify(domain.data), cellsOf(domain)];
    expect(labels.filter((label) => stored.includes(`${label}"`))).toEqual(common);
    expect(labels.filter((label) => drawn.includes(label))).toEqual(common);
  });
});

describe('an allowedRegion', () => {
  const only = (low: number, high: number) => ({ ranges: [[low, high]], labels: { only: [] }, missing: false });

  test('gives numbers within its range, and as much weight as the plain draws there have', () => {
    const level = fc.integer({ min: 0, max: 999 });
    check(columns, level, level, (feature, a, b) => {
      const domain = domainOf(feature);
      const plain = cellsOf(domain);
      const [low, high] = [plain[Math.min(a, b)], plain[Math.max(a, b)]];
      fc.pre(low <= high);
      const allowedRegion = new AllowedRegion(domain, only(low, high));
      const isInside = (value) => value >= low && value <= high;
      expect(cellsOf(domain, allowedRegion).filter((value) => !isInside(value))).toEqual([]);
      const share = allowedRegion.massBetween(0, domain.pieces) / domain.totalMass;
      expect(Math.abs(share - plain.filter(isInside).length / plain.length)).toBeLessThan(0.003);
    });
  });

  test('is empty beyond the ends, and between two whole numbers', () => {
    const domain = domainOf(
      numbers(
        Array.from({ length: 100 }, (_, row) => row),
        0,
      ),
    );
    const isEmpty = (low, high) => new AllowedRegion(domain, only(low, high)).isEmpty;
    expect([isEmpty(97, 200), isEmpty(40.2, 40.8), isEmpty(40, 40)]).toEqual([true, true, false]);
  });
});

test('bins cover a domain in order, and a position in a token gives that token', () => {
  check(columns, fc.integer({ min: 1, max: 40 }), fc.double({ min: 0, max: 1, noNaN: true }), (feature, count, at) => {
    const bins = Bins.cut(domainOf(feature), count, 10);
    expect(sum(bins.frequencies())).toBeCloseTo(1, 12);
    expect(bins.numberCount).toBeLessThanOrEqual(2 * count + 1);
    for (let token = 0; token < bins.count; token++) expect(bins.tokenAt(bins.positionIn(token, at))).toBe(token);
  });
});

test('a value that many rows hold has a bin to itself', () => {
  const domain = domainOf(
    numbers(
      Array.from({ length: 600 }, (_, row) => (row % 2 ? 300 : row + 0.5)),
      1,
    ),
  );
  const bins = Bins.cut(domain, 10, 10);
  const token = bins.tokenAt(domain.positionOf(300, 0.5));
  expect([0, 1].map((fraction) => domain.valueAt(bins.positionIn(token, fraction)))).toEqual([300, 300]);
});
