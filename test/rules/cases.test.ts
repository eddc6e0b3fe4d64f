import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { CASES } from './cases.js';
import { REGION_CASES } from './region-cases.js';
import { learn, punchHoles, simulate, withBreaches } from './support.js';

describe.each([...CASES, ...REGION_CASES])(
  '$name',
  ({ make, rules, holds, breached, wheres, impossible, hasBlanks }) => {
    const expected = rules.toSorted().map((rule) => (typeof rule === 'string' ? rule : expect.stringMatching(rule)));
    const real = simulate(1200, make);
    const learning = learn(withBreaches(real, breached));

    test('is found despite typing errors', async () => {
      expect((await learning).rules.toSorted()).toEqual(expected);
    });

    test('holds in every sampled row', async () => {
      const { sample } = await learning;
      expect(sample(1000).filter((row) => !holds(row))).toEqual([]);
    });

    test('holds in blocks of one row', async () => {
      const { sample } = await learning;
      const rows = Array.from({ length: 20 }, (_, firstRow) => sample(1, [], firstRow)[0]);
      expect(rows.filter((row) => !holds(row))).toEqual([]);
    });

    test.each(wheres)('holds where %j', async (where, meets) => {
      const rows = (await learning).sample(300, where);
      expect(rows.filter((row) => !holds(row) || !meets(row))).toEqual([]);
      expect(new Set(rows.map((row) => JSON.stringify(row))).size).toBeGreaterThan(150);
    });

    test.each(impossible ? [[impossible]] : [])('refuses %j', async (where) => {
      const { sample } = await learning;
      expect(() => sample(50, where)).toThrow(InputError);
    });

    test('holds in every imputed row, and known cells stay', async () => {
      const holes = punchHoles(simulate(500, make, 2), 0.3);
      const filled = (await learning).impute(holes);
      expect(filled.filter((row) => !holds(row))).toEqual([]);
      const changed = holes.filter((row, i) =>
        Object.entries(row).some(([name, cell]) => cell !== '' && filled[i][name] !== cell),
      );
      expect(changed).toEqual([]);
      if (!hasBlanks) expect(filled.filter((row) => Object.values(row).includes(''))).toEqual([]);
    });

    if (hasBlanks) return;
    test('is found in a table with holes', async () => {
      expect((await learn(punchHoles(real, 0.15))).rules.toSorted()).toEqual(expected);
    });
  },
);
