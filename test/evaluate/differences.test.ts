import { describe, expect, test } from 'vitest';
import { designEffect, proportionZ } from '../../src/evaluate/chance.js';
import type { ComparedTables, FeatureTable } from '../../src/evaluate/compared-tables.js';
import { measureDistributions } from '../../src/evaluate/distributions/measure.js';
import { measureFindings } from '../../src/evaluate/findings/measure.js';
import { measureDetection } from '../../src/evaluate/learning/detection.js';
import { Random } from '../../src/math/random.js';
import { categories, numbers } from './tables.js';

const seed = 1;
const series = (count: number, at: (row: number) => number) => Array.from({ length: count }, (_, row) => at(row));
const LABELS = series(40, (label) => label).map((label) => `label ${label}`);

async function established(sides: ComparedTables) {
  const { columns, pairs, missingGroups } = await measureDistributions(sides, (_, values) => values.map(String), {
    seed,
  });
  const isBeyond = ({ difference }: (typeof columns | typeof pairs)[number]) => Number(difference?.beyondChance) > 0;
  return {
    columns: Object.fromEntries(columns.filter(isBeyond).map(({ name, difference }) => [name, difference?.size])),
    pairs: Object.fromEntries(
      pairs
        .filter(isBeyond)
        .map(({ first, second, difference }) => [columns[first].name + columns[second].name, difference?.size]),
    ),
    missingGroups,
  };
}

const NOTHING = { columns: {}, pairs: {}, missingGroups: [] };

describe('columns, links and groups', () => {
  test('a proportion’s z and the design effect match their closed forms', () => {
    // With no hits in one of two large tables of one size, the deviance is 2·hits·ln 2.
    expect(proportionZ([30, 1e7], [0, 1e7])).toBeCloseTo(Math.sqrt(60 * Math.LN2), 3);
    const people = series(600, (row) => Math.floor(row / 6));
    // Six equal rows each, widened for being estimated from 100 people.
    expect(designEffect((row) => Math.sin(people[row]), 600, people)).toBeCloseTo(1 + 5 * (1 + 17 / (4 * 99)) ** 2);
  });

  test('forty honest columns and their 780 pairs show nothing', async () => {
    const table = (random: Random) =>
      series(40, (column) => column).map((column) =>
        column % 2
          ? numbers(`n${column}`, random.normals(400))
          : categories(
              `c${column}`,
              LABELS,
              series(400, () => random.integer(2 + column) % 40),
            ),
      );
    expect(await established({ real: table(new Random(1)), synthetic: table(new Random(2)) })).toEqual(NOTHING);
  });

  test('rows that share a person count as one', async () => {
    const people = Uint32Array.from(series(2000, (row) => Math.floor(row / 25)));
    const table = (random: Random) =>
      [...'abcd'].map((name) => {
        const own = random.normals(80);
        return numbers(
          name,
          series(2000, (row) => own[people[row]] + 0.1 * random.normal()),
        );
      });
    const tables = { real: table(new Random(1)), synthetic: table(new Random(2)) };
    expect(await established({ ...tables, people })).toEqual(NOTHING);
    expect(await established(tables)).not.toEqual(NOTHING);
  });

  test('collapsed labels have the size of the rows that moved, and do not blame the links', async () => {
    const table = (random: Random, collapse: boolean) => [
      categories(
        'c',
        LABELS,
        series(4000, () => random.integer(40)).map((code) => (collapse ? Math.min(code, 14) : code)),
      ),
      numbers('n', random.normals(4000)),
    ];
    const found = await established({ real: table(new Random(1), false), synthetic: table(new Random(2), true) });
    expect(found.columns).toEqual({ c: expect.closeTo(62.5, -0.7) });
    expect(found.pairs).toEqual({});
    expect(found.missingGroups).toHaveLength(25);
  });

  test.each<[string, (x: number, noise: number, isReal: boolean) => number, number]>([
    ['halved', (x, noise, isReal) => (isReal ? 0.6 * x + 0.8 * noise : 0.3 * x + 0.954 * noise), 0.3],
    ['reversed', (x, noise, isReal) => (isReal ? 0.2 : -0.2) * x + 0.98 * noise, 0.4],
  ])('a correlation that is %s changes by that much', async (_, y, size) => {
    const table = (random: Random, isReal: boolean) => {
      const x = random.normals(4000);
      return [
        numbers('x', x),
        numbers(
          'y',
          x.map((value) => y(value, random.normal(), isReal)),
        ),
      ];
    };
    const { pairs } = await established({ real: table(new Random(1), true), synthetic: table(new Random(2), false) });
    expect(pairs).toEqual({ xy: expect.closeTo(size, 0.9) });
  });

  test('a lost curve is found, though neither table has a correlation', async () => {
    const table = (random: Random, isReal: boolean) => {
      const x = random.normals(1000);
      return [
        numbers('x', x),
        numbers(
          'y',
          x.map((value) => (isReal ? value : random.normal()) ** 2 + 0.3 * random.normal()),
        ),
      ];
    };
    const { pairs } = await established({ real: table(new Random(1), true), synthetic: table(new Random(2), false) });
    expect(pairs.xy).toBeGreaterThan(0.4);
  });

  test('a missing combination is named, and a label that four people hold never is', async () => {
    const table = (random: Random, isReal: boolean) => {
      const ward = series(2000, (row) => (isReal && row < 200 ? 4 : random.integer(4)));
      const sex = ward.map((code) => (code === 0 && !isReal ? 1 : random.integer(2)));
      return [categories('ward', ['renal', 'b', 'c', 'd', 'secret'], ward), categories('sex', ['F', 'M'], sex)];
    };
    const tables = { real: table(new Random(1), true), synthetic: table(new Random(2), false) };
    expect((await established(tables)).missingGroups.map(({ labels }) => labels).sort()).toEqual([
      ['renal', 'F'],
      ['secret'],
    ]);
    const people = Uint32Array.from(series(2000, (row) => (row < 200 ? row % 4 : row - 196)));
    expect(JSON.stringify(await established({ ...tables, people }))).not.toContain('secret');
  });
});

