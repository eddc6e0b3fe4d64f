import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { mean } from '../../src/math/arrays.js';
import { countAtMost, sortedNumbers } from '../../src/math/sorting.js';
import { featureOf } from '../../src/rules/values.js';
import { dayOf, isoDay, learn, type Row, rowsOf, simulate, tableOf } from './support.js';

function ks(a: readonly number[], b: readonly number[]): number {
  const [first, second] = [sortedNumbers(a), sortedNumbers(b)];
  return Math.max(
    ...a.map((x) => Math.abs(countAtMost(first, x) / first.length - countAtMost(second, x) / second.length)),
  );
}

const share = (rows: readonly Row[], test: (row: Row) => boolean) => mean(rows.map((row) => Number(test(row))));

describe('distributions', () => {
  test('the gap between dates looks real, and so do the weekdays and a placeholder', async () => {
    const real = simulate(3000, (random) => {
      const start = 17_000 + random.integer(2500);
      let end = start + 30 + random.integer(60);
      while ([0, 6].includes(new Date(isoDay(end)).getUTCDay())) end++;
      return { start: isoDay(start), end: random.uniform() < 0.2 ? '9999-12-31' : isoDay(end) };
    });
    const rows = (await learn(real)).sample(3000);
    const gaps = (table: Row[]) =>
      table.filter(({ end }) => end < '9').map(({ start, end }) => dayOf(end) - dayOf(start));
    expect(ks(gaps(real), gaps(rows))).toBeLessThan(0.05);
    expect(share(rows, ({ end }) => end === '9999-12-31')).toBeCloseTo(0.2, 1);
    expect(share(rows, ({ end }) => [0, 6].includes(new Date(end).getUTCDay()))).toBe(0);
  });

  test('a sum leaves round numbers round, and zeros zero', async () => {
    const real = simulate(3000, (random) => {
      const gross = 250 * (8 + random.integer(20));
      const tax = random.uniform() < 0.3 ? 0 : Math.round(gross * 30 * random.uniform()) / 100;
      return { gross, tax: tax.toFixed(2), net: (gross - tax).toFixed(2) };
    });
    const rows = (await learn(real)).sample(3000);
    expect(share(rows, ({ gross }) => +gross % 250 === 0)).toBeGreaterThan(0.99);
    expect(share(rows, ({ tax }) => +tax === 0)).toBeCloseTo(0.3, 1);
    expect(
      ks(
        real.map(({ net }) => +net),
        rows.map(({ net }) => +net),
      ),
    ).toBeLessThan(0.04);
  });

  test('a bill is paid in full as often as in the real table', async () => {
    const real = simulate(3000, (random) => {
      const bill = Math.round(3000 * Math.exp(random.normal()));
      const kind = random.uniform();
      return { bill, paid: kind < 0.3 ? bill : kind < 0.5 ? 0 : Math.round(1000 * Math.exp(random.normal())) };
    });
    const { rules, sample } = await learn(real);
    expect(rules).toEqual(['paid often equals bill']);
    const rows = sample(3000);
    expect(share(rows, ({ bill, paid }) => bill === paid)).toBeCloseTo(0.3, 1);
    expect(
      ks(
        real.map(({ paid }) => +paid),
        rows.map(({ paid }) => +paid),
      ),
    ).toBeLessThan(0.03);
    expect(sample(600, ['paid<500']).filter(({ paid }) => +paid >= 500)).toEqual([]);
  });
});

describe('stand-ins for rare keys', () => {
  const real = simulate(2000, (random) => {
    const town = random.uniform() < 0.8 ? random.integer(20) : 100 + random.integer(300);
    return { town: `T${String(town).padStart(4, '0')}`, region: `region ${town % 4}` };
  });

  test('keep the drawn value, and go with it in every block', async () => {
    const { map, features } = await learn(real, { columns: [{ name: 'town', kind: 'category' }] });
    const regions = new Map<string, string>();
    for (const block of [0, 1]) {
      const drawn = Array.from({ length: 200 }, (_, row) => `region ${(row + block) % 4}`);
      const towns = drawn.map((_, row) => `T${7000 + (row % 9)}`);
      const table = map.sampling([]).decode([featureOf(features[0], towns), featureOf(features[1], drawn)], {
        seed: 1,
        firstRow: 200 * block,
        rows: 200,
      });
      expect(table.cells('region')).toEqual(drawn);
      for (const { town, region } of rowsOf(table)) {
        expect(town).toMatch(/^T\d{4}$/);
        expect(regions.get(town) ?? region).toBe(region);
        regions.set(town, region);
      }
    }
  });
});

describe('imputing', () => {
  const real = simulate(300, (random) => {
    const level = random.integer(4);
    return { name: `level ${level}`, code: 10 * level + 1, x: random.normal().toFixed(2) };
  });
  const learning = learn(real);

  test('twin columns are learned once', async () => {
    expect((await learning).features).toHaveLength(2);
  });

  test("keeps the table's own columns, order and spelling", async () => {
    const holes = [
      { extra: 'a', x: '1.500', code: '' },
      { extra: '', x: 'NA', code: '021' },
    ];
    const [first, second] = (await learning).impute(holes);
    expect(Object.keys(first)).toEqual(['extra', 'x', 'code']);
    expect(first).toMatchObject({ extra: 'a', x: '1.500', code: expect.stringMatching(/^\d?1$/) });
    expect(second).toMatchObject({ extra: '', x: expect.stringMatching(/^-?\d\.\d\d$/), code: '021' });
  });

  test('fills only the columns asked for, and known cells win over a rule', async () => {
    const holes = [
      { name: 'level 2', code: '', x: '' },
      { name: '', code: '', x: '' },
      { name: 'level 0', code: '31', x: '' },
    ];
    expect((await learning).impute(holes, ['code'])).toEqual([
      { name: 'level 2', code: '21', x: '' },
      { name: '', code: expect.stringMatching(/1$/), x: '' },
      holes[2],
    ]);
  });

  test('refuses unknown columns', async () => {
    const { map } = await learning;
    expect(() => map.imputing(tableOf([{ other: '' }]))).toThrow(/none of the model's columns/);
    expect(() => map.imputing(tableOf([{ x: '', other: '' }]), ['other'])).toThrow(/cannot fill "other"/);
    expect(() => map.sampling([{ column: 'other', test: 'missing' }])).toThrow(InputError);
  });
});

test('zeros that go together stay together and as frequent, whatever an ordering asks', async () => {
  const real = simulate(1500, (random) => {
    const low = random.uniform() < 0.3 ? 0 : 1 + random.integer(500);
    return { low, high: low && low + random.integer(400) };
  });
  const rows = (await learn(real)).sample(1500);
  expect(rows.filter(({ low, high }) => +low > +high || (+low === 0) !== (+high === 0))).toEqual([]);
  expect(share(rows, ({ low }) => +low === 0)).toBeCloseTo(0.3, 1);
});
