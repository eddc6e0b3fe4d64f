import { describe, expect, test } from 'vitest';
import { evaluate } from '../../src/api/evaluate.js';
import { designedColumns } from '../../src/evaluate/samples/design.js';
import { Random } from '../../src/math/random.js';
import { categories, numbers, QUICK } from './tables.js';

const day = (days: number) => new Date(Date.UTC(2020, 0, 15 + Math.round(days))).toISOString().slice(0, 10);
const rounded = (value: number) => Number(value.toFixed(3));
const rows = (count: number, make: (row: number) => object) => Array.from({ length: count }, (_, row) => make(row));

const series = (time: number, random: Random) => ({ date: day(30 * time), y: rounded(10 * time + random.normal()) });
const trial = (cell: number, random: Random) => {
  const [dose, soil, crop] = [cell % 4, Math.floor(cell / 4) % 5, Math.floor(cell / 20) % 4];
  return {
    dose: 10 * dose,
    soil: 'ABCDE'[soil],
    crop: 'WXYZ'[crop],
    y: rounded(3 * dose + soil + crop + random.normal()),
  };
};

/** The real row at each place in the design, and a row that was drawn without seeing any. */
const DESIGNS = {
  'a lattice': {
    count: 36,
    real: (row) => ({ date: day(30.4 * row), y: 100 + ((719 * row) % 900) }),
    honest: (random) => ({ date: day(1065 * random.uniform()), y: 100 + random.integer(900) }),
  },
  'a monthly trend': { count: 60, real: series, honest: (random) => series(59 * random.uniform(), random) },
  'a factorial trial': { count: 80, real: trial, honest: (random) => trial(random.integer(80), random) },
  'the same with replicates': { count: 160, real: trial, honest: (random) => trial(random.integer(80), random) },
};

describe.each(Object.entries(DESIGNS))('%s', (name, design) => {
  const random = new Random(name);
  const real = rows(design.count, (row) => design.real(row, random));
  const judged = (synthetic: object[]) => evaluate(real, synthetic, { ...QUICK, measures: ['copies'] });

  test('is not leaked by honest rows', async () => {
    const { verdict } = await judged(rows(design.count, () => design.honest(random)));
    expect(verdict.problems).toEqual([]);
  });

  test.each([0, 0.002])('is leaked by its own rows, with %d added', async (shift) => {
    const { verdict, metrics } = await judged(real.map((row) => ({ ...row, y: rounded(row.y + shift) })));
    expect(verdict.sharing.answer).toBe('leaks');
    expect(metrics.copiedShare.value).toBeGreaterThan(0.7);
  });
});

test('independent draws are seldom taken for a design', () => {
  const random = new Random('draws');
  const found = rows(100, (trial) => {
    const count = 30 + 3 * trial;
    const labels = (size: number) =>
      categories(
        'c',
        [...'abcdef'],
        rows(count, () => random.integer(size)),
      );
    const ages = rows(count, () => 20 + random.integer(60));
    return designedColumns([
      numbers('x', random.normals(count)),
      numbers('age', ages),
      labels(2),
      labels(3),
      labels(6),
    ]);
  });
  expect(found.filter(({ size }) => size > 0).length).toBeLessThanOrEqual(3);
});
