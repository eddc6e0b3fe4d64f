import { describe, expect, test } from 'vitest';
import { mean } from '../../src/math/arrays.js';
import { Random } from '../../src/math/random.js';
import { UsedKeys } from '../../src/rules/kinds/unique.js';
import { featureOf, valuesOf } from '../../src/rules/values.js';
import { learn, type Row, rowsOf, simulate } from './support.js';

describe('hourly readings that fill most of their key', async () => {
  const random = new Random('weather');
  const levels = Array.from({ length: 6 * 28 }, () => 10 * random.normal());
  const real = simulate(levels.length * 24, (random, row) => ({
    month: 1 + Math.floor(row / (24 * 28)),
    day: 1 + (Math.floor(row / 24) % 28),
    hour: row % 24,
    level: (50 + levels[Math.floor(row / 24)] + random.normal()).toFixed(2),
  })).filter(() => random.uniform() < 0.86);
  const keys = (await learn(real)).schema.rules.filter(({ kind }) => kind === 'unique');
  const { map, features } = await learn(real, { rules: keys, findRules: false });

  // A perfect generator, which repeats a third of the keys.
  const picks = real.map(() => random.integer(real.length));
  const usedKeys = new UsedKeys();
  const half = Math.ceil(picks.length / 2);
  const output = [picks.slice(0, half), picks.slice(half)].flatMap((rows, i) => {
    const drawn = features.map((feature) => {
      const values = valuesOf(feature);
      return featureOf(
        feature,
        rows.map((row) => values[row]),
      );
    });
    return rowsOf(map.sampling([]).decode(drawn, { seed: 1, firstRow: i * half, rows: rows.length }, usedKeys));
  });
  const drawn = picks.map((row) => real[row]);

  test('change their hour first, though the day has more values', () => {
    expect(keys.map(({ columns }) => columns.at(-1))).toEqual(['hour']);
  });

  test('become unique, and nearly all stay in their day', () => {
    expect(new Set(output.map(({ month, day, hour }) => [month, day, hour].join())).size).toBe(real.length);
    const moved = output.filter(({ month, day }, i) => month !== drawn[i].month || day !== drawn[i].day);
    expect(moved.length).toBeLessThan(0.08 * real.length);
  });

  test('keep the count of each hour', () => {
    const count = (rows: Row[], hour: number) => rows.filter((row) => +row.hour === hour).length;
    const errors = Array.from({ length: 24 }, (_, hour) => Math.abs(count(output, hour) - count(drawn, hour)));
    // Moving to the nearest free hour would leave each about 10 rows off.
    expect(mean(errors)).toBeLessThan(5);
  });
});