describe('findings', () => {
  /** `y` is the sum of five independent columns times `slopes`, plus noise. */
  function regression(random: Random, slopes: readonly number[], rows = 3000): FeatureTable {
    const xs = slopes.map(() => random.normals(rows));
    const y = series(rows, (row) => xs.reduce((total, x, i) => total + slopes[i] * x[row], random.normal()));
    return [...xs.map((x, i) => numbers('abcde'[i], x)), numbers('y', y)];
  }

  test('says which effect shrank, vanished, flipped or appeared, and by how much', async () => {
    const real = regression(new Random(1), [0.6, 0.4, 0.3, 0, 0.3]);
    const synthetic = regression(new Random(2), [0.3, 0, -0.3, 0.3, 0.3]);
    const { details } = await measureFindings({ real, synthetic }, { seed });
    const onY = details?.changes.filter(({ response }) => response.column === 'y') ?? [];
    expect(Object.fromEntries(onY.map(({ predictor, change }) => [predictor.column, change]))).toEqual({
      a: 'shrank',
      b: 'vanished',
      c: 'flipped',
      d: 'appeared',
    });
    // The real deviation of y is √1.7.
    const flipped = onY.find(({ change }) => change === 'flipped');
    expect([flipped?.real, flipped?.synthetic]).toEqual([expect.closeTo(0.23, 1), expect.closeTo(-0.23, 1)]);
  });

  test('honest rows have strength 1, though the effects found in a small table are smaller in them', async () => {
    const runs = [];
    for (let run = 0; run < 30; run++) {
      const [real, synthetic] = [0, 1].map((table) =>
        regression(new Random(run, table), [0.12, 0.12, 0.12, 0.12, 0.12], 400),
      );
      runs.push(await measureFindings({ real, synthetic }, { seed }));
    }
    const median = (values: (number | null | undefined)[]) =>
      values
        .filter((value) => typeof value === 'number')
        .sort((a, b) => a - b)
        .at(values.length >> 1);
    expect(median(runs.map(({ metrics }) => metrics.effectSize.value))).toBeLessThan(0.85);
    expect(median(runs.map(({ details }) => details?.strength.value))).toBeCloseTo(1, 0.6);
    expect(runs.flatMap(({ details }) => details?.changes).length).toBeLessThan(2);
  });

  test('a column that is constant in the synthetic rows has lost its effects', async () => {
    const real = regression(new Random(1), [0.6, 0.4]);
    const synthetic = regression(new Random(2), [0.6, 0.4]).with(0, numbers('a', new Float64Array(3000)));
    const { details } = await measureFindings({ real, synthetic }, { seed });
    expect(details?.changes[0]).toMatchObject({
      change: 'vanished',
      predictor: { column: 'a' },
      response: { column: 'y' },
    });
  });
});

test('detection finds a fault that shows only in three columns at once, and blames no others', async () => {
  const route = new Random('routes').uniforms(144, 100, 2000);
  const flights = (random: Random, wrong: number) => {
    const [origin, destination] = [0, 1].map(() => series(1500, () => random.integer(12)));
    const distance = origin.map(
      (from, row) => route[random.uniform() < wrong ? random.integer(144) : 12 * from + destination[row]],
    );
    const noise = [...'abcdef'].map((name) => numbers(name, random.normals(1500)));
    return [
      ...noise,
      categories('origin', LABELS, origin),
      categories('destination', LABELS, destination),
      numbers('distance', distance),
    ];
  };
  const real = flights(new Random(1), 0);
  const { metrics, details } = await measureDetection({ real, synthetic: flights(new Random(2), 0.5) }, { seed });
  // Half of the rows can be told apart for certain, so the best AUC is 0.75.
  expect(metrics.detectionAuc.value).toBeCloseTo(0.75, 0.9);
  expect(details?.giveaways.map(({ name }) => name)).toEqual(['origin', 'destination', 'distance']);
  const honest = await measureDetection({ real, synthetic: flights(new Random(2), 0) }, { seed });
  expect(honest.metrics.detectionAuc.value).toBeLessThan(0.54);
});
